//! An organisation's registration in the agents' managed settings, and runs that nobody watches.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::rig::{PROMPT, Trial};

/// The user has registered hookgate too, and so has the organisation, with a guard that counts events.
fn managed(agent: &str) -> Trial {
    let trial = Trial::new(agent);
    let hook = |event: &str| {
        let command = format!("echo {event} >> events.log; ! grep -q 'touch forbidden' || exit 2");
        (event.to_owned(), json!([{"hooks": [{"command": command}]}]))
    };
    let hooks =
        serde_json::Value::from_iter(["SessionStart", "UserPromptSubmit", "PreToolUse"].map(hook));
    trial.write("/etc/hookgate/hooks.json", json!({ "hooks": hooks }).to_string());
    trial.hookgate(&["setup", "--managed", agent]).success();
    trial
}

fn assert_judged_once(trial: &Trial) {
    trial.write("events.log", "");
    trial.run_agent(PROMPT, &["--shell", "touch forbidden", "--shell", "touch allowed"]);
    assert!(trial.exists("allowed") && !trial.exists("forbidden"));
    let counts = ["SessionStart", "UserPromptSubmit", "PreToolUse"].map(|event| trial.count(event));
    assert_eq!(counts, [1, 1, 2]);
    std::fs::remove_file(trial.path("allowed")).unwrap();
}

fn it_judges_once_and_outlasts_the_users_off_switch(agent: &str) {
    let trial = managed(agent);
    assert_judged_once(&trial);

    trial.hookgate(&["setup", "--remove"]).success();
    trial.hookgate(&["disable", "--all"]).success();
    let all_off = r#"{"disableAllHooks": true}"#;
    match agent {
        "codex" => trial.write("~/.codex/config.toml", "[features]\nhooks = false\n"),
        "gemini" => {
            trial.write("~/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#)
        }
        "opencode" => trial.write("~/.config/opencode/opencode.json", r#"{"plugin": []}"#),
        _ => trial.write(&format!("~/.{agent}/settings.json"), all_off),
    };
    assert_judged_once(&trial);
}

mod outlasts_the_user {
    use super::it_judges_once_and_outlasts_the_users_off_switch as test;
    crate::under_each_agent!(test claude codex gemini copilot qwen opencode);
}

fn a_skipped_guard_is_reported_on_standard_error(agent: &str) {
    let trial = Trial::new(agent);
    trial.ai4j(json!({"preToolUse": [{"command": "exit 2"}]}));
    let as_text: &[_] =
        if agent == "claude" { &["--arg=--output-format", "--arg=text"] } else { &[] };
    let run = trial.run_agent(PROMPT, &[&["--shell", "true"], as_text].concat());
    assert_eq!(run.shown.matches("has hooks that you have not approved").count(), 1);
}

mod unattended {
    use super::a_skipped_guard_is_reported_on_standard_error as test;
    crate::under_each_agent!(test claude codex);
}
