//! An agent's payload on its way to an event.
//!
//! Most payloads differ from Claude Code's in little but their keys. So an adapter renames those,
//! and the reading is shared. Values are moved out and never copied, since a result may be 50 MB.

use hookgate_core::json::{self, Object};
use hookgate_core::{
    Event, EventKind, Lifecycle, Moment, Prompt, Tool, ToolCall, ToolResult, Vocabulary,
};
use serde_json::Value;

/// What was read, or what is wrong with the payload.
pub(crate) type Decoded<T> = Result<T, String>;

/// The field that an adapter adds to a permission request, if a grant might also let the call out
/// of the agent's sandbox.
pub(crate) const MAY_LEAVE_SANDBOX: &str = "may_leave_sandbox";

/// The field that an adapter adds to a call whose output the agent sends its model with no event.
pub(crate) const OUTPUT_IS_UNSEEN: &str = "output_is_unseen";

/// Other agents' causes of an observed event, and Claude Code's word for each.
const CAUSES: [(&str, &str); 7] = [
    ("new", "startup"),
    ("reload", "resume"),
    ("complete", "other"),
    ("completed", "other"),
    ("exit", "other"),
    ("quit", "other"),
    ("ToolPermission", "permission_prompt"),
];

/// The fields that have not been read yet.
pub(crate) struct Payload(pub Object);

impl Payload {
    /// For each `(from, to)`, moves the value at `from` to the top-level key `to`. `from` is a key,
    /// or a path of two keys such as `input/tool`.
    pub fn rename(&mut self, names: &[(&str, &str)]) {
        for &(from, to) in names {
            let value = match from.split_once('/') {
                Some((outer, inner)) => self.0.get_mut(outer).map(|outer| take(outer, inner)),
                None => self.0.shift_remove(from),
            };
            if let Some(value) = value.filter(|value| !value.is_null()) {
                self.0.insert(to.into(), value);
            }
        }
    }

    /// Removes the value under `key`, which is null if there is none.
    pub fn take(&mut self, key: &str) -> Value {
        self.0.shift_remove(key).unwrap_or_default()
    }

    pub fn take_text(&mut self, key: &str) -> Option<String> {
        json::take_text(&mut self.0, key)
    }

    fn require(&mut self, key: &str) -> Decoded<String> {
        self.take_text(key).ok_or_else(|| format!("it has no text under `{key}`"))
    }

    /// The event, from fields under Claude Code's names. `result` reads a `tool_response`.
    pub fn event(
        &mut self,
        kind: EventKind,
        vocabulary: &'static Vocabulary,
        result: impl FnOnce(&ToolCall, Value) -> ToolResult,
    ) -> Decoded<Event> {
        if let Some(moment) = kind.moment() {
            return Ok(Event::Lifecycle(self.lifecycle(moment)));
        }
        if kind == EventKind::UserPromptSubmit {
            return Ok(Event::UserPromptSubmit(Prompt::new(self.require("prompt")?)));
        }
        let call = self.call(vocabulary)?;
        if kind == EventKind::PermissionRequest {
            return Ok(Event::PermissionRequest(call));
        }
        if kind == EventKind::PreToolUse {
            let is_shell = vocabulary.spell(Tool::Shell).is_some_and(|row| row.name == call.name);
            return match is_shell && call.command().is_none() {
                true => Err("its shell call has no text under `command`".into()),
                false => Ok(Event::PreToolUse(call)),
            };
        }
        let result = match (self.take("tool_response"), self.take("error")) {
            (Value::Null, error) if !error.is_null() => {
                ToolResult { is_error: true, ..result(&call, error) }
            }
            (response, _) => result(&call, response),
        };
        Ok(Event::PostToolUse(call, result))
    }

    fn call(&mut self, vocabulary: &'static Vocabulary) -> Decoded<ToolCall> {
        let name = self.require("tool_name")?;
        // Some agents send the arguments as JSON in a string.
        let input = match self.take("tool_input") {
            Value::String(text) => {
                json::parse(text.as_bytes()).map_or(Value::String(text), Value::Object)
            }
            input => input,
        };
        let id = self.take_text("tool_use_id").unwrap_or_default();
        Ok(ToolCall::spelled(vocabulary, name, input).with_id(id))
    }

    fn lifecycle(&mut self, moment: Moment) -> Lifecycle {
        let in_claudes_words = |cause: String| {
            CAUSES.iter().find(|&&(theirs, _)| theirs == cause).map_or(cause, |row| row.1.into())
        };
        let cause = moment.cause_field().and_then(|key| self.take_text(key));
        Lifecycle {
            moment,
            cause: cause.map(in_claudes_words),
            last_message: self.take_text("last_assistant_message"),
            continued: self.take("stop_hook_active") == true,
        }
    }
}

/// Moves the value under `key` out of `object`. Null if there is none.
pub(crate) fn take(object: &mut Value, key: &str) -> Value {
    object.get_mut(key).map(Value::take).unwrap_or_default()
}

/// Extracts a shell command's output and exit code from the text that an agent wraps them in. The
/// output must be a slice of that text.
pub(crate) type Unframe = fn(&str) -> Option<(&str, i64)>;

/// Makes a result of `output`. For a shell call it strips the agent's wrapper text, so that hooks
/// see the bare output as they do under Claude Code.
pub(crate) fn unframed(call: &ToolCall, mut output: Value, unframe: Unframe) -> ToolResult {
    if let (Some(Tool::Shell), Value::String(text)) = (call.tool(), &mut output)
        && let Some((inner, code)) = unframe(text)
    {
        let start = inner.as_ptr().addr() - text.as_ptr().addr();
        text.truncate(start + inner.len());
        text.drain(..start);
        return exited(output, Some(code));
    }
    ToolResult::new(output)
}

/// The result of a shell line. Any other exit code than 0 is a failure, as under Claude Code.
pub(crate) fn exited(output: Value, exit_code: Option<i64>) -> ToolResult {
    let is_error = exit_code.is_some_and(|code| code != 0);
    ToolResult { is_error, exit_code, ..ToolResult::new(output) }
}

/// Finds the first string under `key` by searching the text, so it works on truncated JSON. Escapes
/// in the string are not understood.
pub(crate) fn sniff(bytes: &[u8], key: &str) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    let (_, rest) = text.split_once(&format!("\"{key}\""))?;
    let rest = rest.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
    Some(rest.split_once('"')?.0.into())
}
