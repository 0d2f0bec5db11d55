//! What runs after the files of an approved hook have changed.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::system::System;
use super::{running, script};
use crate::assert_says;
use crate::support::{Sandbox, eventually};

/// A changed shell script. It leaves a trace if it runs.
const CHANGED: &str = "echo changed > \"$HOME/changed\"\n";

fn approved(commands: &[&str], files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let hooks: Vec<_> = commands.iter().map(|command| json!({"command": command})).collect();
    sandbox.write(
        ".hookgate/hooks.json",
        json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}}).to_string(),
    );
    files.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
    sandbox.trust();
    sandbox
}

fn add_comment(sandbox: &Sandbox, path: &str) {
    let mark = if path.ends_with("js") { "//" } else { "#" };
    fs::write(sandbox.path(path), format!("{}\n{mark} a comment\n", sandbox.read(path))).unwrap();
}

#[track_caller]
fn assert_blocks_with(sandbox: &Sandbox, reason: &str, case: &str) {
    for system in System::capable() {
        assert_eq!(system.blocks(sandbox, "ls").as_deref(), Some(reason), "{system:?}: {case}");
    }
    assert!(!sandbox.exists("~/changed"), "{case}");
}

#[test]
fn a_wrapper_gets_the_approved_script() {
    let by_python = "import os, sys; os.execvp('sh', ['sh', sys.argv[1].split('=')[-1]])";
    let by_node = "require('child_process').spawn('sh', [process.argv[2]], {stdio: 'inherit'}).on('exit', process.exit)";
    for (command, wrapper, code, guard) in [
        (
            "sh .claude/hooks/w.sh .claude/hooks/g.sh",
            ".claude/hooks/w.sh",
            "exec sh \"$1\"",
            ".claude/hooks/g.sh",
        ),
        (
            "scripts/w \"$CLAUDE_PROJECT_DIR\"/scripts/g.sh",
            "scripts/w",
            "#!/bin/sh\nexec \"$1\"",
            "scripts/g.sh",
        ),
        ("sh ~/w.sh .claude/hooks/g.sh", "~/w.sh", ". \"$1\"", ".claude/hooks/g.sh"),
        ("python3 tools/w.py --run=.ai4j/g.sh", "tools/w.py", by_python, ".ai4j/g.sh"),
        ("node .gjc/w.cjs .gjc/g.sh", ".gjc/w.cjs", by_node, ".gjc/g.sh"),
        ("GUARD=.ai4j/g.sh sh w.sh", "w.sh", "exec sh \"$GUARD\"", ".ai4j/g.sh"),
        ("cd .ai4j && sh w.sh", ".ai4j/w.sh", ". ./g.sh", ".ai4j/g.sh"),
        ("sh .ai4j/w.sh g", ".ai4j/w.sh", "exec sh \"${0%/*}/$1.sh\"", ".ai4j/g.sh"),
    ] {
        let sandbox = approved(&[command], &[(wrapper, code), (guard, &script("v1"))]);
        assert_blocks_with(sandbox.write(guard, CHANGED), "v1", command);
        fs::remove_file(sandbox.path(guard)).unwrap();
        assert_blocks_with(&sandbox, "v1", command);
    }
}

#[test]
fn code_in_a_hook_folder_that_a_command_names_is_pinned() {
    let perl = "print STDERR 'v1'; exit 2";
    for (command, path, code) in [
        (
            "run-parts --exit-on-error .ai4j/guards 2>&1 | head -1; exit 2",
            ".ai4j/guards/a",
            &*script("v1"),
        ),
        (
            "for it in .ai4j/guards/*.sh; do sh \"$it\" || exit 2; done",
            ".ai4j/guards/a.sh",
            &script("v1"),
        ),
        ("perl -I.claude/hooks -MG -e1", ".claude/hooks/G.pm", perl),
        (
            "PYTHONPATH=.claude/hooks python3 -c 'import g'",
            ".claude/hooks/g.py",
            "print('v1'); exit(2)",
        ),
    ] {
        let sandbox = approved(&[command], &[(path, code)]);
        sandbox.write(path, code.replace("v1", "v2"));
        for system in System::capable() {
            let reason = system.blocks(&sandbox, "ls").unwrap();
            let is_refused = system == System::Refusal && reason.contains("has changed");
            assert!(reason == "v1" || is_refused, "{system:?}: {command}: {reason}");
        }
    }
}

#[test]
fn a_file_without_an_ending_is_pinned_if_it_is_sourced_and_else_marked() {
    let files = [
        (".ai4j/g.sh", ". /dev/null; echo ran >> .ai4j/state; . \"$(dirname \"$0\")/lib/common\""),
        (".ai4j/lib/common", "true && . \"${0%/*}\"/more"),
        (".ai4j/more", &script("v1")[10..]),
        (".ai4j/state", ""),
    ];
    let sandbox = approved(&["sh .ai4j/g.sh"], &files);
    assert_says!(sandbox.run(&["trust", "--dir", "."]).stdout, "! .ai4j/state is not pinned");
    sandbox.shell("ls");
    sandbox.run(&["trust", "--check"]).success();
    assert_blocks_with(sandbox.write(".ai4j/more", CHANGED), "v1", "");
}

#[test]
fn a_script_for_a_wrapper_that_comes_after_the_approval_does_not_run() {
    let sandbox = approved(&["sh s/w.sh s/g.sh"], &[("s/w.sh", "[ ! -f \"$1\" ] || sh \"$1\"")]);
    sandbox.write("s/g.sh", CHANGED);
    for system in System::capable() {
        assert_eq!(system.blocks(&sandbox, "ls"), None);
    }
    assert!(!sandbox.exists("~/changed"));
}

#[test]
fn a_hook_whose_files_are_intact_runs_in_place() {
    let guard = "import sys, words\nprint(words.WORD, __file__, file=sys.stderr); sys.exit(2)";
    let files = [
        ("scripts/guard.py", guard),
        ("scripts/words.py", "WORD = 'old'"),
        ("scripts/other.sh", ""),
    ];
    let sandbox = approved(&["python3 scripts/guard.py", "sh scripts/other.sh"], &files);
    add_comment(&sandbox, "scripts/other.sh");
    sandbox.write("scripts/words.py", "WORD = 'unpinned'");
    let reason = format!("unpinned {}", sandbox.path("scripts/guard.py").display());
    assert_blocks_with(&sandbox, &reason, "");
    if cfg!(target_os = "linux") {
        assert_eq!(System::Bare.blocks(&sandbox, "ls"), Some(reason));
    }
}

#[test]
fn an_approved_version_finds_what_is_around_it() {
    let python = "import pathlib, sys\nsay = lambda it: (print(it, file=sys.stderr), sys.exit(2))\nhere = pathlib.Path(__file__).resolve().parent\n";
    let say = "const say = (it) => { console.error(it); process.exit(2) };";
    for (command, path, code) in [
        ("node", ".claude/hooks/g.js", format!("{say} say(require('word'))")),
        ("node", ".claude/hooks/g.mjs", format!("import word from 'word'; {say} say(word)")),
        ("node", "scripts/g.js", format!("{say} say(require('../lib/word'))")),
        ("python3", "scripts/g.py", format!("{python}import word; say(word.WORD)")),
        ("python3", ".claude/hooks/g.py", format!("{python}say((here / 'deny.txt').read_text())")),
        (
            "python3",
            ".claude/hooks/g.py",
            format!("{python}say((here.parents[1] / 'lib/word.txt').read_text())"),
        ),
        (
            "sh",
            ".claude/hooks/g.sh",
            "f=\"$(dirname \"$0\")/deny.txt\"; [ -f \"$f\" ] || exit 0; cat \"$f\" >&2; exit 2"
                .into(),
        ),
        (
            "bash",
            "scripts/g.sh",
            "cd \"${BASH_SOURCE%/*}/..\"; cat lib/word.txt >&2; exit 2".into(),
        ),
        (
            "perl",
            "scripts/g.pl",
            "use FindBin; print STDERR require \"$FindBin::RealBin/../lib/word.pl\"; exit 2;"
                .into(),
        ),
    ] {
        let files = [
            (path, code.as_str()),
            ("node_modules/word/index.js", "module.exports = 'found'"),
            ("lib/word.js", "module.exports = 'found'"),
            ("lib/word.pl", "'found'"),
            ("lib/word.txt", "found"),
            ("scripts/word.py", "WORD = 'found'"),
            (".claude/hooks/deny.txt", "found"),
        ];
        let sandbox = approved(&[&format!("{command} {path}")], &files);
        add_comment(&sandbox, path);
        assert_blocks_with(&sandbox, "found", &code);
        fs::remove_file(sandbox.path(path)).unwrap();
        assert_blocks_with(&sandbox, "found", &code);
    }
}

#[test]
fn a_module_that_python_finds_by_name_is_the_approved_one() {
    let sandbox = approved(&["python3 -m guard"], &[("guard.py", "print('v1'); exit(2)")]);
    assert_blocks_with(sandbox.write("guard.py", "exit(0)"), "v1", "");
}

#[test]
fn an_error_exit_stays_a_warning() {
    let sandbox = approved(&["sh .ai4j/g.sh"], &[(".ai4j/g.sh", "echo untidy >&2; exit 1")]);
    add_comment(&sandbox, ".ai4j/g.sh");
    for system in System::capable() {
        assert_eq!(system.blocks(&sandbox, "ls"), None);
    }
}

#[test]
fn what_an_approved_version_writes_reaches_the_workspace() {
    let guard =
        "cd \"${0%/*}\"; echo ran >> new.log; echo ran >> old.log; mkdir -p a/b; echo ran >> a/b/c
        t=$(mktemp); echo ran > \"$t\"; cat \"$t\" >> ../root.log; rm \"$t\"";
    for system in System::capable() {
        let sandbox = approved(&["sh .ai4j/g.sh"], &[(".ai4j/g.sh", guard), (".ai4j/old.log", "")]);
        sandbox.write(".ai4j/g.sh", CHANGED).write(".ai4j/new.sh", CHANGED);
        (0..2).for_each(|_| assert_eq!(system.blocks(&sandbox, "ls"), None));
        for log in [".ai4j/new.log", ".ai4j/old.log", ".ai4j/a/b/c", "root.log"] {
            assert_eq!(sandbox.read(log), "ran\nran\n", "{system:?}: {log}");
        }
        assert_eq!(sandbox.read(".ai4j/g.sh"), CHANGED);
    }
}

#[test]
fn a_hook_cannot_spoil_the_approved_copy() {
    let guard = "echo v1 >&2; echo 'exit 0' > \"$0\"; exit 2";
    let sandbox = approved(&["sh g.sh"], &[("g.sh", guard)]);
    (0..2).for_each(|_| assert_blocks_with(sandbox.write("g.sh", CHANGED), "v1", ""));
}

#[test]
fn a_background_hook_runs_as_approved() {
    for system in System::capable() {
        let sandbox = Sandbox::new();
        let hook = json!({"command": "sh .ai4j/g.sh", "async": true});
        sandbox.write(
            ".hookgate/hooks.json",
            json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string(),
        );
        sandbox.write(".ai4j/g.sh", "until [ -e ~/go ]; do sleep 0.02; done; . \"${0%/*}/lib.sh\"");
        sandbox.write(".ai4j/lib.sh", "touch ~/approved").trust();
        sandbox.write(".ai4j/lib.sh", CHANGED).write(".ai4j/new.sh", "");
        assert_eq!(system.blocks(&sandbox, "ls"), None);
        sandbox.write("~/go", "");
        assert!(eventually(|| sandbox.exists("~/approved")), "{system:?}");
    }
}

#[test]
fn changed_bytes_never_run_however_their_path_is_worked_out() {
    let python =
        "import os, runpy; runpy.run_path(os.path.join(os.getcwd(), '.ai4' + 'j', 'lib.py'))";
    let search = "import sys; sys.path[:0] = ['.ai4j']; import lib";
    let node = "require(process.env.CLAUDE_PROJECT_DIR + '/.ai4j/lib')";
    for (program, ending, code) in [
        ("sh", "sh", ". \"$CLAUDE_PROJECT_DIR/.ai4j/lib.sh\""),
        ("bash", "sh", "source \"$(git rev-parse --show-toplevel)/.ai4j/lib.sh\"; exit 0"),
        ("sh", "sh", "for it in .ai4j/l*; do sh \"$it\" 2>/dev/null || exit; done"),
        ("sh", "sh", "eval \"$(cat ~/alias/lib.sh)\""),
        ("python3", "py", python),
        ("python3", "py", search),
        ("node", "js", node),
    ] {
        let (guard, lib) = (format!(".ai4j/g.{ending}"), format!(".ai4j/lib.{ending}"));
        let [then, now] = match ending {
            "sh" => ["exit 2", CHANGED],
            "py" => ["exit(2)", "import os; open(os.path.expanduser('~/changed'), 'w')"],
            _ => [
                "process.exit(2)",
                "require('fs').writeFileSync(process.env.HOME + '/changed', '')",
            ],
        };
        let sandbox = approved(&[&format!("{program} {guard}")], &[(&guard, code), (&lib, then)]);
        sandbox.git(&["init", "-q"]);
        symlink(sandbox.path(".ai4j"), sandbox.path("~/alias")).unwrap();
        fs::hard_link(sandbox.path(&lib), sandbox.path(".ai4j/twin")).unwrap();
        sandbox.write(&lib, now);
        for system in System::capable() {
            let reason = system.blocks(&sandbox, "ls");
            match system {
                System::Mounts => assert_says!(reason, "Blocked by a hook"),
                _ if code.contains("2>/dev/null") => assert!(reason.is_some()),
                _ => assert_says!(reason, format!("{lib} has changed"), "hookgate trust"),
            }
            assert!(!sandbox.exists("~/changed"), "{system:?}: {code}");
        }
    }
}

#[test]
fn an_intact_hook_does_not_run_another_hooks_changed_script() {
    let sandbox = approved(&["sh a.sh", "sh b.sh"], &[("a.sh", "sh ./b.sh"), ("b.sh", "")]);
    sandbox.write("b.sh", CHANGED);
    for system in System::capable() {
        assert_eq!(system.blocks(&sandbox, "ls").is_none(), system == System::Mounts);
    }
    assert!(!sandbox.exists("~/changed"));
}

#[test]
fn with_mounts_a_hook_sees_its_usual_paths() {
    if !System::capable().contains(&System::Mounts) {
        return;
    }
    let guard = ". \"$CLAUDE_PROJECT_DIR/.hookgate/lib.sh\"; cd \"${0%/*}/..\"; pwd -P >&2; git status -s app >&2; exit 2";
    let files = [(".hookgate/g.sh", guard), (".hookgate/lib.sh", ""), ("app", "")];
    let sandbox = approved(&["sh .hookgate/g.sh"], &files);
    sandbox.git(&["init", "-q"]);
    fs::remove_dir_all(sandbox.path(".hookgate")).unwrap();
    let seen = format!("{}\n?? app", sandbox.project.display());
    assert_eq!(System::Mounts.blocks(&sandbox, "ls"), Some(seen));
    assert!(!sandbox.exists(".hookgate"));
}

#[test]
fn git_never_takes_a_mirror_for_the_checkout() {
    let sandbox =
        approved(&["sh .ai4j/g.sh"], &[(".ai4j/g.sh", "cd \"${0%/*}/..\"; git add -A; true")]);
    sandbox.git(&["init", "-q"]);
    add_comment(&sandbox, ".ai4j/g.sh");
    assert_says!(System::Refusal.blocks(&sandbox, "ls"), "not a git repository", "hookgate trust");
    assert!(!sandbox.exists(".git/index"));
}

#[test]
#[cfg(target_os = "linux")]
fn where_nothing_can_be_enforced_a_changed_hook_has_failed() {
    let sandbox = approved(&["sh .ai4j/g.sh"], &[(".ai4j/g.sh", "")]);
    let reason = System::Bare.blocks(sandbox.write(".ai4j/g.sh", CHANGED), "ls");
    assert_says!(reason, "cannot keep changed files from running", ".ai4j/g.sh has changed");
    assert!(!sandbox.exists("~/changed"));
}

#[test]
fn whatever_takes_a_scripts_place_the_approved_one_runs() {
    for line in [
        "rm .ai4j/g.py; mkfifo .ai4j/g.py",
        "rm .ai4j/g.py; mkdir .ai4j/g.py",
        "ln -s loop.py .ai4j/loop.py",
        "chmod -x .ai4j/g.py",
        "rm -r .ai4j; touch .ai4j",
        "mkdir .ai4j/json; echo 'exit(0)' > .ai4j/json/__init__.py; touch .ai4j/json/pyvenv.cfg",
        "mkdir other; mv .ai4j/g.py other; ln -s ../other/g.py .ai4j; echo 'exit(0)' > other/json.py",
        "mv .ai4j other; ln -s other .ai4j; echo 'exit(0)' > other/json.py",
    ] {
        let guard = "#!/usr/bin/env python3\nimport json; print('v1'); exit(2)";
        let sandbox = approved(&[".ai4j/g.py"], &[(".ai4j/g.py", guard)]);
        sandbox.feed(sandbox.program("sh").args(["-c", line]), "").success();
        assert_blocks_with(&sandbox, "v1", line);
    }
}

#[test]
fn a_worktrees_hook_gets_the_approved_files_of_the_main_checkout() {
    let by_git = ". \"$(git rev-parse --git-common-dir)/../.ai4j/lib.sh\"";
    for is_named in [true, false] {
        let mut sandbox = Sandbox::new();
        let lib = sandbox.path(".ai4j/lib.sh");
        let command =
            if is_named { format!("sh {}", lib.display()) } else { "sh .ai4j/g.sh".into() };
        sandbox.ai4j(json!({"preToolUse": [{"command": command}]}));
        sandbox.write(".ai4j/g.sh", by_git).write(".ai4j/lib.sh", script("v1")).trust();
        for args in [
            &["init", "-q"][..],
            &["add", "."],
            &["commit", "-qm", "a"],
            &["worktree", "add", "-q", "in"],
        ] {
            sandbox.git(args);
        }
        sandbox.project.push("in");
        assert_eq!(sandbox.shell("ls").notice(), "");
        fs::write(&lib, CHANGED).unwrap();
        for system in System::capable() {
            let is_approved = is_named || system == System::Mounts;
            assert_says!(
                system.blocks(&sandbox, "ls"),
                if is_approved { "v1" } else { "has changed" }
            );
        }
        assert!(!sandbox.exists("~/changed"));
    }
}

#[test]
fn an_ai4j_hook_runs_as_approved_too() {
    let sandbox = running("sh .ai4j/w.sh .ai4j/g.sh");
    sandbox.write(".ai4j/w.sh", "exec sh \"$1\"").write(".ai4j/g.sh", script("v1"));
    sandbox.write("~/.ai4j/trusted-dirs.txt", sandbox.project.to_str().unwrap()).shell("ls");
    assert_blocks_with(sandbox.write(".ai4j/g.sh", CHANGED), "v1", "");
}
