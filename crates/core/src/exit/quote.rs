//! Quoting a part of what a command printed. The cut falls between words, since the audit log
//! would not recognise half of a secret.

use std::borrow::Cow;

use crate::text::tail;

/// At most `limit` bytes from the start of `text`, followed by `…` if anything was cut.
pub(super) fn start(text: &str, limit: usize) -> Cow<'_, str> {
    match &text[..text.floor_char_boundary(limit)] {
        all if all.len() == text.len() => all.into(),
        part => format!("{}…", part.trim_end_matches(is_in_word)).into(),
    }
}

/// At most `limit` bytes from the end of `text`.
pub(super) fn end(text: &str, limit: usize) -> &str {
    match tail(text, limit) {
        all if all.len() == text.len() => all,
        part => part.trim_start_matches(is_in_word).trim_start(),
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_graphic() && c != '"'
}
