//! Each verdict reaches each agent in a form that it was seen to honour.

use hookgate_core::vocabulary::Field;
use hookgate_core::{Change, Effects, Event, Prompt, Ruling, ToolCall, Verdict};
use serde_json::{Value, json};

use crate::Machine;

const CLAUDE: &str = "claude/PreToolUse-Bash";
const CODEX: &str = "codex/PreToolUse-Bash";
const GEMINI: &str = "gemini/BeforeTool-run_shell_command";
const COPILOT: &str = "copilot/preToolUse-bash";
const QWEN: &str = "qwen/PreToolUse-run_shell_command";
const CURSOR: &str = "cursor/preToolUse-Shell";
const OPENCODE: &str = "opencode/tool.execute.before-bash";
const PI: &str = "pi/tool_call-bash";

fn reply(name: &str, decide: impl FnOnce(&Event) -> Verdict) -> Value {
    Machine::new().reply(name, decide)
}

fn pass(_: &Event) -> Verdict {
    Verdict::default()
}

fn block(_: &Event) -> Verdict {
    Ruling::Block("No.".into()).into()
}

fn changed(change: Change) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.replacement = Some(change);
    verdict
}

fn with(add: impl FnOnce(&mut Effects)) -> impl FnOnce(&Event) -> Verdict {
    |_| {
        let mut verdict = Verdict::default();
        add(&mut verdict.effects);
        verdict
    }
}

/// Replaces the command, the output or the prompt.
fn replace(text: &str) -> impl FnOnce(&Event) -> Verdict {
    move |event| {
        changed(match event {
            Event::PreToolUse(call) => Change::Call(call.clone().with(Field::Command, text)),
            Event::PostToolUse(_, result) => Change::Result(result.with_text(text)),
            _ => Change::Prompt(Prompt::new(text)),
        })
    }
}

#[track_caller]
fn assert_has(reply: &Value, pointer: &str, part: &str) {
    let text = reply.pointer(pointer).and_then(Value::as_str);
    assert!(text.is_some_and(|text| text.contains(part)), "no `{part}` at {pointer} in {reply}");
}

#[test]
fn no_opinion_is_no_reply() {
    for name in [CLAUDE, CODEX, GEMINI, COPILOT, QWEN, OPENCODE, PI] {
        assert_eq!(reply(name, pass), Value::Null, "{name}");
    }
    assert_eq!(reply(CURSOR, pass), json!({}));
}

#[test]
fn a_block() {
    let claudes = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No.",
    }});
    for (name, expected) in [
        (CLAUDE, claudes.clone()),
        (CODEX, claudes.clone()),
        (QWEN, claudes),
        (GEMINI, json!({ "decision": "deny", "reason": "No." })),
        (COPILOT, json!({ "permissionDecision": "deny", "permissionDecisionReason": "No." })),
        (CURSOR, json!({ "permission": "deny", "user_message": "No.", "agent_message": "No." })),
        (OPENCODE, json!({ "block": "No." })),
        (PI, json!({ "block": "No." })),
        ("claude/UserPromptSubmit", json!({ "decision": "block", "reason": "No." })),
        ("copilot/userPromptSubmitted", json!({ "decision": "block", "reason": "No." })),
        ("cursor/beforeSubmitPrompt", json!({ "continue": false, "user_message": "No." })),
    ] {
        assert_eq!(reply(name, block), expected, "{name}");
    }
}

#[test]
fn a_rewritten_command_runs_or_is_shown_in_a_block() {
    for (name, pointer) in [
        (CLAUDE, "/hookSpecificOutput/updatedInput/command"),
        (CODEX, "/hookSpecificOutput/updatedInput/command"),
        (GEMINI, "/hookSpecificOutput/tool_input/command"),
        (COPILOT, "/modifiedArgs/command"),
        (CURSOR, "/updated_input/command"),
        (PI, "/input/command"),
        (QWEN, "/hookSpecificOutput/permissionDecisionReason"),
    ] {
        let reply = reply(name, replace("echo other"));
        assert_has(&reply, pointer, "echo other");
        assert_eq!(reply.to_string().contains("\"allow\""), name == CODEX, "{reply}");
        assert_eq!(reply.to_string().contains("\"deny\""), name == QWEN, "{reply}");
    }
}

#[test]
fn no_agent_can_rename_a_tool() {
    let reply = reply(CLAUDE, |_| changed(Change::Call(ToolCall::read("a"))));
    assert_has(&reply, "/hookSpecificOutput/permissionDecision", "deny");
}

#[test]
fn an_ask_that_would_be_ignored_is_a_block() {
    let ask = |_: &Event| Ruling::Ask("Sure?".into()).into();
    assert_has(&reply(CLAUDE, ask), "/hookSpecificOutput/permissionDecision", "ask");
    assert_has(&reply(GEMINI, ask), "/systemMessage", "Sure?");
    assert_has(&reply(CODEX, ask), "/hookSpecificOutput/permissionDecision", "deny");
    assert_has(&reply(OPENCODE, ask), "/block", "Sure?");
}

#[test]
fn an_allow_goes_only_to_agents_that_take_one() {
    let allow = |_: &Event| Ruling::Allow.into();
    assert_has(&reply(CLAUDE, allow), "/hookSpecificOutput/permissionDecision", "allow");
    // It would override the user's own deny rules.
    assert_eq!(reply(COPILOT, allow), Value::Null);
    assert_eq!(reply(CODEX, allow), Value::Null);
}

#[test]
fn output_is_replaced_or_withheld_in_the_form_that_counts() {
    for (name, pointer) in [
        ("claude/PostToolUse-Bash", "/hookSpecificOutput/updatedToolOutput/stdout"),
        ("claude/PostToolUse-Read", "/hookSpecificOutput/updatedToolOutput/file/content"),
        ("codex/PostToolUse-Bash", "/reason"),
        ("gemini/AfterTool-run_shell_command-failed", "/reason"),
        ("copilot/postToolUse-bash", "/modifiedResult/textResultForLlm"),
        ("qwen/PostToolUse-read_file", "/stopReason"),
        ("opencode/tool.execute.after-read", "/result/output"),
        ("pi/tool_result-bash", "/result/output/0/text"),
    ] {
        assert_has(&reply(name, replace("other")), pointer, "other");
        assert_has(&reply(name, block), pointer, "No.");
    }
    assert_has(&reply("codex/PostToolUse-Bash", replace("")), "/reason", "the tool did run");
    let failed = reply("copilot/postToolUse-bash-failed", replace("other"));
    assert_has(&failed, "/modifiedResult/textResultForLlm", "Exit code: 3");
}

#[test]
fn output_that_cannot_be_replaced_ends_the_turn_once() {
    for (failure, gate) in [
        ("claude/PostToolUseFailure-Bash", "claude/PostToolBatch"),
        ("qwen/PostToolUseFailure-run_shell_command", "qwen/UserPromptSubmit-empty"),
    ] {
        let machine = Machine::new();
        machine.reply(failure, pass);
        assert_eq!(machine.reply(gate, pass), Value::Null);

        machine.reply(failure, replace("other"));
        let reply = machine.reply(gate, pass);
        assert_has(&reply, "/decision", "block");
        assert_has(&reply, "/reason", "hookgate blocks its prompts");
        assert_eq!(machine.reply(gate, pass), Value::Null);

        // The process dies before the hooks have answered.
        let request = machine.request(failure);
        assert!(request.admit(&request.pending(&machine.env)).is_continue());
        assert_has(&machine.reply(gate, pass), "/decision", "block");
    }
}

#[test]
fn text_added_to_such_output_is_context() {
    let added = reply("claude/PostToolUseFailure-Bash", replace("Exit code 3\noops\nTry again."));
    assert_eq!(added["hookSpecificOutput"]["additionalContext"], "Try again.");
}

#[test]
fn a_new_prompt_is_sent_or_added_or_shown_in_a_block() {
    assert_has(&reply("copilot/userPromptSubmitted", replace("Hi")), "/modifiedPrompt", "Hi");
    assert_has(&reply("claude/UserPromptSubmit", replace("Hi")), "/reason", "instead:\nHi");
    let added = reply("claude/UserPromptSubmit", replace("Please tidy the project\n\nBe brief."));
    let specific = json!({ "hookEventName": "UserPromptSubmit", "additionalContext": "Be brief." });
    assert_eq!(added, json!({ "hookSpecificOutput": specific }));

    let system = Prompt { system: vec!["Rhyme.".into()], ..Prompt::new("Please tidy the project") };
    let reply = reply("pi/input", |_| changed(Change::Prompt(system)));
    assert_eq!(reply, json!({ "context": "Rhyme." }));
}

#[test]
fn text_that_an_event_cannot_carry_comes_with_the_next() {
    let machine = Machine::new();
    assert!(machine.request(QWEN).cx.cannot_deliver_notices);
    let effects = |effects: &mut Effects| {
        effects.context = vec!["Fact.".into()];
        effects.notices = vec!["News.".into()];
    };
    assert_eq!(machine.reply(QWEN, with(effects)), Value::Null);
    let next = machine.reply("qwen/PostToolUse-read_file", pass);
    let expected = "Fact.\n\nPass this message on to the user:\nNews.";
    assert_eq!(next["hookSpecificOutput"]["additionalContext"], expected);
    assert_eq!(machine.reply("qwen/PostToolUse-read_file", pass), Value::Null);
}

#[test]
fn feedback_withholds_nothing_and_keeps_the_agent_going() {
    let feedback = || {
        with(|effects: &mut Effects| {
            effects.feedback = vec!["Lint.".into()];
        })
    };
    let context = "/hookSpecificOutput/additionalContext";
    assert_has(&reply("claude/PostToolUse-Bash", feedback()), "/reason", "Lint.");
    assert_has(&reply("codex/PostToolUse-Bash", feedback()), context, "Lint.");
    assert_has(&reply("gemini/AfterAgent", feedback()), "/decision", "block");
    assert_has(&reply("cursor/stop", feedback()), "/followup_message", "Lint.");
}

#[test]
fn the_reason_to_keep_going_is_no_prompt() {
    let machine = Machine::new();
    let feedback = vec!["Please tidy the project".into()];
    machine.reply(
        "gemini/AfterAgent",
        with(|effects: &mut Effects| {
            effects.feedback = feedback;
        }),
    );
    assert_eq!(machine.reply("gemini/BeforeAgent", block), Value::Null);
    assert_has(&machine.reply("gemini/BeforeAgent", block), "/reason", "No.");
}

#[test]
fn a_new_text_for_a_write_is_context_under_claude_code() {
    let reply = reply("claude/PostToolUse-Write", replace("other"));
    assert_eq!(reply["hookSpecificOutput"]["additionalContext"], "other");
    assert_has(&reply, "/hookSpecificOutput/updatedToolOutput/filePath", "notes.txt");
}

#[test]
fn details_that_cannot_be_carried_are_reported_once() {
    let machine = Machine::new();
    let mark = |event: &Event| {
        let Event::PostToolUse(_, result) = event else { panic!() };
        changed(Change::Result(hookgate_core::ToolResult { is_error: true, ..result.clone() }))
    };
    assert_has(&machine.reply("claude/PostToolUse-Bash", mark), "/systemMessage", "`isError`");
    assert_eq!(machine.reply("claude/PostToolUse-Bash", mark), Value::Null);
    assert_eq!(machine.reply("pi/tool_result-bash", mark)["result"]["isError"], true);
}

#[test]
fn text_for_the_terminal_is_inert() {
    let reply = reply(PI, |_| Ruling::Block("⚠️ a\r\n\x1b[2Jb".into()).into());
    assert_eq!(reply["block"], "⚠️ a\n\\u{1b}[2Jb");
}

#[test]
fn a_replaced_output_is_not_sent_back_in_the_details() {
    let reply = reply("opencode/tool.execute.after-bash", replace("other"));
    assert_eq!(reply["result"]["output"], "other");
    assert_eq!(reply["result"]["details"], Value::Null);
}

#[test]
fn context_past_claude_code_s_limit_comes_with_the_next_event() {
    let machine = Machine::new();
    let [first, second] = ["a", "b"].map(|letter| letter.repeat(6000));
    let effects = |effects: &mut Effects| {
        effects.context = vec![first.clone(), second.clone()];
    };
    let context = |reply: Value| reply["hookSpecificOutput"]["additionalContext"].clone();
    assert_eq!(context(machine.reply("claude/PostToolUse-Bash", with(effects))), first);
    assert_eq!(context(machine.reply("claude/PostToolBatch", pass)), second);
}
