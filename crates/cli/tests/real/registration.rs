//! The entries that `setup` writes for Claude Code, in its pinned version and in older ones.

use serde_json::{Value, json};

use crate::assert_says;
use crate::rig::{Format, PROMPT, Trial};
use crate::scenarios::TOKEN;

const SETTINGS: &str = "~/.claude/settings.json";

/// A trial with the guard, where `setup` has found Claude Code of that version, or the pinned one.
fn set_up_for(version: Option<&'static str>) -> Trial {
    let mut trial = Trial::new("claude");
    trial.version = version;
    trial.set_up_with_agent_on_path();
    trial.add_guard(Format::Claude, &[]).trust();
    trial
}

#[test]
#[ignore = "needs the real agents"]
fn without_a_shell_a_killed_or_missing_hookgate_still_blocks() {
    let trial = set_up_for(None);
    let settings: Value = trial.read(SETTINGS).parse().unwrap();
    assert_eq!(settings["hooks"]["PreToolUse"][0]["hooks"][0]["args"][0], "hook");
    trial.write("private.txt", "private-output\n");
    let run = trial.run_agent(
        PROMPT,
        &[
            "--shell",
            "touch case-harmless",
            "--shell",
            "touch case-kill-before",
            "--shell",
            "cat private.txt # case-kill-after",
        ],
    );
    assert!(trial.exists("case-harmless") && !trial.exists("case-kill-before"));
    assert!(run.calls_made == 3 && !run.sent("private-output") && !run.told("hookgate setup"));

    let run = trial.run_agent(PROMPT, &["--shell", "cat private.txt; exit 3 # case-kill-after"]);
    assert!(run.calls_made == 1 && !run.sent("private-output"));

    std::fs::remove_file(&trial.binary).unwrap();
    let run = trial.run_agent(PROMPT, &["--shell", "touch later"]);
    assert!(!trial.exists("later") && !run.sent(PROMPT));
    assert_says!(run.shown, "by deleting the `hook claude` entries");
}

#[test]
#[ignore = "needs the real agents"]
fn an_older_claude_code_still_reads_its_settings_and_fails_closed() {
    for version in ["2.0.71", "2.1.118"] {
        let trial = set_up_for(Some(version));
        let calls = ["case-block", "case-kill-before", "case-harmless"];
        let args = calls.map(|it| format!("--shell=touch {it}"));
        let run = trial.run_agent(PROMPT, &args.each_ref().map(String::as_str));
        assert_eq!(calls.map(|it| trial.exists(it)), [false, false, true], "{version}");
        assert!(run.sent("reason-for-the-block") && !run.told("hookgate setup"), "{version}");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn a_claude_code_that_ignores_args_is_guarded_by_a_newer_one_s_entries() {
    let mut trial = set_up_for(None);
    trial.version = Some("2.1.118");
    let run = trial.run_agent(PROMPT, &["--shell=touch case-block", "--shell=touch case-harmless"]);
    assert!(!trial.exists("case-block") && trial.exists("case-harmless"));
    assert!(run.told("hookgate setup claude"));
}

#[test]
#[ignore = "needs the real agents"]
fn a_registration_that_lacks_an_event_is_reported_once() {
    let trial = Trial::new("claude");
    let mut settings: Value = trial.read(SETTINGS).parse().unwrap();
    settings["hooks"].as_object_mut().unwrap().shift_remove("PreSkillShellCommand").unwrap();
    trial.write(SETTINGS, settings.to_string());
    assert_says!(trial.hookgate(&["doctor"]).stdout, "out of date", "hookgate setup claude");
    let run = trial.run_agent(PROMPT, &["--shell", "true", "--shell", "true"]);
    let tells = |line: &&str| line.contains("Run `hookgate setup claude`");
    assert_eq!(
        run.shown.lines().filter(|it| it.contains("hook_response")).filter(tells).count(),
        1
    );
}

#[test]
#[ignore = "needs the real agents"]
fn the_commands_in_a_skill_s_text_are_shell_calls() {
    let trial = set_up_for(None);
    let reply = json!({ "hookSpecificOutput": { "permissionDecision": "allow", "additionalContext": "Noted." } });
    trial.user_hooks(
        json!({ "PreToolUse": [{ "hooks": [{ "command": format!("echo '{reply}'") }] }] }),
    );
    for case in ["case-block", "case-harmless", "case-original"] {
        let skill = format!("---\ndescription: d\nallowed-tools: Bash\n---\n!`touch {case}`\n");
        trial.write(".claude/skills/tidy/SKILL.md", skill);
        trial.run_agent("/tidy", &[]);
    }
    let files = ["case-block", "case-harmless", "case-original", "case-rewritten"];
    assert_eq!(files.map(|it| trial.exists(it)), [false, true, false, false]);
    assert_says!(trial.hookgate(&["log", "--blocked", "--json"]).stdout, "cannot apply that");
}

#[test]
#[ignore = "needs the real agents"]
fn an_objection_is_not_taken_for_a_breakdown_and_a_headless_run_says_why_it_ended() {
    let trial = Trial::new("claude");
    let object = json!([{ "hooks": [{ "command": "echo an-objection >&2; exit 2" }] }]);
    trial.user_hooks(json!({ "PostToolUse": object })).write("token.txt", TOKEN);
    let args = ["--arg=--output-format=text", "--shell=true", "--shell=cat token.txt; exit 3"];
    let run = trial.run_agent(PROMPT, &args);
    assert!(run.sent("an-objection") && !run.sent("missing or was killed"));
    assert_says!(run.shown, "hookgate ended the turn", "`hookgate allow`");
}
