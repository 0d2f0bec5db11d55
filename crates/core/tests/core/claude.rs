//! What Claude-format hooks read, and what their exits and replies mean.

use hookgate_core::format::claude::{Claude, VOCABULARY};
use hookgate_core::*;
use serde_json::{Value, json};

use crate::fake::{answered, new_call, new_output, shell, through};

fn replied(event: &Event, reply: Value) -> Verdict {
    answered(&Claude, event, (0, &reply.to_string(), "")).0
}

fn specific(event: &Event, specific: Value) -> Verdict {
    replied(event, json!({ "hookSpecificOutput": specific }))
}

fn after(output: Value) -> Event {
    Event::PostToolUse(ToolCall::shell("ls"), ToolResult::new(output))
}

#[test]
fn every_agents_shell_result_has_claude_codes_shape() {
    let sent: Value = answered(&Claude, &after("hi".into()), (0, "", "")).1.parse().unwrap();
    assert_eq!(sent["tool_name"], "Bash");
    assert_eq!(
        sent["tool_response"],
        json!({"stdout": "hi", "stderr": "", "interrupted": false, "isImage": false})
    );
}

#[test]
fn decisions() {
    let decided = |word| {
        specific(
            &shell("ls"),
            json!({"permissionDecision": word, "permissionDecisionReason": "why"}),
        )
        .ruling
    };
    assert_eq!(decided("deny"), Ruling::Block("why".into()));
    assert_eq!(decided("ask"), Ruling::Ask("why".into()));
    assert_eq!(decided("allow"), Ruling::Allow);
    assert!(decided("dney").reason().unwrap().contains("failed"));
    assert_eq!(replied(&shell("ls"), json!({"decision": "approve"})).ruling, Ruling::Allow);

    let ended = replied(&shell("ls"), json!({"continue": false, "stopReason": "enough"}));
    assert_eq!(
        (ended.ruling.reason(), ended.effects.end_turn.as_deref()),
        (Some("enough"), Some("enough"))
    );
}

#[test]
fn a_denial_counts_with_any_exit_code_and_on_either_stream() {
    let deny = r#"{"hookSpecificOutput":{"permissionDecision":"deny"},"systemMessage":"no"}"#;
    assert_eq!(answered(&Claude, &shell("ls"), (2, "", deny)).0.ruling, Ruling::Block("no".into()));
    assert!(answered(&Claude, &shell("ls"), (1, deny, "")).0.ruling.is_block());
}

#[test]
fn a_rewrite_keeps_the_folder_that_the_format_has_no_word_for() {
    let event = Event::PreToolUse(ToolCall::new(
        "bash",
        json!({"command": "ls", "cwd": "sub", "timeout": 2}),
    ));
    let verdict = specific(&event, json!({"updatedInput": {"command": "pwd", "timeout": 1500}}));
    assert_eq!(
        new_call(&verdict),
        ("bash", json!({"command": "pwd", "timeout": 1.5, "cwd": "sub"}))
    );
}

#[test]
fn replaced_output_takes_the_shape_of_the_original_and_leaves_nothing_of_it() {
    let native = json!({"stdout": "secret", "stderr": "secret", "interrupted": false});
    let table = [
        (json!("secret"), json!({"stdout": "a", "stderr": "b"}), json!("a\nb")),
        (
            native.clone(),
            json!({"stdout": "a", "stderr": "b"}),
            json!({"stdout": "a", "stderr": "b", "interrupted": false}),
        ),
        (native, json!("a"), json!({"stdout": "a", "stderr": "", "interrupted": false})),
        (
            json!([{"type": "text", "text": "secret"}]),
            json!("a"),
            json!([{"type": "text", "text": "a"}]),
        ),
    ];
    for (original, given, expected) in table {
        assert_eq!(
            new_output(&specific(&after(original), json!({"updatedToolOutput": given}))),
            &expected
        );
    }
}

#[test]
fn a_block_after_a_tool_or_at_a_stop_is_feedback() {
    for event in [after("hi".into()), Event::Lifecycle(Moment::Stop.into())] {
        let verdict = answered(&Claude, &event, (2, "", "fix it")).0;
        assert_eq!(
            (verdict.ruling, verdict.effects.feedback),
            (Ruling::Pass, vec!["fix it".into()])
        );
    }
}

#[test]
fn plain_output_is_context_for_prompts_and_session_starts_only() {
    let context = |event| answered(&Claude, &event, (0, "branch: main\n", "")).0.effects.context;
    assert_eq!(context(Event::UserPromptSubmit(Prompt::new("hi"))), ["branch: main"]);
    assert_eq!(context(Event::Lifecycle(Moment::SessionStart.into())), ["branch: main"]);
    assert!(context(shell("ls")).is_empty());
}

#[test]
fn matchers_are_exact_names_or_unanchored_javascript_patterns() {
    let table = [
        ("Edit", "NotebookEdit", false),
        ("Edit|Write", "Write", true),
        ("bash", "Bash", false),
        ("Edit$", "NotebookEdit", true),
        ("mcp__.*__write", "mcp__fs__write_file", true),
        ("Bashx?", "Bash", true),
        ("^(?!Read)", "Read", false),
        ("", "Anything", true),
    ];
    for (pattern, tool, expected) in table {
        assert_eq!(Matcher::pattern(&VOCABULARY, pattern).matches(tool), expected, "{pattern}");
    }
    assert!(Matcher::pattern(&VOCABULARY, "Bash(").fault().is_some());
}

#[test]
fn a_reply_counts_with_an_error_exit_and_never_approves() {
    let with_error = |reply: Value| answered(&Claude, &shell("ls"), (1, &reply.to_string(), "")).0;
    let decided = |word| with_error(json!({"hookSpecificOutput": {"permissionDecision": word}}));
    assert_eq!(decided("ask").said(), Said::Ask);
    assert_eq!(decided("allow").ruling, Ruling::Pass);
    assert!(with_error(json!({"continue": false})).ruling.is_block());

    let informed = with_error(json!({"hookSpecificOutput": {"additionalContext": "A fact."}}));
    assert_eq!(informed.effects.context, ["A fact."]);
    assert!(informed.trace[0].error.is_some());
}

#[test]
fn a_deferred_call_does_not_run() {
    let verdict = specific(&shell("ls"), json!({"permissionDecision": "defer"}));
    assert_eq!((verdict.said(), verdict.effects.claude_only.defer), (Said::Ask, true));
}

#[test]
fn context_at_a_stop_keeps_the_agent_going() {
    for moment in [Moment::Stop, Moment::SubagentStop] {
        let verdict =
            specific(&Event::Lifecycle(moment.into()), json!({"additionalContext": "Go on."}));
        assert_eq!(verdict.effects.feedback, ["Go on."]);
    }
}

#[test]
fn a_bash_matcher_gets_monitor_as_bash_and_a_task_matcher_gets_agent() {
    let seen_as = |pattern, tool| {
        let seen = std::sync::Arc::new(|call: &ToolCall| Answer::block(&call.name));
        let matcher = Matcher::pattern(&VOCABULARY, pattern);
        let hook = Hook { matcher, ..Hook::new("g", Source::Claude, Handler::Before(seen)) };
        let call = ToolCall::spelled(&VOCABULARY, tool, json!({"command": "ls"}));
        through(&[hook], &Event::PreToolUse(call)).ruling.reason().map(String::from)
    };
    assert_eq!(seen_as("Bash", "Monitor").as_deref(), Some("Bash"));
    assert_eq!(seen_as("", "Monitor").as_deref(), Some("Monitor"));
    assert_eq!(seen_as("Task", "Agent").as_deref(), Some("Agent"));
    assert_eq!(seen_as("Monitor", "Bash"), None);
}
