//! What AI4J hooks read, and what their exits and replies mean.

use hookgate_core::format::{ai4j, ai4j::Ai4j, claude};
use hookgate_core::*;
use serde_json::{Value, json};

use crate::fake::{answered, new_call, shell};

fn payload(event: &Event) -> String {
    answered(&Ai4j, event, (0, "", "")).1
}

#[test]
fn payloads_are_those_of_ai4j() {
    assert_eq!(
        payload(&shell("ls")),
        r#"{"arguments":"{\"action\":\"exec\",\"command\":\"ls\"}","callId":"c1","name":"bash","type":"function"}"#
    );
    assert_eq!(payload(&Event::UserPromptSubmit(Prompt::new("hi"))), r#"{"input":"hi"}"#);
    assert_eq!(
        payload(&Event::Lifecycle(Moment::SessionShutdown.into())),
        r#"{"attributes":{},"message":"react","payload":{},"runtime":"react","sessionId":"s1","step":0,"type":"SESSION_END"}"#
    );
    assert_eq!(
        payload(&Event::PostToolUse(ToolCall::read("a").with_id("c2"), ToolResult::new("text"))),
        r#"{"call":{"arguments":"{\"path\":\"/p/a\"}","callId":"c2","name":"read_file"},"output":"text"}"#
    );
}

#[test]
fn every_tool_has_ai4js_name_and_arguments() {
    let seen = |call| {
        let sent: Value = payload(&Event::PreToolUse(call)).parse().unwrap();
        json!([sent["name"], sent["arguments"].as_str().unwrap().parse::<Value>().unwrap()])
    };
    let of_claude = |name, input| seen(ToolCall::spelled(&claude::VOCABULARY, name, input));
    assert_eq!(
        of_claude("Write", json!({"file_path": "/p/a", "content": "b"})),
        json!(["write_file", {"path": "/p/a", "content": "b"}])
    );
    assert_eq!(
        of_claude(
            "Edit",
            json!({"file_path": "/p/a", "old_string": "b", "new_string": "c", "replace_all": true})
        ),
        json!(["edit", {"path": "/p/a", "old_string": "b", "new_string": "c", "replaceAll": true}])
    );
    assert_eq!(
        of_claude("Glob", json!({"pattern": "*.rs", "path": "/p"})),
        json!(["glob", {"pattern": "*.rs", "path": "/p"}])
    );
    assert_eq!(
        of_claude("Grep", json!({"pattern": "a", "path": "/p", "glob": "*.rs"})),
        json!(["grep", {"pattern": "a", "path": "/p", "include": "*.rs"}])
    );
    let patch = ToolCall::new("apply_patch", Value::Null).with(vocabulary::Field::Patch, "text");
    assert_eq!(seen(patch), json!(["apply_patch", {"patch": "text"}]));
}

#[test]
fn a_shell_result_is_json_text() {
    let result = ToolResult {
        exit_code: Some(3),
        ..ToolResult::error(json!({"stdout": "a", "stderr": "b"}))
    };
    let sent: Value = payload(&Event::PostToolUse(ToolCall::shell("ls"), result)).parse().unwrap();
    let output: Value = sent["output"].as_str().unwrap().parse().unwrap();
    assert_eq!(
        json!([output["stdout"], output["stderr"], output["exitCode"]]),
        json!(["a", "b", 3])
    );
}

#[test]
fn text_typed_into_a_running_shell_is_a_command_too() {
    let call =
        ToolCall::spelled(&ai4j::VOCABULARY, "bash", json!({"action": "write", "input": "halt"}));
    assert!(payload(&Event::PreToolUse(call)).contains(r#"\"command\":\"halt\""#));
}

#[test]
fn blocks_give_their_reason() {
    let table = [
        ((2, "out", " err\n"), "err"),
        ((2, "out\n", ""), "out"),
        ((2, "", ""), "blocked by hook"),
        ((0, r#"{"decision":"BLOCK","reason":"no"}"#, ""), "no"),
        ((0, r#"{"decision":"block"}"#, ""), "blocked by tool interceptor"),
        (
            (
                0,
                "checking\n{\"level\":1}\n{\n  \"decision\": \"block\",\n  \"reason\": \"no\"\n}\ndone",
                "",
            ),
            "no",
        ),
        ((0, "\u{feff}{\"decision\":\"block\",\"reason\":\"\\ud800\"}\r\n", ""), "\u{fffd}"),
        ((2, "", "lint: app.sh: line 3: syntax error"), "lint: app.sh: line 3: syntax error"),
    ];
    for (exit, reason) in table {
        assert_eq!(answered(&Ai4j, &shell("ls"), exit).0.ruling, Ruling::Block(reason.into()));
    }
}

#[test]
fn a_printed_object_or_a_template_is_no_broken_reply() {
    for stdout in ["{'command': 'ls'}", "{\n  command: 'ls'\n}", "{{project}} uses pnpm"] {
        let (verdict, _) = answered(&Ai4j, &shell("ls"), (0, stdout, ""));
        assert_eq!(verdict.ruling.reason(), None, "{stdout}");
    }
}

#[test]
fn failures_block_and_name_their_cause() {
    let traceback = "Traceback (most recent call last):\n  File \"g.py\", line 1, in <module>\n    x\nValueError: one\ntwo\n";
    let table = [
        ((126, "", ""), "cannot be run"),
        ((127, "", "sh: 1: nope: not found"), "not found"),
        ((137, "", ""), "signal 9"),
        ((1, "", traceback), "uncaught exception"),
        (
            (1, "", "  File \"g.py\", line 1\n    (\n    ^\nSyntaxError: never closed"),
            "uncaught exception",
        ),
        ((1, "", "Error: x\n    at main (g.js:1:1)\n\nNode.js v20.1.0\n"), "uncaught exception"),
        (
            (101, "", "thread 'main' (7) panicked at g.rs:1:1:\nboom\nnote: run with"),
            "uncaught exception",
        ),
        (
            (2, "", "python3: can't open file '/p/g.py': [Errno 2] No such file or directory"),
            "script is missing",
        ),
        ((2, "", "sh: 0: cannot open g.sh: No such file"), "script is missing"),
        ((2, "", "/bin/sh: 1: Syntax error: \"(\" unexpected"), "syntax error"),
        ((0, r#"{"decision":"blo"#, ""), "not valid JSON"),
        ((0, "log\n{'decision': 'block'}", ""), "not valid JSON"),
        ((0, "{ decision: 'block' }", ""), "not valid JSON"),
        ((0, "{oops}", ""), "not valid JSON"),
        ((0, r#"checking...{"decision":"block"}"#, ""), "line of its own"),
        ((0, r#"{"decision":"modify","arguments":"ls"}"#, ""), "no JSON object"),
    ];
    for (exit, cause) in table {
        let (verdict, _) = answered(&Ai4j, &shell("ls"), exit);
        let reason = verdict.ruling.reason().unwrap_or_else(|| panic!("{exit:?} passed"));
        for part in ["`guard` failed", cause, "hookgate disable guard"] {
            assert!(reason.contains(part), "{exit:?}: {reason}");
        }
    }
}

#[test]
fn a_plain_error_is_reported_and_blocks_nothing() {
    let failed_tests = "Traceback (most recent call last):\n  File \"t.py\", line 1\nAssertionError\n\n------\nFAILED";
    for exit in [
        (1, r#"{"decision":"block"}"#, ""),
        (1, "", failed_tests),
        (0, r#"{"decision":"deny"}"#, ""),
    ] {
        let (verdict, _) = answered(&Ai4j, &shell("ls"), exit);
        assert_eq!((verdict.ruling, verdict.effects.notices.len()), (Ruling::Pass, 1), "{exit:?}");
    }
}

#[test]
fn other_output_is_no_opinion() {
    for stdout in
        ["", "fine", "{}", r#"{"decision":"allow"}"#, "[1]", "fn main() {\n}\n{ not a reply }\n."]
    {
        let (verdict, _) = answered(&Ai4j, &shell("ls"), (0, stdout, ""));
        assert_eq!((verdict.ruling, &verdict.trace[0].error), (Ruling::Pass, &None), "{stdout}");
    }
}

#[test]
fn a_modify_comes_back_in_the_agents_words() {
    let call = ToolCall::spelled(
        &claude::VOCABULARY,
        "Bash",
        json!({"command": "ls", "description": "List"}),
    );
    let modified = |reply: Value| {
        answered(&Ai4j, &Event::PreToolUse(call.clone()), (0, &reply.to_string(), "")).0
    };

    let unnamed = modified(
        json!({"decision": "modify", "arguments": r#"{"action":"exec","command":"pwd"}"#}),
    );
    assert_eq!(new_call(&unnamed), ("Bash", json!({"command": "pwd", "description": "List"})));
    let renamed =
        modified(json!({"decision": "modify", "name": "read_file", "arguments": {"path": "/a"}}));
    assert_eq!(new_call(&renamed), ("Read", json!({"file_path": "/a"})));
}

#[test]
fn a_prompt_can_be_replaced_even_by_nothing() {
    let event = Event::UserPromptSubmit(Prompt::new("hi"));
    let (verdict, _) = answered(&Ai4j, &event, (0, r#"{"decision":"modify","input":""}"#, ""));
    assert_eq!(verdict.replacement, Some(Change::Prompt(Prompt::new(""))));
}
