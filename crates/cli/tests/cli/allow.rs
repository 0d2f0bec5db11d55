//! The ways past a wrong block: `allow`, and `disable --for`.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{Ran, Sandbox, bash};

const RESET: &str = "git reset --hard";

fn with_rules() -> Sandbox {
    let sandbox = Sandbox::new();
    let permissions =
        json!({ "deny": ["Bash(make *)", "Edit(*.lock)"], "ask": ["Bash(npm publish)"] });
    sandbox.write("~/.hookgate/hooks.json", json!({ "permissions": permissions }).to_string());
    sandbox
}

/// The id in the last line of a block's reason.
#[track_caller]
fn offered_id(reply: &Ran) -> String {
    let reason = reply.blocked().expect("it was not blocked");
    reason.lines().last().unwrap().strip_prefix("hookgate allow ").expect(&reason).into()
}

fn codex(sandbox: &Sandbox, line: &str) -> Ran {
    let mut payload = bash(line);
    let fields =
        json!({ "session_id": "s", "cwd": sandbox.project, "hook_event_name": "PreToolUse" });
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    sandbox.feed(&mut sandbox.command(&["hook", "codex"]), payload.to_string())
}

#[test]
fn the_same_call_passes_once_in_that_project() {
    let sandbox = with_rules();
    sandbox.write("~/other/a", "").write("sub/a", "");
    for line in [RESET, "make deploy", "make clean && git reset --hard"] {
        let reply = sandbox.shell(line);
        let id = offered_id(&reply);
        assert_says!(reply.notice(), format!("`hookgate allow {id}`"));
        assert_says!(sandbox.run(&["allow", &id]).success().stdout.clone(), "Allowed once", line);

        let mut in_subfolder = bash(line);
        in_subfolder["cwd"] = json!(sandbox.path("sub"));
        for other in [
            sandbox.shell(&format!("{line} x")),
            sandbox.claude("PreToolUse", in_subfolder),
            sandbox.claude_in(&sandbox.path("~/other"), "PreToolUse", bash(line)),
        ] {
            assert!(other.blocked().is_some(), "{other}");
        }
        let mut reworded = bash(line);
        reworded["tool_input"]["description"] = json!("Try again");
        assert_eq!(
            sandbox.claude("PreToolUse", reworded).json()["hookSpecificOutput"],
            Value::Null
        );
        let record = sandbox.run(&["log", "--json", "-n", "1"]).json();
        assert_eq!(record["waived"], true);
        assert_says!(record["hooks"].to_string(), "The user overruled this");
        assert!(sandbox.shell(line).blocked().is_some());
    }
}

#[test]
fn a_file_tool_s_call_is_the_same_only_with_the_same_content() {
    let sandbox = with_rules();
    let write = |content: &str| {
        let input = json!({ "file_path": "a.lock", "content": content });
        sandbox.claude("PreToolUse", json!({ "tool_name": "Write", "tool_input": input }))
    };
    sandbox.run(&["allow", &offered_id(&write("a"))]).success();
    assert_eq!(["b", "a", "a"].map(|it| write(it).blocked().is_some()), [true, false, true]);
}

#[test]
fn with_no_id_it_takes_the_last_block_of_this_project() {
    let sandbox = with_rules();
    assert_says!(sandbox.run(&["allow"]).stderr, "nothing that you can allow");
    sandbox.write("~/other/a", "").write("sub/a", "");
    for line in ["make a", "make b", "npm publish", "ls", "hookgate trust"] {
        sandbox.shell(line).success();
    }
    sandbox.claude_in(&sandbox.path("~/other"), "PreToolUse", bash("make c")).success();
    let ran = sandbox.feed(sandbox.command(&["allow"]).current_dir(sandbox.path("sub")), "");
    assert_says!(ran.success().stdout.clone(), "make b");
}

#[test]
fn it_lapses_after_ten_minutes() {
    let sandbox = Sandbox::new();
    for (minutes, passes) in [(9, true), (11, false)] {
        sandbox.run(&["allow", &offered_id(&sandbox.shell(RESET))]).success();
        let granted = fs::read_dir(sandbox.path("~/.hookgate/waivers")).unwrap().next().unwrap();
        let then = SystemTime::now() - Duration::from_secs(minutes * 60);
        File::open(granted.unwrap().path()).unwrap().set_modified(then).unwrap();
        assert_eq!(sandbox.shell(RESET).blocked().is_none(), passes);
    }
}

#[test]
fn of_calls_in_parallel_one_passes() {
    let sandbox = Sandbox::new();
    sandbox.run(&["allow", &offered_id(&sandbox.shell(RESET))]).success();
    let passed = std::thread::scope(|scope| {
        let calls = [(); 8].map(|()| scope.spawn(|| sandbox.shell(RESET).blocked().is_none()));
        calls.into_iter().map(|call| usize::from(call.join().unwrap())).sum::<usize>()
    });
    assert_eq!(passed, 1);
}

#[test]
fn it_answers_an_ask_that_the_agent_could_not_put() {
    let sandbox = with_rules();
    let reply = codex(&sandbox, "npm publish");
    assert_says!(reply.blocked(), "the rule `Bash(npm publish)` asks", "Codex cannot ask");
    sandbox.run(&["allow", &offered_id(&reply)]).success();
    assert_eq!(codex(&sandbox, "npm publish").blocked(), None);
    assert!(codex(&sandbox, "npm publish").blocked().is_some());
}

#[test]
fn an_ask_names_each_hook_and_rule_that_asks() {
    let sandbox = with_rules();
    let asks = json!({ "hookSpecificOutput": { "permissionDecision": "ask", "permissionDecisionReason": "Tagged?" } });
    let hooks = json!({ "PreToolUse": [{ "hooks": [{ "command": "sh release.sh" }] }] });
    sandbox.write("release.sh", format!("echo '{asks}'"));
    sandbox.write(".hookgate/hooks.json", json!({ "hooks": hooks }).to_string()).trust();
    assert_eq!(
        sandbox.shell("npm publish").json()["hookSpecificOutput"]["permissionDecisionReason"],
        "hookgate: the rule `Bash(npm publish)` asks you to confirm `npm publish`.\n\
         hookgate: the hook `release.sh` asks: Tagged?"
    );
}

#[test]
fn it_overrules_neither_a_hook_s_block_nor_what_guards_hookgate() {
    let sandbox = with_rules();
    sandbox
        .ai4j(json!({ "preToolUse": [{ "command": "grep -q secret && exit 2 || true" }] }))
        .trust();
    for line in [
        "cat secret",
        "echo > ~/.hookgate/hooks.json",
        "hookgate allow",
        "hookgate disable x --for 1m",
    ] {
        assert!(!sandbox.shell(line).blocked().expect(line).contains("\nhookgate allow"));
        let id = sandbox.run(&["log", "--json", "-n", "1"]).json()["id"].take();
        assert_says!(sandbox.run(&["allow", id.as_str().unwrap()]).stderr, "cannot overrule");

        // Nor when a rule's block comes first and hides theirs.
        let line = format!("make a; {line}");
        sandbox.run(&["allow", &offered_id(&sandbox.shell(&line))]).success();
        assert!(sandbox.shell(&line).blocked().is_some(), "{line}");
    }
}

#[test]
fn a_disabling_with_a_time_ends_by_itself() {
    const FILE: &str = "~/.hookgate/disabled.json";
    let sandbox = with_rules();
    for (which, line, end) in [
        ("destructive", RESET, "/hooks/0/until"),
        ("Bash(make *)", "make", "/hooks/0/until"),
        ("--all", "make", "/all_until"),
    ] {
        assert_says!(sandbox.run(&["disable", which, "--for", "10m"]).stdout, " until 2");
        assert_eq!(sandbox.shell(line).blocked(), None);

        let mut stored: Value = sandbox.read(FILE).parse().unwrap();
        let end = stored.pointer_mut(end).unwrap();
        *end = json!(end.as_u64().unwrap() - 601);
        sandbox.write(FILE, stored.to_string());
        assert!(sandbox.shell(line).blocked().is_some(), "{which}");
    }
    for wrong in ["10", "0s", "soon", "9999999y"] {
        assert_says!(
            sandbox.run(&["disable", "destructive", "--for", wrong]).stderr,
            "such as 10m"
        );
    }
}

#[test]
fn a_disabling_with_a_time_leaves_hookgate_s_own_files_guarded() {
    for which in ["protect", "--all"] {
        let sandbox = Sandbox::new();
        let config = json!({ "builtins": { "protect": { "paths": ["notes.txt"] } } });
        sandbox.write("~/.hookgate/hooks.json", config.to_string()).write("notes.txt", "a");
        let lines = ["cat notes.txt", "hookgate disable --all", "echo > ~/.hookgate/disabled.json"];
        let blocked = || lines.map(|line| sandbox.shell(line).blocked().is_some());
        assert_eq!(blocked(), [true, true, true]);
        sandbox.run(&["disable", which, "--for", "10m"]).success();
        assert_eq!(blocked(), [false, true, true]);
        sandbox.run(&["disable", which]).success();
        assert_eq!(blocked(), [false, false, false]);
    }
}

#[test]
fn it_lets_a_read_past_a_rule_that_also_makes_the_file_private() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks.json", r#"{"permissions": {"deny": ["Read(notes.txt)"]}}"#);
    sandbox.write("notes.txt", "a");
    for line in ["cat notes.txt", "echo b > notes.txt"] {
        sandbox.run(&["allow", &offered_id(&sandbox.shell(line))]).success();
        assert_eq!([(); 2].map(|()| sandbox.shell(line).blocked().is_some()), [false, true]);
    }
}
