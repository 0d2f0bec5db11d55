//! The four tools, and the question before three of them.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::assert_says;
use crate::sandbox::Sandbox;
use crate::server::{Reply, WIRES, bash, calls, say};

fn edit(path: &str, edits: &[(&str, &str)]) -> (&'static str, Value) {
    let edits = edits.iter().map(|(old, new)| json!({ "old_text": old, "new_text": new }));
    ("edit", json!({ "path": path, "edits": edits.collect::<Value>() }))
}

#[test]
fn the_tools_work_in_order() {
    let all = calls(&[
        ("write", json!({ "path": "src/a.txt", "content": "one\ntwo\nthree\n" })),
        edit("src/a.txt", &[("two", "2"), ("three", "3")]),
        ("read", json!({ "path": "src/a.txt", "offset": 2, "limit": 1 })),
        ("bash", json!({ "command": "echo oops >&2; cat a.txt; exit 3", "cwd": "src" })),
        ("bash", json!({ "command": "echo -n $OPENAI_API_KEY$ANTHROPIC_API_KEY" })),
    ]);
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [all.clone(), say("Done.")]);
        assert_eq!(sandbox.run(&["--yes", "-p", "Go."], "").code, Some(0));
        let expected = [
            ("Wrote 14 bytes.", false),
            ("Edited.", false),
            ("2\n", false),
            ("Exit code 3\noops\none\n2\n3\n", true),
            ("(no output)", false),
        ];
        assert_eq!(sandbox.model.last().results, expected.map(|(text, is)| (text.into(), is)));
    }
}

#[test]
fn an_edit_keeps_the_rest_of_a_file_as_it_is() {
    let sandbox = Sandbox::new([calls(&[edit("a", &[("b\nc", "B\nC")])]), say("Done.")]);
    sandbox.write("a", "\u{feff}a\r\nb\r\nc\r\n");
    fs::set_permissions(sandbox.path("a"), Permissions::from_mode(0o751)).unwrap();
    sandbox.run(&["--yes", "-p", "Go."], "");
    assert_eq!(sandbox.read("a"), "\u{feff}a\r\nB\r\nC\r\n");
    assert_eq!(sandbox.path("a").metadata().unwrap().permissions().mode() & 0o777, 0o751);
}

#[test]
fn a_bad_call_is_an_error_for_the_model_and_changes_nothing() {
    let half =
        json!({ "path": "a", "edits": [{ "old_text": "y", "new_text": "" }, { "old_text": "x" }] });
    let (bad, errors): (Vec<_>, Vec<_>) = [
        (edit("a", &[("y", "z"), ("x", "z")]), "occurs 2 times"),
        (edit("a", &[("missing", "z")]), "occurs 0 times"),
        (edit("a", &[("", "z")]), "is empty"),
        (("edit", half), "needs `old_text` and `new_text`"),
        (("write", json!({ "path": "a" })), "`content` must be a text"),
        (("write", json!({ "path": ".", "content": "" })), "not a file"),
        (("read", json!({ "path": "nowhere" })), "nowhere: No such file"),
        (("read", json!({ "path": "binary" })), "UTF-8"),
        (("bash", json!({ "command": ["ls"] })), "`command` must be a text"),
        (("bash", json!({ "command": "sleep 300", "timeout": 0.1 })), "killed after 100ms"),
        (("bash", json!({ "command": "yes" })), "too much output"),
        (("fly", json!({})), "no tool called `fly`"),
    ]
    .into_iter()
    .unzip();
    let cut = vec![("write".into(), r#"{"path": "a", "content": "cut of"#.into())];
    let sandbox = Sandbox::new([calls(&bad), Reply::Answer(String::new(), cut, 1), say("Oh.")]);
    sandbox.write("a", "x x y").write("binary", b"\xff\xfe").run(&["--yes", "-p", "Go."], "");

    let results = sandbox.model.last().results;
    assert_eq!(results.len(), errors.len() + 1);
    for ((text, is_error), error) in results.iter().zip(errors.iter().chain(&["no JSON object"])) {
        assert!(is_error);
        assert_says!(text, error);
    }
    assert_eq!(sandbox.read("a"), "x x y");
}

#[test]
fn a_long_result_is_cut_after_hooks_have_seen_all_of_it() {
    let sandbox = Sandbox::new([bash("seq 100000"), say("Long.")]);
    sandbox.hooks(&[("PostToolUse", "cat > seen")]).run(&["--yes", "-p", "Go."], "");
    let (result, _) = &sandbox.model.last().results[0];
    assert!(result.len() < 51_000 && result.ends_with("\n100000\n"));
    assert_says!(result, "bytes are left out");
    assert_says!(sandbox.read("seen"), r"\n50000\n");
}

#[test]
fn commands_and_changes_are_shown_and_asked_about_and_reading_is_not() {
    let all = calls(&[
        ("read", json!({ "path": "a" })),
        ("bash", json!({ "command": "touch yes" })),
        ("write", json!({ "path": "no", "content": "one\ntwo\n" })),
        edit("a", &[("old", "new")]),
    ]);
    let sandbox = Sandbox::new([all, say("Done.")]);
    let mut user = sandbox.write("a", "old").at_terminal(&["-p", "Go."]);
    user.sees("command: touch yes").answers("Allow this? [y/N]", "y");
    user.sees("| one\n  | two").answers("[y/N]", "").sees("new_text: new").answers("[y/N]", "yep");
    assert_eq!(user.finish().stderr.matches("[y/N]").count(), 3);
    assert!(sandbox.exists("yes") && !sandbox.exists("no") && sandbox.read("a") == "old");
    assert_eq!(sandbox.model.last().results[2], ("The user declined this call.".into(), true));
}

#[test]
fn a_pipe_cannot_consent() {
    let sandbox = Sandbox::new([bash("touch ran"), say("Pity.")]);
    assert_says!(sandbox.run(&["-p", "Go."], "y\n").stderr, "--yes");
    assert!(!sandbox.exists("ran"));
}
