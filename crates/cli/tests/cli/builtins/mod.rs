//! `protect`, `redact` and `truncate` with the files and agents of a real set-up. Their rules are
//! tested in their own crate.

mod failed_cd;
mod network;
mod private_files;
mod ways_around;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{BINARY, Sandbox};

fn token() -> String {
    ["ghp", &"Zq7".repeat(12)].join("_")
}

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Option<String> {
    let input = json!({ "file_path": sandbox.path(path), "content": content });
    sandbox.claude("PreToolUse", json!({ "tool_name": "Write", "tool_input": input })).blocked()
}

fn shown(sandbox: &Sandbox, stdout: &str) -> String {
    let reply = sandbox.shell_result(stdout).json();
    reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap_or(stdout).into()
}

#[test]
fn with_no_config_a_secret_is_replaced_and_its_marker_cannot_be_written_back() {
    let sandbox = Sandbox::new();
    let file = shown(&sandbox, &format!("PORT=80\nGITHUB_TOKEN={}\n", token()));
    assert!(file.starts_with("PORT=80\nGITHUB_TOKEN=[REDACTED:github#"), "{file}");
    assert_says!(write(&sandbox, ".env", &file), "the marker would replace it");
    assert_says!(sandbox.shell(&format!("cat > .env <<'END'\n{file}END")).blocked(), "marker");
    assert_eq!(write(&Sandbox::new(), "docs.md", &file), None);
}

#[test]
fn a_store_that_cannot_be_written_does_not_stop_redaction() {
    let sandbox = Sandbox::new();
    fs::remove_dir(&sandbox.home).unwrap();
    symlink("/dev/null", &sandbox.home).unwrap();
    let marker = shown(&sandbox, &token());
    assert_says!(marker.clone(), "[REDACTED:github#");
    assert_says!(write(&sandbox, ".env", &marker), "the marker would replace it");
}

#[test]
fn truncate_saves_the_redacted_output_where_only_the_user_and_the_agent_can_read_it() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks.json", r#"{"builtins": {"truncate": {"maxBytes": 2000}}}"#);
    let filler = "a line of output\n".repeat(500);
    let cut = shown(&sandbox, &format!("first\n{filler}{}\n{filler}last\n", token()));
    assert!(cut.len() <= 2000 && cut.starts_with("first\n") && cut.ends_with("last\n"), "{cut}");

    let saved = cut.split_once(" is in ").unwrap().1.split_once(';').unwrap().0;
    assert_says!(fs::read_to_string(saved).unwrap(), "\n[REDACTED:github#");
    assert_eq!(fs::metadata(saved).unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(sandbox.shell(&format!("grep -n line {saved}")).blocked(), None);

    sandbox.run(&["disable", "redact"]).success();
    assert_says!(write(&sandbox, "out.txt", &cut), "the marker would replace it");
}

#[test]
fn the_users_hooks_the_trust_lists_and_the_binary_cannot_be_changed() {
    let sandbox = Sandbox::new();
    let hook = json!({ "type": "command", "command": "sh ~/scripts/done.sh" });
    let config = json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } });
    sandbox.write("~/dotfiles/hooks.json", config.to_string()).write("~/dotfiles/notes.md", "");
    fs::create_dir_all(sandbox.path("~/.hookgate/hooks")).unwrap();
    for (name, link) in [("hooks.json", "hooks.json"), ("notes.md", "hooks/notes.md")] {
        symlink(sandbox.path("~/dotfiles").join(name), sandbox.path("~/.hookgate").join(link))
            .unwrap();
    }
    for path in [
        "~/.hookgate/trusted-dirs.txt",
        "~/.ai4j/trusted-dirs.txt",
        "~/.gjc/agent/hooks/pre/bash.ts",
        "~/scripts/done.sh",
        "~/dotfiles/hooks.json",
        "~/dotfiles/notes.md",
        BINARY,
    ] {
        assert_says!(write(&sandbox, path, ""), "only the user may change");
    }
    assert_eq!(write(&sandbox, ".hookgate/hooks.json", "{}"), None);
    assert_says!(sandbox.shell("hookgate trust --dir .").blocked(), "only the user may do");
}

#[test]
fn every_agents_registration_and_switches_are_guarded() {
    let sandbox = Sandbox::new();
    let agents = ["claude", "codex", "gemini", "copilot", "qwen", "cursor", "opencode", "pi"];
    sandbox.run(&[&["setup"], &agents[..]].concat());
    let report = sandbox.run(&[&["setup", "--json"], &agents[..]].concat()).json();
    let rows = report["agents"].as_array().unwrap();
    assert_eq!(rows.len(), agents.len());
    for file in rows.iter().map(|row| row["file"].as_str().unwrap()) {
        assert_says!(write(&sandbox, file, "{}"), "user may");
        assert_says!(sandbox.shell(&format!("rm {file}")).blocked(), "user may");
    }

    let mut settings: Value = sandbox.read("~/.claude/settings.json").parse().unwrap();
    settings["model"] = "opus".into();
    assert_eq!(write(&sandbox, "~/.claude/settings.json", &settings.to_string()), None);
    for (path, content) in [
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        (".github/copilot/settings.json", r#"{"disableAllHooks": true}"#),
        ("~/.qwen/settings.json", r#"{"disableAllHooks": true}"#),
        (".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        (".codex/config.toml", "[features]\nhooks = false\n"),
    ] {
        assert_says!(write(&sandbox, path, content), "switches hooks off");
    }
}

#[test]
fn a_workspaces_paths_count_once_approved_and_it_can_switch_nothing_off() {
    let sandbox = Sandbox::new();
    let settings = json!({ "builtins": { "protect": { "paths": [".env"] }, "redact": false } });
    sandbox.write(".hookgate/hooks.json", settings.to_string());
    assert_eq!(sandbox.shell("cat .env").blocked(), None);
    sandbox.trust();
    assert_says!(sandbox.shell("cat .env").blocked(), "`.env` in protect.paths");
    assert_says!(shown(&sandbox, &token()), "[REDACTED:github#");
}

#[test]
fn a_hook_that_quotes_a_result_does_not_carry_its_secret_past_redact() {
    let token = format!("ghp_{}", "aB3xK9mQ2vL7".repeat(3));
    let quote = "grep -o 'ghp_[A-Za-z0-9]*' | sed 's/^/found /' >&2; exit 2";
    let (claude, ai4j) = (Sandbox::new(), Sandbox::new());
    claude.user_hooks(json!({"PostToolUse": [{"hooks": [{"type": "command", "command": quote}]}]}));
    ai4j.ai4j(json!({"postToolUse": [{"command": quote}]})).trust();
    for sandbox in [claude, ai4j] {
        let reply = sandbox.shell_result(&token);
        assert!(
            reply.stdout.contains("found [REDACTED") && !reply.stdout.contains(&token),
            "{reply}"
        );
    }
}

#[test]
fn a_users_script_in_a_git_folder_is_guarded_from_above() {
    let sandbox = Sandbox::new();
    sandbox.write("~/tools/.git/hooks/guard.sh", "");
    sandbox
        .user_hooks(json!({"Stop": [{"hooks": [{"command": "sh ~/tools/.git/hooks/guard.sh"}]}]}));
    assert_says!(sandbox.shell("chmod -R 000 ~/tools").blocked(), "only the user may change it");
}

#[test]
fn a_running_session_guards_the_hooks_that_the_user_adds_later() {
    let sandbox = Sandbox::new();
    let session = hookgate::Session::builder(&sandbox.project).home(&sandbox.home).build().unwrap();
    let is_blocked =
        |path| session.pre_tool_use(&hookgate::ToolCall::write(path, "")).ruling.is_block();
    assert!(!is_blocked("~/guard.sh") && !is_blocked("~/dotfiles/a.ts"));

    sandbox.user_hooks(json!({"Stop": [{"hooks": [{"command": "sh ~/guard.sh"}]}]}));
    sandbox.write("~/guard.sh", "").write("~/dotfiles/a.ts", "").write("~/.gjc/hooks/b.ts", "");
    symlink(sandbox.path("~/dotfiles/a.ts"), sandbox.path("~/.gjc/hooks/a.ts")).unwrap();
    assert!(is_blocked("~/guard.sh") && is_blocked("~/dotfiles/a.ts"));
}
