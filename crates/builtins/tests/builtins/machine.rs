//! A throwaway home and project with the built-ins on them. No call is ever run.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use hookgate_builtins::Setup;
use hookgate_core::guarded::Guarded;
use hookgate_core::{Chain, Change, Context, EventRef, ToolCall, ToolResult};
use serde_json::{Value, json};

pub struct Machine {
    _dir: tempfile::TempDir,
    pub cx: Context,
    pub setup: Setup,
}

impl Machine {
    /// A machine whose user has these `builtins` settings.
    pub fn new(settings: Value) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = hookgate_platform::fs::canonicalize(dir.path()).unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(&project).unwrap();
        let setup = Setup {
            user: serde_json::from_value(settings).unwrap(),
            workspaces: Vec::new(),
            store: home.join(".hookgate"),
            guarded: Arc::new(Guarded::default),
            agents: Vec::new(),
            policies: [].into(),
        };
        let cx = Context { cwd: project.clone(), project, home, ..Context::default() };
        Self { _dir: dir, cx, setup }
    }

    /// Adds the project as a workspace with these settings.
    pub fn with_workspace(mut self, settings: Value) -> Self {
        let settings = serde_json::from_value(settings).unwrap();
        self.setup.workspaces.push((self.cx.project.clone(), settings));
        self
    }

    /// A path in the project, or after `~/` in the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        self.cx.resolve(path)
    }

    pub fn write(&self, path: &str, content: &str) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Each event gets hooks of its own, as it gets a process of its own.
    fn with_chain<T>(&self, send: impl FnOnce(Chain) -> T) -> T {
        let (hooks, ..) = hookgate_builtins::hooks(self.setup.clone());
        send(Chain::new(&hooks.iter().collect::<Vec<_>>(), &self.cx))
    }

    /// Why `call` is blocked, if it is.
    pub fn blocked(&self, call: &ToolCall) -> Option<String> {
        let verdict = self.with_chain(|chain| chain.dispatch(EventRef::PreToolUse(call)));
        assert!(verdict.trace.iter().all(|step| step.error.is_none()), "{verdict:?}");
        verdict.ruling.reason().map(String::from)
    }

    /// Why `prompt` is blocked, if it is.
    pub fn blocked_prompt(&self, prompt: &str) -> Option<String> {
        let prompt = hookgate_core::Prompt::new(prompt);
        let verdict = self.with_chain(|chain| chain.dispatch(EventRef::UserPromptSubmit(&prompt)));
        verdict.ruling.reason().map(String::from)
    }

    /// What the model gets of `output`.
    pub fn shown(&self, output: impl Into<Value>) -> Value {
        let (call, result) = (ToolCall::shell("ls"), ToolResult::new(output));
        let verdict =
            self.with_chain(|chain| chain.dispatch(EventRef::PostToolUse(&call, &result)));
        assert_eq!(verdict.ruling.reason(), None);
        match verdict.replacement {
            Some(Change::Result(replacement)) => replacement.output,
            _ => result.output,
        }
    }

    pub fn shown_text(&self, text: &str) -> String {
        self.shown(text).as_str().unwrap().into()
    }

    /// Asserts that each line of `blocked` is blocked for `reason`, and that those of `passed` pass.
    #[track_caller]
    pub fn assert_lines(&self, reason: &str, blocked: &str, passed: &str) {
        let cases = |lines: &str, blocks| -> Vec<_> {
            lines
                .lines()
                .map(|line| (line.trim().to_owned(), blocks))
                .filter(|it| !it.0.is_empty())
                .collect()
        };
        let mut wrong = String::new();
        for (line, blocks) in [cases(blocked, true), cases(passed, false)].concat() {
            let said = self.blocked(&ToolCall::shell(&line));
            if said.as_ref().map(|it| it.contains(reason)) != blocks.then_some(true) {
                wrong += &format!("{line}\n    {said:?}\n");
            }
        }
        assert!(wrong.is_empty(), "{wrong}");
    }
}

pub fn edit(path: &str, old: &str, new: &str) -> ToolCall {
    ToolCall::new("edit", json!({"path": path, "edits": [{"old_text": old, "new_text": new}]}))
}

pub fn patch(body: &str) -> ToolCall {
    let input = format!("*** Begin Patch\n{body}\n*** End Patch");
    ToolCall::new("apply_patch", json!({ "input": input }))
}

/// `template` with each `<a20>` filled at random: letters and digits, or `h`ex, `d`igits, `u`pper
/// case, `l`ower case, `b`ase64 or `w`eb-safe base64. So no token is committed.
pub fn fill(template: &str, rng: &mut fastrand::Rng) -> String {
    const ALL: &str = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let mut pieces = template.split('<');
    let mut filled = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let run = piece
            .split_once('>')
            .and_then(|(run, rest)| Some((run.get(..1)?, run[1..].parse().ok()?, rest)));
        let Some((class, count, rest)) = run else {
            filled.extend(["<", piece]);
            continue;
        };
        let letters = match class {
            "h" => "0123456789abcdef".into(),
            "d" => ALL[26..36].into(),
            "u" => ALL[26..].into(),
            "l" => ALL[..36].into(),
            "b" => format!("{ALL}+/"),
            "w" => format!("{ALL}_-"),
            _ => ALL.to_owned(),
        };
        filled.extend(
            (0..count).map(|_: usize| char::from(*rng.choice(letters.as_bytes()).unwrap())),
        );
        filled += rest;
    }
    filled
}

/// A made-up token of GitHub's.
pub fn token() -> String {
    fill("ghp_<a36>", &mut fastrand::Rng::with_seed(1))
}
