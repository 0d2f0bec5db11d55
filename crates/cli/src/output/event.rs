//! Events as text.

use hookgate::{Event, Tool, ToolCall};
use serde_json::Value;

use super::short_path;

/// A short description of an event: its tool with the path or arguments, its prompt, or its cause.
pub fn one_line_summary(event: &Event) -> String {
    let is_about_file =
        |call: &ToolCall| matches!(call.tool(), Some(Tool::Read | Tool::Write | Tool::Edit));
    match event {
        Event::PreToolUse(call) | Event::PostToolUse(call, _) | Event::PermissionRequest(call) => {
            let path = call.path().filter(|_| is_about_file(call));
            let subject = path.map_or_else(|| arguments(call), |path| short_path(path.as_ref()));
            format!("{}  {subject}", call.name)
        }
        Event::UserPromptSubmit(prompt) => prompt.text.clone(),
        Event::Lifecycle(event) => event.cause().into(),
        _ => String::new(),
    }
}

/// A call's shell line, or else all its arguments.
pub fn arguments(call: &ToolCall) -> String {
    call.command().map_or_else(|| Value::from(call.input.clone()).to_string(), String::from)
}
