//! Reads back from a value to the text that may say what it is.

use hookgate_core::text::tail;

use super::scan::{REACH, line_so_far, skip, unnumbered};
use crate::redact::class::Class;
use crate::redact::name::is_variable;

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// After a name of its own and `=`, or in an XML element.
    Assigned,
    /// After a label and `:`.
    Labelled,
    /// In quotes, as an argument of a call.
    Argument,
    /// After a word and a space.
    NextWord,
    /// After other words on its line, and any signs.
    Prose,
    /// Alone on its line, below one that ends in a colon or opens a list.
    Announced,
    /// Alone on its line, below one that ends in a word. A web page, copied as text, looks like that.
    Below,
}

/// The texts that may say what the value between `before` and `after` is, and how each is tied to it.
pub fn all<'t>(before: &'t str, after: &str) -> [Option<(Place, &'t str)>; 2] {
    const IN_NAME: Class = Class::NAME.and(".?&");
    let line = line_so_far(before, 2 * REACH);
    if unnumbered(line).trim_start_matches([' ', '\t', '-', '"', '\'']).is_empty() {
        let above = above(&before[..before.len() - line.len()]);
        // A search puts the file's name before each line: `config/master.key:1:…`.
        let file = line.split_once(':').map(|(path, _)| (Place::Below, file_name(path)));
        return if ends_line(after) { [above, file] } else { [None, None] };
    }
    let lead = unpadded(line);
    let is_quoted = line.ends_with(['"', '\'', '`']);
    let own = match lead.as_bytes() {
        [.., b'=' | b'>'] | [.., b'%', b'3', b'D'] => {
            Some((Place::Assigned, IN_NAME.suffix(before_signs(lead), REACH)))
        }
        [.., b':'] | [.., b'%', b'3', b'A'] => Some((
            Place::Labelled,
            const { IN_NAME.and(" :(){") }.suffix(before_signs(lead), REACH),
        )),
        [.., b'(' | b','] | [.., b'(', b'b'] if is_quoted => {
            lead.rsplit_once('(').map(|(callee, _)| (Place::Argument, callee))
        }
        [.., last] if last.is_ascii_alphabetic() && line[lead.len()..].starts_with(' ') => {
            Some((Place::NextWord, tail(lead, REACH)))
        }
        _ => None,
    };
    [own, Some((Place::Prose, tail(lead, REACH)))]
}

/// The name of the setting that has the line to itself and the value between `before` and `after`:
/// `name=…`, `export NAME="…"`, or `SOME_NAME: …` in a compose file.
pub fn setting<'t>(before: &'t str, after: &str) -> Option<&'t str> {
    ends_line(after).then_some(())?;
    let line = unnumbered(line_so_far(before, 2 * REACH)).trim_end_matches(['"', '\'']);
    let (lead, is_yaml) = match line.strip_suffix('=') {
        Some(lead) => (lead, false),
        None => (line.strip_suffix(": ")?, true),
    };
    let name = Class::WORD.suffix(lead, REACH);
    let indent = &lead[..lead.len() - name.len()];
    let starts_line = match name.contains(char::is_lowercase) {
        // Indented, it is an attribute or an argument in code.
        true => indent.is_empty(),
        false => matches!(indent.trim(), "" | "-" | "\"" | "export" | "ENV"),
    };
    (starts_line && (!is_yaml || is_variable(name))).then_some(name)
}

/// Whether only padding, a quote or a comma follows a value on its line.
fn ends_line(after: &str) -> bool {
    matches!(skip(after, b"=\"', ").as_bytes(), [] | [b'\r' | b'\n', ..])
}

/// The last line of `before` that is not blank, if it may be a label.
fn above(before: &str) -> Option<(Place, &str)> {
    let label = line_so_far(tail(before, 4 * REACH).trim_end(), 3 * REACH);
    match label.chars().next_back()? {
        ':' if !label.trim_start().contains(' ') => Some((Place::Labelled, label)),
        ':' | '[' => Some((Place::Announced, label)),
        // `head` and `tail` put this above each of several files.
        '=' => Some((Place::Below, file_name(label.strip_suffix(" <==")?))),
        '(' | '\\' if label.trim_end_matches(['(', '\\', ' ']).ends_with('=') => {
            Some((Place::Assigned, label))
        }
        last => last.is_alphabetic().then_some((Place::Below, label)),
    }
}

/// The part of `path` that says what the file holds.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".txt")
}

/// `text` without the signs at its end that tie a name to a value, however many and however padded.
fn before_signs(text: &str) -> &str {
    let text = ["%3D", "%3A"].iter().find_map(|it| text.strip_suffix(it)).unwrap_or(text);
    unpadded(text.trim_end_matches(['=', '>', '-', ':', '.', '?', ' ', '"', '\'']))
}

/// `text` without the spaces, brackets and quotes at its end, however they are escaped.
fn unpadded(mut text: &str) -> &str {
    loop {
        text = text.trim_end_matches([' ', '\t', '"', '\'', '`', '\\', '*', '[', ']']);
        match ["&quot;", "%22", "u0022", "r#", "“"].iter().find_map(|it| text.strip_suffix(it)) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}
