//! `permissions` and `if`, from the file to the agent and the commands. What a rule matches is tested
//! in the `rules` crate.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{Sandbox, bash};

const USER: &str = "~/.hookgate/hooks.json";
const PROJECT: &str = ".hookgate/hooks.json";

fn with_rules(file: &str, permissions: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(file, format!("{:#}", json!({ "permissions": permissions })));
    sandbox
}

fn team_rules() -> Value {
    json!({
        "deny": ["Edit(*.lock)", { "rule": "Bash(pip install *)", "name": "use-uv", "reason": "Use uv." }],
        "ask": [{ "rule": "Bash(psql *)", "input": "*grant*" }],
        "allow": ["Bash(cargo test *)"],
    })
}

/// What Claude Code is told about a shell line: `deny`, `ask`, `allow` or nothing.
fn decision(sandbox: &Sandbox, line: &str) -> String {
    let reply = sandbox.shell(line).json();
    reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or_default().into()
}

#[test]
fn the_same_rules_hold_under_every_agent() {
    let sandbox = with_rules(USER, team_rules());
    for agent in hookgate_agents::ALL.map(|agent| agent.name) {
        for call in [&["python3 -m pip install x"][..], &["--write", "a.lock", "--content", "a"]] {
            let report = sandbox.run(&[&["try", "--json", "--agent", agent], call].concat()).json();
            assert_eq!(report["verdict"], "block", "{agent}: {report}");
            assert_says!(report["reply"].to_string(), "hookgate: the rule");
        }
    }
    let decisions = ["pip install x", "psql -c GRANT", "cargo test", "ls"];
    assert_eq!(decisions.map(|line| decision(&sandbox, line)), ["deny", "ask", "allow", ""]);
}

#[test]
fn a_workspace_s_rules_are_reviewed_and_pinned() {
    let sandbox = with_rules(PROJECT, team_rules());
    let decisions = || ["pip install x", "cargo test", "make"].map(|line| decision(&sandbox, line));
    assert_eq!(decisions(), ["", "", ""]);
    let review = sandbox.at_terminal(&mut sandbox.command(&["trust"]), || "y\n");
    assert_says!(
        review.stdout,
        "deny: Edit(*.lock)",
        "Use uv.",
        "*grant*",
        "allow: Bash(cargo test *)"
    );
    assert_eq!(decisions(), ["deny", "allow", ""]);

    sandbox.write(PROJECT, format!("// ours\n{}", json!({ "permissions": team_rules() })));
    assert_eq!(sandbox.run(&["list", "--json"]).json()["workspaces"][0]["state"], "trusted");
    sandbox.write(PROJECT, json!({ "permissions": { "allow": ["Bash(make)"] } }).to_string());
    assert_eq!(decisions(), ["deny", "allow", ""]);
    let unreviewed = sandbox.run(&["try", "--json", "--unreviewed", "make"]).json();
    assert_eq!(unreviewed["approved"], true);
    sandbox.trust();
    assert_eq!(decisions(), ["", "", "allow"]);
}

#[test]
fn rules_run_first_among_their_file_s_hooks_and_see_a_rewrite() {
    let rewrite = r#"echo '{"hookSpecificOutput": {"updatedInput": {"command": "make deploy"}}}'"#;
    let config = |rule: &str, command: &str| {
        let hooks = json!({ "PreToolUse": [{ "hooks": [{ "command": command }] }] });
        json!({ "hooks": hooks, "permissions": { "ask": [rule] } }).to_string()
    };
    let sandbox = Sandbox::new();
    sandbox.write(USER, config("Bash(make deploy)", "true"));
    sandbox.write(PROJECT, config("Bash(ls)", rewrite)).trust();
    let report = sandbox.run(&["try", "--json", "ls"]).json();
    let names = report["hooks"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    let names: Vec<_> = names.map(|name| name.split('-').next().unwrap()).collect();
    assert_eq!(names[..4], ["permissions", "true", "Bash(ls)", "echo"]);
    assert!(names[4..].contains(&"Bash(make deploy)"), "{names:?}");
}

#[test]
fn an_allow_combines_with_other_files_and_beats_nothing() {
    let sandbox =
        with_rules(USER, json!({ "allow": ["Bash(tail *)", "Bash(git *)", "Bash(pip *)"] }));
    sandbox.write(PROJECT, json!({ "permissions": team_rules() }).to_string()).trust();
    let lines = ["cargo test | tail", "tail a && cargo test", "pip install x", "git reset --hard"];
    assert_eq!(lines.map(|line| decision(&sandbox, line)), ["allow", "allow", "deny", "deny"]);
}

#[test]
fn a_broken_rule_is_named_with_its_line_and_the_others_still_count() {
    let sandbox = with_rules(USER, json!({ "deny": ["Edit(*.lock)", "WebFetch(example.com)"] }));
    let problem = "hooks.json: line 5: the deny rule `WebFetch(example.com)`";
    assert_says!(sandbox.shell("ls").notice(), problem);
    assert_says!(sandbox.run(&["list"]).stderr, problem);
    let fetch = json!({ "tool_name": "WebFetch", "tool_input": { "url": "https://example.org" } });
    assert_says!(sandbox.claude("PreToolUse", fetch).blocked(), problem, "domain:example.com");
    assert_eq!(["ls", "rm a.lock"].map(|line| decision(&sandbox, line)), ["", "deny"]);

    for wrong in [json!({ "deny": "Bash" }), json!({ "deny": [{ "rules": "Bash" }] }), json!([])] {
        assert_says!(with_rules(USER, wrong).shell("ls").blocked(), "hooks.json:");
    }
}

#[test]
fn the_commands_know_a_rule_by_its_name_or_else_its_text() {
    let sandbox = with_rules(USER, team_rules());
    for line in ["pip install x", "pip install y", "rm a.lock", "cargo test"] {
        sandbox.shell(line).success();
    }
    let logged = |name| sandbox.run(&["log", "--json", "--hook", name]).stdout.lines().count();
    assert_eq!(["use-uv", "Edit(*.lock)", "Bash(cargo test *)"].map(logged), [2, 1, 1]);
    let stats = sandbox.run(&["stats", "--json"]).json();
    assert_eq!(stats["rules"][0], json!({ "hook": "use-uv", "rule": "", "blocks": 2 }));

    let cases = json!([
        { "name": "a", "given": { "command": "pip install x" }, "expect": { "hook": "use-uv" } },
        { "name": "b", "given": { "command": "cargo test" }, "expect": { "hook": "Bash(cargo test *)", "approved": true } },
    ]);
    sandbox.write("cases.json", json!({ "cases": cases }).to_string());
    sandbox.run(&["test", "--file", "cases.json"]).success();

    assert_snapshot!(sandbox.run(&["disable", "Edit(*.lock)"]), @r"
    exit: 0
    --- stdout
    Disabled `Edit(*.lock)` everywhere. `hookgate enable 'Edit(*.lock)'` switches it on again.
    ");
    assert_says!(sandbox.shell("rm a.lock").notice(), "disabled here: `Edit(*.lock)`");
    assert_eq!(["rm a.lock", "pip install x"].map(|line| decision(&sandbox, line)), ["", "deny"]);
    assert_says!(sandbox.run(&["try", "rm a.lock"]).stdout, "Edit(*.lock)", "it is disabled");
    assert_snapshot!(sandbox.run(&["list"]).stdout.split_once("\n\n").unwrap().1, @r"
    LIST   RULE                SOURCE                  STATE     MATCHES
    deny   Edit(*.lock)        ~/.hookgate/hooks.json  disabled
    deny   use-uv              ~/.hookgate/hooks.json  on        Bash(pip install *)
    ask    Bash(psql *)        ~/.hookgate/hooks.json  on        Bash(psql *), input *grant*
    allow  Bash(cargo test *)  ~/.hookgate/hooks.json  on
    ");
}

#[test]
fn a_hook_with_an_if_runs_only_for_what_matches() {
    let sandbox = Sandbox::new();
    let hook = |rule: &str| json!({ "command": "cat >> seen", "if": rule });
    let before = [hook("Bash(git push *)"), hook("Bash(git tag *)")];
    sandbox.user_hooks(json!({
        "PreToolUse": [{ "matcher": "Bash", "hooks": before }],
        "PostToolUse": [{ "hooks": [hook("Edit(src/**)")] }],
        "Stop": [{ "hooks": [hook("Bash(git *)")] }],
    }));
    let runs = |event: &str, fields: Value| {
        sandbox.write("seen", "").claude(event, fields).success();
        sandbox.read("seen").matches("hook_event_name").count()
    };
    let lines =
        ["ls", "echo git push", "git -C . push", "git tag a", "git tag a; git push", "ls '"];
    assert_eq!(lines.map(|line| runs("PreToolUse", bash(line))), [0, 0, 1, 1, 1, 1]);
    let wrote = |path| json!({ "tool_name": "Write", "tool_input": { "file_path": path }, "tool_response": {} });
    assert_eq!(["src/a.rs", "a.rs"].map(|path| runs("PostToolUse", wrote(path))), [1, 0]);
    assert_eq!(runs("Stop", json!({})), 0);
    assert_says!(sandbox.run(&["list"]).stderr, "a `Stop` hook never runs");
}

#[test]
fn a_guard_whose_if_is_broken_gets_every_call() {
    let sandbox = Sandbox::new();
    let guard = json!({ "command": "exit 2", "if": "Bash(git push" });
    let reply = sandbox.user_hooks(json!({ "PreToolUse": [{ "hooks": [guard] }] })).shell("ls");
    assert!(reply.blocked().is_some());
    assert_says!(reply.notice(), "line 1: ", "its `if` does not parse");
}

#[test]
fn a_changed_if_needs_a_review() {
    let sandbox = Sandbox::new();
    let config = |rule: &str| {
        let hooks = json!([{ "hooks": [{ "command": "exit 2", "if": rule }] }]);
        json!({ "hooks": { "PreToolUse": hooks } }).to_string()
    };
    sandbox.write(PROJECT, config("Bash(make *)")).trust().write(PROJECT, config("Bash(ls *)"));
    assert_eq!(["make", "ls"].map(|line| decision(&sandbox, line)), ["deny", ""]);
}
