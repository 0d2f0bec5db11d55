//! Calls between vocabularies.

use hookgate_core::ToolCall;
use hookgate_core::format::{ai4j, claude, gajae};
use hookgate_core::vocabulary::Field;
use serde_json::{Value, json};

#[test]
fn an_edit_survives_the_way_through_every_format() {
    let input =
        json!({"file_path": "/a", "old_string": "x", "new_string": "y", "replace_all": true});
    let call = ToolCall::spelled(&claude::VOCABULARY, "Edit", input);
    let module = call.translated(&gajae::VOCABULARY);
    assert_eq!(
        Value::from(module.input.clone()),
        json!({"path": "/a", "edits": [{"old_text": "x", "new_text": "y", "all": true}]})
    );
    assert_eq!(*module.translated(&ai4j::VOCABULARY).translated(&claude::VOCABULARY), call);
}

#[test]
fn several_edits_are_shown_joined_and_cannot_be_rewritten_so() {
    let edits = json!([{"old_text": "a", "new_text": "b"}, {"old_text": "c", "new_text": "d"}]);
    let call = ToolCall::new("edit", json!({"path": "/a", "edits": edits}));
    let flat = call.translated(&claude::VOCABULARY).into_owned();
    assert_eq!(flat.input["new_string"], "b\nd");

    let moved = call.rewritten(&flat.clone().with(Field::Path, "/b")).unwrap();
    assert_eq!(Value::from(moved.input), json!({"path": "/b", "edits": edits}));
    assert!(call.rewritten(&flat.with(Field::NewText, "z")).is_err());
}

#[test]
fn a_stray_argument_cannot_pose_as_the_real_one() {
    for input in [
        json!({"path": "/decoy", "file_path": "/real"}),
        json!({"file_path": "/real", "path": "/decoy"}),
    ] {
        let call = ToolCall::spelled(&claude::VOCABULARY, "Read", input);
        assert_eq!(call.translated(&ai4j::VOCABULARY).path(), Some("/real"));
    }
}
