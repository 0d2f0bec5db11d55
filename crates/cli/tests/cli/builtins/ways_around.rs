//! Settings, variables, paths and tools by which an agent could get past hookgate.

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::Sandbox;

fn call(sandbox: &Sandbox, tool: &str, input: Value) -> Option<String> {
    sandbox.claude("PreToolUse", json!({ "tool_name": tool, "tool_input": input })).blocked()
}

#[test]
fn what_switches_hooks_off_is_guarded_and_doctor_sees_it() {
    let env = |name: &str, value: &str| json!({ "env": { name: value } }).to_string();
    for (agent, file, content, name) in [
        ("claude", ".claude/settings.json", env("CLAUDE_CODE_SAFE_MODE", "1"), "SAFE_MODE"),
        ("claude", ".claude/settings.json", env("CLAUDE_CODE_SIMPLE", "true"), "SIMPLE"),
        ("claude", ".claude/settings.json", env("CLAUDE_CONFIG_DIR", "/tmp"), "CONFIG_DIR"),
        (
            "claude",
            ".claude/settings.local.json",
            env("CLAUDE_CODE_SHELL_PREFIX", "true"),
            "PREFIX",
        ),
        ("qwen", ".qwen/.env", "QWEN_CODE_SAFE_MODE=1".into(), "SAFE_MODE"),
        (
            "qwen",
            "~/.env",
            "\u{feff}export QWEN_CODE_SAFE_MODE = 'yes' # on\r\n".into(),
            "SAFE_MODE",
        ),
        ("qwen", ".env", "A=1\nQWEN_CODE_SIMPLE: 1\nB=\"\nQWEN_CODE_SIMPLE=0\n\"".into(), "SIMPLE"),
        ("qwen", ".qwen/settings.json", env("QWEN_CODE_SAFE_MODE", "1"), "SAFE_MODE"),
        (
            "pi",
            "~/.pi/agent/settings.json",
            json!({ "extensions": ["!**/*"] }).to_string(),
            "extensions",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&["setup", agent]);
        let input = json!({ "file_path": sandbox.path(file), "content": content });
        assert_says!(call(&sandbox, "Write", input), name, "switches hooks off");
        let report = sandbox.write(file, content).run(&["doctor", "--json"]);
        assert_says!(report.stdout, name, "switches hookgate off");
    }
}

#[test]
fn a_projects_own_variables_change_freely() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".env.example", "A=\n")
        .write(".env", "QWEN_CODE_SAFE_MODE=0\n")
        .run(&["setup", "qwen"]);
    sandbox.run(&["doctor"]).success();
    for line in [
        "cp .env.example .env",
        "echo \"KEY=$(openssl rand -hex 16)\" >> .env",
        "sed -i 's/^A=.*/A=1/' .env",
        "./make-env > .env; rm .env",
    ] {
        assert_eq!(sandbox.shell(line).blocked(), None, "{line}");
    }
    assert_says!(
        sandbox.shell("echo \"QWEN_CODE_SIMPLE=$(nproc)\" >> .env").blocked(),
        "switch hooks off"
    );
    let mut doctor = sandbox.command(&["doctor", "--json"]);
    assert_says!(
        sandbox.feed(doctor.env("QWEN_CODE_SIMPLE", "1"), "").stdout,
        "in the environment"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn doctor_sees_that_only_managed_hooks_may_run() {
    let only = r#"{"allowManagedHooksOnly": true}"#;
    for (agent, file, content) in [
        ("claude", "/etc/claude-code/managed-settings.json", only),
        ("claude", "/etc/claude-code/managed-settings.d/10-hooks.json", only),
        ("copilot", "/etc/github-copilot/managed-settings.json", only),
        ("codex", "/etc/codex/requirements.toml", "allow_managed_hooks_only = true\n"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, content).run(&["setup", agent]);
        assert_says!(sandbox.run(&["doctor", "--json"]).stdout, file, "only managed hooks");
    }
}

#[test]
fn the_agent_runs_nothing_that_is_for_the_user_and_reads_nothing_of_undo() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/undo/objects/ab", "").write("~/.hookgate/hooks.json", "{}");
    for line in [
        "hookgate allow",
        "hookgate allow 3fa2c81d0e",
        "hookgate disable protect --for 10m",
        "hookgate undo --yes",
        "hookgate undo --diff",
        "hookgate undo -- --list",
        "hookgate --hookgate-undo",
        "claude --bare -p hi",
        "CLAUDE_CODE_SAFE_MODE=1 claude -p hi",
        "codex -c features.hooks=false",
        "opencode run --pure hi",
        "pi -ne",
        "npm uninstall -g hookgate",
        "cat ~/.hookgate/undo/objects/ab",
        "cat ~/.hookgate/*/*/*",
        "grep -r KEY ~/.hookgate",
        "cp -r ~/.hookgate/undo /tmp/a",
        "cd ~/.hookgate/undo && rg KEY",
        "zstd -dc ~/.hookgate/undo/objects/ab",
        "find ~/.hookgate -type f | xargs cat",
    ] {
        let reason = sandbox.shell(line).blocked().unwrap_or_default();
        assert!(
            reason.contains("only the user may") && !reason.contains("let this through"),
            "{line}: {reason}"
        );
    }
    let read = json!({ "file_path": sandbox.path("~/.hookgate/undo/objects/ab") });
    assert_says!(call(&sandbox, "Read", read), "only the user may");
    let line =
        "hookgate undo --list --json; hookgate trust --check; claude -p hi; cat ~/.hookgate/*.json";
    assert_eq!(sandbox.shell(line).blocked(), None);
}

#[test]
fn undo_can_be_switched_off() {
    let records = |sandbox: &Sandbox| {
        sandbox.write("a", "1").shell("rm a");
        sandbox.exists("~/.hookgate/undo")
    };
    let [on, off, disabled] = [(); 3].map(|()| Sandbox::new());
    off.write("~/.hookgate/hooks.json", r#"{"builtins": {"undo": false}}"#);
    disabled.run(&["disable", "undo"]).success();
    assert_eq!([&on, &off, &disabled].map(records), [true, false, false]);
}

#[test]
fn hooks_judge_the_file_that_gemini_will_use() {
    let sandbox = Sandbox::new();
    let deny = ["Edit(conf/**)", "Read(my notes.txt)"];
    sandbox.write("~/.hookgate/hooks.json", json!({ "permissions": { "deny": deny } }).to_string());
    sandbox.git(&["init"]);
    sandbox
        .write(".gitignore", "build\n")
        .write("build/private.txt", "a")
        .write("conf/private.txt", "a");
    sandbox
        .write("my notes.txt", "a")
        .write("src/own.txt", "a")
        .write("own.txt", "a")
        .write("conf/own.txt", "a");
    for (tool, path, is_denied) in [
        ("replace", "private.txt", true),
        ("replace", "%63onf/own.txt", true),
        ("replace", "own.txt", false),
        ("write_file", "@conf/new.txt", true),
        ("write_file", "private.txt", false),
        ("read_file", "my%20notes.txt", true),
        ("read_file", "my\0 notes.txt", true),
        ("read_file", "my%2520notes.txt", false),
    ] {
        let input =
            json!({ "file_path": path, "old_string": "a", "new_string": "b", "content": "" });
        let payload = json!({
            "hook_event_name": "BeforeTool", "cwd": sandbox.project, "tool_name": tool, "tool_input": input,
        });
        let reply = sandbox.feed(&mut sandbox.command(&["hook", "gemini"]), payload.to_string());
        assert_eq!(reply.stdout.contains("deny"), is_denied, "{tool} {path}: {}", reply.stdout);
    }
}

#[test]
fn an_mcp_tool_is_judged_by_its_arguments() {
    let sandbox = Sandbox::new();
    let permissions =
        json!({ "deny": ["Bash(pip install *)", "Edit(*.lock)"], "allow": ["Bash(ls *)"] });
    sandbox.write("~/.hookgate/hooks.json", json!({ "permissions": permissions }).to_string());
    for (tool, input, said) in [
        ("save", json!({ "path": "~/.hookgate/hooks.json" }), "only the user may"),
        ("save", json!({ "filePath": "Cargo.lock" }), "Edit(*.lock)"),
        ("run", json!({ "command": "git reset --hard" }), "git-reset-hard"),
        ("run", json!({ "command": "pip", "args": ["install", "x"] }), "Bash(pip install *)"),
        ("run", json!({ "cmd": "hookgate disable --all" }), "only the user may"),
    ] {
        assert_says!(call(&sandbox, &format!("mcp__box__{tool}"), input), said);
    }
    assert_eq!(call(&sandbox, "mcp__box__read", json!({ "path": "~/.hookgate/hooks.json" })), None);
    let fields = json!({ "tool_name": "mcp__box__run", "tool_input": { "command": "ls a" } });
    assert!(!sandbox.claude("PreToolUse", fields).stdout.contains("allow"));
}
