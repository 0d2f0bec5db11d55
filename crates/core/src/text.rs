//! Making untrusted text safe to show.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

/// Displays `text` on one line, with control and invisible characters written as escapes.
pub fn inert(text: &str) -> impl fmt::Display {
    escaped(text, &[])
}

/// Like [`inert`], but line feeds and tabs stay what they are.
pub fn inert_lines(text: &str) -> impl fmt::Display {
    escaped(text, &['\n', '\t'])
}

/// Like [`inert_lines`], for a message rather than code: the joiners and spaces that emoji and
/// many scripts are written with stay too.
pub fn inert_prose(text: &str) -> impl fmt::Display {
    escaped(text, &['\n', '\t', '\u{a0}', '\u{200c}', '\u{200d}', '\u{3000}', '\u{fe0f}'])
}

fn escaped(text: &str, kept: &'static [char]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut done = 0;
        for (at, hidden) in text.match_indices(|c| is_hidden(c) && !kept.contains(&c)) {
            write!(f, "{}{}", &text[done..at], hidden.escape_default())?;
            done = at + hidden.len();
        }
        f.write_str(&text[done..])
    })
}

/// Controls, Unicode's default-ignorable characters (bidi marks among them) and odd spaces.
fn is_hidden(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    c.is_control()
        || c.is_whitespace()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// At most `limit` bytes from the start of `text`, followed by `…` if anything was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.len() <= limit {
        true => Cow::Borrowed(text),
        false => Cow::Owned(format!("{}…", &text[..text.floor_char_boundary(limit)])),
    }
}

/// At most `limit` bytes from the end of `text`.
pub fn tail(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}

/// `text` with `…` for each stretch of eight bytes or more that `source` has too.
pub(crate) fn without_quotes_of(source: &str, text: &str) -> String {
    let width = source.len().clamp(1, 8);
    let all: HashSet<_> = text.as_bytes().windows(width).collect();
    let shared: HashSet<_> =
        source.as_bytes().windows(width).filter(|it| all.contains(it)).collect();
    let mut is_quoted = vec![false; text.len()];
    for (at, stretch) in text.as_bytes().windows(width).enumerate() {
        if shared.contains(stretch) {
            is_quoted[at..at + width].fill(true);
        }
    }
    let mut kept = String::new();
    for (at, c) in text.char_indices() {
        if !is_quoted[at] {
            kept.push(c);
        } else if !kept.ends_with('…') {
            kept.push('…');
        }
    }
    kept
}

/// The candidate that `word` is most likely a misspelling of, whatever its case.
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    let likely = scored.filter(|(likeness, _)| *likeness > 0.8);
    likely.min_by(|(a, _), (b, _)| b.total_cmp(a)).map(|(_, candidate)| candidate)
}

/// The end of a message about a word that is not among the `known` ones. Empty if none is like it.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(word, known).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}
