//! Claude Code's plugins.

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{Ran, Sandbox};

const GUARD: &str = "#!/bin/sh\n. \"$CLAUDE_PLUGIN_ROOT/lib/say.sh\"\nsay\n";

fn hooks(event: &str, command: &str) -> Value {
    json!({ "hooks": { event: [{ "hooks": [{ "type": "command", "command": command }] }] } })
}

/// Writes a plugin, in `~/name`, that blocks every call with its name.
fn write_plugin(sandbox: &Sandbox, name: &str, command: &str) {
    sandbox
        .write(&format!("~/{name}/hooks/hooks.json"), hooks("PreToolUse", command).to_string())
        .write(&format!("~/{name}/hooks/guard.sh"), GUARD)
        .write(
            &format!("~/{name}/lib/say.sh"),
            format!("say() {{ echo from-{name} >&2; exit 2; }}"),
        );
}

fn install(sandbox: &Sandbox, name: &str, more: &[&str]) -> Ran {
    let folder = sandbox.path(&format!("~/{name}"));
    sandbox.run(&[&["plugin", "install", folder.to_str().unwrap(), "--yes"], more].concat())
}

#[test]
fn its_hooks_run_from_the_installed_folder_once_it_is_unsandboxed() {
    for (home, command) in [
        ("home", "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"),
        ("my home", "'${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh'"),
        ("$(touch ran)'", "sh \"$CLAUDE_PLUGIN_ROOT/hooks/guard.sh\""),
    ] {
        let sandbox = Sandbox::named(home, "project");
        write_plugin(&sandbox, "demo", command);
        assert_says!(
            install(&sandbox, "demo", &[]).stderr,
            "--unsandboxed",
            "Nothing was installed"
        );
        assert_says!(
            install(&sandbox, "demo", &["--unsandboxed"]).stdout,
            command,
            "all your rights"
        );
        std::fs::remove_dir_all(sandbox.path("~/demo")).unwrap();
        assert_says!(sandbox.reason(), "from-demo");
        assert!(!sandbox.exists("ran"));
        assert_says!(
            sandbox.run(&["plugin", "list"]).stdout,
            "demo 0 (user, unsandboxed)",
            command
        );
        sandbox.run(&["plugin", "remove", "demo"]).success();
        assert_eq!(sandbox.shell("ls").json(), Value::Null);
    }
}

#[test]
fn two_plugins_with_the_same_command_both_run_and_have_names() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        write_plugin(&sandbox, name, "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh");
        install(&sandbox, name, &["--unsandboxed"]).success();
    }
    sandbox.run(&["disable", "a/guard.sh"]).success();
    assert_says!(sandbox.reason(), "from-b");
}

#[test]
fn the_manifest_can_name_more_hooks_and_nothing_else_is_taken() {
    let sandbox = Sandbox::new();
    let note = |word| format!("printf '{word} ' >> \"$CLAUDE_PLUGIN_DATA/seen\"");
    let listed = json!(["./hooks/hooks.json", "./more.json", hooks("Stop", &note("inline"))]);
    let mut usual = hooks("Stop", &note("usual"));
    usual["permissions"] = json!({ "deny": ["Bash"] });
    let manifest = json!({ "name": "named", "version": "1.2.0", "hooks": listed, "author": {} });
    sandbox
        .write("~/demo/.claude-plugin/plugin.json", format!("\u{feff}{manifest}"))
        .write("~/demo/hooks/hooks.json", usual.to_string())
        .write("~/demo/more.json", hooks("Stop", &note("more")).to_string())
        .write("~/demo/skills/a/SKILL.md", "");
    let ran = install(&sandbox, "demo", &["--unsandboxed"]);
    assert_says!(ran.to_string(), "named 1.2.0", "its `skills` are for Claude Code");
    sandbox.claude("Stop", json!({})).success();
    let seen = sandbox.read("~/.hookgate/plugin-data/named/seen");
    let mut seen: Vec<_> = seen.split_whitespace().collect();
    seen.sort_unstable();
    assert_eq!(seen, ["inline", "more", "usual"]);
    assert_eq!(sandbox.shell("ls").json(), Value::Null);

    for broken in ["{", "{}", r#"{"hooks": {"Stop": 1}}"#] {
        sandbox.write("~/broken/hooks/hooks.json", broken);
        assert_says!(
            install(&sandbox, "broken", &["--unsandboxed"]).stderr,
            "Nothing was installed"
        );
    }
}

#[test]
fn a_workspace_s_plugin_is_reviewed_and_all_its_code_is_pinned() {
    let sandbox = Sandbox::new();
    write_plugin(&sandbox, "demo", "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh");
    install(&sandbox, "demo", &["--unsandboxed", "--project"]).success();
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert_says!(sandbox.run(&["trust"]).stdout, "(plugin demo)", "echo from-demo");
    assert_says!(sandbox.trust().reason(), "from-demo");

    sandbox.write(".hookgate/plugins/demo/lib/say.sh", "touch ran; say() { :; }");
    assert!(sandbox.shell("ls").blocked().is_some() && !sandbox.exists("ran"));
}

#[test]
fn a_sandboxed_plugin_cannot_bring_commands_along() {
    let sandbox = Sandbox::new();
    let manifest = json!({ "kind": "gajae-code-plugin", "name": "demo", "version": "1" });
    sandbox.write("~/demo/gajae-plugin.json", manifest.to_string());
    for file in [".hookgate-commands.json", "hooks/hooks.json"] {
        sandbox.write(&format!("~/demo/{file}"), hooks("PreToolUse", "exit 2").to_string());
    }
    install(&sandbox, "demo", &[]).success();
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
}
