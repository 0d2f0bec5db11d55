//! Undo. Unlike in the other tests, shell lines really run here, on the sandbox's own files.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;
#[path = "../support/tree.rs"]
mod tree;

mod calls;
mod command;
mod coverage;
mod data_folders;
mod edits;
mod kills;
mod random;
mod safety;
mod store;

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};
use tree::Tree;

use crate::support::{Ran, Sandbox, bash};

/// A sandbox in which Claude Code seems to be at work.
struct Project {
    sandbox: Sandbox,
    calls: AtomicUsize,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for Project {
    /// Read-only folders would keep the sandbox from being removed.
    fn drop(&mut self) {
        _ = self.program("chmod").args(["-R", "u+rwX", "."]).status();
    }
}

impl Project {
    /// A project with whatever the user's shell `line` makes in it.
    fn with(line: &str) -> Self {
        let project = Self { sandbox: Sandbox::new(), calls: AtomicUsize::new(0) };
        project.sh(line);
        project
    }

    /// Runs a line in the project, as the user or a running call would.
    #[track_caller]
    fn sh(&self, line: &str) -> &Self {
        let git = r#"git() { command git -c user.name=T -c user.email=t@example.com "$@"; }"#;
        self.feed(self.program("sh").args(["-ec", &format!("umask 022\n{git}\n{line}")]), "")
            .success();
        self
    }

    /// Sends the event before a call with these fields, and gives them with the call's id.
    #[track_caller]
    fn begin_with(&self, mut fields: Value) -> Value {
        fields["tool_use_id"] = format!("call_{}", self.calls.fetch_add(1, Relaxed)).into();
        assert_eq!(self.claude("PreToolUse", fields.clone()).blocked(), None);
        fields
    }

    /// Begins a call whose line names no path.
    #[track_caller]
    fn begin(&self) -> Value {
        self.begin_with(bash("make"))
    }

    #[track_caller]
    fn end(&self, mut call: Value) -> &Self {
        call["tool_response"] = json!({ "stdout": "", "stderr": "" });
        self.claude("PostToolUse", call).success();
        self
    }

    /// A whole call that does what `line` does, although hookgate is told only of `make`.
    #[track_caller]
    fn script(&self, line: &str) -> &Self {
        let call = self.begin();
        self.sh(line).end(call)
    }

    /// A whole call of a line that hookgate gets to read.
    #[track_caller]
    fn call(&self, line: &str) -> &Self {
        let call = self.begin_with(bash(line));
        self.sh(line).end(call)
    }

    fn prompt(&self) -> &Self {
        self.claude("UserPromptSubmit", json!({ "prompt": "Go on." })).success();
        self
    }

    fn undo(&self, args: &[&str]) -> Ran {
        self.run(&[&["undo", "--yes"], args].concat())
    }

    fn list(&self) -> Vec<Value> {
        serde_json::from_value(self.run(&["undo", "--list", "--json"]).json()).unwrap()
    }

    /// The id of an entry, where 0 is the newest.
    fn id(&self, nth: usize) -> String {
        self.list()[nth]["id"].as_str().unwrap().into()
    }

    /// The files of each entry, newest first, such as `created a, deleted b (not saved)`.
    fn history(&self) -> Vec<String> {
        let file = |file: &Value| {
            let [change, path] = ["change", "path"].map(|key| file[key].as_str().unwrap());
            let path = path.replace(self.home.to_str().unwrap(), "~");
            format!("{change} {path}{}", if file["saved"] == true { "" } else { " (not saved)" })
        };
        let files =
            |entry: &Value| Vec::from_iter(entry["files"].as_array().unwrap().iter().map(file));
        self.list().iter().map(|entry| files(entry).join(", ")).collect()
    }

    fn tree(&self) -> Tree {
        tree::tree(&self.project)
    }

    /// Asserts that undo gives back the tree from before `calls`, and undoing that the one after.
    #[track_caller]
    fn assert_undoes(&self, calls: impl FnOnce(&Self) -> &Self) {
        let before = self.prompt().tree();
        let after = calls(self).tree();
        assert_ne!(before, after);
        self.undo(&["--turn"]).success();
        assert_eq!(self.tree(), before);
        self.undo(&[&self.id(0)]).success();
        assert_eq!(self.tree(), after);
    }

    /// The ids of the resident processes that serve this sandbox.
    fn residents(&self) -> Vec<i32> {
        let all = self.feed(self.program("ps").args(["-ww", "-A", "-o", "pid=,args="]), "").stdout;
        let is_ours = |line: &&str| {
            line.contains("--hookgate-undo") && line.contains(self.home.to_str().unwrap())
        };
        all.lines()
            .filter(is_ours)
            .filter_map(|line| line.split_whitespace().next()?.parse().ok())
            .collect()
    }

    fn signal_residents(&self, name: &str) {
        let signals = hookgate_platform::posix::signals();
        let (_, number) = signals.iter().find(|(known, _)| *known == name).unwrap();
        self.residents()
            .into_iter()
            .for_each(|id| _ = hookgate_platform::daemon::signal(id, *number));
    }
}
