//! `import`, and the way back.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::assert_says;
use crate::support::Sandbox;

const CLAUDE: &str = "~/.claude/settings.json";
const CODEX: &str = "~/.codex/hooks.json";
const OURS: &str = "~/.hookgate/hooks.json";

const SETTINGS: &str = r#"{
  "model": "opus",
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [
        { "type": "command", "command": "echo No. >&2; exit 2", "timeout": 5 },
        { "type": "prompt", "prompt": "Is it safe?" }
      ] }
    ],
    "TeammateIdle": [{ "hooks": [{ "type": "command", "command": "beep" }] }]
  }
}
"#;

fn command(line: &str) -> Value {
    json!({ "type": "command", "command": line })
}

fn stop_hooks(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.read(file).parse::<Value>().unwrap()["hooks"]["Stop"].clone()
}

fn write_stop_hooks(sandbox: &Sandbox, file: &str, groups: &Value) {
    sandbox.write(file, format!("{:#}", json!({ "hooks": { "Stop": groups } })));
}

#[test]
fn it_shows_the_change_and_asks() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.write(CLAUDE, SETTINGS).run(&["import", "claude"]), @r#"
    exit: 1
    --- stdout
    From [ROOT]/home/.claude/settings.json to [ROOT]/home/.hookgate/hooks.json:
      moves  PreToolUse [Bash]: echo No. >&2; exit 2
      stays  PreToolUse [Bash]: a hook of type "prompt"
             in hooks.json, a `PreToolUse` hook of type `prompt` is not run; only `command` hooks are
      stays  TeammateIdle: beep
             only Claude Code has this event, and goes on running it
    This also registers hookgate in [ROOT]/home/.claude/settings.json.
    Nothing was changed. With --yes, there is no question.
    "#);
    sandbox.at_terminal(&mut sandbox.command(&["import", "claude"]), || "n\n");
    assert_eq!((sandbox.read(CLAUDE).as_str(), sandbox.exists(OURS)), (SETTINGS, false));

    sandbox.at_terminal(&mut sandbox.command(&["import", "claude"]), || "y\n").success();
    assert_eq!(sandbox.shell("ls").blocked().unwrap(), "No.");
}

#[test]
fn a_hook_is_in_one_place_and_goes_back_to_the_byte() {
    let sandbox = Sandbox::new();
    let own = "// mine\n{ \"builtins\": { \"redact\": false } }\n";
    sandbox.write(CLAUDE, SETTINGS).write(OURS, own).run(&["setup", "claude"]).success();
    sandbox.run(&["import", "claude", "--yes"]).success();
    assert!(!sandbox.read(CLAUDE).contains("echo No."));
    assert_says!(sandbox.read(CLAUDE), "Is it safe?", "beep");
    assert_says!(sandbox.read(OURS), "// mine", "echo No.", "\"timeout\": 5");
    assert_says!(sandbox.run(&["import", "claude", "--yes"]).stdout, "nothing to import");

    sandbox.run(&["setup", "--remove"]).success();
    assert_eq!([sandbox.read(CLAUDE), sandbox.read(OURS)], [SETTINGS, own]);
}

#[test]
fn codex_s_hooks_keep_their_places() {
    let sandbox = Sandbox::new();
    let other = json!({ "type": "mcp_tool", "server": "s", "tool": "t" });
    let groups =
        json!([{ "hooks": [command("a")] }, { "hooks": [command("b"), other, command("c")] }]);
    write_stop_hooks(&sandbox, CODEX, &groups);
    let ran = sandbox.run(&["import", "codex", "--yes"]);
    assert_says!(ran.success().stdout.clone(), "would lose its approval", "Trust all and continue");
    let left = stop_hooks(&sandbox, CODEX);
    assert_eq!(
        [&left[0], &left[1]],
        [&json!({ "hooks": [] }), &json!({ "hooks": [command("b"), other] })]
    );

    // With another layout, the original bytes are no way back.
    sandbox.write(CODEX, sandbox.read(CODEX).parse::<Value>().unwrap().to_string());
    sandbox.run(&["setup", "codex", "--remove"]).success();
    assert_eq!(stop_hooks(&sandbox, CODEX), groups);
    assert!(!sandbox.exists(OURS));
}

#[test]
fn a_hook_that_two_agents_have_runs_once_until_both_have_it_back() {
    let sandbox = Sandbox::new();
    let groups = json!([{ "hooks": [command("echo x >> stops")] }]);
    write_stop_hooks(&sandbox, CLAUDE, &groups);
    write_stop_hooks(&sandbox, CODEX, &groups);
    assert_says!(sandbox.run(&["import", "claude", "--yes"]).stdout, "fire twice until you import");
    sandbox.run(&["import", "codex", "--yes"]).success();
    sandbox.claude("Stop", json!({})).success();
    assert_eq!(sandbox.read("stops"), "x\n");

    sandbox.run(&["setup", "claude", "--remove"]).success();
    assert_eq!(
        [stop_hooks(&sandbox, CLAUDE), stop_hooks(&sandbox, OURS)],
        [groups.clone(), groups.clone()]
    );
    sandbox.run(&["setup", "codex", "--remove"]).success();
    assert_eq!(stop_hooks(&sandbox, CODEX), groups);
    assert!(!sandbox.read(OURS).contains("stops"));
}

#[test]
fn a_project_s_hooks_need_a_review() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", SETTINGS).write(".claude/settings.local.json", SETTINGS);
    let ran = sandbox.run(&["import", "claude", "--project", "--yes"]);
    assert_says!(
        ran.success().to_string(),
        "teammates",
        "hookgate trust",
        "settings.local.json stay"
    );
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert_eq!(sandbox.trust().shell("ls").blocked().unwrap(), "No.");

    sandbox.run(&["setup", "--remove"]).success();
    assert_eq!(sandbox.read(".claude/settings.json"), SETTINGS);
    assert!(!sandbox.exists(".hookgate"));
}

#[test]
fn a_broken_hooks_file_stops_it_with_nothing_moved() {
    let sandbox = Sandbox::new();
    let ran = sandbox.write(CLAUDE, SETTINGS).write(OURS, "{").run(&["import", "claude", "--yes"]);
    assert_says!(ran.stderr, "hooks.json:1:");
    assert_eq!(sandbox.read(CLAUDE), SETTINGS);
}

const RULES: &str = r#"{
  "permissions": {
    "deny": ["Bash(pip install *)", "Bash(git push", "Read(./.env)"],
    "ask": ["Bash(npm publish:*)"],
    "allow": ["Bash(ls *)"]
  }
}
"#;

#[test]
fn deny_and_ask_rules_are_copied_once_and_hold_under_other_agents() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.write(CLAUDE, RULES).run(&["import", "claude"]), @r"
    exit: 1
    --- stdout
    From [ROOT]/home/.claude/settings.json to [ROOT]/home/.hookgate/hooks.json:
      copies deny: Bash(pip install *)
      stays  deny: Bash(git push
             in hooks.json, it blocks every `Bash` call until it is fixed: it has to end with `)`
      copies deny: Read(./.env)
      copies ask: Bash(npm publish:*)
    This also registers hookgate in [ROOT]/home/.claude/settings.json.
    Nothing was changed. With --yes, there is no question.
    ");
    sandbox.run(&["import", "claude", "--yes"]).success();
    assert_says!(sandbox.run(&["import", "claude", "--yes"]).stdout, "nothing to import");
    let permissions = |file| sandbox.read(file).parse::<Value>().unwrap()["permissions"].take();
    let copied =
        json!({ "deny": ["Bash(pip install *)", "Read(./.env)"], "ask": ["Bash(npm publish:*)"] });
    assert_eq!(permissions(OURS), copied);
    assert_eq!(permissions(CLAUDE), RULES.parse::<Value>().unwrap()["permissions"]);
    let report = sandbox.run(&["try", "--json", "--agent", "gemini", "pip3 install x"]).json();
    assert_eq!(report["verdict"], "block");

    sandbox.run(&["setup", "--remove", "claude"]).success();
    assert_eq!((sandbox.read(CLAUDE).as_str(), sandbox.exists(OURS)), (RULES, false));
}

#[test]
fn removal_keeps_the_only_copy_of_a_rule_and_the_user_s_own() {
    let sandbox = Sandbox::new();
    sandbox.write(OURS, r#"{"permissions": {"deny": ["Read(./.env)"]}}"#).write(CLAUDE, RULES);
    sandbox.run(&["import", "claude", "--yes"]).success();
    sandbox.write(CLAUDE, sandbox.read(CLAUDE).replace("npm publish", "yarn publish"));
    sandbox.run(&["setup", "--remove", "claude"]).success();
    let kept =
        json!({ "permissions": { "deny": ["Read(./.env)"], "ask": ["Bash(npm publish:*)"] } });
    assert_eq!(sandbox.read(OURS).parse::<Value>().unwrap(), kept);
}

#[test]
fn hooks_that_differ_only_in_their_if_both_move() {
    let sandbox = Sandbox::new();
    let hooks =
        ["Bash(make *)", "Bash(just *)"].map(|rule| json!({ "command": "exit 2", "if": rule }));
    sandbox.write(CLAUDE, json!({ "hooks": { "PreToolUse": [{ "hooks": hooks }] } }).to_string());
    sandbox.run(&["import", "claude", "--yes"]).success();
    let blocked = ["make", "just", "ls"].map(|line| sandbox.shell(line).blocked().is_some());
    assert_eq!(blocked, [true, true, false]);
}

#[test]
fn it_warns_of_a_hook_that_would_block_every_call() {
    let sandbox = Sandbox::new();
    let warnings = |line: &str| {
        let hooks = json!({ "hooks": { "PreToolUse": [{ "hooks": [command(line)] }] } });
        let shown = sandbox.write(CLAUDE, hooks.to_string()).run(&["import", "claude"]).stdout;
        shown.lines().filter(|it| it.contains("warning:")).collect::<String>()
    };
    assert_says!(warnings("no-such-linter --check"), "`no-such-linter` is missing", "blocks every");
    assert_says!(warnings("sh $CLAUDE_PROJECT_DIR/gone.sh"), "gone.sh is missing");
    assert_says!(
        warnings("sh \"${CLAUDE_PLUGIN_ROOT}/a.sh\""),
        "$CLAUDE_PLUGIN_ROOT, which will not"
    );
    assert_says!(warnings("echo $TOOL_INPUT"), "$TOOL_INPUT");
    for later in [
        "cat | xargs no-such-linter --write",
        "cd \"$CLAUDE_PROJECT_DIR\" && no-such-linter",
        "timeout 5 sh -c 'no-such-linter x'",
    ] {
        assert_says!(warnings(later), "`no-such-linter` is missing");
    }
    for harmless in [
        "command -v no-such-linter && no-such-linter",
        "cat | no-such-linter || true",
        "check() { cat; }; check",
        "bash -c '[[ -f x ]] && cat x'",
        "f=$(cat); echo \"$f $1 $HOME $PATH ${LEVEL:-1}\"",
        "cat | while read -r f; do echo $f; done",
        "for f in a b; do echo $f; done",
    ] {
        assert_eq!(warnings(harmless), "", "{harmless}");
    }
}

#[test]
fn the_hooks_of_claude_code_s_plugins_are_named() {
    let sandbox = Sandbox::new();
    let install = |name: &str| {
        let hooks = json!({ "hooks": { "Stop": [{ "hooks": [command(&format!("{name}.sh"))] }] } });
        sandbox.write(&format!("~/.claude/plugins/{name}/hooks/hooks.json"), hooks.to_string());
        json!([{ "scope": "user", "installPath": sandbox.path(&format!("~/.claude/plugins/{name}")) }])
    };
    let plugins =
        json!({ "version": 2, "plugins": { "on@m": install("on"), "off@m": install("off") } });
    sandbox.write("~/.claude/plugins/installed_plugins.json", plugins.to_string());
    sandbox
        .write(CLAUDE, json!({ "enabledPlugins": { "on@m": true, "off@m": false } }).to_string());
    for args in [&["import", "claude"][..], &["list"], &["doctor"]] {
        let shown = sandbox.run(args).stdout;
        assert_says!(shown.clone(), "on@m", "Stop: on.sh", "plugin install --unsandboxed");
        assert!(!shown.contains("off@m"), "{shown}");
    }
}
