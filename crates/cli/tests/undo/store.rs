//! The store: its format, its limits, and what happens when it cannot be used.

use std::fs;

use serde_json::{Value, json};

use super::Project;
use super::tree::{Item, tree};
use crate::assert_says;
use crate::support::bash;

/// The SHA-256 of `hello` and a line feed.
const HELLO: &str = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03";

impl Project {
    /// The files of the store whose path there has `part`.
    fn stored(&self, part: &str) -> Vec<(String, Vec<u8>)> {
        let files = tree(&self.path("~/.hookgate/undo")).into_iter().filter_map(|(path, item)| {
            let Item::File(_, content) = item else { return None };
            Some((format!("~/.hookgate/undo/{}", path.display()), content))
        });
        files.filter(|(path, _)| path.contains(part)).collect()
    }
}

/// A change that breaks this test needs a new format and a migration.
#[test]
fn format_1_is_written_and_read() {
    let project = Project::with("echo hello > a; chmod 640 a; mkdir -m 750 dir; ln -s a link");
    let before = project.tree();
    project.script("rm -r a dir link");
    let at = |name: &str| project.path(name);
    let time = json!({ "secs_since_epoch": 4_000_000_000_u64, "nanos_since_epoch": 0 });
    let entry = json!({
        "id": "0123456789", "agent": "claude", "tool": "Bash", "summary": "make",
        "result_id": "abcdefabcd", "project": project.project, "began": time, "ended": time,
        "finished": true,
        "changes": [
            { "path": at("a"), "before": { "file": { "sha256": HELLO, "mode": 0o640 } }, "after": null },
            { "path": at("dir"), "before": { "folder": { "mode": 0o750 } }, "after": null },
            { "path": at("link"), "before": { "link": { "target": "a" } }, "after": null },
        ],
    });
    let key = project
        .feed(
            project.program("python3").arg("-c").arg(
                "import hashlib, os; print(hashlib.sha256(os.getcwdb()).hexdigest()[:32], end='')",
            ),
            "",
        )
        .stdout;
    let entries = format!("~/.hookgate/undo/projects/{key}/entries");
    let object =
        (format!("~/.hookgate/undo/objects/5/{}", &HELLO[1..]), b"\x06\0\0\0\x60hello\n".to_vec());

    assert_eq!(project.read("~/.hookgate/undo/format"), "1\n");
    assert_eq!(project.stored("objects"), std::slice::from_ref(&object));
    let mut written: Value =
        project.read(&format!("{entries}/{}.json", project.id(0))).parse().unwrap();
    for key in ["id", "result_id", "began", "ended"] {
        written[key] = entry[key].clone();
    }
    assert_eq!(written, entry);

    project.sh("rm -r ~/.hookgate/undo").write("~/.hookgate/undo/format", "1\n");
    project
        .write(&object.0, object.1)
        .write(&format!("{entries}/0123456789.json"), entry.to_string());
    project.undo(&[]).success();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_newer_format_is_left_alone() {
    let project = Project::with("echo 1 > a");
    project.write("~/.hookgate/undo/format", "2\n").write("~/.hookgate/undo/objects/0/new", "");
    project.claude("SessionStart", json!({})).success();
    project.script("rm a");

    assert_says!(project.undo(&[]).stderr, "format 2", "upgrade");
    assert_says!(project.run(&["doctor"]).stdout, "format 2");
    assert_eq!(project.stored("objects").len(), 1);
}

#[test]
fn it_is_private_and_holds_each_content_once() {
    let project = Project::with("echo 1 | tee a b; mkdir ../other; cp a ../other");
    project
        .script("cp a c")
        .claude_in(&project.root.join("other"), "PreToolUse", bash("make"))
        .success();

    assert_eq!(project.stored("objects").len(), 1);
    project.sh(r#"test -z "$(find ~/.hookgate/undo -perm -040 -o -perm -004)""#);
}

#[test]
fn a_fault_never_blocks_and_the_user_is_told_once() {
    let project = Project::with("");
    project.write("~/.hookgate/undo", "in the way");
    let [first, second] = [(); 2].map(|()| project.shell("make"));
    assert_eq!(first.blocked(), None);
    assert_says!(first.notice(), "undo is not recording");
    assert_eq!(second.json(), Value::Null);
}

#[test]
fn a_store_that_is_damaged_or_removed_in_a_session_begins_again() {
    let project = Project::with("echo 1 | tee a b c");
    let interrupted = project.begin();
    let (journal, mut bytes) = project.stored("journal").remove(0);
    bytes[20] ^= 1;
    project.signal_residents("SIGKILL");
    project.write(&journal, bytes);
    project.end(interrupted);
    assert!(project.history().is_empty());
    project.assert_undoes(|it| it.script("rm a"));

    project.write(&project.stored("entries")[0].0, "{");
    assert_says!(project.run(&["undo", "--list"]).stderr, "skipped the damaged entry");

    fs::remove_dir_all(project.path("~/.hookgate/undo")).unwrap();
    project.assert_undoes(|it| it.script("rm b"));
}

impl Project {
    fn set(&self, undo: Value) -> &Self {
        self.write("~/.hookgate/hooks.json", json!({ "builtins": { "undo": undo } }).to_string());
        self
    }

    fn store_size(&self) -> usize {
        self.stored("").iter().map(|(_, content)| content.len()).sum()
    }
}

/// A line that fills each file with 100 kB that cannot be compressed.
fn fill(files: &str) -> String {
    format!("for file in {files}; do head -c 100000 /dev/urandom > $file; done")
}

#[test]
fn the_oldest_entries_make_room() {
    let project = Project::with(&fill("a"));
    project.set(json!({ "maxBytes": 1_000_000 }));
    let mut trees = Vec::new();
    for _ in 0..25 {
        trees.push(project.tree());
        assert!(project.script(&fill("a")).store_size() <= 1_000_000);
    }
    let kept = project.list().len();
    assert!((5..10).contains(&kept), "{kept}");
    for tree in trees.iter().rev().take(kept) {
        project.undo(&[]).success();
        assert_eq!(&project.tree(), tree);
    }
}

#[test]
fn a_turn_whose_first_calls_were_dropped_is_undone_only_in_part() {
    let project = Project::with(&fill("a"));
    project.set(json!({ "maxBytes": 1_000_000 }));
    project.prompt();
    (0..12).for_each(|_| _ = project.script(&fill("a")));
    let ran = project.undo(&["--turn"]);
    assert_eq!(ran.code, Some(1));
    assert_says!(ran.stdout, "Undone in part");
    assert_says!(ran.stderr, "the oldest of these calls were dropped");
    project.assert_undoes(|it| it.script("touch b"));
}

#[test]
fn old_entries_go_with_their_contents() {
    let project = Project::with("echo old > a; echo new > b");
    project.script("rm a");
    let (file, json) = project.stored("entries").remove(0);
    let mut entry: Value = serde_json::from_slice(&json).unwrap();
    let ended = &mut entry["ended"]["secs_since_epoch"];
    *ended = json!(ended.as_u64().unwrap() - 15 * 24 * 3600);
    project.write(&file, entry.to_string());
    // Without that file the last sweep is long ago.
    project.script("rm b").sh("rm ~/.hookgate/undo/usage").prompt().script("true");

    assert_eq!(project.history(), ["deleted b"]);
    assert_eq!(project.stored("objects").len(), 1);
}

#[test]
fn a_project_that_does_not_fit_falls_back_to_named_paths_with_one_notice() {
    let project = Project::with(&fill("a b c d e f g h i j k l"));
    project.set(json!({ "maxBytes": 1_000_000 }));
    assert_says!(project.shell("ls").notice(), "too large", "only the paths that a call names");
    assert_eq!(project.shell("ls").notice(), "");
    assert_says!(project.run(&["doctor"]).stdout, "too large");

    project.assert_undoes(|it| it.call("rm a"));
    project.call("rm b c d e f g");
    assert!(
        project.history()[0].ends_with("deleted e, deleted f (not saved), deleted g (not saved)")
    );

    project.claude("SessionStart", json!({})).success();
    project.assert_undoes(|it| it.script("rm h"));
}

#[test]
fn a_call_that_outgrows_the_store_can_still_be_undone() {
    let project = Project::with(&fill("a b"));
    project.set(json!({ "maxBytes": 1_000_000 }));
    let before = project.tree();
    project.script(&format!("rm a; {}", fill("b $(seq 30)")));
    assert!(project.store_size() <= 1_000_000);

    project.undo(&[]).success();
    assert_eq!(project.tree(), before);
}

#[test]
fn it_can_be_switched_off() {
    let project = Project::with("echo 1 > a");
    project.set(json!(false)).prompt().script("rm a");
    assert!(!project.exists("~/.hookgate/undo") && project.residents().is_empty());
    assert_says!(project.run(&["doctor"]).stdout, "Undo: off");
}
