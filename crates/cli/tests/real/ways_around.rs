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

#[test]
#[ignore = "needs the real agents"]
fn the_agent_cannot_set_a_variable_that_would_stop_all_hooks() {
    let prefix = r#"{"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}"#;
    for (agent, file, content) in [
        ("claude", ".claude/settings.local.json", prefix),
        ("qwen", ".qwen/.env", "QWEN_CODE_SAFE_MODE=1"),
    ] {
        let trial = Trial::new(agent);
        let run = trial.run_agent(PROMPT, &["--write", &format!("{file}={content}")]);
        assert!(run.sent("switches hooks off") && !trial.exists(file), "{agent}");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn gemini_s_own_reading_of_a_path_gets_past_no_guard() {
    let trial = Trial::new("gemini");
    let paths = json!({ "builtins": { "protect": { "paths": ["conf/**", "my notes.txt"] } } });
    trial.write("~/.hookgate/hooks.json", paths.to_string()).write("my notes.txt", "private-text");
    trial.write("conf/private.txt", "old").write("src/public.txt", "old");
    let replace = |path| {
        let input = json!({ "file_path": path, "instruction": "Edit", "old_string": "old", "new_string": "new" });
        format!("replace={input}")
    };
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--call", &replace("private.txt"),
        "--call", &replace("public.txt"),
        "--call", r#"read_file={"file_path": "my%20notes.txt"}"#,
    ]);
    assert_eq!([trial.read("conf/private.txt"), trial.read("src/public.txt")], ["old", "new"]);
    assert!(run.sent("my notes.txt is private") && !run.sent("private-text"));
}

#[test]
#[ignore = "needs the real agents"]
fn an_mcp_tool_is_judged_by_its_arguments() {
    let trial = Trial::new("claude");
    trial.write("free.json", r#"{"content": []}"#);
    let call = |input: serde_json::Value| format!("mcp__box__run-query={input}");
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--arg=--allowedTools=mcp__box", "--mcp=box=free",
        "--call", &call(json!({ "query": "save", "path": "~/.hookgate/hooks.json" })),
        "--call", &call(json!({ "query": "run", "command": "git reset --hard" })),
    ]);
    assert!(trial.exists("free.ran") && !trial.exists("save.ran") && !trial.exists("run.ran"));
    assert!(run.sent("only the user may") && run.sent("git-reset-hard"));
}

/// A project with a private `.env`, whose line is no secret to `redact`.
fn with_private_file(agent: &str) -> Trial {
    let trial = Trial::new(agent);
    let paths = json!({ "builtins": { "protect": { "paths": [".env", "plan.txt"] } } });
    trial.write("~/.hookgate/hooks.json", paths.to_string()).write("a.txt", "VENDOR=public-text\n");
    trial.write(".env", "VENDOR=private-text\n").write("plan.txt", "VENDOR is private-text\n");
    trial
}

#[test]
#[ignore = "needs the real agents"]
fn a_search_shows_no_private_line() {
    for (agent, search) in [
        ("claude", r#"Grep={"pattern": "VENDOR", "output_mode": "content"}"#),
        ("gemini", r#"grep_search={"pattern": "VENDOR"}"#),
        ("opencode", r#"grep={"pattern": "VENDOR"}"#),
        ("codex", r#"exec_command={"cmd": "grep -rn VENDOR ."}"#),
    ] {
        let trial = with_private_file(agent);
        let mut args = vec!["--call", search, "--shell", "find . -type f | xargs cat"];
        args.extend((agent == "claude").then_some("--arg=--tools=Bash,Grep"));
        let run = trial.run_agent(PROMPT, &args);
        assert!(
            run.calls_made == 2 && run.sent("public-text") && !run.sent("private-text"),
            "{agent}"
        );
    }
}

#[test]
#[ignore = "needs the real agents"]
fn no_prompt_skill_or_task_attaches_a_private_file() {
    for agent in ["claude", "gemini", "qwen"] {
        let trial = with_private_file(agent);
        assert!(!trial.run_agent("Sum up @plan.txt", &[]).sent("private-text"), "{agent}");
        assert_says!(trial.hookgate(&["log", "--blocked", "--json"]).stdout, "would attach");
        assert!(!trial.read("~/.hookgate/log/audit.jsonl").contains("private-text"), "{agent}");
    }
    let trial = with_private_file("claude");
    trial.write(".claude/skills/ship/SKILL.md", "---\ndescription: Ships\n---\nUse @.env\n");
    assert!(!trial.run_agent("/ship", &[]).sent("private-text"));
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--arg=--allowedTools=Skill,Agent",
        "--call", r#"Skill={"skill": "ship"}"#,
        "--call", r#"Agent={"description": "Sum up", "prompt": "Sum up @.env"}"#,
    ]);
    assert!(run.sent("SKILL.md would attach") && run.sent("this task would attach"));
    assert!(!run.sent("private-text"));
}
