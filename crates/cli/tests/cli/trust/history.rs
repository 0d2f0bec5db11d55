//! Several approvals of one workspace, and what is stored of them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use hookgate_core::digest;
use serde_json::{Value, json};

use super::{assert_runs, guarded, running, script, settle};
use crate::assert_says;
use crate::support::{BINARY, Sandbox, bash};

fn stored(sandbox: &Sandbox, name: &str) -> Vec<PathBuf> {
    let mut find = sandbox.program("find");
    let found = sandbox.feed(find.arg(sandbox.path("~/.hookgate")).args(["-name", name]), "");
    found.stdout.lines().map(Into::into).collect()
}

#[test]
fn no_hooks_that_were_approved_earlier_do_not_come_back() {
    let sandbox = Sandbox::new();
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"command": ".hookgate/g.sh"}]}]}});
    sandbox.trust().write(".hookgate/hooks.json", hooks.to_string());
    sandbox.write(".hookgate/g.sh", script("v1")).trust();
    fs::remove_dir_all(sandbox.path(".hookgate")).unwrap();
    assert_runs(&sandbox, "v1");
}

#[test]
fn only_the_user_goes_back_to_an_earlier_version() {
    let sandbox = guarded();
    sandbox.git(&["init", "-qb", "old"]);
    let commit =
        || ["add .", "commit -qm hooks"].map(|it| sandbox.git(&Vec::from_iter(it.split(' '))));
    commit();
    sandbox.trust().git(&["switch", "-qc", "new"]);
    sandbox.write(".ai4j/guard.sh", "grep -q deploy && echo v2 >&2 && exit 2; exit 0");
    sandbox.write(".hookgate/hooks.json", r#"{"builtins": {"protect": {"paths": ["plans.txt"]}}}"#);
    commit();
    sandbox.trust().write("plans.txt", "").git(&["switch", "-q", "old"]);

    assert_says!(sandbox.shell("ls").notice(), "have changed");
    assert_eq!(sandbox.shell("deploy").blocked().as_deref(), Some("v2"));
    assert_says!(sandbox.shell("cat plans.txt").blocked(), "plans.txt");
    assert_says!(sandbox.run(&["trust"]).stdout, "This version was approved before");
    assert_runs(sandbox.trust(), "v1");

    // A revocation forgets them all.
    sandbox.run(&["trust", "--revoke", "."]).success();
    sandbox.trust().git(&["switch", "-q", "new"]);
    assert!(!sandbox.run(&["trust"]).stdout.contains("approved before"));
}

#[test]
fn approved_copies_share_unchanged_files() {
    let sandbox = guarded();
    sandbox.write(".ai4j/lib.sh", "true").trust().write(".ai4j/guard.sh", script("v2")).trust();
    let inodes =
        |name| Vec::from_iter(stored(&sandbox, name).iter().map(|it| it.metadata().unwrap().ino()));
    assert!(matches!(inodes("lib.sh")[..], [a, b] if a == b));
    assert!(matches!(inodes("guard.sh")[..], [a, b] if a != b));

    // A damaged file is not shared again.
    fs::write(&stored(&sandbox, "lib.sh")[0], "damaged").unwrap();
    sandbox.write(".ai4j/guard.sh", script("v3")).trust().write(".ai4j/guard.sh", "");
    assert_runs(&sandbox, "v3");
}

#[test]
fn the_caches_of_folders_that_are_gone_are_swept() {
    let sandbox = guarded();
    sandbox
        .write("../gone/.ai4j/workspace.json", "{}")
        .write("../stays/.ai4j/workspace.json", "{}");
    for folder in ["../gone", "../stays"] {
        sandbox.claude_in(&sandbox.path(folder), "PreToolUse", bash("ls")).success();
    }
    fs::remove_dir_all(sandbox.path("../gone")).unwrap();
    sandbox.claude("SessionStart", json!({})).success();
    let labels = stored(&sandbox, "folder").into_iter().map(|it| fs::read_to_string(it).unwrap());
    let mut folders: Vec<PathBuf> = labels.map(Into::into).collect();
    folders.sort();
    assert_eq!(folders, [sandbox.project.clone(), sandbox.root.join("stays")]);
}

#[test]
fn another_build_does_not_use_this_ones_cache() {
    let sandbox = guarded();
    settle(sandbox.trust());
    let memo = || fs::read(&stored(&sandbox, "present")[0]).unwrap();
    let before = memo();
    sandbox.run(&["list"]).success();
    assert_eq!(memo(), before);

    sandbox.feed(sandbox.program("cp").args([BINARY, "../other"]), "").success();
    sandbox.feed(sandbox.program(sandbox.path("../other")).arg("list"), "").success();
    assert_ne!(memo(), before);
}

/// Stores an approval as release 0.1 did, of `manifest` with the files `pinned` as they are now.
fn approve_as_first_release(sandbox: &Sandbox, mut manifest: Value, pinned: &[&str]) {
    for name in pinned {
        let bytes = sandbox.read(name);
        manifest["files"][name] = json!({"sha256": digest::sha256(&bytes)});
        if bytes.starts_with("#!") {
            manifest["files"][name]["executable"] = true.into();
        }
    }
    let (root, id) = (sandbox.project.to_str().unwrap(), digest::key(manifest.to_string()));
    let pins = format!("~/.hookgate/trust/{}", digest::key(root));
    let record = json!({"format": 1, "workspace": root, "by_ai4j": false, "approved": [id]});
    sandbox.write(&format!("{pins}/record.json"), record.to_string());
    sandbox.write(&format!("{pins}/{id}/manifest.json"), manifest.to_string());
    for name in pinned {
        sandbox.write(&format!("{pins}/{id}/files/{name}"), sandbox.read(name));
    }
    sandbox.write("~/.hookgate/trusted-dirs.txt", root);
}

#[test]
fn an_approval_of_the_first_release_needs_no_new_review() {
    let manifest = |command: &str, scripts: Value| {
        let entry = json!({"source": "ai4j", "event": "pre_tool_use", "command": command});
        json!({"format": 1, "entries": [entry], "scripts": scripts})
    };
    let assert_trusted = |sandbox: &Sandbox, version| {
        assert_says!(sandbox.run(&["trust"]).stdout, "Already trusted");
        assert_runs(sandbox, version);
    };

    // It pinned installed tools.
    let tool = "node_modules/.bin/guard";
    let sandbox = running(tool);
    approve_as_first_release(
        sandbox.write(tool, script("v1")),
        manifest(tool, json!({tool: tool})),
        &[tool],
    );
    assert_trusted(&sandbox, "v1");
    assert_trusted(sandbox.write(tool, script("v2")), "v2");

    // It did not pin a wrapper's argument.
    let sandbox = running("sh w.sh g.sh");
    sandbox.write("w.sh", "exec sh \"$1\"").write("g.sh", script("v1"));
    approve_as_first_release(
        &sandbox,
        manifest("sh w.sh g.sh", json!({"w.sh": "w.sh"})),
        &["w.sh"],
    );
    assert_trusted(&sandbox, "v1");
    assert_runs(sandbox.write("w.sh", ""), "v1");

    // It did not record the text of an `if`.
    let (sandbox, command) = (Sandbox::new(), "echo v1 >&2; exit 2");
    let hook = json!({"command": command, "if": "Bash(ls *)"});
    sandbox.write(
        ".hookgate/hooks.json",
        json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string(),
    );
    let entry = json!({"source": "claude", "event": "pre_tool_use", "command": command, "conditional": true});
    approve_as_first_release(&sandbox, json!({"format": 1, "entries": [entry]}), &[]);
    assert_trusted(&sandbox, "v1");
}
