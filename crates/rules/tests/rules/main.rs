//! Rules against calls, in a throwaway home and project. No command is ever run.

mod approval;
mod commands;
mod conditions;
mod paths;
mod syntax;
mod tools;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use hookgate_core::format::claude;
use hookgate_core::{Chain, Context, EventRef, Ruling, ToolCall};
use hookgate_rules::Policy;
use serde_json::{Value, json};

struct Machine {
    _dir: tempfile::TempDir,
    cx: Context,
}

impl Machine {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = hookgate_platform::fs::resolve(dir.path());
        let mut cx = Context::default();
        (cx.project, cx.cwd, cx.home) = (home.join("project"), home.join("project"), home);
        fs::create_dir(&cx.project).unwrap();
        Self { _dir: dir, cx }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.cx.resolve(path)
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
        self
    }

    fn git(&self, line: &str) -> &Self {
        let mut git = Command::new("git");
        git.env("HOME", &self.cx.home).current_dir(&self.cx.project);
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        let output = git.args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        self
    }

    fn policy(&self, permissions: Value) -> Policy {
        Policy {
            permissions: Arc::new(serde_json::from_value(permissions).unwrap()),
            file: self.path(".hookgate/hooks.json").into(),
            workspace: Some(self.cx.project.as_path().into()),
        }
    }

    /// What the project's `permissions` say to `call`.
    fn judge(&self, permissions: Value, call: &ToolCall) -> Ruling {
        let hook = hookgate_rules::hook([self.policy(permissions)].into(), 0);
        Chain::new(&[&hook], &self.cx).dispatch(EventRef::PreToolUse(call)).ruling
    }

    /// Asserts which calls get `wanted` and which get no answer. See [`call`] for how they are written.
    #[track_caller]
    fn check(&self, permissions: Value, wanted: fn(&Ruling) -> bool, yes: &[&str], no: &[&str]) {
        let judge = |text: &str| self.judge(permissions.clone(), &call(text));
        let missed: Vec<_> = yes.iter().filter(|text| !wanted(&judge(text))).collect();
        let extra: Vec<_> = no.iter().filter(|text| judge(text) != Ruling::Pass).collect();
        assert!(
            missed.is_empty() && extra.is_empty(),
            "{permissions}\nmisses {missed:#?}\ntakes {extra:#?}"
        );
    }

    #[track_caller]
    fn denies(&self, rule: impl Into<Value>, yes: &[&str], no: &[&str]) {
        let is_denial =
            |ruling: &Ruling| matches!(ruling, Ruling::Block(why) if why.contains("denies"));
        self.check(json!({ "deny": listed(rule) }), is_denial, yes, no);
    }

    #[track_caller]
    fn allows(&self, rules: impl Into<Value>, yes: &[&str], no: &[&str]) {
        self.check(json!({ "allow": listed(rules) }), |ruling| *ruling == Ruling::Allow, yes, no);
    }
}

fn listed(rules: impl Into<Value>) -> Value {
    let rules = rules.into();
    if rules.is_array() { rules } else { json!([rules]) }
}

/// A call of Claude Code's: `@Tool PATH`, `@Tool {ARGUMENTS}`, or else a shell line.
fn call(text: &str) -> ToolCall {
    let (name, input) = match text.strip_prefix('@').and_then(|rest| rest.split_once(' ')) {
        Some((name, input)) if input.starts_with('{') => (name, input.parse().unwrap()),
        Some(("WebFetch", url)) => ("WebFetch", json!({ "url": url })),
        Some(("apply_patch", body)) => {
            ("apply_patch", json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch") }))
        }
        Some((name, path)) => (name, json!({ "file_path": path })),
        None => ("Bash", json!({ "command": text })),
    };
    ToolCall::spelled(&claude::VOCABULARY, name, input)
}
