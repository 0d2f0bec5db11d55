//! Permission requests: who may answer in the user's place.

use std::sync::Arc;

use hookgate_core::format::claude::Claude;
use hookgate_core::*;
use serde_json::json;

use crate::fake::{answered, new_call, through};

fn request(line: &str) -> Event {
    Event::PermissionRequest(ToolCall::shell(line))
}

struct Answers(Outcome<ToolCall>);

impl ToolInterceptor for Answers {
    fn permit(&self, _: &ToolCall, _: &mut Run<'_>) -> Outcome<ToolCall> {
        self.0.clone()
    }
}

fn permit(outcome: Outcome<ToolCall>) -> Hook {
    Hook::new("permit", Source::Claude, Handler::Permit(Arc::new(Answers(outcome))))
}

fn grant() -> Hook {
    permit(Ok(Ruling::Allow.into()))
}

/// A guard before tools that gives `ruling` for the line `risky`.
fn guard(source: Source, ruling: Ruling) -> Hook {
    let judge = move |call: &ToolCall| match call.command() {
        Some("risky") => ruling.clone().into(),
        _ => Answer::pass(),
    };
    Hook::new("guard", source, Handler::Before(Arc::new(judge)))
}

#[test]
fn a_claude_format_hook_grants_denies_or_rewrites() {
    let decided = |code, decision| {
        let reply = json!({ "hookSpecificOutput": { "decision": decision } }).to_string();
        answered(&Claude, &request("ls"), (code, &reply, "")).0
    };
    assert!(decided(0, json!({ "behavior": "allow" })).is_approved());
    assert!(!decided(1, json!({ "behavior": "allow" })).is_approved());

    let denied = decided(0, json!({ "behavior": "deny", "message": "No.", "interrupt": true }));
    assert_eq!(denied.ruling, Ruling::Block("No.".into()));
    assert_eq!(denied.effects.end_turn.as_deref(), Some("No."));

    let rewritten =
        decided(0, json!({ "behavior": "allow", "updatedInput": { "command": "pwd" } }));
    assert_eq!(new_call(&rewritten), ("bash", json!({ "command": "pwd" })));
    assert_eq!(answered(&Claude, &request("ls"), (2, "", "No.")).0.said(), Said::Ask);
}

#[test]
fn a_failure_leaves_it_to_the_user_whatever_other_hooks_grant() {
    for failure in [Failure::new("it broke"), Failure::soft("it exited with code 1")] {
        let verdict = through(&[grant(), permit(Err(failure))], &request("ls"));
        assert_eq!(verdict.said(), Said::Ask);
    }
}

#[test]
fn no_grant_answers_a_built_in_s_ask() {
    let hooks = [grant(), guard(Source::Builtin, Ruling::Ask("Sure?".into()))];
    assert!(through(&hooks, &request("ls")).is_approved());
    assert_eq!(through(&hooks, &request("risky")).said(), Said::Ask);
}

#[test]
fn a_rewritten_call_meets_every_guard() {
    let answer = Answer { ruling: Ruling::Allow, replacement: Some(ToolCall::shell("risky")) };
    let hooks = [permit(Ok(answer)), guard(Source::Claude, Ruling::Block("No.".into()))];
    let verdict = through(&hooks, &request("ls"));
    assert_eq!((verdict.ruling, verdict.replacement), (Ruling::Block("No.".into()), None));
}
