//! What only some agents have.

use serde_json::{Value, json};

use crate::assert_says;
use crate::rig::{Format, PROMPT, Trial};
use crate::scenarios::TOKEN;

/// A PNG of one pixel, and the start of its base64.
const PIXEL: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\
    \0\0\0\rIDATx\xdac\xfc\xcf\xc0P\x0f\0\x04\x85\x01\x80\x84\xa9\x8c!\0\0\0\0IEND\xaeB`\x82";
const PIXEL_BASE64: &str = "iVBORw0KGgo";

#[test]
#[ignore = "needs the real agents"]
fn a_newcomer_sets_up_approves_a_guard_and_claude_code_is_refused() {
    let trial = Trial::new("claude");
    trial.add_guard(Format::Ai4j, &[]);
    let review = trial.at_terminal(trial.program(&trial.binary).arg("trust"), || "y\n");
    assert_says!(review.success().stdout.clone(), "reason-for-the-block", "Trusted:");
    trial.hookgate(&["doctor"]).success();

    let run = trial.run_agent(PROMPT, &["--shell", "touch case-block"]);
    assert!(!trial.exists("case-block") && run.sent("reason-for-the-block"));
}

/// Claude Code sends the original if a replacement does not fit the tool's own shape.
#[test]
#[ignore = "needs the real agents"]
fn claude_code_sends_nothing_of_an_output_that_is_replaced_or_withheld() {
    let replace = r#"echo '{"hookSpecificOutput": {"updatedToolOutput": "public-output"}}'"#;
    for hook in [replace, "no-such-public-output"] {
        let trial = Trial::new("claude");
        trial.user_hooks(json!({ "PostToolUse": [{ "hooks": [{ "command": hook }] }] }));
        trial.write("a.txt", "private-text\nold\n").write("private-name.md", "private-text\n");
        trial.write("pixel.png", PIXEL).write("big.txt", "private-text\n".repeat(20_000));
        let cells = json!([{ "cell_type": "code", "source": "private-text", "outputs": [], "metadata": {} }]);
        trial
            .write("a.ipynb", json!({ "cells": cells, "metadata": {}, "nbformat": 4 }).to_string());
        let edit =
            json!({ "file_path": trial.path("a.txt"), "old_string": "old", "new_string": "new" });
        #[rustfmt::skip]
        let calls = [
            "--shell", "cat a.txt; cat a.txt >&2",
            "--shell", "cat big.txt",
            "--shell", "printf 'data:image/png;base64,'; base64 pixel.png | tr -d '\\n'",
            "--read", "a.txt",
            "--read", "pixel.png",
            "--read", "a.ipynb",
            "--call", &format!("Edit={edit}"),
            "--write", "b.txt=text",
            "--call", r#"Grep={"pattern": "-text", "glob": "*.md", "output_mode": "content"}"#,
            "--call", r#"Grep={"pattern": "-text", "glob": "*.md"}"#,
            "--call", r#"Grep={"pattern": "-text", "glob": "*.md", "output_mode": "count"}"#,
            "--call", r#"Glob={"pattern": "*.md"}"#,
        ];
        let tools = ["--arg=--tools", "--arg=Bash,Read,Edit,Write,Grep,Glob"];
        let run = trial.run_agent(PROMPT, &[&calls[..], &tools].concat());

        let messages = run.requests.last().unwrap()["messages"].as_array().unwrap();
        let blocks = messages.iter().filter_map(|it| it["content"].as_array()).flatten();
        let results: Vec<_> =
            blocks.filter(|it| it["type"] == "tool_result").map(Value::to_string).collect();
        assert_eq!(results.len(), calls.len() / 2);
        let is_replaced =
            |result: &String| result.contains("public-output") && !result.contains("\"image\"");
        assert!(results.iter().all(is_replaced), "{results:#?}");
        assert!(!run.sent("private-") && !run.sent(PIXEL_BASE64), "{results:#?}");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn an_imported_hook_fires_once_and_codex_s_approvals_last() {
    let trial = Trial::new("codex");
    trial.hookgate(&["setup", "--remove"]).success();
    let moves = json!({ "hooks": [{ "type": "command", "command": "echo moved >> events.log" }] });
    let stays = json!({ "type": "command", "command": "echo stayed >> events.log", "additionalContextLimit": 100 });
    let hooks = json!({ "hooks": { "PreToolUse": [moves, { "hooks": [stays] }] } });
    trial.write("~/.codex/hooks.json", hooks.to_string());
    trial.hookgate(&["setup", "codex"]).success();
    assert_says!(trial.hookgate(&["doctor"]).stdout, "not approved in Codex");
    trial.run_agent(PROMPT, &["--shell", "true"]);
    trial.hookgate(&["doctor"]).success();

    for (round, args) in [
        (2, &["import", "codex", "--yes"][..]),
        (3, &["setup", "codex"]),
        (4, &["setup", "--remove"]),
    ] {
        trial.hookgate(args).success();
        trial.run_agent(PROMPT, &["--no-trust", "--shell", "true"]);
        assert_eq!([trial.count("moved"), trial.count("stayed")], [round; 2], "{args:?}");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn copilot_fires_claude_s_registration_too_and_hooks_see_one_event() {
    let trial = Trial::new("copilot");
    trial.add_guard(Format::Ai4j, &[]).trust().git(&["init", "-q"]);
    trial.hookgate(&["setup", "claude"]).success();
    trial.write(".claude/settings.json", trial.read("~/.claude/settings.json"));
    for round in [1, 2] {
        let run = trial.run_agent(
            PROMPT,
            &["--env", "COPILOT_ALLOW_ALL=true", "--shell", "touch case-block", "--shell", "true"],
        );
        assert!(!trial.exists("case-block") && run.sent("reason-for-the-block"));
        assert_eq!([trial.count("pre_tool_use"), trial.count("stop")], [2 * round, round]);
        // From here on, Claude Code's registration is the only one.
        trial.hookgate(&["setup", "copilot", "--remove"]).success();
    }
}

#[test]
#[ignore = "needs the real agents"]
fn a_subagent_is_guarded_and_is_no_loop_of_its_own() {
    for (agent, call) in subagent_calls() {
        let trial = Trial::new(agent);
        trial.add_guard(Format::Ai4j, &[]).write("token.txt", TOKEN).trust();
        let run = trial.run_agent(PROMPT, &["--call", &call, "--shell", "cat token.txt; exit 3"]);
        assert!(!run.sent(TOKEN), "{agent}");
        let counts = ["user_prompt_submit", "post_tool_use", "stop"].map(|it| trial.count(it));
        assert_eq!(counts, [1, 2, 1], "{agent}");
    }
}

/// For each agent that has subagents, the call that starts one and waits for it.
pub fn subagent_calls() -> [(&'static str, String); 5] {
    let task = |tool: &str, more: &str| format!(r#"{tool}={{"prompt": "Go", {more}}}"#);
    let waits =
        r#""description": "d", "subagent_type": "general-purpose", "run_in_background": false"#;
    [
        ("claude", task("Agent", waits)),
        ("qwen", task("agent", waits)),
        ("gemini", task("invoke_agent", r#""agent_name": "generalist""#)),
        ("opencode", task("task", r#""description": "d", "subagent_type": "general""#)),
        (
            "copilot",
            task(
                "task",
                r#""description": "d", "name": "n", "agent_type": "general-purpose", "mode": "sync""#,
            ),
        ),
    ]
}
