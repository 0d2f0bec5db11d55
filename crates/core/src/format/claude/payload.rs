//! What a Claude-format hook reads.

use serde_json::{Value, json};

use super::{EVENTS, FAILURE_EVENT, VOCABULARY, cause_key};
use crate::format::cwd_text;
use crate::result::read_file;
use crate::vocabulary::Field;
use crate::{Context, EventRef, Tool, ToolCall, ToolResult};

/// The payload that Claude Code would send for `event`.
pub fn payload<'a>(cx: &Context, event: impl Into<EventRef<'a>>) -> Value {
    let event = event.into();
    let mut payload =
        json!({ "session_id": cx.session, "transcript_path": "", "permission_mode": "default" });
    for (key, value) in &cx.extra {
        payload[key] = value.clone();
    }
    payload["cwd"] = cwd_text(cx, event.call()).into();
    payload["hook_event_name"] =
        EVENTS.iter().find(|&&(_, kind)| kind == event.kind()).map(|&(name, _)| name).into();

    if let Some(call) = event.call() {
        let ToolCall { id, name, input, .. } = call.shown_to(&VOCABULARY, cx).into_owned();
        payload["tool_name"] = name.into();
        payload["tool_input"] = input.into();
        payload["tool_use_id"] = id.into();
    }
    match event {
        EventRef::PreToolUse(_) => {}
        EventRef::PostToolUse(_, result) if result.is_error => {
            payload["hook_event_name"] = FAILURE_EVENT.into();
            payload["error"] = result.text().into();
            payload["is_interrupt"] = (payload["is_interrupt"] == true).into();
        }
        EventRef::PostToolUse(call, result) => {
            payload["tool_response"] = tool_response(cx, call, result);
        }
        EventRef::UserPromptSubmit(prompt) => payload["prompt"] = prompt.text.as_str().into(),
        EventRef::Lifecycle(event) => match cause_key(event.moment) {
            Some(key) => payload[key] = event.cause().into(),
            None => {
                payload["stop_hook_active"] = event.continued.into();
                payload["last_assistant_message"] =
                    event.last_message.as_deref().unwrap_or_default().into();
            }
        },
    }
    payload
}

/// A result in the shape that Claude Code's tool of that kind gives.
pub fn tool_response(cx: &Context, call: &ToolCall, result: &ToolResult) -> Value {
    if result.output.is_object() {
        return result.output.clone();
    }
    let (text, path) = (result.text(), call.path().map(|path| cx.resolve(path)));
    let path = path.as_deref().map(std::path::Path::to_string_lossy);
    match call.tool() {
        Some(Tool::Shell) => {
            json!({ "stdout": text, "stderr": "", "interrupted": false, "isImage": false })
        }
        Some(Tool::Read) => read_file(path.as_deref().unwrap_or_default(), &text),
        Some(Tool::Write) => json!({
            "type": "create", "filePath": path, "content": call.text(Field::Content), "result": text,
        }),
        Some(Tool::Edit) => json!({ "filePath": path, "result": text }),
        _ => result.output.clone(),
    }
}
