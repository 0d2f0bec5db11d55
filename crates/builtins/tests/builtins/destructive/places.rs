//! What counts as the project, on a real disk.

use std::fs;
use std::path::Path;

use hookgate_core::{Context, ToolCall};
use serde_json::json;
use tempfile::TempDir;

use super::{context, ruling_on};

/// A home folder that holds these files.
fn home(files: &[&str]) -> TempDir {
    let home = TempDir::new().unwrap();
    for file in files.iter().map(|file| home.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    home
}

#[track_caller]
fn check(cx: &Context, table: &[(&str, &str)]) {
    for (line, expected) in table {
        assert_eq!(ruling_on(&ToolCall::shell(line), cx), *expected, "{line}");
    }
}

#[test]
fn the_project_is_the_enclosing_repository() {
    let home = home(&["repo/.git/HEAD", "repo/web/x"]);
    check(
        &context(&home, home.path().join("repo/web")),
        &[
            ("rm -rf ../api/build", "pass"),
            ("rm -rf \"$(git rev-parse --show-toplevel)/build\"", "pass"),
            ("rm -rf \"$(git rev-parse --show-toplevel)\"", "delete-project"),
            ("rm -rf ..", "delete-project"),
            ("rm -rf ../.git", "delete-git"),
            // The home folder is no scratch, even where it lies in a temporary folder.
            ("rm -rf ../../other", "delete-outside"),
        ],
    );
}

#[test]
fn the_home_folder_is_never_the_project() {
    let home = home(&[".git/HEAD", "notes/x", "repo/.git/HEAD"]);
    check(
        &context(&home, &home),
        &[("rm -rf notes", "delete-outside"), ("rm -rf *", "delete-home")],
    );
    let notes = context(&home, home.path().join("notes"));
    check(&notes, &[("rm -rf old", "pass"), ("rm -rf ../repo", "delete-outside")]);
    let moved = Context { cwd: home.path().join("repo"), ..context(&home, &home) };
    check(&moved, &[("rm -rf build", "pass"), ("rm -rf .git", "delete-git")]);
}

#[test]
fn a_project_in_a_temporary_folder_is_no_scratch() {
    check(
        &context("/home/dev", "/tmp/work/app"),
        &[
            ("rm -rf /tmp/*", "delete-project"),
            ("rm -rf ../other", "delete-outside"),
            ("cd .. && rm -rf other", "delete-outside"),
            ("rm -rf /tmp/work/scratch ../app/build", "pass"),
            ("cd /tmp && rm -rf x", "pass"),
            ("d=$(mktemp -d); rm -rf \"$d\" /tmp/$$", "pass"),
        ],
    );
}

#[test]
fn a_line_runs_in_the_folder_that_the_call_names() {
    let call = |cwd| ToolCall::new("bash", json!({ "command": "rm -rf *", "cwd": cwd }));
    assert_eq!(ruling_on(&call("build"), &super::usual_context()), "pass");
    assert_eq!(ruling_on(&call("~"), &super::usual_context()), "delete-home");
}

#[test]
fn checkout_prefers_a_branch_to_a_file() {
    let refs = ["app/.git/refs/heads/docs", "app/.git/refs/heads/next.js"];
    let home = home(&[refs[0], refs[1], "app/docs/x", "app/src/x"]);
    check(
        &context(&home, home.path().join("app")),
        &[
            ("git checkout docs", "pass"),
            ("git checkout next.js", "pass"),
            ("git checkout src", "git-discard"),
        ],
    );
}

#[test]
fn a_link_is_followed_where_rm_would_follow_it() {
    let home = home(&["app/x", "photos/2020/x"]);
    let link = std::process::Command::new("ln")
        .args(["-s", "../photos", "app/link"])
        .current_dir(&home)
        .status();
    assert!(link.unwrap().success());
    check(
        &context(&home, home.path().join("app")),
        &[
            ("rm -rf link", "pass"),
            ("rm -rf link/", "delete-outside"),
            ("rm -rf link/2020", "delete-outside"),
            ("cd link && rm -rf *", "delete-outside"),
        ],
    );
}

#[test]
fn windows_paths_compare_without_case_in_every_spelling() {
    let environment = hookgate_shell::Environment::new(
        Path::new(r"C:\Users\Dev\app"),
        Path::new(r"C:\Users\Dev"),
    );
    for line in ["rm -r ..", "rm -r /c/users/dev", "rm -r 'c:/USERS/Dev'", r"rd /s C:\Users\dev"] {
        let access = hookgate_shell::analyze(line, &environment).unwrap().accesses.pop().unwrap();
        assert!(access.path.may_be(&environment.home), "{line}: {}", access.path);
    }
}

#[test]
fn set_e_ends_a_script_at_a_cd_that_fails() {
    let home = home(&["app/.git/HEAD"]);
    let cx = context(&home, home.path().join("app"));
    let stopped = [
        "set -euo pipefail\n./gen.sh\ncd gen\nrm -rf *",
        "set -o pipefail -o errexit; cd gen; rm -rf *",
        "bash --norc -e -c 'cd gen; rm -rf *'",
        "sh -ec 'cd gen; rm -rf *' && ls",
        "printf '#!/bin/sh -e\\ncd gen; rm -rf *' > a.sh; ./a.sh",
        "set -e; (cd gen; rm -rf *)",
        "set -e; clean() { cd gen; rm -rf *; }; clean",
        "set -e; if make; then cd gen; rm -rf *; fi",
        "set -e; make && { cd gen; rm -rf *; }",
        "set -e; v=$(date); trap 'echo done' EXIT; cd gen; rm -rf *",
    ];
    let not_stopped = [
        "set -e; set +e; cd gen; rm -rf *",
        "set -e; set +o errexit; cd gen; rm -rf *",
        "set -- -e; cd gen; rm -rf *",
        "(set -e); cd gen; rm -rf *",
        "if test -f a; then set -e; fi; cd gen; rm -rf *",
        "bash +e -c 'cd gen; rm -rf *' -e",
        "set -e; cd gen && ls; rm -rf *",
        "set -e; cd gen || true; rm -rf *",
        "set -e; ./gen.sh && cd gen; rm -rf *",
        "set -e; ! cd gen; rm -rf *",
        "set -e; if cd gen; then ls; fi; rm -rf *",
        "set -e; (cd gen; rm -rf *) || true",
        "set -e; clean() { cd gen; rm -rf *; }; if clean; then ls; fi",
        "set -e; out=$(cd gen; rm -rf *)",
        "set -e; bash -c 'cd gen; rm -rf *'",
        "set -e; su -c 'cd gen; rm -rf *'",
        "set -e; echo 'cd gen; rm -rf *' | sudo -s",
        "set -e; pwsh -c 'cd gen; Remove-Item -Recurse *'",
        "set -e; cmd /c 'cd gen & rd /s /q .'",
        "set -e; trap 'rm -rf *' EXIT; cd gen",
    ];
    check(&cx, &stopped.map(|line| (line, "pass")));
    check(&cx, &not_stopped.map(|line| (line, "delete-project")));
}
