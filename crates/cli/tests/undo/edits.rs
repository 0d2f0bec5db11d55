//! Edits that the user or the agent's own hooks make around a call.

use std::fs::OpenOptions;
use std::io::Write;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::Project;
use crate::assert_says;
use crate::support::{bash, eventually};

const TRANSCRIPT: &str = "~/transcript.jsonl";
/// More than hookgate allows for an event to arrive or for a command to stop.
const A_WHILE: Duration = Duration::from_millis(1200);

fn edit(path: &str) -> Value {
    json!({ "tool_name": "Write", "tool_input": { "file_path": path, "content": "x" } })
}

impl Project {
    /// Begins a call that has a transcript. The rows here are those of Claude Code 2.1.
    fn begin_noted(&self, mut fields: Value) -> Value {
        fields["transcript_path"] = json!(self.path(TRANSCRIPT));
        let call = self.begin_with(fields);
        let block = json!({ "type": "tool_use", "id": call["tool_use_id"] });
        self.note(json!({ "type": "assistant", "message": { "content": [block] } }));
        call
    }

    fn note_start(&self, call: &Value) -> &Self {
        self.note(json!({ "type": "call-started", "toolUseId": call["tool_use_id"] }))
    }

    fn note_end(&self, call: &Value) -> &Self {
        let block = json!({ "type": "tool_result", "tool_use_id": call["tool_use_id"] });
        self.note(json!({ "type": "user", "message": { "content": [block] } }))
    }

    fn note(&self, mut row: Value) -> &Self {
        row["timestamp"] = humantime::format_rfc3339_nanos(SystemTime::now()).to_string().into();
        let file = OpenOptions::new().create(true).append(true).open(self.path(TRANSCRIPT));
        writeln!(file.unwrap(), "{row}").unwrap();
        self
    }

    fn ask(&self, call: &Value) -> &Self {
        let fields = json!({ "tool_name": call["tool_name"], "tool_input": call["tool_input"] });
        self.claude("PermissionRequest", fields).success();
        self
    }

    /// Runs the user's `line` while a call waits, and lets the resident process see it.
    fn meanwhile(&self, line: &str) -> &Self {
        let objects = || super::tree::tree(&self.path("~/.hookgate/undo/objects")).len();
        let before = objects();
        self.sh(line);
        assert!(eventually(|| objects() > before));
        self.pause(2 * A_WHILE)
    }

    fn pause(&self, time: Duration) -> &Self {
        sleep(time);
        self
    }
}

#[test]
fn edits_while_a_call_waits_for_permission_are_not_the_call_s() {
    let project = Project::with("echo 1 | tee mine both gone theirs");
    let mut call = project.begin();
    let edited = project.ask(&call).meanwhile("rm gone; echo 2 | tee mine both new").tree();
    call["duration_ms"] = 50.into();
    project.sh("echo 3 | tee both theirs").end(call);

    assert_eq!(project.history(), ["changed both, changed theirs"]);
    project.undo(&[]).success();
    assert_eq!(project.tree(), edited);
}

#[test]
fn nor_are_they_a_file_tool_s() {
    let project = Project::with("echo 1 > a");
    let mut call = project.begin_with(edit("a"));
    project.ask(&call).meanwhile("echo mine > a");
    call["duration_ms"] = 5.into();
    project.sh("echo 3 > a").end(call).undo(&[]).success();
    assert_eq!(project.read("a"), "mine\n");
}

#[test]
fn a_long_call_keeps_its_early_changes_and_the_user_is_told_if_its_start_is_unknown() {
    for duration in [json!(60_000), Value::Null] {
        let project = Project::with("echo 1 > a");
        let mut call = project.begin();
        project.ask(&call).meanwhile("echo 2 > a");
        call["duration_ms"] = duration.clone();
        let said = project.end(call).undo(&[]).success().stdout.clone();
        assert_eq!(said.contains("waited for your permission"), duration.is_null());
        assert_eq!(project.read("a"), "1\n");
    }
}

#[test]
fn edits_after_a_refused_call_are_left_alone() {
    for refused in [bash("make"), edit("a")] {
        let project = Project::with("echo 1 | tee a b");
        let call = project.script("rm b").begin_with(refused);
        project.ask(&call).sh("echo mine > a").prompt();
        let id = project.id(0);

        assert_says!(project.undo(&[]).success().stderr.clone(), &id, "left alone: a.");
        assert_says!(project.undo(&[]).stderr, "nothing to undo", &id);
        assert_eq!(project.undo(&[&id]).code, Some(1));
        assert_eq!([project.read("a"), project.read("b")], ["mine\n", "1\n"]);
        project.undo(&[&id, "--force"]).success();
        assert_eq!(project.read("a"), "1\n");
    }
}

#[test]
fn so_are_edits_after_an_interrupted_one() {
    let project = Project::with("echo 1 | tee a b c");
    let call = project.begin_noted(bash("make"));
    project.ask(&call).note_start(&call).sh("rm a; echo 2 > b").note_end(&call);
    project.pause(A_WHILE).sh("echo mine | tee c d").prompt();

    assert_says!(project.undo(&[]).success().stdout.clone(), "left alone: c, d.");
    let contents = ["a", "b", "c", "d"].map(|file| project.read(file));
    assert_eq!(contents, ["1\n", "1\n", "mine\n", "mine\n"]);
}

#[test]
fn what_the_agent_s_own_formatter_does_is_part_of_the_call() {
    let project = Project::with("echo 0 > a");
    let tick = Duration::from_millis(30);
    let formatted_edit = |text: &str| {
        let call = project.begin_noted(edit("a"));
        project.sh(&format!("printf {text} > a")).end(call.clone()).pause(tick).sh("echo ';' >> a");
        call
    };
    // The transcript is written a little later than the next call begins.
    formatted_edit("1");
    project.note_end(&formatted_edit("2"));
    for text in ["1;\n", "0\n"] {
        project.undo(&[]).success();
        assert_eq!(project.read("a"), text);
    }

    project.note_end(&formatted_edit("3")).pause(tick).sh("echo mine >> a");
    assert_says!(project.undo(&[]).stderr, "changed since: a");
}
