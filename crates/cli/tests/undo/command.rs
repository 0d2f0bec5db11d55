//! What the user types, and sees.

use insta::assert_snapshot;

use super::Project;
use crate::assert_says;
use crate::support::bash;

impl Project {
    /// What a command prints, with each entry's id and time replaced.
    fn shown(&self, args: &[&str]) -> String {
        let mut text = self.run(args).to_string();
        for (nth, entry) in self.list().iter().rev().enumerate() {
            let time = entry["time"].as_str().unwrap()[..19].replace('T', " ");
            text = text.replace(entry["id"].as_str().unwrap(), &format!("[ID {nth}]"));
            text = text.replace(&time, "[TIME]");
        }
        text
    }
}

fn tidied() -> Project {
    let project = Project::with("mkdir src; printf 'a\\nb\\n' > src/main.c; echo mine > notes.md");
    let call = project.begin_with(bash("sh tidy.sh"));
    project.sh("rm notes.md; printf 'a\\n\\033[2J\\n' > src/main.c; printf '\\0' > out").end(call);
    project
}

#[test]
fn it_shows_the_call_asks_and_takes_it_back() {
    let project = tidied();
    let after = project.tree();
    assert_eq!(project.at_terminal(&mut project.command(&["undo"]), || "n\n").code, Some(1));
    assert_says!(project.run(&["undo"]).stdout, "Nothing was undone. `--yes`");
    assert_eq!(project.tree(), after);

    assert_snapshot!(project.shown(&["undo", "--yes"]), @r"
    exit: 0
    --- stdout
    [TIME]  [ID 0]  claude  Bash  sh tidy.sh  1 created, 1 changed, 1 deleted
      restore  notes.md
      remove   out
      revert   src/main.c
    Undone: 3 files. `hookgate undo [ID 1]` takes this back.
    ");
    assert_snapshot!(project.shown(&["undo", "--list"]), @r"
    exit: 0
    --- stdout
    [TIME]  [ID 1]  hookgate  undo [ID 0]   1 restored, 1 reverted, 1 removed
    [TIME]  [ID 0]  claude    Bash  sh tidy.sh  1 created, 1 changed, 1 deleted    undone
    ");
    assert_says!(project.undo(&[]).stderr, "there is nothing to undo");
}

#[test]
fn a_diff_is_coloured_and_its_content_is_only_text() {
    let project = tidied();
    assert_snapshot!(project.shown(&["undo", "--diff"]).replace('\t', "  "), @r"
    exit: 0
    --- stdout
    [TIME]  [ID 0]  claude  Bash  sh tidy.sh  1 created, 1 changed, 1 deleted

    --- notes.md  now: not there
    +++ notes.md  undone: 5 bytes, mode 644
    @@ -0,0 +1 @@
    +mine

    --- out  now: 1 byte, mode 644
    +++ out  undone: not there

    --- src/main.c  now: 7 bytes, mode 644
    +++ src/main.c  undone: 4 bytes, mode 644
    @@ -1,2 +1,2 @@
     a
    -\u{1b}[2J
    +b
    ");
    let mut coloured = project.command(&["undo", "--diff", &project.id(0)]);
    let coloured = project.feed(coloured.env("CLICOLOR_FORCE", "1"), "").stdout;
    assert!(coloured.contains("\x1b[32m+mine") && !coloured.contains("\x1b[2J"), "{coloured}");
}

#[test]
fn the_log_has_the_same_ids_and_shows_the_files() {
    let project = tidied();
    let log = project.run(&["log", "--json"]).stdout;
    let ids: Vec<_> =
        log.lines().map(|line| line.parse::<serde_json::Value>().unwrap()["id"].clone()).collect();
    assert_eq!(ids[0], project.id(0));
    for id in ids.iter().map(|id| id.as_str().unwrap()) {
        assert_says!(project.run(&["log", id]).stdout, "deleted  notes.md", "changed  src/main.c");
        assert_eq!(project.run(&["log", id, "--json"]).json()["files"], project.list()[0]["files"]);
    }
    assert_eq!(project.undo(&[""]).code, Some(1));
    project.undo(&[&ids[1].as_str().unwrap()[..6]]).success();
    assert_says!(project.undo(&["nothing"]).stderr, "has the id `nothing`");
}

#[test]
fn calls_are_chosen_by_turn_time_and_path() {
    let project = Project::with("mkdir dir; echo 1 | tee dir/a dir/b c");
    assert_says!(project.undo(&["--turn"]).stderr, "no prompt was seen");
    project.script("touch old").prompt().script("rm -r dir").script("rm c; touch new");
    let undone = || {
        Vec::from_iter(
            project.list().iter().filter(|it| it["tool"] == "Bash").map(|it| it["undone"] == true),
        )
    };

    project.undo(&["--", "dir/a"]).success();
    assert!(project.exists("dir/a") && !project.exists("dir/b") && !project.exists("c"));
    assert_eq!(undone(), [false; 3]);

    project
        .feed(project.command(&["undo", "--yes", "--turn"]).current_dir(project.path("dir")), "")
        .success();
    assert!(project.exists("dir/b") && project.exists("c") && project.exists("old"));
    assert_eq!(undone(), [true, true, false]);

    assert_eq!(project.undo(&["--since", "0s"]).code, Some(1));
    project.undo(&["--since", "10m"]).success();
    assert!(!project.exists("old"));
    project.undo(&[&project.id(0)]).success();
    assert_eq!(undone(), [true, true, false]);
}

#[test]
fn an_entry_holds_no_secret_of_its_call() {
    let project = Project::with("");
    let token = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    project.call(&format!("TOKEN={token} touch made"));
    assert_says!(project.list()[0]["summary"].to_string(), "REDACTED", "touch made");
    project.sh(&format!("if grep -r {token} ~/.hookgate/undo; then false; fi"));
}

#[test]
fn the_agent_can_list_the_history_but_not_undo() {
    let project = tidied();
    assert_eq!(project.shell("hookgate undo --list --json").blocked(), None);
    for line in ["hookgate undo --yes", "hookgate undo --diff"] {
        assert!(project.shell(line).blocked().is_some(), "{line}");
    }
}
