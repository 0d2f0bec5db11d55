//! What a Claude-format hook reads.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{FAILURE_EVENT, VOCABULARY};
use crate::event::Power;
use crate::format::cwd_text;
use crate::result::read_file;
use crate::vocabulary::Field;
use crate::{Context, EventKind, EventRef, Source, Tool, ToolCall, ToolResult};

/// The payload that Claude Code would send for `event`.
pub fn payload<'a>(cx: &Context, event: impl Into<EventRef<'a>>) -> Value {
    let event = event.into();
    let mut payload =
        json!({ "session_id": cx.session, "transcript_path": null, "permission_mode": "default" });
    for (key, value) in &cx.extra {
        payload[key] = value.clone();
    }
    if let Some(empty) = stand_in_transcript(cx) {
        payload["transcript_path"] = empty.to_string_lossy().into();
    }
    payload["cwd"] = cwd_text(cx, event.call()).into();
    payload["hook_event_name"] = event.kind().row().name_in(Source::Claude).into();

    if let Some(call) = event.call() {
        let ToolCall { id, name, input, .. } = call.shown_to(&VOCABULARY, cx).into_owned();
        payload["tool_name"] = name.into();
        payload["tool_input"] = input.into();
        payload["tool_use_id"] = id.into();
    }
    match event {
        EventRef::PreToolUse(_) | EventRef::PermissionRequest(_) => {}
        EventRef::PostToolUse(_, result) if result.is_error => {
            payload["hook_event_name"] = FAILURE_EVENT.into();
            payload["error"] = result.text().into();
            payload["is_interrupt"] = (payload["is_interrupt"] == true).into();
        }
        EventRef::PostToolUse(call, result) => {
            payload["tool_response"] = tool_response(cx, call, result);
        }
        EventRef::UserPromptSubmit(prompt) => payload["prompt"] = prompt.text.as_str().into(),
        EventRef::Lifecycle(event) => {
            if let Some(field) = event.moment.cause_field() {
                payload[field] = event.cause().into();
            }
            let is_stop = EventKind::from(event.moment).row().grants(Power::KeepGoing);
            if is_stop {
                payload["stop_hook_active"] = event.continued.into();
            }
            if let Some(message) = event.last_message.as_deref().or(is_stop.then_some("")) {
                payload["last_assistant_message"] = message.into();
            }
        }
    }
    payload
}

/// The path to give as `transcript_path` if the agent names no transcript, since scripts open it
/// without checking. The runner has to create it as an empty file.
pub fn stand_in_transcript(cx: &Context) -> Option<PathBuf> {
    let is_missing = crate::json::text(&cx.extra, "transcript_path").is_none_or(str::is_empty);
    is_missing.then(|| cx.home.join(".hookgate/cache/empty-transcript.jsonl"))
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
