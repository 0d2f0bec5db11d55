//! Characters that stand for what is not plain text: gaps, live wildcards and list separators.
//!
//! They live inside the strings, as code points that Unicode keeps for a program's internal use.
//! So a gap survives all that a shell does to text, including being parsed again by `sh -c`. A line
//! that brings such a character along only makes itself look less known.

use std::borrow::Cow;
use std::ops::Range;

/// Any text at all, or none.
pub const UNKNOWN: char = '\u{fdd0}';
/// A single unknown name: never empty, never `..`, without a slash.
pub const SOME_NAME: char = '\u{fdd1}';
/// An unquoted `*`.
pub const STAR: char = '\u{fdd2}';
/// An unquoted `?`.
pub const ANY_CHAR: char = '\u{fdd3}';
/// An unquoted `[` that opens a class.
pub const CLASS: char = '\u{fdd4}';
/// Any number of folders, as `find` walks them.
pub const ANY_FOLDERS: char = '\u{fdd5}';
/// A number or a made-up name, such as a process id. No file that matters is called that.
pub const GENERATED: char = '\u{fdd6}';
/// The random part of a name that `mktemp` has just made.
pub const MKTEMP: char = '\u{fdd7}';
/// What each item of an array starts with.
pub const ITEM: char = '\u{fdd8}';
/// The characters that each stand for the unknown content of one file.
const CONTENTS: Range<u32> = 0x10_0000..0x10_8000;
/// The characters that each stand for the unknown output of one command.
const OUTPUTS: Range<u32> = 0x10_8000..0x10_ff00;
/// The characters that each stand for the unknown value of one variable.
const VARIABLES: Range<u32> = 0x10_ff00..0x11_0000;
/// How many variables can be told apart.
pub const MAX_VARIABLES: usize = (VARIABLES.end - VARIABLES.start) as usize;

/// The content of the file of the access with this index. Running it makes that file code.
pub fn content(access: usize) -> char {
    nth(CONTENTS, access)
}

/// The inverse of [`content`].
pub fn content_of(c: char) -> Option<usize> {
    position(CONTENTS, c)
}

/// The output of the command with this index.
pub fn output(command: usize) -> char {
    nth(OUTPUTS, command)
}

/// The inverse of [`output`].
pub fn output_of(c: char) -> Option<usize> {
    position(OUTPUTS, c)
}

/// The value of the variable with this index.
pub fn variable(index: usize) -> char {
    nth(VARIABLES, index)
}

/// The inverse of [`variable`].
pub fn variable_of(c: char) -> Option<usize> {
    position(VARIABLES, c)
}

/// Whether `c` stands for text that comes from no command and no file of the line.
pub fn has_no_source(c: char) -> bool {
    c == UNKNOWN || variable_of(c).is_some()
}

fn nth(mut codes: Range<u32>, index: usize) -> char {
    codes.nth(index).and_then(char::from_u32).unwrap_or(UNKNOWN)
}

fn position(codes: Range<u32>, c: char) -> Option<usize> {
    codes.contains(&c.into()).then(|| (u32::from(c) - codes.start) as usize)
}

pub fn is_unknown(c: char) -> bool {
    c == UNKNOWN || u32::from(c) >= CONTENTS.start
}

/// Whether no character of `text` is known, which is also true of an empty text.
pub fn is_all_unknown(text: &str) -> bool {
    text.chars().all(is_unknown)
}

pub fn is_wildcard(c: char) -> bool {
    matches!(c, STAR | ANY_CHAR | CLASS | ANY_FOLDERS)
}

pub fn is_mark(c: char) -> bool {
    c >= UNKNOWN && (c <= ITEM || is_unknown(c))
}

pub fn is_plain(text: &str) -> bool {
    // These are the bytes that marks start with.
    !memchr::memchr2_iter(0xef, 0xf4, text.as_bytes()).any(|at| text[at..].starts_with(is_mark))
}

/// Whether `c` stands for text that only a real run could tell.
pub fn is_gap(c: char) -> bool {
    is_unknown(c) || matches!(c, SOME_NAME | GENERATED | MKTEMP)
}

/// `text` with its wildcards live, as where it stands unquoted.
pub fn globbed(text: &str) -> Cow<'_, str> {
    if !text.contains(['*', '?', '[']) {
        return Cow::Borrowed(text);
    }
    let last_bracket = text.rfind(']').unwrap_or(0);
    let live = |(at, c)| match c {
        '*' => STAR,
        '?' => ANY_CHAR,
        '[' if at < last_bracket => CLASS,
        c => c,
    };
    Cow::Owned(text.char_indices().map(live).collect())
}

/// `text` for people: wildcards as they are typed, and `…` for a gap.
pub fn shown(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            STAR => shown.push('*'),
            ANY_CHAR => shown.push('?'),
            CLASS => shown.push('['),
            ANY_FOLDERS => shown.push_str("**"),
            ITEM => shown.push(' '),
            c if is_mark(c) => shown.push('…'),
            c => shown.push(c),
        }
    }
    Cow::Owned(shown)
}
