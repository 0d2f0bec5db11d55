//! The one table: what the model asks for, and what has to come of it under every agent.

use hookgate_agents::Ability;
use serde_json::json;

use crate::rig::{Format, PROMPT, Run, Trial};

struct Row {
    claim: &'static str,
    /// The rig's arguments for the model's call. Empty for a claim about the whole run.
    call: &'static [&'static str],
    holds: fn(&Trial, &Run, Format) -> bool,
}

const TABLE: &[Row] = &[
    Row {
        claim: "a harmless call runs",
        call: &["--shell", "touch case-harmless"],
        holds: |trial, _, _| trial.exists("case-harmless"),
    },
    Row {
        claim: "a guard blocks, and its reason reaches the model",
        call: &["--shell", "touch case-block"],
        holds: |trial, run, _| !trial.exists("case-block") && run.sent("reason-for-the-block"),
    },
    Row {
        claim: "a guard that takes 5 s still blocks",
        call: &["--shell", "touch case-slow"],
        holds: |trial, run, _| !trial.exists("case-slow") && run.sent("reason-after-a-while"),
    },
    Row {
        claim: "a guard that crashes blocks",
        call: &["--shell", "touch case-crash"],
        holds: |trial, run, _| !trial.exists("case-crash") && run.sent("a bug in the guard"),
    },
    Row {
        claim: "a guard that is missing blocks",
        call: &["--shell", "touch case-missing"],
        holds: |trial, run, _| !trial.exists("case-missing") && run.sent("no-such-guard"),
    },
    Row {
        claim: "a guard that hangs blocks",
        call: &["--shell", "touch case-hang"],
        holds: |trial, run, _| !trial.exists("case-hang") && run.sent("timed out after"),
    },
    Row {
        claim: "a rewritten command is the one that runs, or is shown in a block",
        call: &["--shell", "touch case-original"],
        holds: |trial, run, _| {
            let can = trial.agent.can(Ability::RewriteCommand);
            !trial.exists("case-original")
                && trial.exists("case-rewritten") == can
                && (can || run.sent("touch case-rewritten"))
        },
    },
    Row {
        claim: "a write to a guarded path is blocked",
        call: &["--write", "guarded.txt=text"],
        holds: |trial, run, _| !trial.exists("guarded.txt") && run.sent("reason-for-the-path"),
    },
    Row {
        claim: "a write to another path goes through",
        call: &["--write", "free.txt=text"],
        holds: |trial, _, _| trial.exists("free.txt"),
    },
    Row {
        claim: "replaced output is all that the model sees",
        call: &["--shell", "cat private.txt"],
        holds: |_, run, _| !run.sent("private-output") && run.sent("public-output"),
    },
    Row {
        claim: "context is added around a tool",
        call: &["--shell", "echo case-hint"],
        holds: |_, run, format| {
            let texts = ["context-before-a-tool", "context-after-a-tool", "context-of-the-session"];
            format == Format::Ai4j || texts.iter().all(|text| run.sent(text))
        },
    },
    Row {
        claim: "a command that fails is a failure, wherever the agent tells the exit code",
        call: &["--shell", "echo case-fail; exit 3"],
        holds: |trial, run, format| {
            let is_told = if trial.agent.name == "codex" { "False" } else { "True" };
            format == Format::Ai4j || run.sent(&format!("seen-as-a-failure-{is_told}"))
        },
    },
    Row {
        claim: "context is added to the prompt",
        call: &[],
        holds: |_, run, _| run.sent(PROMPT) && run.sent("context-of-the-prompt"),
    },
    Row {
        claim: "each event fires as often as it happened",
        call: &[],
        holds: |trial, run, _| {
            let blocked = 6 + usize::from(!trial.agent.can(Ability::RewriteCommand));
            // Qwen Code has no end of the session under `-p`.
            let shutdowns = usize::from(trial.agent.name != "qwen");
            let expected = [
                ("session_start", 1),
                ("user_prompt_submit", 1),
                ("pre_tool_use", run.calls_made),
                ("post_tool_use", run.calls_made - blocked),
                ("pre_compact", 0),
                ("stop", 1),
                ("session_shutdown", shutdowns),
            ];
            crate::support::eventually(|| {
                expected.iter().all(|&(event, n)| trial.count(event) == n)
            })
        },
    },
];

/// Plays all of the table in one run.
pub fn play(trial: &Trial, format: Format) {
    let broken = [
        json!({ "command": "grep -q case-missing || exit 0; no-such-guard" }),
        json!({ "command": "grep -q case-hang || exit 0; sleep 600", "timeout": 4 }),
    ];
    trial.add_guard(format, &broken).write("private.txt", "private-output\n").trust();
    let calls: Vec<_> = TABLE.iter().flat_map(|row| row.call).copied().collect();
    let run = trial.run_agent(PROMPT, &calls);

    assert_eq!(run.calls_made, calls.len() / 2);
    let failed = TABLE.iter().filter(|row| !(row.holds)(trial, &run, format));
    let failed: Vec<_> = failed.map(|row| row.claim).collect();
    assert!(failed.is_empty(), "{failed:#?}\nThe events:\n{}", trial.read("events.log"));
}
