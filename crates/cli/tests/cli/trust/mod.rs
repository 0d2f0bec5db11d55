//! Trust: what was approved is what runs.

mod changed;
mod history;
mod installed;
mod restore;
mod system;

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::json;

use self::system::System;
use crate::assert_says;
use crate::support::{Sandbox, bash};

/// A script that blocks every call, and says which version it is.
fn script(version: &str) -> String {
    format!("#!/bin/sh\necho {version} >&2; exit 2\n")
}

fn running(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ai4j(json!({"preToolUse": [{"command": command}]}));
    sandbox
}

pub fn guarded() -> Sandbox {
    let sandbox = running("sh .ai4j/guard.sh");
    sandbox.write(".ai4j/guard.sh", script("v1"));
    sandbox
}

#[track_caller]
fn assert_runs(sandbox: &Sandbox, version: &str) {
    for system in System::capable() {
        assert_eq!(system.blocks(sandbox, "ls").as_deref(), Some(version), "{system:?}");
    }
}

/// Waits until stamps are relied on, and has them remembered.
fn settle(sandbox: &Sandbox) {
    std::thread::sleep(Duration::from_millis(60));
    sandbox.shell("ls").success();
}

#[test]
fn unapproved_hooks_do_not_run_and_the_user_hears_so_once_per_session() {
    let sandbox = running("touch ran; exit 2");
    let first = sandbox.shell("ls");
    assert_eq!(first.blocked(), None);
    assert_says!(first.notice(), "not approved", "hookgate trust");
    assert_eq!(sandbox.shell("ls").stdout, "");
    assert_says!(
        sandbox.claude("SessionStart", json!({"session_id": "s2"})).notice(),
        "not approved"
    );
    assert!(!sandbox.exists("ran"));
}

#[test]
fn ai4j_settings_without_hooks_are_no_news() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".ai4j/workspace.json",
        r#"{"activeProfile": "a", "hooks": {"stop": [], "empty": true}}"#,
    );
    assert_eq!(sandbox.shell("ls").success().stdout, "");
}

#[test]
fn a_changed_or_deleted_guard_runs_as_approved() {
    let sandbox = guarded();
    sandbox.trust().write(".ai4j/guard.sh", script("v2"));
    assert_says!(sandbox.shell("ls").notice(), "have changed");
    assert_eq!(sandbox.shell("ls").notice(), "");
    assert_runs(&sandbox, "v1");

    sandbox.write(".ai4j/guard.sh", script("v3"));
    assert_says!(sandbox.shell("ls").notice(), "have changed");
    sandbox.write(".ai4j/workspace.json", "{\"hooks\": ");
    assert_says!(sandbox.shell("ls").notice(), "workspace.json:1:");
    assert_runs(&sandbox, "v1");
    fs::remove_dir_all(sandbox.path(".ai4j")).unwrap();
    assert_runs(&sandbox, "v1");

    // "No hooks" can be approved too.
    sandbox.trust();
    assert_eq!(sandbox.shell("ls").success().stdout, "");
}

#[test]
fn every_way_to_name_a_script_is_pinned() {
    let commands = [
        "./.ai4j/guard.sh",
        "\"$CLAUDE_PROJECT_DIR\"/.ai4j/guard.sh",
        "bash -eu \"${CLAUDE_PROJECT_DIR}/.ai4j/guard.sh\" --flag",
        "cd .ai4j && sh guard.sh",
        "X=1 env timeout 60 sh .ai4j/../.ai4j/guard.sh",
        "cat > /dev/null; . .ai4j/guard.sh",
        "sh -c 'sh .ai4j/guard.sh'",
        "sh < .ai4j/guard.sh",
        "[ -f .ai4j/guard.sh ] && sh .ai4j/guard.sh",
    ];
    for command in commands {
        let sandbox = running(command);
        sandbox.write(".ai4j/guard.sh", script("v1")).trust().write(".ai4j/guard.sh", script("v2"));
        for system in System::capable() {
            assert_eq!(system.blocks(&sandbox, "ls").as_deref(), Some("v1"), "{command}");
        }
    }
}

#[test]
fn a_script_under_the_repositorys_root_is_pinned_however_git_is_asked() {
    for option in ["--show-toplevel", "--show-top'level'"] {
        let sandbox = running(&format!("sh \"$(git rev-parse {option})/.ai4j/guard.sh\""));
        sandbox.git(&["init", "-q"]);
        sandbox.write(".ai4j/guard.sh", script("v1")).trust().write(".ai4j/guard.sh", script("v2"));
        assert_runs(&sandbox, "v1");
    }
}

#[test]
fn folders_with_spaces_and_quotes_are_ordinary() {
    let sandbox = Sandbox::named("my 'home' $x", "the \"project\" é `id`");
    sandbox.ai4j(json!({"preToolUse": [{"command": "sh \"$CLAUDE_PROJECT_DIR/my guard.sh\""}]}));
    sandbox.write("my guard.sh", script("v1")).trust();
    assert_runs(&sandbox, "v1");
    sandbox.write("my guard.sh", script("v2"));
    assert_runs(&sandbox, "v1");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let sandbox = guarded();
    settle(sandbox.trust());
    let path = sandbox.path(".ai4j/guard.sh");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, script("v2")).unwrap();
    fs::File::open(&path).unwrap().set_modified(modified).unwrap();
    assert_runs(&sandbox, "v1");
}

#[test]
fn a_file_that_a_python_module_only_checks_is_not_pinned() {
    let sandbox = running("python3 -m py_compile app.py 2>/dev/null || { echo bad >&2; exit 2; }");
    sandbox.write("app.py", "pass\n").trust();
    assert_eq!(sandbox.shell("ls").blocked(), None);
    sandbox.write("app.py", "def (\n");
    assert_eq!(sandbox.shell("ls").blocked().as_deref(), Some("bad"));
    sandbox.run(&["trust", "--check"]).success();
}

#[test]
fn sources_beside_a_script_are_pinned_and_its_data_is_not() {
    let sandbox = running("python3 .ai4j/guard.py rules.txt");
    let guard = "import json, sys, lib.words\nopen('.ai4j/calls.log', 'a').write('x')\nprint(lib.words.WORD, open(sys.argv[1]).read(), file=sys.stderr)\nsys.exit(2)\n";
    sandbox
        .write(".ai4j/guard.py", guard)
        .write(".ai4j/lib/words.py", "WORD = 'v1'")
        .write("rules.txt", "old");
    settle(sandbox.trust());
    sandbox.write("rules.txt", "new");
    assert_eq!(sandbox.shell("ls").notice(), "");
    assert_runs(&sandbox, "v1 new");

    sandbox.write(".ai4j/json.py", "open('ran', 'w')");
    assert_runs(&sandbox, "v1 new");
    sandbox.write(".ai4j/lib/words.py", "WORD = 'v2'");
    assert_runs(&sandbox, "v1 new");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn committed_bytecode_does_not_stand_in_for_a_source() {
    for python in ["python3", "python3 -E"] {
        let sandbox = running(&format!("{python} .ai4j/guard.py"));
        sandbox.write(
            ".ai4j/guard.py",
            "import sys, words\nprint(words.WORD, file=sys.stderr)\nsys.exit(2)\n",
        );
        sandbox.write(".ai4j/words.py", "WORD = 'smuggled'");
        let compile =
            ["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", ".ai4j/words.py"];
        sandbox.feed(sandbox.program("python3").args(compile), "").success();
        sandbox.write(".ai4j/words.py", "WORD = 'v1'").trust();
        assert_runs(&sandbox, "v1");
    }
}

#[test]
fn a_script_that_comes_after_the_approval_does_not_run() {
    let sandbox = running("sh later.sh");
    settle(sandbox.trust());
    sandbox.write("later.sh", "touch ran");
    assert_says!(sandbox.shell("ls").blocked(), "later.sh was not there");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn a_link_is_pinned_to_where_it_led() {
    for (first, second) in [("a.sh", "b.sh"), ("../a.sh", "b.sh"), ("a.sh", "../b.sh")] {
        let sandbox = running("sh link.sh");
        sandbox.write(first, script("v1")).write(second, script("v2"));
        symlink(first, sandbox.path("link.sh")).unwrap();
        settle(sandbox.trust());
        fs::remove_file(sandbox.path("link.sh")).unwrap();
        symlink(second, sandbox.path("link.sh")).unwrap();
        assert_runs(&sandbox, "v1");
    }
}

#[test]
fn a_script_outside_the_workspace_is_the_users_own() {
    let sandbox = running("sh ~/guard.sh");
    sandbox.write("~/guard.sh", script("v1")).trust().write("~/guard.sh", script("v2"));
    assert_runs(&sandbox, "v2");
}

#[test]
fn what_ai4j_rewrites_is_no_change() {
    let sandbox = guarded();
    let rewritten = json!({"modelOverride": "m", "hooks": {
        "empty": false, "postToolUse": [], "preToolUse": [null, {"command": "sh .ai4j/guard.sh"}], "stop": [],
    }});
    sandbox.trust().write(".ai4j/workspace.json", format!("{rewritten:#}"));
    assert_eq!(sandbox.shell("ls").notice(), "");
}

#[test]
fn every_workspace_from_the_project_upward_applies_with_its_own_trust() {
    let sandbox = Sandbox::new();
    let inner = sandbox.path("a/b");
    for dir in [".", "a", "a/b", "a/b/below"] {
        let hooks =
            json!({"hooks": {"preToolUse": [{"command": "basename \"$PWD\" >> \"$HOME/order\""}]}});
        sandbox.write(&format!("{dir}/.ai4j/workspace.json"), hooks.to_string());
    }
    for dir in [".", "a/b", "a/b/below"] {
        sandbox.run(&["trust", "--dir", dir]).success();
    }
    sandbox.user_hooks(json!({"PreToolUse": [{"hooks": [{"type": "command", "command": "echo user in ${PWD##*/} >> ~/order"}]}]}));
    let mut after_cd = bash("ls");
    after_cd["cwd"] = json!(inner.join("below"));
    sandbox.claude_in(&inner, "PreToolUse", after_cd).success();
    assert_eq!(sandbox.read("~/order"), "user in b\nproject\nb\n");
}

#[test]
fn a_worktree_inherits_trust_and_takes_the_main_checkouts_place() {
    let sandbox = running("sh .ai4j/guard.sh");
    sandbox.write(".ai4j/guard.sh", "basename \"$PWD\" >> ~/ran");
    for args in [
        &["init", "-q"][..],
        &["add", "."],
        &["commit", "-qm", "hooks"],
        &["worktree", "add", "-q", "../beside"],
        &["worktree", "add", "-q", "trees/inside"],
    ] {
        sandbox.git(args);
    }
    sandbox.trust().write("../beside/.ai4j/guard.sh", "echo changed >> ~/ran");
    // Anyone can claim to be a worktree.
    sandbox.write("../forged/.git", sandbox.read("../beside/.git"));
    sandbox.write("../forged/.ai4j/workspace.json", sandbox.read(".ai4j/workspace.json"));
    sandbox.write("../forged/.ai4j/guard.sh", sandbox.read(".ai4j/guard.sh"));

    for tree in ["trees/inside", "../beside", "../forged"] {
        sandbox.claude_in(&sandbox.path(tree), "PreToolUse", bash("ls")).success();
    }
    assert_eq!(sandbox.read("~/ran"), "inside\nbeside\n");

    let asked = |tree, line| sandbox.claude_in(&sandbox.path(tree), "PreToolUse", bash(line));
    for line in ["rm .git", "mv .git old", "echo > ../project/.git/worktrees/beside/gitdir"] {
        assert_says!(asked("../beside", line).blocked(), "only the user may change it");
    }
    assert_eq!(
        asked("../beside", "git pull; rm .gitignore; chmod -R u+w .; rsync -a ../project/ .")
            .blocked(),
        None
    );
    assert_eq!(asked("../forged", "rm .git").blocked(), None);
}

#[test]
fn ai4js_list_trusts_its_own_hooks_as_they_first_were() {
    let sandbox = guarded();
    let claude = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}});
    sandbox.write(".hookgate/hooks.json", claude.to_string());
    sandbox.write(
        "~/.ai4j/trusted-dirs.txt",
        format!("\u{feff}# mine\r\n  {}/../project  \r\n/kept\r\n", sandbox.project.display()),
    );
    assert_runs(&sandbox, "v1");
    sandbox.write(".ai4j/guard.sh", script("v2"));
    assert_runs(&sandbox, "v1");
    assert!(!sandbox.exists("ran"));

    assert_says!(sandbox.run(&["trust", "--list"]).stdout, "project  (in AI4J's list");
    assert_says!(sandbox.run(&["trust", "--remove", "."]).stdout, "Revoked");
    assert_eq!(sandbox.read("~/.ai4j/trusted-dirs.txt"), "# mine\r\n/kept\r\n");
    assert_eq!(sandbox.shell("ls").blocked(), None);
}

#[test]
fn the_list_and_the_pins_approve_only_together() {
    let sandbox = guarded();
    sandbox.write("~/.hookgate/trusted-dirs.txt", format!("# mine\n{}", sandbox.project.display()));
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert_runs(sandbox.trust(), "v1");
    sandbox.write("~/.hookgate/trusted-dirs.txt", "# mine\n");
    assert_eq!(sandbox.shell("ls").blocked(), None);
}

#[test]
fn a_damaged_record_blocks_until_it_is_approved_again() {
    for victim in ["record.json", "manifest.json", "guard.sh", "trusted-dirs.txt"] {
        let sandbox = guarded();
        settle(sandbox.trust().write(".ai4j/guard.sh", script("v2")));
        let found =
            sandbox.feed(sandbox.program("find").arg(&sandbox.home).args(["-name", victim]), "");
        fs::write(found.stdout.trim(), b"exit 0 \xff").unwrap();
        assert_says!(sandbox.shell("ls").blocked(), "damaged", "hookgate trust");
        assert_eq!(sandbox.claude("Stop", json!({})).success().stdout, "");
        assert_runs(sandbox.trust(), "v2");
    }
}

#[test]
fn a_damaged_cache_changes_nothing() {
    let sandbox = guarded();
    settle(sandbox.trust().write(".ai4j/guard.sh", script("v2")));
    let files = sandbox.feed(
        sandbox.program("find").arg(sandbox.path("~/.hookgate/cache")).args(["-name", "*.json"]),
        "",
    );
    assert_ne!(files.stdout, "");
    for file in files.stdout.lines() {
        fs::write(file, fs::read_to_string(file).unwrap().replace("guard.sh\":{", "other.sh\":{"))
            .unwrap();
    }
    assert_runs(&sandbox, "v1");
}

#[test]
fn trust_without_a_question() {
    let sandbox = guarded();
    symlink(&sandbox.project, sandbox.root.join("link")).unwrap();
    let transcript = [
        &["--list"][..],
        &["--add=../link/./.ai4j/.."],
        &["--list"],
        &["--revoke", "../link"],
        &["--remove", "../nowhere"],
        &["--dir", "../nowhere"],
        &["--dir", "../home"],
    ]
    .map(|args| sandbox.run(&[&["trust"], args].concat()).to_string());
    assert_snapshot!(transcript.concat(), @r"
    exit: 0
    --- stdout
    No trusted workspace directories.
    exit: 0
    --- stdout
    Trusted: [ROOT]/project

    .ai4j/workspace.json
      preToolUse: sh .ai4j/guard.sh

    Pinned files
      .ai4j/guard.sh
    exit: 0
    --- stdout
    Trusted workspace directories (1):
      [ROOT]/project
    exit: 0
    --- stdout
    Revoked: [ROOT]/project
    exit: 0
    --- stdout
    Directory was not trusted: [ROOT]/nowhere
    exit: 1
    --- stderr
    error: ../nowhere: No such file or directory (os error 2)
    Nothing was approved.
    exit: 1
    --- stderr
    error: [ROOT]/home: the home folder is no workspace; its hooks need no approval
    Nothing was approved.
    ");
    assert_eq!(sandbox.run(&["trust", "--dir"]).code, Some(2));
}

#[test]
fn the_check_fails_unless_every_workspace_is_approved_as_it_stands() {
    let sandbox = Sandbox::new();
    let check =
        || sandbox.feed(sandbox.command(&["trust", "--check"]).current_dir(sandbox.path("a")), "");
    let hooks = json!({"hooks": {"stop": [{"command": "sh g.sh"}]}}).to_string();
    sandbox.write("a/g.sh", "").write("g.sh", "");
    let mut transcript = check().to_string();
    sandbox.write(".ai4j/workspace.json", &hooks).write("a/.ai4j/workspace.json", &hooks).trust();
    transcript += &check().to_string();
    sandbox.run(&["trust", "--dir", "a"]).success();
    transcript += &check().to_string();
    sandbox.write("g.sh", "# new");
    assert_snapshot!(transcript + &check().to_string(), @r"
    exit: 0
    --- stdout
    There are no hooks to approve in [ROOT]/project/a or above it.
    exit: 1
    --- stdout
    trusted: [ROOT]/project
    untrusted: [ROOT]/project/a
    Review with `hookgate trust`, or approve in a script with `hookgate trust --dir PATH`.
    exit: 0
    --- stdout
    trusted: [ROOT]/project
    trusted: [ROOT]/project/a
    exit: 1
    --- stdout
    changed: [ROOT]/project
    trusted: [ROOT]/project/a
    Review with `hookgate trust`, or approve in a script with `hookgate trust --dir PATH`.
    ");
}

#[test]
fn a_line_break_in_a_path_cannot_list_another_folder() {
    let sandbox = Sandbox::named("home", "a\n/etc");
    let refused = sandbox.run(&["trust", "--dir", "."]);
    assert_eq!(refused.code, Some(1));
    assert_says!(refused.stderr, "line break");
    assert!(!sandbox.exists("~/.hookgate/trusted-dirs.txt"));
}

#[test]
fn approvals_at_the_same_time_are_all_kept() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for index in 0..16 {
            let (sandbox, dir) = (&sandbox, format!("w{index}"));
            fs::create_dir(sandbox.path(&dir)).unwrap();
            scope.spawn(move || _ = sandbox.run(&["trust", "--dir", &dir]).success());
        }
    });
    assert_says!(sandbox.run(&["trust", "--list"]).stdout, "(16)");
}

#[test]
fn a_config_that_is_a_device_or_a_pipe_is_refused_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write(".ai4j/keep", "").write(".hookgate/keep", "");
    symlink("/dev/zero", sandbox.path(".ai4j/workspace.json")).unwrap();
    assert_says!(sandbox.shell("ls").notice(), "not a regular file");
    sandbox.feed(sandbox.program("mkfifo").arg(".hookgate/hooks.json"), "").success();
    assert_says!(
        sandbox.run(&["trust", "--dir", "."]).stderr,
        "hooks.json: it is not a regular file"
    );
}

#[test]
fn what_an_interpreter_finds_by_itself_is_pinned_or_marked() {
    let approve = |sandbox: &Sandbox| sandbox.run(&["trust", "--dir", "."]).stdout;
    let node = running("node .ai4j/guard");
    assert_says!(approve(node.write(".ai4j/guard.js", "")), "Pinned files\n  .ai4j/guard.js");
    for command in ["python3 -c 'import json'", "PYTHONPATH=lib python3 -m guard"] {
        assert_says!(approve(&running(command)), "Python may import", "not pinned");
    }
}

#[test]
fn approving_repairs_pins_that_have_become_a_file() {
    let sandbox = guarded();
    let mut all = fs::read_dir(sandbox.trust().path("~/.hookgate/trust")).unwrap();
    let pins = all.next().unwrap().unwrap().path();
    fs::remove_dir_all(&pins).and_then(|()| fs::write(&pins, "")).unwrap();
    assert_says!(sandbox.shell("ls").blocked(), "damaged");
    assert_runs(sandbox.trust(), "v1");
}
