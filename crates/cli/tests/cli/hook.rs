//! `hook`: what is the command's own part, beyond the adapters.

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{Sandbox, bash, eventually};

#[test]
fn bad_input_blocks_an_intercepted_event_and_leaves_an_observed_one_alone() {
    let sandbox = Sandbox::new();
    let hook = |args: &[&str], stdin: &str| sandbox.feed(&mut sandbox.command(args), stdin);
    let cut = hook(&["hook", "claude"], r#"{"hook_event_name": "PreToolUse", "tool_na"#);
    assert_says!(cut.blocked(), "could not read", ".claude/settings.json");
    assert_eq!(hook(&["hook", "claude"], r#"{"hook_event_name": "Stop", "#).json(), Value::Null);
    assert_eq!(hook(&["hook", "claude", "Stop"], "").json(), Value::Null);
    assert_eq!(hook(&["hook", "claude"], "").code, Some(2));

    let unknown = hook(&["hook", "cluade"], "{}");
    assert_eq!(unknown.code, Some(2));
    assert_says!(unknown.stderr, "claude");
}

#[test]
fn without_a_home_folder_it_fails_closed() {
    let sandbox = Sandbox::new();
    let hook = |event| {
        let mut command = sandbox.command(&["hook", "claude", event]);
        sandbox.feed(command.env("HOME", "relative"), bash("ls").to_string())
    };
    assert_says!(hook("PreToolUse").blocked(), "set HOME");
    assert_eq!(hook("Stop").json(), Value::Null);
}

#[test]
fn a_shutdown_hook_outlives_an_agent_that_will_not_wait() {
    let sandbox = Sandbox::new();
    let waits = "until [ -e go ]; do sleep 0.05; done; touch done";
    sandbox.ai4j(json!({ "sessionEnd": [{ "command": waits }] })).trust();
    let payload = json!({ "hook_event_name": "SessionEnd", "session_id": "s" });
    sandbox.feed(&mut sandbox.command(&["hook", "codex"]), payload.to_string()).success();
    sandbox.write("go", "");
    assert!(eventually(|| sandbox.exists("done")));
}

#[test]
fn a_secret_in_a_failed_command_s_output_ends_the_turn() {
    let sandbox = Sandbox::new();
    let fail = |output: &str| {
        let mut fields = bash("make");
        fields["error"] = format!("Exit code 2\n{output}").into();
        sandbox.claude("PostToolUseFailure", fields).success();
        sandbox.claude("PostToolBatch", json!({})).blocked()
    };
    sandbox.write("~/.hookgate/hooks.json", r#"{"builtins": {"truncate": {"maxBytes": 2000}}}"#);
    assert_eq!(fail(&"no secret\n".repeat(1000)), None);
    let reason = fail(concat!("ghp", "_", "x7Kq2mVt9ZpL4wRb8NcY1dHs6JfA3uGe5TiO")).unwrap();
    assert!(!reason.contains("x7Kq"));
    assert_says!(reason, "secret", "`redact`", "hookgate blocks its prompts", "/rewind");

    std::fs::remove_dir_all(sandbox.path("~/.hookgate/pending")).unwrap();
    sandbox.write("~/.hookgate/pending", "nothing can be made in a file");
    assert_says!(fail(concat!("ghp", "_", "x7Kq2mVt9ZpL4wRb8NcY1dHs6JfA3uGe5TiO")), "/rewind");
    assert_eq!(fail("no secret"), None);
}

fn last_record(sandbox: &Sandbox) -> Value {
    let log = sandbox.run(&["log", "--json"]).stdout;
    serde_json::from_str(log.lines().next_back().unwrap()).unwrap()
}

#[test]
fn the_log_says_when_output_got_through() {
    let sandbox = Sandbox::new();
    let secret = concat!("ghp", "_", "x7Kq2mVt9ZpL4wRb8NcY1dHs6JfA3uGe5TiO");
    let payload = json!({
        "hook_event_name": "postToolUse", "conversation_id": "s", "tool_name": "Shell",
        "tool_input": { "command": "env" }, "tool_output": json!({ "stdout": secret }).to_string(),
    });
    let reply = sandbox.feed(&mut sandbox.command(&["hook", "cursor"]), payload.to_string());
    assert_says!(reply.stdout, "the model has seen it");

    let record = last_record(&sandbox);
    assert_eq!((&record["verdict"], &record["unenforced"]), (&json!("allow"), &json!(true)));
    assert_says!(sandbox.run(&["log"]).stdout, "got through", "redact");
}

#[test]
fn an_approval_shows_in_try_test_and_the_log() {
    let sandbox = Sandbox::new();
    let approve = r#"grep -q cargo && echo '{"decision": "approve"}'; true"#;
    sandbox.user_hooks(json!({ "PreToolUse": [{ "hooks": [{ "command": approve }] }] }));
    let tried = |args: &[&str]| sandbox.run(&[&["try", "--json"], args].concat()).json();
    assert_eq!(tried(&["cargo test"])["verdict"], "allow");
    assert_eq!(tried(&["cargo test"])["approved"], true);
    assert_eq!(tried(&["ls"])["approved"], false);
    assert_eq!(tried(&["--agent", "gemini", "cargo test"])["approved"], false);
    assert_says!(sandbox.run(&["try", "cargo test"]).stdout, "allow (approved");

    let case = |line| json!({ "name": line, "given": { "command": line }, "expect": { "approved": true } });
    let cases = json!({ "cases": [case("cargo test"), case("ls")] });
    sandbox.write(".hookgate/tests.json", cases.to_string());
    assert_says!(sandbox.run(&["test"]).stdout, "cargo test ... ok", "ls ... FAILED");

    sandbox.claude("PreToolUse", bash("cargo test")).success();
    assert_eq!(last_record(&sandbox)["approved"], true);
    assert_says!(sandbox.run(&["log"]).stdout, "approved");
    sandbox.claude("PreToolUse", bash("ls")).success();
    assert_eq!(last_record(&sandbox)["approved"], Value::Null);
}
