//! `doctor`: each way in which hooks do not fire is a finding with a cure.

use insta::assert_snapshot;
use serde_json::json;

use crate::assert_says;
use crate::support::{BINARY, Sandbox};

fn set_up(agent: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup", agent]).success();
    sandbox
}

#[track_caller]
fn findings(sandbox: &Sandbox) -> String {
    let ran = sandbox.run(&["doctor"]);
    assert_eq!(ran.code, Some(1), "{ran}");
    ran.stdout
}

#[test]
fn all_is_well() {
    let sandbox = set_up("claude");
    let hooks = ["./guard", "python3 crlf.py", "cd . && true", "command -v absent && absent"];
    sandbox.write("guard", "#!/usr/bin/env sh\n").write("crlf.py", "pass\r\n");
    sandbox.ai4j(json!({ "stop": hooks.map(|command| json!({ "command": command })) })).trust();
    assert_snapshot!(sandbox.run(&["doctor"]), @r"
    exit: 0
    --- stdout
    Claude Code: hooks fire
    Workspace [ROOT]/project: trusted
    Hooks: nothing amiss
    Undo: covers [ROOT]/project; its store holds 0 bytes
    ");
    assert_eq!(sandbox.run(&["doctor", "--json"]).json()["ok"], true);
}

#[test]
fn a_registration_that_does_not_work() {
    assert_says!(findings(&Sandbox::new()), "registered with no agent", "`hookgate setup`");
    assert_says!(findings(&set_up("codex")), "not approved in Codex", "/hooks");

    let sandbox = set_up("claude");
    let file = "~/.claude/settings.json";
    let good = sandbox.read(file);
    sandbox.write("~/bin/hookgate", "#!/bin/sh\n");
    for (text, problem) in [
        ("{}".into(), "not registered"),
        ("{".into(), "settings.json:1:"),
        (good.replace(BINARY, "/gone/hookgate"), "/gone/hookgate is missing"),
        (
            good.replace(BINARY, sandbox.path("~/bin/hookgate").to_str().unwrap()),
            "did not get through",
        ),
        (good.replace("3600", "1"), "edited"),
    ] {
        assert_says!(findings(sandbox.write(file, text)), problem, "`hookgate setup claude`");
    }
    assert_says!(findings(sandbox.write(file, format!("// mine\n{good}"))), "its comments");
    sandbox.write(file, format!("\u{feff}{good}")).run(&["doctor"]).success();
}

#[test]
fn a_project_that_switches_hooks_off() {
    for (agent, file, text, key) in [
        (
            "claude",
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "hooksConfig.enabled",
        ),
        (
            "copilot",
            ".github/copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        (
            "qwen",
            "~/.qwen/settings.json",
            "\u{feff}{\"disableAllHooks\": true, } // off",
            "disableAllHooks",
        ),
    ] {
        let sandbox = set_up(agent);
        assert_says!(findings(sandbox.write(file, text)), key, file.trim_start_matches('~'));
        sandbox.ai4j(json!({ "stop": [{ "command": "true" }] }));
        assert_says!(sandbox.run(&["trust"]).stdout, key, "switches hookgate off");
    }
}

#[test]
fn a_hook_that_cannot_start() {
    let sandbox = set_up("claude");
    sandbox.write("plain.sh", "true\n").write("crlf.sh", "#!/bin/sh\r\n");
    sandbox.write("odd", "#!/usr/bin/env absent-interpreter\n");
    let hooks = [
        "python3 gone.py",
        "absent-program x",
        "\"$CLAUDE_PROJECT_DIR\"/plain.sh",
        "./crlf.sh",
        "./odd",
    ];
    sandbox.ai4j(json!({ "stop": hooks.map(|command| json!({ "command": command })), "stpo": [] }));
    assert_says!(
        findings(&sandbox),
        "it is not trusted",
        "did you mean `stop`",
        "gone.py is missing",
        "`absent-program` is missing",
        "chmod +x",
        "crlf.sh ends in CRLF",
        "`absent-interpreter` is missing",
    );
}
