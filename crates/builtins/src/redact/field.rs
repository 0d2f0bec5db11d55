//! The names of the strings in a structure.

use std::borrow::Cow;

/// Tells the name of each string in a structure, as they come in order. That is its key, except in
/// `["--password", …]` and `{"name": "API_KEY", "value": …}`, where it is the string before it.
#[derive(Debug, Default)]
pub struct FieldNames {
    previous: Option<String>,
}

impl FieldNames {
    /// The name of `text`, the next string, which is held under `key`.
    pub fn of<'k>(&mut self, key: Option<&'k str>, text: &str) -> Option<Cow<'k, str>> {
        let is = |word: &str| key.is_some_and(|key| key.eq_ignore_ascii_case(word));
        let is_option = |text: &str| text.starts_with("--") && !text.contains([' ', '=']);
        let may_name = text.len() < 64 && (is("name") || is("key") || is_option(text));
        match std::mem::replace(&mut self.previous, may_name.then(|| text.into())) {
            Some(name) if is("value") || is_option(&name) => Some(name.into()),
            _ => key.map(Cow::Borrowed),
        }
    }
}
