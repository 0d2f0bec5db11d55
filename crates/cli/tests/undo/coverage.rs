//! Which changes are seen and restored.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use super::Project;
use super::tree::tree;
use crate::support::bash;

const FILES: &str = "mkdir -p src/deep empty cache build; echo a > src/a; echo b > src/deep/b
    printf 'one\\r\\ntwo' > notes.md; echo KEY=1 > .env; echo d > cache/d; echo o > build/o
    printf '.env\\ncache/\\nbuild\\nnode_modules/\\n' > .gitignore
    mkdir sealed; echo s > sealed/s; chmod 555 sealed
    echo x > run; chmod 751 run; ln -s src/a link; ln -s nowhere dangling";

#[test]
fn every_kind_of_change_is_taken_back() {
    for line in [
        "rm -r src empty notes.md .env run link dangling",
        "echo new > src/a; echo more >> .env; : > notes.md",
        "chmod 600 run; chmod 700 src empty",
        "mkdir -p x/y/z x/hollow; echo 1 > x/y/z/f; mv x w; echo 2 > w/y/g",
        "mv src lib; echo c > lib/deep/c",
        "rm notes.md; mkdir notes.md; echo 1 > notes.md/f",
        "rm -r src; echo flat > src",
        "rm -r src; ln -s cache src",
        "rm -r src; ln -s src src",
        "rm link; mkdir link; echo 1 > link/a; ln -sf notes.md dangling",
        "mv src/a t; mv notes.md src/a; mv t notes.md",
        "cp -p src/a ../time; echo z > src/a; touch -r ../time src/a",
        "ln src/a twin; echo more >> twin",
        "mkdir locked; echo 1 > locked/f; chmod 555 locked src",
        "chmod u+w sealed; rm sealed/s; touch sealed/new; chmod u-w sealed",
    ] {
        for start in ["", "git init -q; git add -A; git commit -qm first"] {
            println!("{start}: {line}");
            let project = Project::with(&format!("{FILES}\n{start}"));
            project.assert_undoes(|it| it.script(line));
        }
    }
}

#[test]
fn so_are_named_pipes() {
    let project = Project::with("mkdir run; mkfifo -m 640 run/old; echo 1 > a");
    let before = project.tree();
    project.script("mv run tmp; rm a; mkfifo a new").undo(&[]).success();
    assert_eq!(project.tree(), before);
    project.sh("test ! -e new; ls -l run/old | grep ^prw-r-----");
    project.undo(&[&project.id(0)]).success();
    project.sh("test -p a; test -p new; test -p tmp/old; test ! -e run");
}

#[test]
fn so_is_a_mode_that_keeps_the_owner_out() {
    let project = Project::with("mkdir dir; echo 1 | tee dir/a b");
    let before = project.tree();
    project.script("echo 2 > b; chmod 000 dir b").undo(&[]).success();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_folder_is_still_watched_after_it_was_moved_or_made_again() {
    let project = Project::with(FILES);
    project.script("mv src lib").script("rm -r empty; mkdir empty").script("mv lib/deep empty/");
    project
        .assert_undoes(|it| it.script("echo 2 > lib/a; echo 2 > empty/deep/b; echo 2 > empty/c"));
    project.sh("cd ..; rm -r project; mkdir project; echo 1 > project/f");
    project.assert_undoes(|it| it.script("echo 2 > f"));
}

#[test]
fn a_whole_project_comes_back() {
    let project = Project::with("mkdir src; echo a > src/a");
    let (before, call) = (project.tree(), project.begin());
    let mut after = call.clone();
    after["tool_response"] = json!({});
    after["hook_event_name"] = "PostToolUse".into();
    after["session_id"] = "s1".into();
    fs::remove_dir_all(&project.project).unwrap();
    let from_outside = |args: &[&str], stdin: String| {
        let mut command = project.command(args);
        project.feed(
            command.current_dir(&project.root).env("CLAUDE_PROJECT_DIR", &project.project),
            stdin,
        )
    };
    from_outside(&["hook", "claude"], after.to_string()).success();
    let log = from_outside(&["log", "--json", "-n", "1"], String::new()).json();
    from_outside(&["undo", "--yes", log["id"].as_str().unwrap()], String::new()).success();
    assert_eq!(project.tree(), before);
}

#[test]
fn names_need_not_be_text() {
    let project = Project::with("");
    let odd = if cfg!(target_os = "linux") { &b"caf\xe9"[..] } else { b"cafe" };
    for name in [odd, b"two\nlines", b"\x1b[2J", b"-rf", " é 漢 ".as_bytes()] {
        fs::write(project.project.join(OsStr::from_bytes(name)), name).unwrap();
    }
    project.assert_undoes(|it| it.script("find . -type f -delete"));
    assert!(!project.run(&["undo", "--diff"]).success().stdout.contains('\x1b'));
}

#[test]
fn more_changes_than_a_watcher_can_queue() {
    let project = Project::with("echo 1 > last");
    let files = ["a", "b"].map(|name| fs::File::create(project.path(name)).unwrap());
    let flood = || (0..20_000).for_each(|nth| (&files[nth % 2]).write_all(b"x").unwrap());
    project.script("true");
    flood();
    project.write("last", "2");
    project.assert_undoes(|it| {
        let call = it.begin();
        flood();
        it.sh("rm last").end(call)
    });
}

#[test]
fn nested_repositories_and_tracked_files_in_ignored_folders_are_covered() {
    let project = Project::with(
        "git init -q; echo 'out/' > .gitignore; mkdir -p out/kept out/tmp lib/out
        echo 1 > out/kept/a; echo 1 > out/tmp/b; git add -f out/kept/a
        git init -q lib; echo 1 > lib/out/c",
    );
    project.script("echo 2 | tee out/kept/a out/tmp/b lib/out/c lib/.git/description");
    assert_eq!(project.history(), ["changed lib/out/c, changed out/kept/a"]);
}

#[test]
fn an_ignored_folder_is_covered_from_the_call_after_it_gains_a_tracked_file() {
    let project =
        Project::with("git init -q; echo cache/ > .gitignore; mkdir cache; echo 1 > cache/a");
    project.script("touch b").script("git add -f cache/a").script("echo 2 > cache/a");
    assert_eq!(project.history(), ["changed cache/a", "created b"]);
    project.undo(&[]).success();
    assert_eq!(project.read("cache/a"), "1\n");
}

#[test]
fn a_change_of_the_ignore_rules_neither_hides_nor_invents_changes() {
    let project = Project::with(FILES);
    project.assert_undoes(|it| it.script("echo src >> .gitignore; rm src/a"));
    assert_eq!(project.script("echo 2 > src/deep/b").history()[0], "changed src/deep/b");

    project.assert_undoes(|it| it.script("rm .gitignore"));
    assert_eq!(project.history()[2], "deleted .gitignore");
    project.assert_undoes(|it| it.script("rm cache/d src/deep/b"));

    // A folder that comes into view while a call runs was not made by that call.
    project.sh("echo cache > .gitignore; echo d > cache/d");
    let long = project.begin();
    project.sh(": > .gitignore").script("true").end(long);
    assert_eq!(project.history()[0], "changed .gitignore");
}

#[test]
fn a_generated_folder_is_left_out_unless_the_call_names_it() {
    let project = Project::with(FILES);
    project.script("echo 2 > build/o; mkdir node_modules; echo 1 > node_modules/m");
    project.script("rm -r node_modules; mkdir node_modules");
    assert!(project.history().is_empty());

    for line in
        ["rm cache/d", "echo 1 > cache/d", "cp -r src cache/x", "rm cache/*/a", "mv cache old"]
    {
        project.assert_undoes(|it| it.call(line));
    }
    project.sh("mkdir src/cache; echo 1 > src/cache/d").assert_undoes(|it| it.call("rm -r src"));

    project.call("rm -r node_modules").script("rm -r build");
    assert_eq!(
        project.history()[..2],
        ["deleted build (not saved)", "deleted node_modules (not saved)"]
    );
    let ran = project.undo(&[]);
    assert_eq!(ran.code, Some(1));
    crate::assert_says!(ran.stdout, "build/", "not saved", "Nothing could be undone");
}

#[test]
fn an_ignored_folder_goes_if_the_call_made_it_with_its_rule_or_its_parent() {
    for line in [
        "mkdir -p out/deep; echo 1 > out/deep/a; ln -s deep out/link; echo out/ >> .gitignore",
        "echo out >> .gitignore; mkdir out; echo 1 > out/named; sh -c 'eval touch out/$$'",
        "mkdir -p env/lib; echo '*' > env/.gitignore; echo 1 > env/lib/a",
        "mkdir -p app/node_modules/m; echo 1 > app/node_modules/m/index.js",
        "git init -q lib; cd lib; touch a; git add a; git commit -qm first",
    ] {
        println!("{line}");
        Project::with(FILES).assert_undoes(|it| it.script(line));
        Project::with(FILES).assert_undoes(|it| it.call(line));
    }
    let make = "mkdir out; echo 1 | tee out/a out/b; echo out >> .gitignore";
    Project::with(FILES).assert_undoes(|it| it.script(make).call("echo 2 > out/a; rm out/b"));

    let project = Project::with(FILES);
    assert_eq!(project.script(make).history(), ["changed .gitignore, created out"]);
    let stopped = project.sh("sleep 0.05; echo mine > out/b").undo(&[]);
    crate::assert_says!(stopped.stderr, "changed since: out/b\n");
    assert_eq!(project.read("out/b"), "mine\n");
}

#[test]
fn what_has_no_copy_is_moved_back_with_its_folder() {
    for line in [
        "mv web site",
        "mv web/node_modules old",
        "mv web/node_modules src/",
        "mkdir apps; mv web apps/; touch x",
    ] {
        println!("{line}");
        let web = "git init -q web; mkdir web/node_modules web/cache; echo 1 > web/node_modules/m
            echo 1 > web/cache/d; echo 1 > web/a; echo node_modules > web/.gitignore; echo cache >> web/.gitignore";
        Project::with(&format!("{FILES}\n{web}")).assert_undoes(|it| it.script(line));
        Project::with(&format!("{FILES}\n{web}")).assert_undoes(|it| it.call(line));
    }
}

#[test]
fn an_ignored_folder_that_a_script_replaces_is_listed_as_lost() {
    let project = Project::with(&format!("{FILES}; sleep 0.05"));
    project.script("rm -r cache; mkdir cache; echo new > cache/d");
    assert_eq!(project.history(), ["changed cache (not saved)"]);
    assert_eq!(project.undo(&[]).code, Some(1));
    assert_eq!(project.read("cache/d"), "new\n");
    project.assert_undoes(|it| it.call("rm -r cache; mkdir cache"));
}

#[test]
fn an_ignored_folder_that_takes_the_place_of_something_else_goes() {
    for line in ["mv cache old; mkdir cache", "rm build"] {
        let project = Project::with(&format!("{FILES}; rm -r build; ln -s src build; sleep 0.05"));
        let folder = line.rsplit(' ').next().unwrap();
        let fill = format!("mkdir -p {folder}/deep; echo new | tee {folder}/d {folder}/deep/e");
        project.assert_undoes(|it| it.script(&format!("{line}; {fill}")));
    }
}

#[test]
fn what_other_calls_did_in_a_moved_folder_is_taken_back_with_the_move() {
    let project = || Project::with(&format!("{FILES}; echo e > cache/e; sleep 0.05"));
    for to in ["old", "src/cache"] {
        let (mv, edit) = (format!("mv cache {to}"), format!("cd {to}; echo 2 > d; rm e; mkdir f"));
        project().assert_undoes(|it| it.script(&mv).call(&edit));
        project().assert_undoes(|it| it.call("echo 2 > cache/d").script(&mv));
        project().assert_undoes(|it| it.script(&mv).call(&edit).script(&format!("mv {to} last")));
    }
    project().assert_undoes(|it| it.script("mv cache a").script("rm a/d").script("mv a b"));
    project().assert_undoes(|it| it.script("mv cache old").script("rm -r old"));

    let project = project();
    let before = project.tree();
    project.script("mv cache src/cache").script("mv src/cache last");
    (0..2).for_each(|_| _ = project.undo(&[]).success());
    assert_eq!(project.tree(), before);
}

#[test]
fn a_move_is_taken_back_if_only_its_old_path_is_asked_for() {
    let project = Project::with(&format!("{FILES}; sleep 0.05"));
    let before = project.tree();
    project.script("mv cache src/cache").undo(&["--", "cache"]).success();
    assert_eq!(project.tree(), before);
}

#[test]
fn what_git_takes_from_ignored_folders_comes_back() {
    let project = Project::with(&format!("{FILES}; git init -q; git add -A; git commit -qm first"));
    project.write("~/.hookgate/hooks.json", r#"{"builtins": {"destructive": false}}"#);
    for line in ["git clean -fdxq", "git stash push -qa"] {
        project.assert_undoes(|it| it.call(line));
        project.undo(&[]).success();
    }
}

#[test]
fn named_paths_outside_the_project_are_saved() {
    let project = Project::with(
        "mkdir -p ../out/dir; echo 1 | tee ../out/a ../out/dir/b; ln -s ../out/a link",
    );
    for line in
        ["echo 2 > link", "mkdir -p ../out/x/y; echo 2 > ../out/x/y/z", "mv ../out/dir ../out/to"]
    {
        let before = tree(&project.root.join("out"));
        project.call(line).undo(&[]).success();
        assert_eq!(tree(&project.root.join("out")), before, "{line}");
    }
}

#[test]
fn the_home_folder_is_no_project() {
    let project = Project::with("git init -q ~; echo 1 | tee ~/named ~/other");
    let mut call = bash("echo 2 > named; make");
    project.claude_in(&project.home, "PreToolUse", call.clone()).success();
    project.sh("echo 2 | tee ~/named ~/other");
    call["tool_response"] = json!({});
    project.claude_in(&project.home, "PostToolUse", call).success();

    assert!(project.history().is_empty());
    project.feed(project.command(&["undo", "--yes"]).current_dir(&project.home), "").success();
    assert_eq!([project.read("~/named"), project.read("~/other")], ["1\n", "2\n"]);
}

#[test]
fn each_worktree_has_its_own_history_also_if_the_agent_moves_there() {
    let project = Project::with(
        "git init -q; echo 1 > a; echo .trees > .gitignore; git add -A; git commit -qm first
        git worktree add -q .trees/w",
    );
    let mut call = bash("make");
    call["cwd"] = json!(project.path(".trees/w"));
    let call = project.begin_with(call);
    project.sh("rm .trees/w/a").end(call);

    assert!(project.history().is_empty());
    project
        .feed(project.command(&["undo", "--yes"]).current_dir(project.path(".trees/w")), "")
        .success();
    assert_eq!(project.read(".trees/w/a"), "1\n");
}

#[test]
fn what_a_program_makes_beside_a_file_in_an_ignored_folder_is_taken_back() {
    for line in [
        "gzip cache/d",
        "gzip -k cache/d",
        "cd cache && gzip d*",
        "gunzip cache/old.gz",
        "gzip -f cache/both",
        "sed -i.bak s/d/e/ cache/d",
    ] {
        println!("{line}");
        let packed = "echo old > cache/old; echo 1 > cache/both; gzip cache/old cache/both";
        let project = Project::with(&format!("{FILES}\n{packed}; echo 2 > cache/both"));
        project.assert_undoes(|it| it.call(line));
    }
}

/// It shows something only if the temporary folder is on a disk that ignores case, as on macOS.
#[test]
fn a_file_is_known_by_one_name_however_a_call_spells_it() {
    if !Project::with("touch a").exists("A") {
        return;
    }
    for line in [
        "echo new > NOTES.md",
        "echo new >> SRC/A; rm Src/Deep/*",
        "echo new > Src/fresh; rm DATA/D",
        "rm notes.md; echo new > Notes.md",
        "mv notes.md Notes.md",
        "mv notes.md Notes.md; echo more >> Notes.md",
        "mv src t; mv t SRC",
    ] {
        println!("{line}");
        Project::with(FILES).assert_undoes(|it| it.call(line));
    }
    let project = Project::with(FILES);
    assert_eq!(project.call("echo new > SRC/A").history(), ["changed src/a"]);
}
