//! Which prompts are blocked after a failed command's output was held, given the transcript.

use hookgate_core::{Ruling, Verdict};
use serde_json::{Value, json};

use crate::{Machine, parsed};

fn entry(kind: &str, id: &str, parent: Option<&str>, more: Value) -> Value {
    let mut entry = json!({ "type": kind, "uuid": id, "parentUuid": parent });
    entry.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    entry
}

/// One harmless turn, and then one with two calls at once. The held one is on a side branch.
fn two_turns() -> Vec<Value> {
    vec![
        entry("user", "hello", None, json!({ "promptId": "first" })),
        entry("assistant", "hi", Some("hello"), Value::Null),
        entry("user", "test", Some("hi"), json!({ "promptId": "second" })),
        entry("assistant", "other-call", Some("test"), Value::Null),
        entry("assistant", "held-call", Some("other-call"), json!({ "message": { "id": "held" } })),
        entry("user", "other-result", Some("other-call"), json!({ "promptId": "second" })),
    ]
}

/// Sends an event that hooks would answer with `ruling`, and tells whether the reply blocks.
fn blocks(machine: &Machine, event: &str, ruling: Ruling) -> bool {
    let payload = json!({
        "session_id": "s", "transcript_path": machine.env.home.join("transcript"),
        "prompt_id": "second", "prompt": "Go on", "source": "resume",
        "tool_name": "Bash", "tool_use_id": "held", "error": "output",
    });
    let agent = hookgate_agents::find("claude").unwrap();
    let request = agent.decode(Some(event), payload.to_string().as_bytes(), &machine.env);
    let request = request.unwrap().unwrap();
    let pending = request.pending(&machine.env);
    let response = request
        .admit(&pending)
        .break_value()
        .unwrap_or_else(|| request.encode(request.fit(Verdict::from(ruling), &pending), &pending));
    parsed(response)["decision"] == "block"
}

fn holding(transcript: &[Value]) -> Machine {
    let machine = Machine::new();
    let lines: Vec<_> = transcript.iter().map(Value::to_string).collect();
    std::fs::write(machine.env.home.join("transcript"), lines.join("\n")).unwrap();
    blocks(&machine, "PostToolUseFailure", Ruling::Block("A secret.".into()));
    assert!(blocks(&machine, "PostToolBatch", Ruling::Pass));
    machine
}

#[test]
fn only_a_rewind_to_before_the_turn_lifts_the_block() {
    let after = |entry| [two_turns(), vec![entry]].concat();
    let note = |parent| entry("system", "note", parent, Value::Null);
    for (transcript, is_blocked) in [
        (Vec::new(), true),
        (two_turns()[..2].to_vec(), true),
        (two_turns(), true),
        (after(note(Some("other-result"))), true),
        (
            after(entry("system", "note", None, json!({ "logicalParentUuid": "other-result" }))),
            true,
        ),
        (after(entry("user", "aside", None, json!({ "isSidechain": true }))), true),
        (after(note(Some("hi"))), false),
        (after(note(None)), false),
        (after(json!({ "type": "last-prompt", "leafUuid": "hi", "explicit": true })), false),
    ] {
        let machine = holding(&transcript);
        assert_eq!(
            blocks(&machine, "UserPromptSubmit", Ruling::Pass),
            is_blocked,
            "{transcript:?}"
        );
    }
}

#[test]
fn a_resume_undoes_a_rewind_to_the_very_start() {
    let machine =
        holding(&[two_turns(), vec![entry("system", "note", None, Value::Null)]].concat());
    blocks(&machine, "SessionStart", Ruling::Pass);
    assert!(blocks(&machine, "UserPromptSubmit", Ruling::Pass));
}
