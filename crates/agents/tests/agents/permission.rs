//! Who may answer an agent's permission request.

use std::sync::Arc;

use hookgate_core::*;
use serde_json::{Value, json};

use crate::{Machine, sample};

/// The reply to `payload`, if a hook from `source` approves every call at `event`.
fn reply(name: &str, payload: &Value, source: Source, event: EventKind) -> Value {
    struct Approve;
    impl ToolInterceptor for Approve {
        fn before(&self, _: &ToolCall, _: &mut Run<'_>) -> Outcome<ToolCall> {
            Ok(Ruling::Allow.into())
        }
        fn permit(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
            self.before(call, run)
        }
    }
    let handler = match event {
        EventKind::PreToolUse => Handler::Before(Arc::new(Approve)),
        _ => Handler::Permit(Arc::new(Approve)),
    };
    let (hook, env) = (Hook::new("approve", source, handler), Machine::new().env);
    let request = sample(name).agent.decode(None, payload.to_string().as_bytes(), &env);
    let request = request.unwrap().unwrap();
    let verdict = Chain::new(&[&hook], &request.cx).dispatch(request.event.as_ref().unwrap());
    let pending = request.pending(&env);
    request.encode(request.fit(verdict, &pending), &pending).reply.unwrap_or_default()
}

fn payload(name: &str) -> Value {
    serde_json::from_slice(&sample(name).bytes).unwrap()
}

fn is_grant(reply: Value) -> bool {
    reply["hookSpecificOutput"]["decision"]["behavior"] == "allow"
}

#[test]
fn under_claude_code_only_a_hook_grants() {
    let name = "claude/PermissionRequest-Bash";
    assert!(is_grant(reply(name, &payload(name), Source::Claude, EventKind::PermissionRequest)));
    assert!(!is_grant(reply(name, &payload(name), Source::Builtin, EventKind::PreToolUse)));
}

#[test]
fn under_codex_a_rule_never_grants_leaving_the_sandbox() {
    let name = "codex/PermissionRequest-Bash";
    let grants = |sandbox: &str, call: Value| {
        let turn =
            json!({ "approval_policy": "on-request", "sandbox_policy": { "type": sandbox } });
        let entries = [("turn_context", turn), ("response_item", call)];
        let lines =
            entries.map(|(kind, payload)| json!({ "type": kind, "payload": payload }).to_string());
        let transcript = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&transcript, lines.join("\n")).unwrap();
        let mut payload = payload(name);
        payload["transcript_path"] = json!(transcript.path());
        payload["tool_input"] = json!({ "command": "touch a" });
        is_grant(reply(name, &payload, Source::Builtin, EventKind::PreToolUse))
    };
    let call =
        |arguments: Value| json!({ "type": "function_call", "arguments": arguments.to_string() });
    let escalated =
        || call(json!({ "cmd": "touch a", "sandbox_permissions": "require_escalated" }));
    assert!(grants("read-only", call(json!({ "cmd": "touch a" }))));
    assert!(!grants("read-only", escalated()));
    assert!(!grants("read-only", call(json!({ "cmd": "another" }))));
    assert!(!grants("read-only", json!({ "type": "custom_tool_call", "name": "exec" })));
    assert!(grants("danger-full-access", escalated()));
    assert!(!is_grant(reply(name, &payload(name), Source::Builtin, EventKind::PreToolUse)));
}
