//! What the finders share: the text with the secrets found so far, and ways to move in it.

use std::ops::Range;

use crate::redact::class::Class;
use crate::redact::judge::judge;
use crate::redact::name::Hint;
use crate::redact::secret::Secret;

/// The most padding that is skipped, and the longest name that is read.
pub const REACH: usize = 48;

/// A text, and the secrets found in it so far.
pub struct Scan<'t> {
    /// All of the text.
    pub text: &'t str,
    /// The secrets, in the order in which they were found.
    pub secrets: Vec<Secret>,
}

impl Scan<'_> {
    /// Notes a secret.
    pub fn found(&mut self, range: Range<usize>, kind: &'static str) {
        self.secrets.push(Secret { range, kind });
    }

    /// Notes `value`, a slice of the text, if it is a secret under a name with this `hint`.
    pub fn judge(&mut self, hint: Hint, value: &str) {
        if let Some(kind) = judge(hint, value) {
            self.found(self.range_of(value), kind);
        }
    }

    /// Where `slice` is in the text, of which it has to be a part.
    pub fn range_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + slice.len()
    }
}

/// `text` without the few of `these` that it starts with.
pub fn skip<'t, const N: usize>(text: &'t str, these: &[u8; N]) -> &'t str {
    let is_one = |c: &u8| these.iter().fold(false, |any, it| any | (it == c));
    &text[text.bytes().take(REACH).take_while(is_one).count()..]
}

/// The first `limit` bytes of `text`, or all of a shorter one.
pub fn head(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// The start of `text` up to the end of its line, in at most `limit` bytes.
pub fn rest_of_line(text: &str, limit: usize) -> &str {
    let text = head(text, limit);
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

/// The end of `text` back to the start of its line, in at most `limit` bytes.
pub fn line_so_far(text: &str, limit: usize) -> &str {
    let text = hookgate_core::text::tail(text, limit);
    &text[memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1)..]
}

/// The end of `text`, back to a space or a quote.
pub fn last_word(text: &str) -> &str {
    let is_in_word = |c: &u8| c.is_ascii_graphic() && !matches!(c, b'"' | b'\'' | b'`' | b'\\');
    &text[text.len() - text.bytes().rev().take(256).take_while(is_in_word).count()..]
}

/// `line` without what a file viewer, `grep` or a diff has put before it: `12→`, `a.txt:12:`, `+`.
pub fn unnumbered(line: &str) -> &str {
    let (file, rest) = line.split_once(':').unwrap_or_default();
    let is_file = file.contains(['.', '/']) && const { Class::NAME.and("./") }.covers(file);
    let start = if is_file { rest } else { line.trim_start() };
    let after_number = start.trim_start_matches(|c: char| c.is_ascii_digit());
    match after_number.strip_prefix(['\t', '→', ':']) {
        Some(rest) if after_number.len() < start.len() => rest,
        _ => line.strip_prefix(['+', '-']).unwrap_or(line),
    }
}
