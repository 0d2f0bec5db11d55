//! The `/undo` command. The hookgate session has already recorded what each call changed.

use hookgate::undo::{Error, Outcome, Selection};
use rig_core::message::Message;

use super::Agent;
use crate::terminal;

impl Agent {
    /// Undoes the newest call that changed files, and tells the model, which would otherwise assume
    /// that the changes are still there.
    pub fn undo(&mut self) {
        let history = self.hooks.history();
        let undone = history.plan(&Selection::Newest, &[]).and_then(|rollback| {
            let calls = rollback.entries.iter().map(|entry| &entry.label);
            let call: String = calls.map(|it| format!("{} {}", it.tool, it.summary)).collect();
            Ok((call, history.undo(rollback, false, &self.hooks.context().agent)?))
        });
        match undone {
            Ok((call, Outcome { entry, left, .. })) => {
                for (path, why) in left {
                    terminal::notice(&format!("{} is left as it is: {why}", path.display()));
                }
                let id = entry.label.id;
                terminal::note(&format!("Undone: {call}. `hookgate undo {id}` takes this back."));
                let news = format!("I have undone what this call did to files: {call}");
                self.conversation.push(Message::user(news));
            }
            Err(Error::Nothing) => terminal::note("There is nothing to undo."),
            Err(error) => terminal::error(&error.to_string()),
        }
    }
}
