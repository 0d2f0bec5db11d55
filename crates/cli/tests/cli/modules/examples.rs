//! The files in `examples/`.

use std::fs;

use serde_json::{Value, json};

use super::{has_ended, repository, with_module};
use crate::assert_says;
use crate::support::{PATH, Sandbox, bash};

fn with_example(name: &str) -> Sandbox {
    with_module(&fs::read_to_string(repository().join("examples/modules").join(name)).unwrap())
}

/// A `PATH` on which the stand-ins in `~/bin` come first.
fn path(sandbox: &Sandbox) -> String {
    format!("{}:{PATH}", sandbox.path("~/bin").display())
}

#[test]
fn pr_preflight() {
    let sandbox = with_example("pr-preflight.ts");
    sandbox.write("~/bin/make", "#!/bin/sh\ncat passed").write("good/passed", "");
    let ask = |line| {
        sandbox.claude_with(&[("PATH", &path(&sandbox))], "PreToolUse", bash(line)).blocked()
    };
    assert_says!(
        ask("git push && env A=1 gh -R a/b pr create --fill"),
        "`make check` failed",
        "passed: No such file"
    );
    for line in ["cd good && gh pr create", "echo gh pr create", "gh pr view"] {
        assert_eq!(ask(line), None, "{line}");
    }
}

#[test]
fn outside_policy() {
    let sandbox = with_example("outside-policy.ts");
    let ask = |script: &str| {
        sandbox.write("~/bin/agent-policy", "#!/bin/sh\nexec sh policy").write("policy", script);
        sandbox.claude_with(&[("PATH", &path(&sandbox))], "PreToolUse", bash("ls")).blocked()
    };
    assert_eq!(ask(r#"grep -q '"command":"ls"' && echo '{"decision": "allow"}'"#), None);
    assert_says!(ask(r#"echo '{"decision": "deny", "reason": "not today"}'"#), "not today");
    for doubt in [
        "",
        "echo allow",
        "echo null",
        "echo {}",
        r#"echo '{"decision": "allow"}'; exit 1"#,
        "kill $$",
    ] {
        assert_says!(ask(doubt), "The policy");
    }
    fs::remove_file(sandbox.path("~/bin/agent-policy")).unwrap();
    assert_says!(sandbox.reason(), "could not be consulted", "agent-policy");
}

#[test]
fn outside_policy_terminates_and_then_kills() {
    let sandbox = with_example("outside-policy.ts");
    sandbox.write(
        "~/bin/agent-policy",
        "#!/bin/sh\ntrap 'echo $$ > terminated' TERM; while :; do sleep 600 & wait; done",
    );
    let variables = [("PATH", &*path(&sandbox)), ("POLICY_TIMEOUT_MS", "3000")];
    assert_says!(
        sandbox.claude_with(&variables, "PreToolUse", bash("ls")).blocked(),
        "did not answer in time"
    );
    assert!(has_ended(&sandbox.read("terminated")));
}

#[test]
fn summarize_output() {
    let sandbox = with_example("summarize-output.ts");
    assert_eq!(sandbox.shell_result("short").json(), Value::Null);
    let line = |n| if n == 500 { "error: the needle\n".into() } else { format!("line {n}\n") };
    let summary = sandbox
        .shell_result(&(1..=1000).map(line).collect::<String>())
        .specific("updatedToolOutput");
    let summary = summary["stdout"].as_str().unwrap();
    assert_says!(summary.to_owned(), "line 1\n", "[940 lines left out", "the needle", "line 1000");
    assert_eq!(summary.lines().count(), 62);
}

#[test]
fn git_context() {
    let sandbox = with_example("git-context.ts");
    assert_eq!(sandbox.prompt("hi").json(), Value::Null);
    sandbox.write("new.txt", "").git(&["init", "-q", "-b", "topic"]);
    assert_says!(sandbox.prompt("hi").context(), "topic", "?? new.txt");
}

#[test]
fn notify_on_stop() {
    let sandbox = with_example("notify-on-stop.ts");
    for notifier in ["~/bin/notify-send", "~/bin/osascript"] {
        sandbox.write(notifier, "#!/bin/sh\necho \"$@\" > shown");
    }
    sandbox.claude_with(
        &[("PATH", &path(&sandbox))],
        "UserPromptSubmit",
        json!({ "prompt": "hi" }),
    );
    sandbox.shell_result("a");
    sandbox.shell_result("b");
    sandbox.claude("Stop", json!({})).success();
    assert_says!(sandbox.read("shown"), "project: the agent is done Tool calls: 2");
}

#[test]
fn lockfiles() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&[
            "plugin",
            "install",
            "--yes",
            repository().join("examples/plugins/lockfiles").to_str().unwrap(),
        ])
        .success();
    assert_says!(sandbox.write_call("Cargo.lock").blocked(), "Have `cargo` change it");
    assert_eq!(sandbox.write_call("Cargo.toml").blocked(), None);
}
