//! `disable` and `enable`.

use insta::assert_snapshot;
use serde_json::json;

use crate::assert_says;
use crate::support::{Sandbox, bash};

fn with_broken_hook() -> Sandbox {
    let sandbox = Sandbox::new();
    let hooks = json!([{"command": "python3 .ai4j/gone.py"}, {"command": "grep -q secret && exit 2 || true"}]);
    sandbox.ai4j(json!({ "preToolUse": hooks })).trust();
    sandbox
}

#[test]
fn the_name_in_the_message_switches_just_that_hook_off_and_on() {
    let sandbox = with_broken_hook();
    assert_says!(sandbox.shell("ls").blocked(), "`hookgate disable gone.py`");

    assert_snapshot!(sandbox.run(&["disable", "gone.py"]), @r"
    exit: 0
    --- stdout
    Disabled `gone.py` in [ROOT]/project. `hookgate enable gone.py` switches it on again.
    ");
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert!(sandbox.shell("cat secret").blocked().is_some());

    sandbox.run(&["enable", "gone.py"]).success();
    assert!(sandbox.shell("ls").blocked().is_some());
}

#[test]
fn what_is_off_is_announced_once_in_each_session() {
    let sandbox = with_broken_hook();
    sandbox.run(&["disable", "gone.py"]).success();
    assert_says!(sandbox.shell("ls").notice(), "disabled", "gone.py");
    assert_eq!(sandbox.shell("ls").notice(), "");
    assert_says!(sandbox.claude("SessionStart", json!({"session_id": "s2"})).notice(), "gone.py");
}

#[test]
fn a_name_is_off_only_in_its_own_workspace() {
    let sandbox = with_broken_hook();
    sandbox.write("../other/.ai4j/workspace.json", sandbox.read(".ai4j/workspace.json"));
    sandbox.run(&["trust", "--dir", "../other"]).success();
    sandbox.run(&["disable", "gone.py"]).success();
    assert!(
        sandbox
            .claude_in(&sandbox.root.join("other"), "PreToolUse", bash("ls"))
            .blocked()
            .is_some()
    );
}

#[test]
fn all_is_a_way_out_of_a_broken_user_config_too() {
    let sandbox = with_broken_hook();
    sandbox.write("~/.hookgate/hooks.json", "{");
    sandbox.run(&["disable", "--all"]).success();
    let reply = sandbox.shell("ls");
    assert_eq!(reply.blocked(), None);
    assert_says!(reply.notice(), "all hooks are disabled");

    sandbox.run(&["enable", "--all"]).success();
    assert!(sandbox.shell("ls").blocked().is_some());
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    assert_snapshot!(with_broken_hook().run(&["disable", "gone"]), @r"
    exit: 1
    --- stderr
    error: no hook here is called `gone`. Did you mean `gone.py`? `hookgate list` shows them all.
    ");
}
