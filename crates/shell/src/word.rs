//! An argument as a program would get it, as far as that can be known.

use std::fmt;

use crate::mark;

/// One word of a command, after expansion. It displays as its value, with wildcards as typed; if
/// part of it is unknown, as its spelling.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    pub(crate) value: String,
    /// Left out where it is the value.
    spelling: Option<Box<str>>,
}

impl Word {
    pub(crate) fn spelled(value: String, spelling: &str) -> Self {
        Self { spelling: (value != spelling).then(|| spelling.into()), value }
    }

    /// The exact text, if it has no wildcard and no unknown part.
    pub fn known(&self) -> Option<&str> {
        mark::is_plain(&self.value).then_some(&self.value)
    }

    /// The text to compare with. Wildcards and unknown parts are characters that equal nothing
    /// that people type, so `+$branch` starts with `+`. To show a word, display it.
    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// The word as it stands in the source, quotes and all.
    pub fn spelling(&self) -> &str {
        self.spelling.as_deref().unwrap_or(&self.value)
    }

    /// Whether it has a part that only a real run could tell.
    pub fn has_gap(&self) -> bool {
        self.value.contains(mark::is_gap)
    }

    /// Whether the shell would replace it with the files that match.
    pub fn is_glob(&self) -> bool {
        self.value.contains(mark::is_wildcard)
    }

    /// What follows the last slash.
    pub(crate) fn file_name(&self) -> &str {
        file_name(&self.value)
    }
}

/// The last name in `path`.
pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Whether `word` is in `list`, which has spaces between its words.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The code `start`, with `args` as further arguments.
pub(crate) fn with_arguments(start: String, args: &[Word]) -> String {
    args.iter().fold(start, |code, arg| code + " " + &crate::quote(arg.as_str()))
}

/// The values of `words` with `separator` between them.
pub(crate) fn join(words: &[Word], separator: char) -> String {
    let values: Vec<_> = words.iter().map(Word::as_str).collect();
    values.join(separator.encode_utf8(&mut [0; 4]))
}

impl From<String> for Word {
    fn from(value: String) -> Self {
        Self { value, spelling: None }
    }
}

impl From<&str> for Word {
    fn from(value: &str) -> Self {
        value.to_owned().into()
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&mark::shown(if self.has_gap() { self.spelling() } else { &self.value }))
    }
}
