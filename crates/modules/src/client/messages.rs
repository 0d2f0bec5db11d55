//! The JSON between a hook and the API in `runtime/`, which the worker passes on unread.

use std::borrow::Cow;

use hookgate_core::json::{self, Object};
use hookgate_core::{EventKind, Failure, Lifecycle, Moment, ToolCall, Ui};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// `Payload` in `runtime/api/engine.ts`.
#[derive(Serialize)]
pub(super) struct Payload<'a, E> {
    pub kind: EventKind,
    pub event: E,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<String>,
    pub cwd: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<&'a str>,
    #[serde(rename = "hasUI")]
    pub has_ui: bool,
    #[serde(rename = "canAsk")]
    pub can_ask: bool,
    pub heard: bool,
    pub intercepted: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolEvent<'a> {
    pub tool_name: &'a str,
    pub tool_call_id: &'a str,
    pub input: &'a Object,
    #[serde(flatten)]
    pub result: Option<ResultEvent<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResultEvent<'a> {
    pub content: &'a Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub details: &'a Value,
    pub is_error: bool,
}

/// All that a handler returned, changed in place or did on the side.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Reply {
    pub error: Option<String>,
    pub block: bool,
    pub ask: bool,
    pub cancel: bool,
    pub abort: bool,
    pub reason: Option<String>,
    pub notices: Vec<String>,
    pub context: Vec<String>,
    pub log: String,
    /// The fields whose shape depends on the event.
    #[serde(flatten)]
    changes: Object,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    Confirm(String, String),
    Select(String, Vec<String>),
    Input(String, String),
    Notify(String, String),
}

/// The fields of an observed event. `extra` is the rest of the agent's payload.
pub(super) fn observed(event: &Lifecycle, extra: &Object) -> Value {
    let said = |text| json!({ "role": "assistant", "content": [{ "type": "text", "text": text }] });
    let messages = || event.last_message.iter().map(said).collect::<Value>();
    let (cause, field) = (event.cause(), |name| extra.get(name));
    let mut fields = match event.moment {
        Moment::AgentStart => json!({}),
        Moment::Stop => json!({ "messages": messages(), "stopReason": cause }),
        Moment::TurnStart | Moment::TurnEnd => json!({
            "turnIndex": field("turnIndex"),
            "timestamp": field("timestamp"),
            "message": field("message"),
            "toolResults": field("toolResults"),
        }),
        Moment::PreCompact => json!({
            "preparation": {},
            "branchEntries": [],
            "customInstructions": field("custom_instructions"),
        }),
        Moment::PostCompact => json!({
            "reason": cause,
            "compactionEntry": { "summary": json::text(extra, "compact_summary").unwrap_or("") },
            "fromExtension": false,
        }),
        Moment::StopFailure => json!({ "reason": cause, "details": field("error_details") }),
        Moment::SubagentStart | Moment::SubagentStop => {
            json!({ "agentType": cause, "agentId": field("agent_id"), "messages": messages() })
        }
        Moment::Notification => {
            json!({ "reason": cause, "title": field("title"), "message": field("message") })
        }
        _ => json!({ "reason": cause }),
    };
    fields.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
    fields
}

/// What the user says to a question. Null where nobody can be asked.
pub(super) fn answer(ui: Option<&dyn Ui>, question: &[u8]) -> Value {
    let (Some(ui), Ok(question)) = (ui, json::parse(question)) else { return Value::Null };
    match question {
        Question::Confirm(title, message) => ui.confirm(&title, &message).into(),
        Question::Select(title, options) => {
            json!(ui.select(&title, &options).and_then(|it| options.get(it)))
        }
        Question::Input(title, placeholder) => ui.input(&title, &placeholder).into(),
        Question::Notify(message, level) => {
            ui.notify(&message, &level);
            Value::Null
        }
    }
}

impl Reply {
    /// The new value of a field, if it has one.
    pub fn take<T: DeserializeOwned>(&mut self, field: &str) -> Result<Option<T>, Failure> {
        let value = self.changes.shift_remove(field).map(serde_json::from_value);
        value
            .transpose()
            .map_err(|error| Failure::new(format!("its `{field}` is not valid: {error}")))
    }
}

impl<'a> ToolEvent<'a> {
    pub fn of(call: &'a ToolCall, result: Option<ResultEvent<'a>>) -> Self {
        Self { tool_name: &call.name, tool_call_id: &call.id, input: &call.input, result }
    }
}
