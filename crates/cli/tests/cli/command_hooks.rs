//! Command hooks of both formats, from Claude Code's payload to its reply.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Sandbox, bash, eventually};

fn claude_hook(event: &str, matcher: &str, hook: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(json!({ event: [{ "matcher": matcher, "hooks": [hook] }] }));
    sandbox
}

#[test]
fn a_python_guard_blocks_only_what_it_matches_and_objects_to() {
    let guard = "import json, sys\ncall = json.load(sys.stdin)\nprint('checking')\n\
        if 'deploy' in json.loads(call['arguments'])['command']:\n    \
        print(json.dumps({'decision': 'block', 'reason': 'Not on a Friday.'}))\n";
    let sandbox = Sandbox::new();
    sandbox.write(".ai4j/guard.py", guard);
    sandbox
        .ai4j(json!({"preToolUse": [{"command": "python3 .ai4j/guard.py", "match": " bash "}]}))
        .trust();

    assert_eq!(sandbox.shell("./deploy").blocked().as_deref(), Some("Not on a Friday."));
    assert_eq!(sandbox.shell("ls").success().stdout, "");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": "deploy"}});
    assert_eq!(sandbox.claude("PreToolUse", read).success().stdout, "");
}

#[test]
fn all_seven_events_reach_an_ai4j_hook() {
    let events = [
        ("sessionStart", "SessionStart", r#""type":"SESSION_START""#),
        ("userPromptSubmit", "UserPromptSubmit", r#"{"input":"hello"}"#),
        ("preToolUse", "PreToolUse", r#""callId":"call_1","name":"bash","type":"function""#),
        ("postToolUse", "PostToolUseFailure", r#"\"exitCode\":3"#),
        ("preCompact", "PreCompact", r#""type":"ON_COMPACT""#),
        ("stop", "Stop", r#""outputText":"Done.""#),
        ("sessionEnd", "SessionEnd", r#""sessionId":"s1","step":0,"type":"SESSION_END""#),
    ];
    let sandbox = Sandbox::new();
    sandbox
        .ai4j(
            events
                .iter()
                .map(|(key, ..)| (*key, json!([{"command": format!("cat > {key}.json")}])))
                .collect(),
        )
        .trust();
    for (key, event, expected) in events {
        let mut fields = bash("ls");
        for (name, value) in [
            ("prompt", "hello"),
            ("error", "Exit code 3\noops"),
            ("last_assistant_message", "Done."),
        ] {
            fields[name] = value.into();
        }
        assert_eq!(sandbox.claude(event, fields).success().stdout, "");
        assert!(
            eventually(|| sandbox.exists(&format!("{key}.json"))
                && sandbox.read(&format!("{key}.json")).contains(expected)),
            "{key}"
        );
    }
}

#[test]
fn a_modify_is_checked_by_every_guard_and_never_skips_the_permission_prompt() {
    let sandbox = Sandbox::new();
    let rewrite = r#"sed 's/"arguments"/"decision":"modify",&/; s/one/two/; s/bad/worse/'"#;
    sandbox
        .ai4j(
            json!({"preToolUse": [{"command": "! grep -q worse || exit 2"}, {"command": rewrite}]}),
        )
        .trust();

    let reply = &sandbox.shell("echo one").json()["hookSpecificOutput"];
    assert_eq!(
        (&reply["updatedInput"], &reply["permissionDecision"]),
        (&json!({"command": "echo two"}), &Value::Null)
    );
    assert!(sandbox.shell("echo bad").blocked().is_some());
}

#[test]
fn after_a_tool_an_ai4j_modify_skips_no_guard_and_a_block_withholds() {
    let sandbox = Sandbox::new();
    let hooks = json!([{"command": r#"echo '{"decision":"modify","name":"x"}'"#}, {"command": "echo classified >&2; exit 2"}]);
    let reply = sandbox.ai4j(json!({ "postToolUse": hooks })).trust().shell_result("the plans");
    assert_eq!(reply.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"], "classified");
    assert!(!reply.stdout.contains("the plans"));
}

#[test]
fn a_claude_format_hook_gets_claude_codes_own_payload() {
    let sandbox = claude_hook(
        "PreToolUse",
        "Edit|Bash",
        json!({"type": "command", "command": "cat > \"$CLAUDE_PROJECT_DIR/got\""}),
    );
    let mut fields = bash("ls");
    fields["transcript_path"] = "/t.jsonl".into();
    fields["permission_mode"] = "plan".into();
    fields["agent_id"] = "a1".into();
    sandbox.claude("PreToolUse", fields.clone()).success();
    let got: Value = sandbox.read("got").parse().unwrap();
    assert!(fields.as_object().unwrap().iter().all(|(key, value)| got[key] == *value), "{got}");
}

#[test]
fn args_are_passed_as_they_are() {
    let args = ["-c", "printf %s \"$1\" >&2; exit 2", "sh", "${CLAUDE_PROJECT_DIR}/$(id) 'x'"];
    let sandbox =
        claude_hook("PreToolUse", "", json!({"type": "command", "command": "sh", "args": args}));
    assert_eq!(
        sandbox.shell("ls").blocked(),
        Some(format!("{}/$(id) 'x'", sandbox.project.display()))
    );
}

#[test]
fn a_script_without_a_shebang_runs_as_under_a_shell() {
    let sandbox = claude_hook("PreToolUse", "", json!({"type": "command", "command": "./guard"}));
    sandbox.write("guard", "#!").write("guard", "echo no >&2; exit 2");
    assert_eq!(sandbox.shell("ls").blocked().as_deref(), Some("no"));
}

#[test]
fn an_async_hook_is_not_waited_for_and_has_no_say() {
    let command = "until [ -e go ]; do sleep 0.05; done; cat > got; exit 2";
    let sandbox = claude_hook(
        "PreToolUse",
        "",
        json!({"type": "command", "command": command, "async": true}),
    );
    assert_eq!(sandbox.shell("ls").success().stdout, "");
    sandbox.write("go", "");
    assert!(eventually(|| sandbox.exists("got") && sandbox.read("got").contains("PreToolUse")));
}

#[test]
fn one_files_claude_hooks_start_together_and_a_repeated_one_runs_once() {
    let meet = |me: &str, other: &str| json!({"type": "command", "timeout": 60, "command": format!("echo >> {me}; until [ -e {other} ]; do sleep 0.02; done")});
    let sandbox = Sandbox::new();
    sandbox.user_hooks(json!({"PreToolUse": [{"hooks": [meet("a", "b"), meet("b", "a")]}, {"matcher": "Bash", "hooks": [meet("a", "b")]}]}));
    assert_eq!(sandbox.shell("ls").success().stdout, "");
    assert_eq!(sandbox.read("a"), "\n");
}

#[test]
fn a_failed_tool_goes_to_its_own_event() {
    let sandbox = Sandbox::new();
    let record =
        |file: &str| json!([{"hooks": [{"type": "command", "command": format!("touch {file}")}]}]);
    sandbox.user_hooks(
        json!({"PostToolUse": record("succeeded"), "PostToolUseFailure": record("failed")}),
    );
    let mut fields = bash("false");
    fields["error"] = "Exit code 1".into();
    sandbox.claude("PostToolUseFailure", fields).success();
    assert!(sandbox.exists("failed") && !sandbox.exists("succeeded"));
}

#[test]
fn a_hook_with_an_if_approves_only_what_that_covers() {
    let allow = r#"echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'"#;
    let plain = claude_hook("PreToolUse", "", json!({"type": "command", "command": allow}));
    assert_eq!(plain.shell("ls").json()["hookSpecificOutput"]["permissionDecision"], "allow");

    let narrow = claude_hook("PreToolUse", "", json!({"command": allow, "if": "Bash(npm test)"}));
    assert_eq!(
        narrow.shell("npm test").json()["hookSpecificOutput"]["permissionDecision"],
        "allow"
    );
    for line in ["ls", "npm test; make deploy", "sudo npm test"] {
        assert_eq!(narrow.shell(line).json(), Value::Null, "{line}");
    }
}

#[test]
fn a_signal_that_ends_hookgate_ends_its_hook() {
    use rustix::process::{Pid, Signal, kill_process};

    let sandbox = claude_hook(
        "PreToolUse",
        "",
        json!({"type": "command", "command": "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 300"}),
    );
    let mut payload = bash("ls");
    payload["hook_event_name"] = "PreToolUse".into();
    sandbox.write("payload", payload.to_string());
    let stdin = std::fs::File::open(sandbox.path("payload")).unwrap();
    let mut hookgate =
        sandbox.command(&["hook", "claude"]).stdin(stdin).stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| sandbox.exists("pid")));
    kill_process(Pid::from_child(&hookgate), Signal::TERM).unwrap();
    assert_eq!(hookgate.wait().unwrap().signal(), Some(15));
    assert!(eventually(|| !sandbox.is_running(&sandbox.read("pid"))));
}

#[test]
fn a_hook_that_fails_after_a_tool_does_not_pass_its_output_on() {
    let crash = "python3 -c 'import sys; raise ValueError(sys.stdin.read())'";
    for (command, cause) in [(crash, "ValueError"), ("cat >&2; exit 1", "exited with code 1")] {
        let sandbox = Sandbox::new();
        sandbox.ai4j(json!({ "postToolUse": [{ "command": command }] })).trust();
        let reply = sandbox.shell_result("the door code is 4711");
        let message = reply.blocked().unwrap_or_else(|| reply.notice());
        assert!(message.contains(cause) && !reply.stdout.contains("4711"), "{reply}");
    }
}

#[test]
fn a_command_that_is_repeated_with_more_say_keeps_it() {
    let pairs = [
        (json!({ "command": "exit 2", "async": true }), json!({ "command": "exit 2" })),
        (json!({ "command": "exit 1" }), json!({ "command": "exit 1", "onFailure": "block" })),
    ];
    for (lax, strict) in pairs {
        let sandbox = Sandbox::new();
        sandbox.user_hooks(json!({ "PreToolUse": [{ "hooks": [lax, strict] }] }));
        assert!(sandbox.shell("ls").blocked().is_some(), "{strict}");
    }
}

#[test]
fn a_failure_does_not_quote_the_hooks_own_secret() {
    for code in [1, 127] {
        let sandbox = Sandbox::new();
        let command = format!("echo no postgres://app:t7Kq2mVx9Lp4@db/app >&2; exit {code}");
        let reply =
            sandbox.ai4j(json!({ "preToolUse": [{ "command": command }] })).trust().shell("ls");
        assert!(
            reply.stdout.contains("app:[REDACTED") && !reply.stdout.contains("t7Kq"),
            "{reply}"
        );
    }
}

#[test]
fn a_syntax_error_is_a_failure_only_in_the_hooks_own_script() {
    for (command, is_own) in [
        ("sh broken.sh", true),
        ("./broken.sh", true),
        ("bash \"$CLAUDE_PROJECT_DIR/broken.sh\"", true),
        ("bash -c 'if then'", true),
        ("sh lint.sh", false),
    ] {
        let sandbox = Sandbox::new();
        let group = json!([{ "hooks": [{ "command": command }] }]);
        sandbox.user_hooks(json!({ "PreToolUse": group, "Stop": group }));
        sandbox.write("broken.sh", "#!/bin/sh\nif then\n").write("lint.sh", "bash -n broken.sh");
        assert_eq!(
            sandbox.shell("ls").blocked().unwrap().contains("is broken"),
            is_own,
            "{command}"
        );
        // A broken `Stop` hook would keep the agent going for ever.
        assert_eq!(sandbox.claude("Stop", json!({})).blocked().is_none(), is_own, "{command}");
    }
}

#[test]
fn a_reply_may_give_its_decision_for_several_agents() {
    for (old, new, reason) in [("approve", "allow", None), ("approve", "deny", Some("why"))] {
        let reply = json!({
            "decision": old, "reason": "why", "permissionDecision": new, "permissionDecisionReason": "why",
        });
        let sandbox =
            claude_hook("PreToolUse", "", json!({ "command": format!("echo '{reply}'") }));
        assert_eq!(sandbox.shell("ls").blocked().as_deref(), reason);
    }
}

#[test]
fn an_async_hook_s_context_comes_with_a_later_event_once() {
    let reply = json!({ "hookSpecificOutput": { "additionalContext": "The tests pass." } });
    let command = format!("until [ -e go ]; do sleep 0.05; done; echo '{reply}'");
    let sandbox = claude_hook("PostToolUse", "", json!({ "command": command, "async": true }));
    sandbox.shell_result("").success();
    assert_eq!(sandbox.shell("ls").stdout, "");
    sandbox.write("go", "");
    assert!(eventually(|| sandbox.shell("ls").stdout.contains("The tests pass.")));
    assert_eq!(sandbox.shell("ls").stdout, "");
}

#[test]
fn an_error_that_a_hook_reports_is_not_its_own_crash() {
    let withholds = |command: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("bad.py", "def (\n").write("app.py", "raise ValueError('no')\n");
        sandbox
            .write("~/check.sh", "python3 app.py")
            .write("~/scrub.py", "import json; json.loads('')");
        sandbox
            .write("~/wrap.sh", "python3 .claude/hooks/scrub.py")
            .write(".claude/hooks/scrub.py", "1 / 0");
        sandbox.user_hooks(json!({ "PostToolUse": [{ "hooks": [{ "command": command }] }] }));
        sandbox.shell_result("the output").blocked().is_some()
    };
    for reports in [
        "python3 -m py_compile bad.py",
        "python3 -c 'import sys; sys.path.append(\".\"); import app'",
        "sh ~/check.sh",
    ] {
        assert!(!withholds(reports), "{reports}");
    }
    for crashes in ["python3 ~/scrub.py", "python3 bad.py", "python3 -c '1 / 0'", "sh ~/wrap.sh"] {
        assert!(withholds(crashes), "{crashes}");
    }
}

#[test]
fn under_other_agents_claude_code_s_files_are_there_too() {
    let script = r#"set -eu; echo 'export A=1' >> "$CLAUDE_ENV_FILE"
        python3 -c 'import json, sys; print(len(open(json.load(sys.stdin)["transcript_path"]).read()), "read")'"#;
    let sandbox = claude_hook("SessionStart", "", json!({ "command": script }));
    let mut hook = sandbox.command(&["hook", "copilot", "sessionStart"]);
    assert_eq!(
        sandbox.feed(&mut hook, r#"{"sessionId": "s"}"#).json()["additionalContext"],
        "0 read"
    );
}
