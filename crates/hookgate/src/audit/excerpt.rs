//! The part of an input or a message that may be logged: short, and with no secret in it.
//!
//! Secrets are found before anything is cut, since half of one is not recognised. Without the
//! `builtins` feature there is no redactor, and so no text is kept at all.

use std::borrow::Cow;
use std::ops::Range;

#[cfg(feature = "builtins")]
use hookgate_builtins::Redactor;
use serde_json::Value;

use crate::json::{self, Object};
use crate::{Context, Plan, ToolCall};

/// The most bytes that are kept of an input. Each text gets half of what is left, so that a long
/// one leaves room for those after it.
const INPUT: usize = 4096;
/// The bytes of [`INPUT`] charged for each JSON value on top of its text. This limits how many
/// values are kept, and how deeply they nest.
const OVERHEAD: usize = 40;
/// The most bytes that are kept of a reason, an error or a hook's stderr.
const MESSAGE: usize = 1024;

/// What is kept of a prompt or a message that has text from a private file.
const PRIVATE: &str = "[REDACTED:private-file]";

/// Shortens and redacts the texts of one record. The default one knows secrets only by their shape.
#[derive(Debug, Default)]
pub(super) struct Excerpt<'a> {
    /// Where to find the private files.
    #[cfg_attr(not(feature = "builtins"), expect(dead_code))]
    origin: Option<(&'a Plan, &'a Context)>,
    #[cfg(feature = "builtins")]
    redactor: Redactor,
    /// How much of [`INPUT`] has been taken.
    used: usize,
    /// Whether a part of the input was left out.
    pub cut: bool,
    /// Whether a secret in the input was replaced.
    pub redacted: bool,
}

impl<'a> Excerpt<'a> {
    /// An excerpt that also redacts the secrets which the agent can reach, and the passwords in
    /// `call`.
    #[cfg_attr(not(feature = "builtins"), expect(unused_variables))]
    pub fn new(plan: &'a Plan, cx: &'a Context, call: Option<&ToolCall>) -> Self {
        Self {
            origin: Some((plan, cx)),
            #[cfg(feature = "builtins")]
            redactor: Redactor::for_log(&plan.redact, cx, call),
            ..Self::default()
        }
    }

    pub fn of_object(&mut self, object: &Object) -> Value {
        let mut kept = Object::new();
        for (key, value) in object {
            if !self.take_room() {
                break;
            }
            // In `{"name": "API_KEY", "value": …}`, `name` marks the value as a secret.
            let name = (key == "value").then(|| json::text(object, "name")).flatten();
            let short_key = self.of_text(None, key).into_owned();
            kept.insert(short_key, self.of_value(name.unwrap_or(key), value));
        }
        kept.into()
    }

    /// Some agents put an attached file into the prompt before any hook can block that.
    pub fn of_prompt<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let is_private = self.is_private(text);
        self.redacted |= is_private;
        self.cut |= is_private;
        if is_private { PRIVATE.into() } else { self.of_text(None, text) }
    }

    fn of_text<'t>(&mut self, key: Option<&str>, text: &'t str) -> Cow<'t, str> {
        let end = text.floor_char_boundary(INPUT.saturating_sub(self.used) / 2);
        let end = if cfg!(feature = "builtins") { end } else { 0 };
        self.used += end;
        let mut kept = self.redact(key, text, 0..end);
        self.redacted |= kept != text[..end];
        if end < text.len() {
            self.cut = true;
            kept.to_mut().push('…');
        }
        kept
    }

    fn of_value(&mut self, key: &str, value: &Value) -> Value {
        match value {
            Value::String(text) => self.of_text(Some(key), text).into(),
            Value::Number(number) => match self.of_text(Some(key), &number.to_string()) {
                Cow::Borrowed(_) => value.clone(),
                Cow::Owned(marker) => marker.into(),
            },
            Value::Array(items) => self.of_array(key, items),
            Value::Object(object) => self.of_object(object),
            Value::Null | Value::Bool(_) => value.clone(),
        }
    }

    fn of_array(&mut self, key: &str, items: &[Value]) -> Value {
        let (mut kept, mut option) = (Vec::new(), None);
        for item in items {
            if !self.take_room() {
                break;
            }
            kept.push(self.of_value(option.unwrap_or(key), item));
            // In `["--password", …]`, the option marks the next item as a secret.
            option = item.as_str().filter(|word| word.starts_with("--") && word.len() < 64);
        }
        kept.into()
    }

    fn take_room(&mut self) -> bool {
        self.used += OVERHEAD;
        let has_room = self.used < INPUT && cfg!(feature = "builtins");
        self.cut |= !has_room;
        has_room
    }

    /// The start of a message.
    pub fn start<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.message(text, 0..text.floor_char_boundary(MESSAGE))
    }

    /// The end of a message, where a traceback has its cause.
    pub fn end<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.message(text, text.ceil_char_boundary(text.len().saturating_sub(MESSAGE))..text.len())
    }

    /// A hook's name, redacted if possible. Unlike other text, it is kept in a build without a
    /// redactor.
    pub fn name<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match cfg!(feature = "builtins") {
            true => self.part(text, 0..text.floor_char_boundary(MESSAGE)),
            false => text.into(),
        }
    }

    fn message<'t>(&self, text: &'t str, part: Range<usize>) -> Cow<'t, str> {
        match text {
            "" => text.into(),
            _ if self.is_private(text) => PRIVATE.into(),
            _ => self.part(text, part),
        }
    }

    fn part<'t>(&self, text: &'t str, part: Range<usize>) -> Cow<'t, str> {
        let kept = self.redact(None, text, part.clone());
        let mark = |is_cut| if is_cut { "…" } else { "" };
        match (mark(part.start > 0), mark(part.end < text.len() || kept.is_empty())) {
            ("", "") => kept,
            (before, after) => format!("{before}{kept}{after}").into(),
        }
    }

    #[cfg(feature = "builtins")]
    fn is_private(&self, text: &str) -> bool {
        self.origin.is_some_and(|(plan, cx)| plan.private.iter().any(|it| it.are_in(text, cx)))
    }

    #[cfg(not(feature = "builtins"))]
    fn is_private(&self, _: &str) -> bool {
        false
    }

    #[cfg(feature = "builtins")]
    fn redact<'t>(&self, key: Option<&str>, text: &'t str, part: Range<usize>) -> Cow<'t, str> {
        self.redactor.part(key, text, part)
    }

    #[cfg(not(feature = "builtins"))]
    fn redact<'t>(&self, _: Option<&str>, _: &'t str, _: Range<usize>) -> Cow<'t, str> {
        "".into()
    }
}
