//! The lists, `mode`, and what the model is told.

use hookgate_core::{Ruling, ToolCall};
use serde_json::{Value, json};

use super::{answer, usual_context};
use crate::machine::Machine;

fn ruling(options: Value, line: &str) -> Ruling {
    answer(json!({ "destructive": options }), &ToolCall::shell(line), &usual_context()).0.ruling
}

#[test]
fn a_block_names_the_command_the_rule_and_a_safer_way() {
    let expected = "`git push -f \\u{1b}[2J` would overwrite the remote's history (rule git-force-push). \
        Use `git push --force-with-lease` on the one branch, or pull and then push.";
    assert_eq!(
        ruling(json!(true), "ls; sudo git push -f '\x1b[2J'"),
        Ruling::Block(expected.into())
    );
    let reason = ruling(json!(true), "rm -rf \"$OUT\"/*");
    assert!(reason.reason().unwrap().starts_with("deleting `\"$OUT\"/*` could remove anything"));
}

#[test]
fn allow_switches_off_only_the_rules_that_it_names() {
    let options = json!({ "allow": ["git-force-push", "delete-outside"] });
    assert_eq!(ruling(options.clone(), "git push -f; rm -rf ../other"), Ruling::Pass);
    assert!(ruling(options.clone(), "git push -f; git reset --hard").is_block());
    assert!(ruling(options, "rm -rf ../other ~").is_block());
    assert_eq!(ruling(json!(false), "rm -rf ~"), Ruling::Pass);
}

#[test]
fn mode_ask_leaves_it_to_the_user() {
    assert!(matches!(ruling(json!({ "mode": "ask" }), "rm -rf ~"), Ruling::Ask(_)));
    assert_eq!(ruling(json!({ "mode": "ask" }), "rm -rf build"), Ruling::Pass);
}

#[test]
fn the_lists_set_the_verdict_of_a_rule_or_a_family() {
    let verdict = |options: Value, line| match ruling(options, line) {
        Ruling::Block(_) => "block",
        Ruling::Ask(_) => "ask",
        _ => "pass",
    };
    let (drop, flush) = ("dropdb app", "redis-cli flushall");
    assert_eq!(verdict(json!({}), drop), "ask");
    assert_eq!(verdict(json!({ "mode": "block" }), drop), "ask");
    assert_eq!(verdict(json!({}), "dropdb app; rm -rf ~"), "block");
    assert_eq!(verdict(json!({ "ask": ["git-clean"] }), "git clean -f"), "ask");
    assert_eq!(verdict(json!({ "mode": "ask", "block": ["delete-home"] }), "rm -rf ~"), "block");
    assert_eq!(
        verdict(json!({ "allow": ["database-drop"], "ask": ["database-drop"] }), drop),
        "ask"
    );
    let options = json!({ "allow": ["databases"], "block": ["database-drop"] });
    assert_eq!([verdict(options.clone(), drop), verdict(options, flush)], ["block", "pass"]);
    let options = json!({ "allow": ["database-empty"] });
    assert_eq!(verdict(options, "psql -c 'TRUNCATE a; DROP TABLE b'"), "ask");
}

#[test]
fn a_workspace_can_make_a_verdict_stricter_and_never_milder() {
    let lists =
        json!({ "allow": ["git-clean"], "ask": ["git-reset-hard"], "block": ["containers"] });
    let machine = Machine::new(json!({ "destructive": { "allow": ["containers"] } }))
        .with_workspace(json!({ "destructive": lists }));
    machine.assert_lines(
        "(rule ",
        "git clean -f\ngit reset --hard\ndocker volume prune",
        "docker ps",
    );
}

#[test]
fn a_misspelt_rule_is_a_fault() {
    let settings = serde_json::from_value(json!({ "destructive": { "allow": ["git-forcepush"] } }));
    let expected = "`builtins.destructive.allow` names no rule `git-forcepush`; did you mean \
        `git-force-push`?";
    assert_eq!(hookgate_builtins::faults(&settings.unwrap()), [expected]);
}
