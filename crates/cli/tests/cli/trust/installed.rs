//! Installed tools are pinned only if git tracks them.

use std::fs;
use std::os::unix::fs::symlink;

use super::{assert_runs, running, script};
use crate::assert_says;
use crate::support::Sandbox;

fn with_npm_tool() -> Sandbox {
    let sandbox = running("node_modules/.bin/guard");
    sandbox.write("node_modules/guard/cli.sh", script("v1")).write("node_modules/.bin/other", "");
    symlink("../guard/cli.sh", sandbox.path("node_modules/.bin/guard")).unwrap();
    sandbox.git(&["init", "-q"]);
    sandbox
}

#[test]
fn an_updated_tool_runs_and_is_no_change() {
    let sandbox = with_npm_tool();
    assert_says!(sandbox.run(&["trust", "--dir", "."]).stdout, "guard is an installed tool");
    fs::remove_dir_all(sandbox.path("node_modules")).unwrap();
    sandbox.write("node_modules/.bin/guard", script("v2"));
    assert_eq!(sandbox.shell("ls").notice(), "");
    assert_runs(&sandbox, "v2");

    for (tool, marker) in [
        (".venv/bin/guard", ".venv/any"),
        ("env3/bin/guard", "env3/pyvenv.cfg"),
        ("vendor/bin/guard", "vendor/autoload.php"),
        ("web/node_modules/.bin/guard", "web/any"),
    ] {
        // The tool is not even installed at first.
        let sandbox = running(tool);
        sandbox.trust().write(marker, "").write(tool, script("v2"));
        assert_eq!(sandbox.shell("ls").notice(), "", "{tool}");
        assert_runs(&sandbox, "v2");
    }
}

#[test]
fn a_hook_folders_own_packages_are_not_pinned() {
    let sandbox = running("sh .ai4j/g.sh");
    sandbox.write(".ai4j/g.sh", "sh .ai4j/node_modules/a/b.sh");
    sandbox.write(".ai4j/node_modules/a/b.sh", script("v1")).trust();
    assert_runs(sandbox.write(".ai4j/node_modules/a/b.sh", script("v2")), "v2");
}

#[test]
fn a_tool_that_git_tracks_is_pinned() {
    let sandbox = with_npm_tool();
    sandbox.git(&["add", "."]);
    sandbox.trust().write("node_modules/guard/cli.sh", script("v2"));
    assert_runs(&sandbox, "v1");
    sandbox.git(&["rm", "-rqf", "--cached", "node_modules"]);
    assert_runs(sandbox.write("node_modules/guard/cli.sh", script("v3")), "v1");
}

#[test]
fn a_tool_that_a_pull_brings_does_not_run() {
    let sandbox = running("node_modules/.bin/guard");
    sandbox.git(&["init", "-q"]);
    sandbox.trust().write("node_modules/.bin/guard", script("pulled")).git(&["add", "."]);
    assert_says!(sandbox.shell("ls").blocked(), "was not there when the hooks were approved");
}

#[test]
fn a_package_of_the_project_itself_is_pinned() {
    let sandbox = running("node_modules/.bin/guard");
    sandbox.write("packages/guard.sh", script("v1")).write("node_modules/.bin/other", "");
    symlink("../../packages/guard.sh", sandbox.path("node_modules/.bin/guard")).unwrap();
    assert_runs(sandbox.trust().write("packages/guard.sh", script("v2")), "v1");
}
