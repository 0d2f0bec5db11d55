//! The organisation's layer in `/etc/hookgate`, and `requireTrust`.
#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{BINARY, Sandbox, bash};

const FILE: &str = "/etc/hookgate/hooks.json";
const SECRET: &str = "postgres://app:t7Kq2mVx9Lp4@db.internal/app";

fn before_tools(command: &str) -> Value {
    json!({"PreToolUse": [{"hooks": [{"command": command}]}]})
}

fn with_policy(policy: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, policy.to_string());
    sandbox
}

/// A module that notes `name` in `~/order`, and blocks a line that has that name.
fn module(name: &str) -> String {
    format!(
        "import fs from 'node:fs';
        export default (api) => api.on('tool_call', (event) => {{
            fs.appendFileSync(process.env.HOME + '/order', '{name} ');
            if (event.input.command.includes('{name}')) return {{ block: true, reason: 'by {name}' }};
        }});"
    )
}

#[test]
fn it_runs_first_and_needs_no_approval() {
    let sandbox = with_policy(json!({"hooks": before_tools("printf 'command ' >> ~/order")}));
    sandbox
        .write("/etc/hookgate/hooks/a.ts", module("module"))
        .write("~/.hookgate/hooks/a.ts", module("mine"));
    sandbox.user_hooks(before_tools("printf 'user ' >> ~/order"));
    sandbox.ai4j(json!({"preToolUse": [{"command": "printf workspace >> ~/order"}]})).trust();
    assert_eq!(sandbox.shell("ls").success().stdout, "");
    assert_eq!(sandbox.read("~/order"), "command module user mine workspace");
}

#[test]
fn nothing_of_the_users_loosens_it() {
    let sandbox = with_policy(json!({
        "hooks": before_tools("sh /etc/hookgate/guard.sh"),
        "permissions": {"deny": ["Bash(pip install *)"], "ask": ["Bash(npm publish *)"]},
        "builtins": {"destructive": true, "redact": true, "protect": {"paths": ["plans.txt"]}},
    }));
    sandbox.write("/etc/hookgate/guard.sh", "if grep -q deploy; then exit 2; fi");
    sandbox.write("/etc/hookgate/hooks/a.ts", module("module")).write("plans.txt", "");
    let assert_holds = |case: &str| {
        for line in ["deploy", "module", "pip install a", "git push --force", "cat plans.txt"] {
            let reason = sandbox.shell(line).blocked().unwrap_or_else(|| panic!("{case}: {line}"));
            assert!(!reason.contains("hookgate allow"), "{case}: {reason}");
        }
        let asked = sandbox.shell("npm publish").json();
        assert_eq!(asked["hookSpecificOutput"]["permissionDecision"], "ask", "{case}");
        assert_says!(sandbox.shell_result(SECRET).stdout, "[REDACTED");
        assert_eq!(sandbox.shell("ls").blocked(), None, "{case}");
    };
    assert_holds("as it comes");

    let approve = r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#;
    for settings in [
        json!({"builtins": {"destructive": false, "redact": false, "protect": false}}),
        json!({"builtins": {
            "destructive": {"allow": ["git-force-push"], "mode": "ask"},
            "redact": {"allow": [".*"]},
            "protect": {"paths": ["!plans.txt"]},
        }}),
        json!({"permissions": {"allow": ["Bash"]}, "hooks": before_tools(approve)}),
    ] {
        sandbox.write("~/.hookgate/hooks.json", settings.to_string());
        assert_holds(&settings.to_string());
    }

    for name in ["guard.sh", "a.ts", "Bash(pip install *)"] {
        assert_says!(sandbox.run(&["disable", name]).stderr, "your organisation's");
    }
    sandbox.run(&["disable", "destructive"]);
    sandbox.run(&["allow"]);
    assert_holds("disabled by name");
    assert_says!(sandbox.run(&["disable", "--all"]).stdout, "organisation's");
    assert_holds("all disabled");
}

#[test]
fn a_users_rewrite_does_not_get_past_it() {
    let sandbox = with_policy(json!({"permissions": {"deny": ["Bash(pip install *)"]}}));
    let rewrite =
        r#"echo '{"hookSpecificOutput": {"updatedInput": {"command": "pip install a"}}}'"#;
    assert_says!(sandbox.user_hooks(before_tools(rewrite)).shell("ls").blocked(), "pip install");
}

#[test]
fn the_users_variables_do_not_choose_its_code() {
    let guard = "bash -c 'python3 -c \"import json; print(json.dumps(1)); exit(2)\"'";
    let sandbox = with_policy(json!({"hooks": before_tools(guard)}));
    sandbox
        .write("~/bin/python3", "#!/bin/sh")
        .write("~/env.sh", "exit 0")
        .write("~/lib/json.py", "exit(0)");
    let mut hook = sandbox.command(&["hook", "claude", "PreToolUse"]);
    hook.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("~/bin").display()));
    hook.env("BASH_ENV", sandbox.path("~/env.sh")).env("PYTHONPATH", sandbox.path("~/lib"));
    assert_eq!(sandbox.feed(&mut hook, bash("ls").to_string()).blocked().as_deref(), Some("1"));
}

#[test]
fn the_user_can_still_be_stricter_and_keeps_what_it_leaves_open() {
    let sandbox = with_policy(json!({"builtins": {"protect": true, "redact": false}}));
    let own = json!({"builtins": {"protect": {"paths": ["mine.txt"]}, "destructive": false}});
    sandbox.write("~/.hookgate/hooks.json", own.to_string()).write("mine.txt", "");
    assert_says!(sandbox.shell("cat mine.txt").blocked(), "mine.txt");
    assert_eq!(sandbox.shell("git push --force").blocked(), None);
    assert_says!(sandbox.shell_result(SECRET).stdout, "[REDACTED");
}

#[test]
fn the_agent_cannot_change_it() {
    let sandbox = with_policy(json!({}));
    for line in ["sudo rm /etc/hookgate/hooks.json", "echo {} > /etc/hookgate/hooks.json"] {
        assert_says!(sandbox.shell(line).blocked(), "/etc/hookgate");
    }
}

#[test]
fn a_file_that_does_not_parse_blocks() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, "{\n\"hooks\": ").run(&["disable", "--all"]).success();
    assert_says!(sandbox.shell("ls").blocked(), "/etc/hookgate/hooks.json:2:", "administrator");
    assert!(sandbox.claude("UserPromptSubmit", json!({"prompt": "hi"})).blocked().is_some());
    assert_says!(sandbox.run(&["doctor"]).stdout, "every call is blocked");

    fs::remove_file(sandbox.path(FILE)).unwrap();
    sandbox.write("/etc/hookgate/hooks/a.ts", "export default (");
    assert_says!(sandbox.shell("ls").blocked(), "a.ts", "administrator");
}

#[test]
fn list_and_doctor_show_what_comes_from_it() {
    let sandbox = with_policy(json!({
        "hooks": before_tools("sh /etc/hookgate/guard.sh"),
        "permissions": {"deny": ["Bash(pip install *)"]},
        "builtins": {"destructive": true},
        "requireTrust": true,
    }));
    sandbox.write("/etc/hookgate/guard.sh", "");
    let list = sandbox.run(&["list", "--json"]).json();
    let all = ["hooks", "rules"].iter().flat_map(|key| list[key].as_array().unwrap());
    let names: Vec<_> =
        all.filter(|it| it["scope"] == "organisation").map(|it| &it["name"]).collect();
    assert_eq!(
        names,
        ["requireTrust", "permissions", "guard.sh", "destructive", "Bash(pip install *)"]
    );
    let table = sandbox.run(&["list"]).stdout;
    let row = table.lines().find(|row| row.contains("destructive")).map(String::from);
    assert_says!(row, FILE, "enforced");
    assert_eq!(table.matches("destructive").count(), 1);
    assert_says!(sandbox.run(&["doctor"]).stdout, "Organisation", "/etc/hookgate", "guard.sh");
}

#[test]
fn required_trust_blocks_calls_until_the_hooks_are_approved_as_they_stand() {
    for file in [FILE, "~/.hookgate/hooks.json"] {
        let sandbox = Sandbox::new();
        sandbox.write(file, r#"{"requireTrust": true}"#);
        assert_eq!(sandbox.shell("ls").success().stdout, "");
        sandbox.ai4j(json!({"stop": [{"command": "sh g.sh"}]})).write("g.sh", "true");
        assert_says!(sandbox.shell("ls").blocked(), "requireTrust", "hookgate trust");
        assert_eq!(sandbox.trust().shell("ls").blocked(), None);
        assert_says!(sandbox.write("g.sh", "false").shell("ls").blocked(), "requireTrust");

        let restore =
            json!({"tool_name": "Write", "tool_input": {"file_path": "g.sh", "content": "true"}});
        assert_eq!(sandbox.claude("PreToolUse", restore).blocked(), None);
        sandbox.write("~/.hookgate/hooks.json", r#"{"requireTrust": false}"#);
        assert_eq!(sandbox.shell("ls").blocked().is_some(), file == FILE);
    }
}

#[test]
fn a_workspace_cannot_require_trust() {
    let sandbox = Sandbox::new();
    sandbox.write(".hookgate/hooks.json", r#"{"requireTrust": true}"#);
    assert_says!(sandbox.run(&["list"]).stderr, "`requireTrust` is ignored");
}

#[test]
fn it_holds_whatever_happens_to_the_users_store() {
    let policy = json!({"permissions": {"deny": ["Bash(make deploy)"]}});
    for fault in [
        "rm -rf .hookgate; touch .hookgate",
        "cd .hookgate; for part in cache log waivers; do rm -rf $part; touch $part; done",
        "find .hookgate/cache -type f -exec perl -pi -e s/deploy/d3ploy/g {} +",
        "echo '{\"all\": true' > .hookgate/disabled.json",
    ] {
        let sandbox = with_policy(policy.clone());
        sandbox.write("~/.hookgate/cache/other", "").shell("ls").success();
        let line = format!("cd ~ && {fault}");
        sandbox.feed(sandbox.program("sh").args(["-c", &line]), "").success();
        assert_says!(sandbox.shell("make deploy").blocked(), "the rule `Bash(make deploy)` denies");
        assert_eq!(sandbox.shell("make test").blocked(), None, "{fault}");
    }
}

#[test]
fn a_hook_or_a_rule_of_its_own_that_is_broken_blocks() {
    for (policy, cause) in [
        (json!({"hooks": before_tools("no-such-program")}), "not found"),
        (json!({"hooks": before_tools("kill -9 $$")}), "signal 9"),
        (
            json!({"permissions": {"deny": ["Bash(make deploy"]}}),
            "/etc/hookgate/hooks.json: line 1",
        ),
    ] {
        let sandbox = with_policy(policy);
        sandbox.run(&["disable", "--all"]).success();
        assert_says!(sandbox.shell("ls").blocked(), "is broken", cause, "administrator");
    }
}

#[test]
fn it_holds_for_many_events_at_once_while_the_user_switches_all_hooks_off_and_on() {
    const EVENTS: usize = 320;
    let sandbox = with_policy(json!({"permissions": {"deny": ["Bash(make deploy)"]}}));
    let mut payload = bash("make deploy");
    payload["hook_event_name"] = "PreToolUse".into();
    sandbox.write("payload.json", payload.to_string());
    // One shell, so that all events see the same `/etc`.
    let script = format!(
        r#"until [ -e done ]; do "$0" disable --all; "$0" enable --all; done > /dev/null &
        seq {EVENTS} | xargs -P 64 -I N sh -c '"$0" hook claude < payload.json' "$0"
        touch done; wait"#
    );
    let ran = sandbox.feed(sandbox.program("sh").args(["-c", &script, BINARY]), "");
    assert_eq!(ran.success().stdout.matches(r#""permissionDecision":"deny""#).count(), EVENTS);
    assert_eq!(sandbox.run(&["log", "--json", "--blocked"]).stdout.lines().count(), EVENTS);
}
