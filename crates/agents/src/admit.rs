//! The requests that hookgate answers without asking any hook.

use std::ops::ControlFlow::{self, Break, Continue};

use hookgate_core::{Event, Moment, Verdict};

use crate::answer::Answer;
use crate::pending::{Item, Pending};
use crate::{Request, Response, Role};

/// The causes of `SessionStart` that do not carry over another session's conversation.
const FRESH_STARTS: [&str; 3] = ["startup", "clear", "compact"];

impl Request {
    /// Decides whether the hooks run. `Continue` has the event to give them, and `Break` has the
    /// response to send without them. Also enforces the holds on output that the model must not
    /// see, and prepares new ones.
    pub fn admit(&self, pending: &Pending) -> ControlFlow<Response, &Event> {
        if let Some(block) = self.enforce_holds(pending) {
            return Break(block);
        }
        if self.trigger.role == Role::Checkpoint {
            // The reply to a checkpoint delivers context that did not fit into the reply after a
            // tool.
            return Break(self.encode(Verdict::default(), pending));
        }
        let no_opinion = || Break(self.agent.reply(self.trigger, Answer::default()));
        let Some(event) = &self.event else { return no_opinion() };
        match event {
            // Some agents send a stop hook's feedback back as if the user had typed it.
            Event::UserPromptSubmit(prompt)
                if pending.take(Item::Nudge).iter().any(|it| it.trim() == prompt.text.trim()) =>
            {
                return no_opinion();
            }
            _ if !self.agent.has_checkpoint() => {}
            _ if self.has_fixed_output() => self.hold_provisionally(pending),
            Event::Lifecycle(start)
                if start.moment == Moment::SessionStart
                    && !FRESH_STARTS.contains(&start.cause()) =>
            {
                self.resume_holds(pending);
            }
            _ => {}
        }
        Continue(event)
    }
}
