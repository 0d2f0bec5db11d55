//! Undo itself loses nothing.

use std::fs;

use super::Project;
use crate::assert_says;

#[test]
fn a_file_that_has_changed_since_stops_it_all_and_force_saves_that_file() {
    let project = Project::with("echo 1 | tee a b");
    let edited = project.script("echo 2 | tee a b").sh("echo mine > b").tree();

    let stopped = project.undo(&[]);
    assert_eq!((stopped.code, project.tree()), (Some(1), edited.clone()));
    assert_says!(stopped.stderr, "changed since: b\n", "--force");

    project.undo(&["--force"]).success();
    assert_eq!([project.read("a"), project.read("b")], ["1\n", "1\n"]);
    project.undo(&[&project.id(0)]).success();
    assert_eq!(project.tree(), edited);
}

#[test]
fn so_does_an_edit_between_the_calls_or_during_the_question() {
    let project = Project::with("echo 1 > a");
    project.prompt().script("echo 2 > a").sh("echo mine >> a").script("echo 3 >> a");
    assert_eq!(project.undo(&["--turn"]).code, Some(1));

    let asked = project.at_terminal(&mut project.command(&["undo"]), || {
        project.sh("echo late >> a");
        "y\n"
    });
    assert_eq!((asked.code, &*project.read("a")), (Some(1), "2\nmine\n3\nlate\n"));
}

#[test]
fn it_follows_no_link_out_of_the_place_that_it_restores() {
    let project = Project::with(
        "mkdir dir ../out; echo 1 | tee dir/a b; echo theirs | tee ../out/b ../out/c",
    );
    project.script("rm dir/a; echo 2 > b; echo theirs > dir/c");
    project.sh("rm -r dir b; ln -s ../out dir; ln -s ../out/b b");
    let outside = super::tree::tree(&project.root.join("out"));

    assert_says!(project.undo(&[]).stderr, "b, dir/a");
    let forced = project.undo(&["--force"]);
    assert_eq!(forced.code, Some(1));
    assert_says!(forced.stderr, "dir is no longer a folder");
    assert_eq!(super::tree::tree(&project.root.join("out")), outside);
    assert_eq!(project.read("b"), "1\n");
}

#[test]
fn a_folder_that_holds_the_user_s_files_stays() {
    let project = Project::with("");
    project.script("mkdir new; touch new/made").sh("echo 1 > new/mine");
    assert_says!(project.undo(&[]).success().stderr.clone(), "new is left as it is");
    assert!(project.exists("new/mine") && !project.exists("new/made"));
}

#[test]
fn a_damaged_or_swept_version_is_named_and_the_rest_is_restored() {
    let project =
        Project::with("for name in damaged swept whole; do echo $name-content > $name; done");
    project.script("echo 2 | tee damaged swept whole");
    project.sh("cd ~/.hookgate/undo/objects; rm $(grep -rl swept-content .)
        file=$(grep -rl damaged-content .); perl -pi -e s/damaged/DAMAGED/ $file");
    assert_eq!(project.history(), ["changed damaged, changed swept (not saved), changed whole"]);

    let ran = project.undo(&[]);
    assert_eq!(ran.code, Some(1));
    assert_says!(
        ran.to_string(),
        "swept    its saved version is damaged",
        "damaged  its saved version is damaged"
    );
    let contents = ["damaged", "swept", "whole"].map(|name| project.read(name));
    assert_eq!(contents, ["2\n", "2\n", "whole-content\n"]);
}

#[test]
fn once_damage_is_found_the_project_is_saved_again() {
    let project = Project::with("echo 1 > a; echo 2 > b");
    project.script("rm a").sh("rm -r ~/.hookgate/undo/objects");
    assert_eq!(project.undo(&[]).code, Some(1));
    project.assert_undoes(|it| it.script("rm b"));
}

#[test]
fn a_damaged_copy_is_repaired_at_the_next_prompt_or_session() {
    for damage in ["rm $file", ": > $file", "perl -pi -e s/content/CONTENT/ $file"] {
        for event in ["UserPromptSubmit", "SessionStart"] {
            // A file that has just been written is read again anyway.
            let project = Project::with("echo some content > a; sleep 0.1");
            project.script("true");
            project.sh(&format!("file=$(grep -rl content ~/.hookgate/undo/objects); {damage}"));
            project.claude(event, serde_json::json!({ "prompt": "Go on." })).success();
            project.script("rm a").undo(&[]).success();
            assert_eq!(project.read("a"), "some content\n");
        }
    }
}

#[test]
fn what_is_too_large_to_save_is_listed_so_and_never_removed() {
    let project = Project::with("echo 1 > small");
    for name in ["gone", "moved"] {
        fs::File::create(project.path(name)).unwrap().set_len(51 << 20).unwrap();
    }
    project.script("rm gone small; mv moved here");
    let listed = "deleted gone (not saved), created here (not saved), deleted moved (not saved), deleted small";
    assert_eq!(project.history(), [listed]);

    let ran = project.undo(&["--force"]);
    assert_eq!(ran.code, Some(1));
    assert_says!(ran.stdout, "larger than 50 MB");
    assert!(project.exists("moved") && project.exists("small") && !project.exists("here"));
}

#[test]
fn a_call_is_not_undone_while_such_a_file_is_in_the_way_of_a_saved_one() {
    let project = Project::with("echo 1 > a");
    let call = project.script("touch earlier").begin();
    fs::File::create(project.path("a")).unwrap().set_len(51 << 20).unwrap();
    let stopped = project.end(call).undo(&[]);
    assert_eq!(stopped.code, Some(1));
    assert_says!(stopped.stdout, "Move it away", "run the same command again");

    project.sh("mv a ../big").undo(&[]).success();
    assert!(project.read("a") == "1\n" && project.exists("earlier"));
    assert_eq!(project.history(), ["created a", "changed a", "created earlier"]);
}

#[test]
fn a_folder_that_was_moved_from_where_it_cannot_be_restored_stays() {
    let project = Project::with("printf 'cache\\ntmp' > .gitignore; mkdir cache; echo 1 > cache/d");
    project.script("mv cache tmp").sh("mkdir cache");
    assert_says!(project.undo(&[]).stdout, "there is no other copy");
    assert_eq!(project.read("tmp/d"), "1\n");
}

#[test]
fn git_is_left_where_it_is_and_the_user_is_told() {
    let project = Project::with("git init -q; echo 1 > a; git add a; git commit -qm first");
    project.script("echo 2 > a");
    assert!(!project.run(&["undo", "--list"]).stdout.contains("git"));

    project.script("echo 3 > a; git commit -qam second");
    let git = super::tree::tree(&project.path(".git"));
    assert_says!(project.undo(&[]).success().stdout.clone(), "moved git's HEAD", "git's index");
    assert_eq!((&*project.read("a"), super::tree::tree(&project.path(".git"))), ("2\n", git));
}
