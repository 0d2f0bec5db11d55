//! Which changes are whose.

use serde_json::{Value, json};

use super::Project;
use crate::assert_says;
use crate::support::{bash, eventually};

fn write(path: &str) -> Value {
    json!({ "tool_name": "Write", "tool_input": { "file_path": path, "content": "x" } })
}

#[test]
fn what_the_user_does_between_calls_is_left_alone_and_is_the_version_to_restore() {
    let project = Project::with("echo 1 | tee a b");
    project.script("echo 2 > a").sh("echo 3 > a; echo 3 > b; echo 3 > c").script("echo 4 > a");
    project.sh("echo 5 > b").undo(&[]).success();

    assert_eq!(["a", "b", "c"].map(|file| project.read(file)), ["3\n", "5\n", "3\n"]);
    assert_eq!(project.history(), ["changed a"; 3]);
}

#[test]
fn overlapping_calls_share_what_cannot_be_told_apart() {
    let project = Project::with("echo 0 > both");
    project.assert_undoes(|it| {
        let first = it.begin();
        it.sh("touch early; echo 1 > both");
        let mut second = bash("make");
        second["session_id"] = "s2".into();
        let second = it.begin_with(second);
        it.sh("touch shared; echo 2 > both").end(first).sh("touch late; echo 3 > both").end(second)
    });
    let expected = [
        "changed both, created late, created shared",
        "changed both, created early, created shared",
    ];
    assert_eq!(project.history()[2..], expected);
    assert_eq!(project.residents().len(), 1);
}

#[test]
fn a_short_call_within_a_long_one_is_undone_with_it() {
    let project = Project::with("echo 0 > a");
    project.assert_undoes(|it| {
        let long = it.begin();
        it.script("echo 1 > a").sh("echo 2 > a").script("echo 3 > a").sh("rm a").end(long)
    });
}

#[test]
fn overlapping_calls_are_undone_one_by_one_without_force() {
    for (first_to_end, steps) in [(0, &["1\n", "0\n"][..]), (1, &["0\n"])] {
        let project = Project::with("echo 0 > a");
        let calls = [project.begin(), project.sh("echo 1 > a").begin()];
        project.sh("echo 2 > a").end(calls[first_to_end].clone());
        project.sh("echo 3 > a").end(calls[1 - first_to_end].clone());
        for &text in steps {
            project.undo(&[]).success();
            assert_eq!(project.read("a"), text);
        }
        assert_says!(project.undo(&[]).stderr, "nothing to undo");
    }
}

#[test]
fn a_file_tool_has_its_own_file_and_no_other() {
    let project = Project::with("");
    let long = project.begin();
    let edit = project.begin_with(write("new/a"));
    project.write("new/a", "x").write("built", "");
    project.end(edit).end(long);

    assert_eq!(project.history(), ["created new/a", "created built"]);
    assert_eq!(project.list()[0]["summary"], "new/a");
    project.undo(&[]).success();
    assert!(!project.exists("new"));
}

#[test]
fn a_call_that_fails_is_recorded_and_one_that_is_blocked_or_only_reads_is_not() {
    let project = Project::with("echo 1 | tee a b");
    let mut call = project.begin();
    call["error"] = "Exit code 1".into();
    project.sh("rm a").claude("PostToolUseFailure", call).success();

    assert!(project.shell("git push --force origin main").blocked().is_some());
    project.begin_with(json!({ "tool_name": "Read", "tool_input": { "file_path": "b" } }));
    project.sh("echo 2 > b");
    assert_eq!(project.history(), ["deleted a"]);
}

#[test]
fn a_call_that_never_reports_back_has_what_happened_until_its_turn_ended() {
    let project = Project::with("echo 1 | tee a b c d");
    let silent = project.begin();
    project.sh("rm a").script("rm b");
    assert_eq!(project.history(), ["deleted b", "deleted a"]);
    assert_says!(project.run(&["undo", "--list"]).stdout, "has not finished");

    project.sh("rm c").claude("Stop", json!({})).success();
    project.sh("rm d").prompt();
    assert_eq!(project.history(), ["deleted b", "deleted a, deleted c"]);

    // It was still running after all.
    project.end(silent);
    assert_eq!(project.history()[1], "deleted a, deleted b, deleted c, deleted d");
}

#[test]
fn an_interrupted_call_can_be_undone_at_once() {
    let project = Project::with("echo 1 > a");
    project.begin();
    project.sh("rm a").undo(&[]).success();
    project.sh("echo 2 >> a").prompt();

    assert_eq!(project.read("a"), "1\n2\n");
    assert_eq!(project.history(), ["created a", "deleted a"]);
    assert_eq!(project.list()[1]["undone"], true);
}

#[test]
fn what_a_call_does_after_it_was_undone_can_be_undone_too() {
    let project = Project::with("echo 1 | tee early late");
    let (before, call) = (project.tree(), project.begin());
    project.sh("rm early").undo(&[]).success();
    project.sh("rm late").end(call);
    assert!(project.history().contains(&"deleted late".into()));
    project.undo(&[]).success();
    assert_eq!(project.tree(), before);
}

#[test]
fn calls_without_ids_are_paired_by_their_arguments() {
    let project = Project::with("");
    let send = |event: &str, line: &str| {
        let payload = json!({
            "session_id": "g", "cwd": project.project, "hook_event_name": event,
            "tool_name": "run_shell_command", "tool_input": { "command": line },
            "tool_response": { "llmContent": "" },
        });
        project.feed(&mut project.command(&["hook", "gemini"]), payload.to_string()).success();
    };
    send("BeforeTool", "make a");
    send("BeforeTool", "make b");
    send("AfterTool", "make a");
    project.sh("touch b");
    send("AfterTool", "make b --with-a-default");
    project.sh("touch later");

    assert_eq!(project.history(), ["created b"]);
    assert_eq!(project.list()[0]["summary"], "make b");
}

#[test]
fn what_is_saved_is_what_the_rewritten_call_names() {
    let project = Project::with("echo cache > .gitignore; mkdir cache; echo 1 > cache/d");
    let reply = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "rm cache/d"}}});
    project.user_hooks(
        json!({ "PreToolUse": [{ "hooks": [{ "command": format!("echo '{reply}'") }] }] }),
    );
    project.assert_undoes(|it| it.script("rm cache/d"));
    assert_eq!(project.list()[2]["summary"], "rm cache/d");
}

#[test]
fn the_resident_process_ends_with_the_last_session() {
    let project = Project::with("");
    let send =
        |event, session| _ = project.claude(event, json!({ "session_id": session })).success();
    send("SessionStart", "one");
    send("SessionStart", "two");
    let resident = project.residents();
    send("SessionEnd", "one");
    send("Stop", "two");
    assert!(resident.len() == 1 && project.residents() == resident);
    send("SessionEnd", "two");
    assert!(eventually(|| project.residents().is_empty()));
}

#[test]
fn it_also_ends_with_a_killed_agent_whose_call_it_closes() {
    let project = Project::with("echo 1 | tee a b");
    let mut payload = bash("make");
    payload["hook_event_name"] = "PreToolUse".into();
    let agent = "import os, subprocess, sys; subprocess.run(sys.argv[1:]); os.remove('a')";
    let mut python = project.program("python3");
    python.args(["-c", agent, crate::support::BINARY, "hook", "claude"]);
    project.feed(&mut python, payload.to_string()).success();

    assert!(eventually(|| project.residents().is_empty()));
    assert_eq!(project.sh("rm b").history(), ["deleted a"]);
}

#[test]
fn many_calls_at_once_start_one_resident_process_and_lose_nothing() {
    let project = Project::with("for n in $(seq 0 15); do echo $n > f$n; done");
    project.assert_undoes(|it| {
        it.signal_residents("SIGKILL");
        std::thread::scope(|scope| {
            for nth in 0..16 {
                scope.spawn(move || it.script(&format!("echo more >> f{nth}; mv f{nth} g{nth}")));
            }
        });
        it
    });
    assert!(eventually(|| project.residents().len() == 1));
}
