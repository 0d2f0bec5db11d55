//! Ignored folders that may hold the user's work.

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
fn a_folder_called_target_is_saved_unless_a_build_has_made_it() {
    let project = Project::with(&format!("{FILES}; mkdir target; echo 1 > target/labels.csv"));
    project.assert_undoes(|it| it.call("rm -r target"));
    project.sh("mkdir target; touch Cargo.toml target/app").call("rm -r target");
    assert_eq!(project.history()[0], "deleted target (not saved)");
}
