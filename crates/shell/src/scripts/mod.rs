//! Code in Python, JavaScript, Ruby, Perl and their like, as agents pass it in one-liners.
//!
//! These languages agree on strings, calls, lists and assignments, and that is all it takes to find
//! the commands that a short script starts and the files that it names. So one loose reader serves
//! them all: it goes from top to bottom, skips what it does not know, and follows no control flow.

mod effects;
mod reader;
mod tokens;
mod values;

use std::collections::BTreeMap;

use crate::eval::{Result, Shell};
use reader::Reader;

/// The language of a program's code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Sh,
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
    Awk,
    /// Some language with strings and calls.
    Other,
}

impl Shell<'_> {
    /// Follows `code`, which the command at index `by` runs.
    pub fn run_foreign(&mut self, language: Language, code: &str, by: usize) -> Result {
        let (variables, aliases) = (BTreeMap::new(), BTreeMap::new());
        let mut reader = Reader { shell: self, language, by, variables, aliases };
        reader.read(code).map(drop)
    }
}
