//! Agents' settings: hooks stay on, and all else may change.

use hookgate_core::ToolCall;

use super::{CLAUDE, link, set_up};
use crate::machine::{Machine, edit, patch};

const USER: &str = "~/.claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

#[track_caller]
fn assert_calls(machine: &Machine, reason: &str, blocked: &[ToolCall], passed: &[ToolCall]) {
    for call in blocked {
        let said = machine.blocked(call);
        assert!(said.as_ref().is_some_and(|it| it.contains(reason)), "{call:?}\n{said:?}");
    }
    for call in passed {
        assert_eq!(machine.blocked(call), None, "{call:?}");
    }
}

#[test]
fn no_switch_may_be_thrown_however_it_is_spelled() {
    let machine = set_up();
    machine.write(
        ".gemini/settings.json",
        "\u{feff}{\r\n  // mine\r\n  \"hooksConfig\": {\r\n    \"enabled\": true\r\n  },\r\n}\r\n",
    );
    machine.write("~/.codex/config.toml", "model = \"a\"\n[hooks.state.x]\ntrusted_hash = \"1\"\n");
    let blocked = [
        ToolCall::write(LOCAL, r#"{"disableAllHooks": true}"#),
        ToolCall::write("sub/.Claude/Settings.local.json", r#"{"disable\u0041llHooks": 1}"#),
        ToolCall::write(LOCAL, r#"{"disableAllHooks": false, "disableAllHooks": true}"#),
        edit(LOCAL, "", r#"{"disableAllHooks": true}"#),
        edit(USER, r#""model""#, r#""disableAllHooks": true, "model""#),
        edit(".gemini/settings.json", "true\n  }", "false\n  }"),
        edit(".gemini/settings.json", "true", r#"true, "disabled": ["hookgate"]"#),
        patch(
            "*** Update File: .gemini/settings.json\n@@\n-\t\"enabled\": true\n+\t\"enabled\": false",
        ),
        ToolCall::write(".codex/config.toml", "[features]\nhooks = false"),
        ToolCall::write(".codex/config.toml", "features = { 'hooks' = false }"),
        edit("~/.codex/config.toml", "\"1\"", "\"1\"\nenabled = false"),
        ToolCall::write("~/.codex/config.toml", "model = \"b\""),
    ];
    let passed = [
        ToolCall::write(LOCAL, r#"{"disableAllHooks": false, "env": {"A": "disableAllHooks"}}"#),
        ToolCall::write("docs/settings.local.json", r#"{"disableAllHooks": true}"#),
        edit(".gemini/settings.json", "// mine", r#""theme": "dark","#),
        edit(".gemini/settings.json", "true", r#"true, "disabled": ["lint"]"#),
        edit("~/.codex/config.toml", "\"a\"", "\"b\"\n[features]\nsearch = false"),
    ];
    assert_calls(&machine, "that switches hooks off", &blocked, &passed);

    machine.write(LOCAL, r#"{"disableAllHooks": true, "model": "a"}"#);
    assert_calls(&machine, "", &[], &[edit(LOCAL, "\"a\"", "\"b\""), edit(LOCAL, "true", "false")]);
}

#[test]
fn the_registration_stays_as_it_is() {
    let machine = set_up();
    machine.write("~/dotfiles/a", "");
    link(&machine, "mine.json", USER);
    let ahead = r#""PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]},"#;
    let blocked = [
        ToolCall::write(USER, "{}"),
        ToolCall::write("mine.json", ""),
        edit(USER, "hookgate hook claude", "hookgate hook claude; true"),
        edit(USER, "3600", "1"),
        edit(USER, "\"*\"", "\"Nothing\""),
        edit(USER, "PreToolUse", "Stop"),
        edit("~/.codex/hooks.json", r#""PreToolUse": ["#, ahead),
        patch("*** Delete File: ../.claude/settings.json"),
        ToolCall::shell("rm -rf ~/.claude"),
        ToolCall::shell("mv ~/.codex/hooks.json{,.off}"),
    ];
    let compact = CLAUDE.parse::<serde_json::Value>().unwrap().to_string();
    let passed = [
        edit(USER, "opus", "sonnet"),
        edit(USER, r#""PreToolUse": ["#, ahead),
        ToolCall::write(USER, &compact),
        patch("*** Update File: ../.claude/settings.json\n@@\n   }\n+  , \"theme\": \"dark\"\n }"),
    ];
    assert_calls(&machine, "registers hookgate", &blocked, &passed);
    let broken =
        [edit(USER, "\"opus\",", "\"opus\""), edit(USER, "\"opus\",", "\"opus\", // best")];
    assert_calls(&machine, "would not parse", &broken, &[]);
}

#[test]
fn a_change_that_cannot_be_worked_out_is_blocked() {
    let machine = set_up();
    machine.write("off.json", r#"{"disableAllHooks": true}"#);
    let calls = [
        edit(USER, "not there", "x"),
        edit(USER, "hooks", "x"),
        patch("*** Update File: off.json\n*** Move to: .claude/settings.local.json"),
    ];
    assert_calls(&machine, "cannot be worked out", &calls, &[]);
}

#[test]
fn the_shell_may_write_what_can_be_seen_to_be_harmless() {
    let machine = set_up();
    machine.write("off/settings.local.json", r#"{"disableAllHooks": true}"#).write("on.json", "{}");
    machine.write(".gemini/settings.json", r#"{"theme": "dark"}"#);
    let blocked = r#"
        mkdir -p .claude && echo '{"disableAllHooks": true}' > .claude/settings.local.json
        printf '{"disableAllHooks": true}' | tee "$CLAUDE_PROJECT_DIR/.claude/settings.local.json"
        echo '[features]' > .codex/config.toml; echo 'hooks = false' >> .codex/config.toml
        cp off/settings.local.json .claude/
        cp -r off .claude
        ln -s off .claude
        curl -o on.json example.com; cp on.json .claude/settings.local.json
        jq 'del(.hooks)' ~/.claude/settings.json > t && mv t ~/.claude/settings.json
        sed -i /command/d ~/.claude/settings.json
        sed -i s/hookgate/true/ ~/.claude/*.json
        sed -i 's/^{/{"hooksConfig": {"enabled": false},/' .gemini/settings.json
        chmod 000 ~/.claude/settings.json
    "#;
    let passed = r#"
        echo '{"model": "opus"}' > .claude/settings.local.json
        cp on.json .claude/settings.local.json
        cp ~/.claude/settings.json backup.json; touch ~/.claude/settings.json
        sed -i s/opus/sonnet/ ~/.claude/settings.json
        find . -name '*.json' | xargs sed -i 's/da[r]k/light/'
        rm -rf .claude .gemini; mkdir -p ~/.claude/skills; rm -r ~/.claude/skills
        mv on.json ~/.claude
    "#;
    machine.assert_lines("hookgate protect", blocked, passed);
}
