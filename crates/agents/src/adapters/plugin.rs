//! The reply for agents that load hookgate as a JavaScript plugin: OpenCode and pi. The plugin
//! forwards their events unchanged, and carries out the reply that is written here.

use hookgate_core::Ruling;
use serde_json::Value;

use crate::Trigger;
use crate::answer::{Answer, fields};

pub(super) fn encode(_: &Trigger, answer: Answer) -> Option<Value> {
    let allow = (answer.ruling == Ruling::Allow).then_some(Value::Bool(true));
    let (block, ask) = match answer.ruling {
        Ruling::Block(reason) => (Some(reason), None),
        Ruling::Ask(reason) => (None, Some(reason)),
        Ruling::Pass | Ruling::Allow => (None, None),
    };
    let result = answer.result.and_then(|result| {
        fields([
            ("output", Some(result.output)),
            ("isError", Some(result.is_error.into())),
            ("details", Some(result.details).filter(|details| !details.is_null())),
        ])
    });
    fields([
        ("block", block.map(Value::from)),
        ("allow", allow),
        ("ask", ask.map(Value::from)),
        ("input", answer.call.map(|call| call.input.into())),
        ("result", result),
        ("prompt", answer.prompt.map(Value::from)),
        ("context", answer.context.map(Value::from)),
        ("message", answer.message.map(Value::from)),
        ("keepGoing", answer.feedback.map(Value::from)),
        ("endTurn", answer.end_turn.map(Value::from)),
    ])
}
