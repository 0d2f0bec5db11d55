//! What a tool gave back.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::json;

/// The result of a tool call.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolResult {
    /// What the model will see: plain text, a list of `{type, text}` parts, or one of Claude
    /// Code's structures, which it takes back only in the same shape.
    pub output: Value,
    /// Whether the tool failed.
    pub is_error: bool,
    /// A shell line's exit code, where the agent tells it.
    pub exit_code: Option<i64>,
    /// Data for the agent's display, which the model does not see.
    pub details: Value,
}

/// Where Claude Code's structures keep their text.
const TEXT_SLOTS: [&str; 5] = ["/stdout", "/file/content", "/result", "/content", "/text"];

/// Keys whose values say which structure this is, and what it is about.
const TAGS: [&str; 4] = ["type", "mode", "status", "filePath"];

impl ToolResult {
    /// The result of a tool that succeeded.
    pub fn new(output: impl Into<Value>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }

    /// The result of a tool that failed.
    pub fn error(output: impl Into<Value>) -> Self {
        Self { is_error: true, ..Self::new(output) }
    }

    /// The output as text. A structure with no one place for text is given as JSON.
    pub fn text(&self) -> Cow<'_, str> {
        text_of(&self.output)
    }

    /// The output as a list of `{type, text}` parts.
    pub fn parts(&self) -> Cow<'_, Value> {
        match &self.output {
            Value::Array(parts) if are_parts(parts) => Cow::Borrowed(&self.output),
            _ => Cow::Owned(json!([{ "type": "text", "text": self.text() }])),
        }
    }

    /// A shell line's standard output and error. Where the agent merges them, all is output.
    pub fn streams(&self) -> (Cow<'_, str>, &str) {
        match self.output["stdout"].as_str() {
            Some(stdout) => (stdout.into(), self.output["stderr"].as_str().unwrap_or_default()),
            None => (self.text(), ""),
        }
    }

    /// This result with another output, in whatever shape.
    #[must_use]
    pub fn with_output(&self, output: Value) -> Self {
        Self { output, details: self.details.clone(), ..*self }
    }

    /// This result with `text` as all of its output, in the shape that it had.
    #[must_use]
    pub fn with_text(&self, text: &str) -> Self {
        self.with_output(shaped_like(&self.output, text))
    }

    /// This result with a hook's `output`. An agent ignores a replacement of another shape, so of
    /// one that does not fit, only the text is taken.
    #[must_use]
    pub fn reshaped(&self, output: Value) -> Self {
        match (&self.output, output) {
            (Value::Object(old), Value::Object(mut new))
                if old.iter().all(|(key, value)| value.is_boolean() || new.contains_key(key)) =>
            {
                for (key, flag) in old {
                    new.entry(key).or_insert_with(|| flag.clone());
                }
                self.with_output(new.into())
            }
            (Value::Array(_), new @ Value::Array(_)) => self.with_output(new),
            (_, other) => self.with_text(&text_of(&other)),
        }
    }
}

fn text_of(output: &Value) -> Cow<'_, str> {
    match output {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(parts) if are_parts(parts) => {
            let texts: Vec<_> = parts.iter().filter_map(|part| part["text"].as_str()).collect();
            texts.join("\n").into()
        }
        _ if is_file_change(output) && output.get("result").is_none() => {
            let path = output["filePath"].as_str().unwrap_or_default();
            format!("The file {path} has been updated successfully.").into()
        }
        _ => {
            match (slot(output).and_then(|slot| output.pointer(slot)), output["stderr"].as_str()) {
                (Some(text), None | Some("")) => text_of(text),
                (Some(text), Some(stderr)) if text == "" => stderr.into(),
                (Some(text), Some(stderr)) => format!("{}\n{stderr}", text_of(text)).into(),
                (None, _) => output.to_string().into(),
            }
        }
    }
}

fn shaped_like(output: &Value, text: &str) -> Value {
    match output {
        Value::Array(parts) if are_parts(parts) => json!([{ "type": "text", "text": text }]),
        // The result of reading an image, a PDF or a notebook has no field for text, so it becomes
        // the result of reading a text file.
        _ if output["file"].is_object() && slot(output).is_none() => {
            read_file(output["file"]["filePath"].as_str().unwrap_or_default(), text)
        }
        _ if is_file_change(output) && output.get("result").is_none() => {
            let mut with_slot = output.clone();
            with_slot["result"] = "".into();
            shaped_like(&with_slot, text)
        }
        Value::Object(fields) => {
            let slot = slot(output);
            let same_keys = |new: &json::Object| slot.is_none() && new.keys().eq(fields.keys());
            if let Some(edited) = serde_json::from_str(text).ok().filter(same_keys) {
                return Value::Object(edited);
            }
            // Nothing of the old output may stay behind in another field. With no known place
            // for text, the first field gets it.
            let mut unplaced = slot.is_none().then(|| text.to_owned());
            let mut blank = |key: Option<&str>, _: &str| {
                let is_tag = key.is_some_and(|key| TAGS.contains(&key));
                (!is_tag).then(|| unplaced.take().unwrap_or_default())
            };
            let mut shaped =
                json::map_strings(output, &mut blank).unwrap_or_else(|| output.clone());
            if let Some(place) = slot.and_then(|slot| shaped.pointer_mut(slot)) {
                *place = shaped_like(place, text);
            }
            shaped
        }
        _ => text.into(),
    }
}

/// Claude Code's structure for a text file that was read.
pub(crate) fn read_file(path: &str, text: &str) -> Value {
    let lines = text.split('\n').count();
    json!({ "type": "text", "file": {
        "filePath": path, "content": text, "numLines": lines, "startLine": 1, "totalLines": lines,
    }})
}

/// Whether this is Claude Code's result of a write or an edit, for which it tells the model only
/// that the change succeeded.
fn is_file_change(output: &Value) -> bool {
    output.get("structuredPatch").is_some()
}

fn slot(output: &Value) -> Option<&'static str> {
    TEXT_SLOTS.into_iter().find(|slot| match output.pointer(slot) {
        Some(Value::Array(parts)) => are_parts(parts),
        other => other.is_some_and(Value::is_string),
    })
}

fn are_parts(items: &[Value]) -> bool {
    items.iter().all(|item| item["type"].is_string())
}
