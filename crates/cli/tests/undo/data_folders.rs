//! Ignored folders that may hold the user's work.

use serde_json::json;

use super::Project;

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
fn one_in_which_another_program_keeps_writing_is_left_out() {
    let (project, log) = (Project::with(&format!("{FILES}; mkdir runs")), "echo 1 >> runs/loss");
    project.script("true").sh(log).script("true").sh(log);
    project.script(&format!("{log}; echo x > README")).sh(log).prompt();
    project.script(&format!("{log}; rm data/a.csv")).sh(log);
    assert_eq!(project.history(), ["deleted data/a.csv", "changed README"]);
    project.undo(&[]).success();
}

#[test]
fn the_user_s_edit_and_the_agent_s_file_tools_are_no_such_program() {
    let project = Project::with(FILES);
    for n in 0..3 {
        project.script("true").sh(&format!("echo {n} > data/mine")).script("true");
    }
    for n in 0..3 {
        let input = json!({ "file_path": project.project.join("data/a.csv"), "content": "" });
        let write = project.begin_with(json!({ "tool_name": "Write", "tool_input": input }));
        project.sh(&format!("echo {n} > data/a.csv")).end(write).script("true");
    }
    assert_eq!(project.script("rm data/mine").history()[0], "deleted data/mine");
}

#[test]
fn a_folder_called_target_is_saved_unless_a_build_has_made_it() {
    let project = Project::with(&format!("{FILES}; mkdir target; echo 1 > target/labels.csv"));
    project.assert_undoes(|it| it.call("rm -r target"));
    project.sh("mkdir target; touch Cargo.toml target/app").call("rm -r target");
    assert_eq!(project.history()[0], "deleted target (not saved)");
}
