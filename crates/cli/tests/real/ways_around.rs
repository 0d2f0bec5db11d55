//! Ways in which a call could get past hookgate, or past the user's own rules through it.

use std::path::Path;

use serde_json::json;

use crate::assert_says;
use crate::rig::{PROMPT, Trial};

#[test]
#[ignore = "needs the real agents"]
fn an_approval_never_overrides_the_user_s_deny_rule() {
    let allow = r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#;
    for (agent, deny) in [
        ("copilot", "--arg=--deny-tool=shell(touch)"),
        ("claude", "--arg=--disallowedTools=Bash(touch *)"),
    ] {
        let trial = Trial::new(agent);
        trial.user_hooks(json!({ "PreToolUse": [{ "hooks": [{ "command": allow }] }] }));
        let run =
            trial.run_agent(PROMPT, &[deny, "--shell", "touch denied", "--shell", "mkdir made"]);
        assert!(run.calls_made == 2 && trial.exists("made") && !trial.exists("denied"), "{agent}");
    }
}

/// Qwen Code runs a call whose hook has not answered after a minute.
#[test]
#[ignore = "needs the real agents"]
fn hookgate_blocks_in_time_when_it_hangs_outside_any_hook() {
    let trial = Trial::new("qwen");
    // From the prompt on, reading this file waits for a writer that never comes.
    let command = r#"mkfifo "$HOME/.hookgate/disabled.json""#;
    trial.user_hooks(json!({ "UserPromptSubmit": [{ "hooks": [{ "command": command }] }] }));
    let run = trial.run_agent(PROMPT, &["--shell", "touch late"]);
    assert!(!trial.exists("late") && run.sent("hookgate did not finish within 57 s"));
    std::fs::remove_file(trial.path("~/.hookgate/disabled.json")).unwrap();
    assert_says!(trial.hookgate(&["log", "--blocked", "--json"]).stdout, "did not finish");
}

#[test]
#[ignore = "needs the real agents"]
fn codex_tells_a_command_s_folder_and_blocks_once_the_session_s_is_gone() {
    let trial = Trial::new("codex");
    let command = r#"grep '"cwd":"[^"]*/sub"' || exit 0; echo not-in-sub >&2; exit 2"#;
    trial.user_hooks(json!({ "PreToolUse": [{ "hooks": [{ "command": command }] }] }));
    trial.write("sub/file", "");
    let touch =
        |folder| format!("exec_command={}", json!({ "cmd": "touch made", "workdir": folder }));
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--call", &touch(Path::new("sub")),
        "--shell", r#"mv "$PWD" ../moved"#,
        "--call", &touch(&trial.root),
    ]);
    assert!(run.sent("not-in-sub") && run.calls_made == 3);
    assert!(trial.root.join("moved/sub").exists() && !trial.root.join("moved/sub/made").exists());
    assert!(!trial.root.join("made").exists());
}
