//! Hooks do the same after `import` as they did in Claude Code's own settings.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::rig::{PROMPT, Trial};

/// A hook's event and matcher, its other keys, and what it does after it has noted that it ran.
struct Case(&'static str, &'static str, Value, String);

fn specific(event: &str, mut fields: Value) -> String {
    fields["hookEventName"] = event.into();
    format!("echo '{}'", json!({ "hookSpecificOutput": fields }))
}

fn context(event: &str, text: &str) -> String {
    specific(event, json!({ "additionalContext": text }))
}

/// `then`, for a call that has `word` in it.
fn on(word: &str, then: &str) -> String {
    format!("case $payload in *{word}*) {then};; esac")
}

/// Each `said-` word is looked for in what the model was sent.
fn cases() -> Vec<Case> {
    let (pre, post, plain) = ("PreToolUse", "PostToolUse", || json!({}));
    let long = |name: &str| format!("said-{name}-start {} said-{name}-end", "x ".repeat(3000));
    let decide = |word: &str| {
        let reason = format!("said-{word}");
        specific(pre, json!({ "permissionDecision": word, "permissionDecisionReason": reason }))
    };
    let rewrite = specific(pre, json!({ "updatedInput": { "command": "touch ran-rewritten" } }));
    let first_stop = |then: String| on("stop_hook_active\\\":false", &then);
    vec![
        Case("SessionStart", "startup", plain(), "echo said-at-start".into()),
        Case("SessionStart", "resume", plain(), "echo said-at-resume".into()),
        Case(
            "SessionStart",
            "",
            plain(),
            "echo 'export MINE=said-export' >> \"$CLAUDE_ENV_FILE\"".into(),
        ),
        Case("UserPromptSubmit", "", plain(), context("UserPromptSubmit", &long("one"))),
        Case("UserPromptSubmit", "", plain(), context("UserPromptSubmit", &long("two"))),
        Case(pre, "Bash", plain(), on("ran-exit-2", "echo said-exit-2 >&2; exit 2")),
        Case(pre, "Bash", plain(), on("ran-exit-1", "echo said-exit-1 >&2; exit 1")),
        Case(pre, "Bash", plain(), on("ran-denied", &decide("deny"))),
        Case(pre, "Bash", plain(), on("ran-asked", &format!("{}; exit 1", decide("ask")))),
        Case(pre, "Bash", plain(), on("ran-original", &rewrite)),
        Case(pre, "Bash", json!({ "if": "Bash(touch ran-if)" }), "echo said-if >&2; exit 2".into()),
        Case(
            pre,
            "Write",
            json!({ "once": true, "statusMessage": "…" }),
            context(pre, "said-once"),
        ),
        Case(pre, "Write", json!({ "shell": "bash" }), context(pre, "said-bash")),
        Case(pre, "Write", json!({ "async": true }), context(pre, "said-async")),
        Case(post, "Write", plain(), "python3 -m py_compile bad.py".into()),
        Case(post, "Edit|Write", plain(), "echo said-lint >&2; exit 2".into()),
        Case(post, "Bash", plain(), on("MINE", "python3 -m py_compile bad.py")),
        Case("PostToolUseFailure", "Bash", plain(), context("PostToolUseFailure", "said-failure")),
        Case("Stop", "", plain(), first_stop(context("Stop", "said-at-stop"))),
        Case("SessionEnd", "", plain(), "true".into()),
    ]
}

/// The hooks that ran, how often; the calls that ran; and the words that the model was sent.
fn outcome(trial: &Trial) -> (Vec<usize>, BTreeSet<String>, BTreeSet<String>) {
    let touches = ["exit-2", "exit-1", "denied", "asked", "original", "if", "plain"];
    let touches = touches.map(|name| format!("touch ran-{name}"));
    let mut args = vec![
        "--write",
        "bad.py=def (",
        "--shell",
        "sleep 2",
        "--shell",
        "printenv MINE",
        "--shell",
        "exit 3",
    ];
    args.extend(touches.iter().flat_map(|line| ["--shell", line]));
    let run = trial.run_agent(PROMPT, &args);

    // Claude Code quotes the registered command when a hook objects after a tool.
    assert!(!run.sent("missing or was killed"));

    let words = run.sent.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let said = words.filter_map(|word| Some(word[word.find("said-")?..].to_owned())).collect();
    let files = std::fs::read_dir(&trial.project).unwrap().map(|it| it.unwrap().file_name());
    let ran = files.flat_map(|name| name.into_string()).filter(|it| it.starts_with("ran-"));
    (
        (0..cases().len()).map(|nth| trial.count(&format!("hook-{nth}"))).collect(),
        ran.collect(),
        said,
    )
}

/// A home in which Claude Code's own settings have all the cases.
fn native() -> Trial {
    let trial = Trial::new("claude");
    trial.hookgate(&["setup", "--remove"]).success();
    let mut hooks = Map::new();
    for (nth, Case(event, matcher, mut hook, then)) in cases().into_iter().enumerate() {
        // As the manual says, hookgate asks the guards again about a rewritten call.
        let note =
            format!("case $payload in *ran-rewritten*) ;; *) echo hook-{nth} >> events.log;; esac");
        let script = format!("payload=$(cat)\n{note}\n{then}\n");
        trial.write(&format!("~/hooks/{nth}.sh"), script);
        hook["type"] = "command".into();
        hook["command"] = format!(". \"$HOME/hooks/{nth}.sh\"").into();
        let groups = hooks.entry(event).or_insert(json!([])).as_array_mut().unwrap();
        groups.push(json!({ "matcher": matcher, "hooks": [hook] }));
    }
    trial.write("~/.claude/settings.json", json!({ "hooks": hooks }).to_string());
    trial
}

#[test]
#[ignore = "needs the real agents"]
fn hooks_run_and_reach_the_model_as_they_did_natively() {
    let before = outcome(&native());
    assert!(
        ["said-export", "said-async", "said-two-end"].iter().all(|it| before.2.contains(*it)),
        "{before:?}"
    );

    let trial = native();
    let import = trial.hookgate(&["import", "claude", "--yes"]);
    assert!(!import.success().stdout.contains("stays"), "{import}");
    assert_eq!(outcome(&trial), before);
}
