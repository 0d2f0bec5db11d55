//! `hookgate setup --managed`.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::assert_says;
use crate::support::{BINARY, Sandbox, bash};

/// Each agent's managed settings, as an administrator might have them already.
const EXISTING: [(&str, &str); 6] = [
    (
        "/etc/claude-code/managed-settings.json",
        "{\n\t\"permissions\": {\"deny\": [\"WebFetch\"]}\n}\n",
    ),
    (
        "/etc/codex/requirements.toml",
        "# Ours.\nallowed_approval_policies = [\"never\"]\n\n[features]\napps = false # why\n\n\
         [[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = \"command\"\ncommand = \"audit\"\n",
    ),
    ("/etc/gemini-cli/settings.json", "// Ours.\n{\"hooksConfig\": {\"notifications\": false}}"),
    ("/etc/qwen-code/settings.json", "{\"telemetry\": {\"enabled\": false}}"),
    ("/etc/opencode/opencode.json", "{\"plugin\": [\"audit\"]}"),
    (
        "/etc/cursor/hooks.json",
        "{\"version\": 1, \"hooks\": {\"stop\": [{\"command\": \"audit\"}]}}",
    ),
];

fn files_in_etc(sandbox: &Sandbox, tests: &[&str]) -> String {
    let mut find = sandbox.program("find");
    sandbox.feed(find.arg(sandbox.root.join("etc")).args(["-mindepth", "1"]).args(tests), "").stdout
}

#[test]
fn it_registers_for_every_user_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.own_etc().run(&["setup", "--managed", "--check"]).code, Some(1));
    let mut setup = sandbox.program("sh");
    sandbox.feed(setup.args(["-c", "umask 077; \"$0\" setup --managed", BINARY]), "").success();
    assert_eq!(files_in_etc(&sandbox, &["!", "-perm", "-004", "!", "-path", "*/setup/*"]), "");
    assert!(sandbox.exists("/etc/github-copilot/policy.d/hookgate.json"));
    assert!(!sandbox.exists("~/.claude"));
    sandbox.run(&["setup", "--managed", "--check"]).success();
    assert_says!(sandbox.run(&["setup", "--managed", "codex"]).stdout, "already registered");
    assert_says!(sandbox.run(&["setup", "--managed", "pi"]).stderr, "no managed settings");

    sandbox.run(&["setup", "--managed", "--remove"]).success();
    assert_eq!(files_in_etc(&sandbox, &[]), "");
}

#[test]
fn other_managed_settings_are_kept() {
    let sandbox = Sandbox::new();
    EXISTING.iter().for_each(|(file, text)| _ = sandbox.write(file, text));
    sandbox.run(&["setup", "--managed"]).success();
    let words =
        |text: &str| Vec::from_iter(text.split(|c: char| !c.is_alphabetic()).map(String::from));
    for (file, text) in EXISTING {
        let now = words(&sandbox.read(file));
        assert!(
            now.contains(&"hookgate".into()) && words(text).iter().all(|it| now.contains(it)),
            "{file}"
        );
    }
    sandbox.run(&["setup", "--managed", "--remove"]).success();
    EXISTING.iter().for_each(|(file, text)| assert_eq!(sandbox.read(file), *text));

    // Also what is added while hookgate is registered.
    sandbox.run(&["setup", "--managed"]).success();
    for (file, _) in EXISTING {
        sandbox.write(file, sandbox.read(file) + "\n\n");
    }
    sandbox.run(&["setup", "--managed", "--remove"]).success();
    for (file, text) in EXISTING {
        let now = words(&sandbox.read(file));
        assert!(
            !now.contains(&"hookgate".into()) && words(text).iter().all(|it| now.contains(it)),
            "{file}"
        );
    }
}

#[test]
fn a_file_that_does_not_parse_stays_as_it_is() {
    let sandbox = Sandbox::new();
    for (agent, (file, _)) in ["claude", "codex"].into_iter().zip(EXISTING) {
        let refused = sandbox.write(file, "{ [").run(&["setup", "--managed", agent]);
        assert_says!(refused.stderr, file, "unchanged");
        assert_eq!((refused.code, sandbox.read(file)), (Some(1), "{ [".into()));
    }
}

#[test]
fn a_binary_that_a_user_could_replace_is_not_registered() {
    let (sandbox, copy) = (Sandbox::new(), "/etc/hookgate/bin/hookgate");
    sandbox.own_etc().feed(sandbox.program("cp").args([BINARY, "hookgate"]), "").success();
    let mut setup = sandbox.program("./hookgate");
    assert_says!(sandbox.feed(setup.args(["setup", "--managed", "claude"]), "").stdout, copy);
    assert_says!(sandbox.read(EXISTING[0].0), format!("{copy} hook claude"));
    assert_eq!(fs::metadata(sandbox.path(copy)).unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
fn the_users_registration_stands_down_once_the_managed_one_has_run() {
    let sandbox = Sandbox::new();
    sandbox.own_etc().run(&["setup", "--managed", "claude"]).success();
    let judges = |flags: &[&str]| {
        let mut hook = sandbox.command(&["hook", "claude", "PreToolUse"]);
        sandbox.feed(hook.args(flags), bash("git push --force").to_string()).blocked().is_some()
    };
    assert!(judges(&[]));
    assert!(judges(&["--managed"]) && judges(&["--managed"]) && !judges(&[]));
    sandbox.run(&["setup", "--managed", "--remove"]).success();
    assert!(judges(&[]));
}

#[test]
fn doctor_knows_that_a_managed_registration_outlasts_the_users_switch() {
    let sandbox = Sandbox::new();
    sandbox
        .own_etc()
        .write("~/.claude/settings.json", json!({"disableAllHooks": true}).to_string());
    sandbox.run(&["setup", "--managed", "claude", "qwen"]).success();
    assert_says!(
        sandbox.run(&["doctor", "claude"]).success().stdout.clone(),
        "hooks fire",
        "managed"
    );

    let file = "/etc/qwen-code/settings.json";
    sandbox.write(file, sandbox.read(file).replace("false", "true"));
    assert_says!(sandbox.run(&["doctor", "qwen"]).stdout, "hookgate setup --managed qwen");
}
