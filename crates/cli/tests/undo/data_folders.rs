//! Ignored folders that may hold the user's work.

use serde_json::json;

use super::Project;
use crate::support::bash;

const FILES: &str = "git init -q; printf 'data\\nruns\\n.idea\\ndist\\ndb\\ntarget\\n' > .gitignore
    mkdir -p src data/raw data/cache; echo a > data/a.csv; echo b > data/raw/b.csv
    echo c > data/cache/c; echo r > README";
const MANY_FILES: &str = "seq 5001 | xargs touch";

#[test]
fn what_a_script_does_in_a_small_ignored_folder_is_taken_back() {
    for line in [
        "rm -r data/a.csv data/raw",
        "rm data/a.csv; echo x > README",
        "echo x > data/raw/b.csv; mkdir data/new; echo y > data/new/y",
        "mv data/a.csv .",
        "mv data src/",
        "mv data runs",
        "mkdir -p runs/1; echo 1 > runs/1/loss",
    ] {
        println!("{line}");
        Project::with(&format!("{FILES}; sleep 0.05")).assert_undoes(|it| it.script(line));
    }
}

#[test]
fn one_that_appears_in_a_session_is_covered_from_the_next_call() {
    let project = Project::with(FILES);
    project.script("true").sh("mkdir runs; echo mine > runs/a").script("rm runs/a");
    assert_eq!(project.history(), ["deleted runs/a"]);
    project.undo(&[]).success();
    assert_eq!(project.read("runs/a"), "mine\n");
}

#[test]
fn what_tools_and_servers_write_is_no_part_of_a_call() {
    let project = Project::with(&format!(
        "{FILES}; mkdir -p .idea dist db/pg; echo 17 > db/pg/PG_VERSION
        git add -A; git commit -qm first; git worktree add -q runs/w"
    ));
    project.script("echo 2 | tee .idea/a dist/a db/pg/a data/cache/c runs/w/README README");
    assert_eq!(project.history(), ["changed README"]);
}

#[test]
fn a_large_one_is_left_out_and_the_rest_stays_covered() {
    let project = Project::with(&format!(
        "{FILES}; mkdir runs db; head -c 600000 /dev/zero > db/big; cd runs; {MANY_FILES}"
    ));
    project.write("~/.hookgate/hooks.json", r#"{"builtins": {"undo": {"maxBytes": 10000000}}}"#);
    project.script("rm runs/1 db/big data/a.csv");
    assert_eq!(project.history(), ["deleted data/a.csv"]);
}

#[test]
fn a_call_that_makes_one_large_can_still_be_taken_back_as_far_as_it_lost_anything() {
    let project = Project::with(FILES);
    project.prompt().script(&format!("cd data; rm a.csv; echo x > raw/b.csv; {MANY_FILES}"));
    // These were there before the second call, although they have never been listed.
    project.script("echo 2 > data/1; echo 2 > README");
    assert_eq!(project.history(), ["changed README", "deleted data/a.csv, changed data/raw/b.csv"]);

    project.undo(&["--turn"]).success();
    let read = ["data/a.csv", "data/raw/b.csv", "data/1"].map(|file| project.read(file));
    assert_eq!(read, ["a\n", "b\n", "2\n"]);
}

#[test]
fn what_it_held_while_it_was_large_never_passes_for_new() {
    let project = Project::with(FILES);
    project.script("true").sh(&format!("cd data; {MANY_FILES}; echo mine > mine"));
    project.script("mv data kept").undo(&[]).success();
    assert_eq!(project.read("data/mine"), "mine\n");
}

#[test]
fn one_that_has_just_grown_large_is_saved_when_a_call_names_it() {
    let project = Project::with(FILES);
    project.script("true").sh(&format!("cd data; {MANY_FILES}; echo mine > mine"));
    project.call("rm -r data").undo(&[]).success();
    assert_eq!(["data/mine", "data/a.csv"].map(|file| project.read(file)), ["mine\n", "a\n"]);
}

#[test]
fn many_small_ones_do_not_crowd_out_the_project() {
    let fill = "for n in $(seq 40); do mkdir -p data/$n; seq $n 60000 > data/$n/f; done";
    for (before, meanwhile) in [(fill, "true"), ("true", fill)] {
        let project = Project::with(&format!(
            "git init -q; echo 'data/*' > .gitignore; echo r > README
            for n in $(seq 40); do mkdir -p data/$n; done; {before}"
        ));
        let settings = r#"{"builtins": {"undo": {"maxBytes": 10000000}}}"#;
        project.write("~/.hookgate/hooks.json", settings);
        project.script("true").sh(meanwhile).script("rm README");
        assert_eq!(project.history(), ["deleted README"]);
    }
}

#[test]
fn one_that_grows_call_by_call_does_not_crowd_out_the_project() {
    let project = Project::with(FILES);
    project.write("~/.hookgate/hooks.json", r#"{"builtins": {"undo": {"maxBytes": 10000000}}}"#);
    for n in 0..30 {
        project.script(&format!("head -c 400000 /dev/urandom > data/{n}"));
    }
    assert_eq!(project.script("rm README").history()[0], "deleted README");
}

#[test]
fn those_near_the_limit_stay_covered_however_often_they_are_rewritten() {
    let fill = |n| format!("for d in data runs db; do mkdir -p $d; seq {n} 55000 > $d/a; done");
    let project = Project::with(&format!("{FILES}; rm -r data; {}", fill(0)));
    project.write("~/.hookgate/hooks.json", r#"{"builtins": {"undo": {"maxBytes": 10000000}}}"#);
    for n in 1..3 {
        project.script(&fill(n));
        assert_eq!(project.history()[0], "changed data/a, changed db/a, changed runs/a");
    }
}

#[test]
fn those_that_are_gone_leave_room_for_others() {
    let project = Project::with("git init -q; echo 'runs/*' > .gitignore; mkdir runs");
    project.write("~/.hookgate/hooks.json", r#"{"builtins": {"undo": {"maxBytes": 10000000}}}"#);
    for n in 0..4 {
        project.script(&format!("mkdir runs/{n}; seq 70000 > runs/{n}/a"));
        project.script(&format!("rm -r runs/{n}"));
        assert_eq!(project.history()[0], format!("deleted runs/{n}/a"));
    }
}

#[test]
fn what_a_call_names_is_saved_even_if_the_folder_grows_large_while_it_waits() {
    for line in ["echo x > data/a.csv", "mv data/a.csv a.csv", "rm -r data"] {
        let project = Project::with(FILES);
        let waiting = project.script("true").begin_with(bash(line));
        project.script(&format!("cd data; {MANY_FILES}")).sh(line).end(waiting);
        project.undo(&[]).success();
        assert_eq!(project.read("data/a.csv"), "a\n", "{line}");
    }
}

#[test]
fn one_in_which_another_program_writes_is_left_out_until_the_next_prompt() {
    let (project, log) = (Project::with(&format!("{FILES}; mkdir runs")), "echo 1 >> runs/loss");
    project.script("true").sh(log);
    project.script(&format!("{log}; rm data/a.csv")).sh(log);
    project.prompt().script("rm runs/loss");
    assert_eq!(project.history(), ["deleted runs/loss", "deleted data/a.csv"]);
}

#[test]
fn the_agent_s_file_tools_are_no_such_program() {
    let project = Project::with(FILES);
    let input = json!({ "file_path": project.project.join("data/a.csv"), "content": "" });
    let write = json!({ "tool_name": "Write", "tool_input": input });
    let write = project.script("true").begin_with(write);
    project.sh("echo 1 > data/a.csv").end(write);
    assert_eq!(project.script("rm data/raw/b.csv").history()[0], "deleted data/raw/b.csv");
}

#[test]
fn a_folder_called_target_is_saved_unless_a_build_has_made_it() {
    let project = Project::with(&format!("{FILES}; mkdir target; echo 1 > target/labels.csv"));
    project.assert_undoes(|it| it.call("rm -r target"));
    project.sh("mkdir target; touch Cargo.toml target/app").call("rm -r target");
    assert_eq!(project.history()[0], "deleted target (not saved)");
}
