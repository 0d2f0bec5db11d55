//! `init`, `test` and `completions`.

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::Sandbox;

fn with_cases(cases: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init"]).success();
    sandbox.write(".hookgate/tests.json", json!({ "cases": cases }).to_string());
    sandbox
}

#[test]
fn the_example_passes_its_tests_once_it_may_run() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init"]).success();
    let refused = sandbox.run(&["test"]);
    assert_eq!(refused.code, Some(1));
    assert_says!(refused.stderr, "no case was run", "--unreviewed");
    assert_says!(sandbox.run(&["test", "--unreviewed"]).success().stdout.clone(), "3 passed");

    sandbox.trust().write("src/main.rs", "");
    sandbox.feed(sandbox.command(&["test"]).current_dir(sandbox.path("src")), "").success();
    assert_eq!(sandbox.run(&["list"]).stderr, "");
    // The approval is logged, and no case is.
    assert_eq!(sandbox.run(&["log", "--json"]).json()["event"], "trust");
}

#[test]
fn init_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(".hookgate/hooks.json", "// mine").write(".hookgate/hooks/guard.ts", "// mine");
    sandbox.run(&["init"]).success();
    assert_eq!(
        [".hookgate/hooks.json", ".hookgate/hooks/guard.ts"].map(|it| sandbox.read(it)),
        ["// mine"; 2]
    );
    assert!(!sandbox.exists(".hookgate/tests.json"), "they would test a hook that is not there");
    let schema: Value = sandbox.read(".hookgate/hooks.schema.json").parse().unwrap();
    assert!(schema["properties"]["builtins"].is_object());

    let at_home = sandbox.feed(sandbox.command(&["init"]).current_dir(&sandbox.home), "");
    assert_says!(at_home.stderr, "every project");
}

#[test]
fn each_expectation_can_hold_and_can_fail() {
    let publish = json!({ "command": "npm publish" });
    let leak = json!({ "output": "postgres://app:t7Kq2mVx9Lp4@db/app" });
    let table = [
        (&publish, json!({ "verdict": "block", "reason": "a person", "hook": "guard.ts" }), true),
        (&publish, json!({ "verdict": "allow" }), false),
        (&publish, json!({ "reason": "a robot" }), false),
        (&publish, json!({ "hook": "destructive" }), false),
        (&publish, json!({ "failure": true }), false),
        (&publish, json!({ "context": "anything" }), false),
        (&publish, json!({}), false),
        (&leak, json!({ "output": "[REDACTED", "without": "t7Kq" }), true),
        (&leak, json!({ "without": "postgres" }), false),
        (&json!({}), json!({ "verdict": "allow" }), false),
    ];
    let cases = table
        .iter()
        .map(|(given, expect, _)| json!({ "name": "", "given": given, "expect": expect }));
    let ran = with_cases(cases.collect()).run(&["test", "--unreviewed", "--json"]);
    assert_eq!(ran.code, Some(1));
    let results: Value = ran.stdout.parse().unwrap();
    for ((_, expect, holds), result) in table.iter().zip(results["cases"].as_array().unwrap()) {
        assert_eq!(result["ok"], *holds, "{expect}: {result:#}");
    }
}

#[test]
fn a_broken_guard_does_not_pass_for_one_that_blocks() {
    let sandbox = with_cases(json!([
        { "name": "blocks", "given": { "command": "npm publish" }, "expect": { "verdict": "block" } },
    ]));
    sandbox.write(
        ".hookgate/hooks/guard.ts",
        "export default (api) => api.on('tool_call', (e) => e.no.way)",
    );
    let ran = sandbox.run(&["test", "--unreviewed"]);
    assert_eq!(ran.code, Some(1));
    assert_says!(ran.stdout, "test blocks ... FAILED", "the hook `guard.ts` failed", "TypeError");
}

#[test]
fn a_misspelled_key_or_an_empty_table_is_an_error() {
    let sandbox = with_cases(json!([]));
    assert_says!(sandbox.run(&["test", "--unreviewed"]).stderr, "has no cases");
    let cases =
        "{\"cases\": [\n{\"name\": \"\", \"given\": {}, \"expect\": {\"verdikt\": \"block\"}}]}";
    sandbox.write(".hookgate/tests.json", cases);
    assert_says!(sandbox.run(&["test", "--unreviewed"]).stderr, "tests.json:2:", "verdikt");
}

#[test]
fn completions_know_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says!(sandbox.run(&["completions", shell]).stdout, "unreviewed", "contracts");
    }
}
