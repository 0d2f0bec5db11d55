//! Notes what is not fully understood.
//!
//! A line may skip the user's permission prompt only if nothing is noted here. So this lists what
//! is certain, and anything else is unclear, even where the rest of the crate guesses well.

use super::Shell;
use crate::mark::{self, GENERATED};
use crate::programs::Call;
use crate::syntax::{Parameter, Part};
use crate::{Unclear, Why, Word, is_listed};

/// How many unclear parts are kept, and how many bytes of each.
const MAX_PARTS: usize = 16;
const MAX_SOURCE: usize = 200;

/// The built-in commands that take a variable's name. Bash runs the code in `name[$(code)]`.
const TAKE_NAMES: &str =
    "[ test printf read mapfile readarray declare typeset local export readonly unset let wait";

impl Shell<'_> {
    pub fn note_unclear(&mut self, why: Why, source: &str) {
        if self.analysis.unclear.len() == MAX_PARTS {
            return;
        }
        let source = mark::shown(source[..source.floor_char_boundary(MAX_SOURCE)].trim()).into();
        let unclear = Unclear { why, source };
        if !self.analysis.unclear.contains(&unclear) {
            self.analysis.unclear.push(unclear);
        }
    }

    /// Checks a word or a here-document as it is written.
    pub(super) fn check_parts(&mut self, parts: &[Part], source: &str) {
        for part in parts {
            match part {
                Part::Bare(_) | Part::Quoted(_) => {}
                Part::Double(parts) => self.check_parts(parts, source),
                Part::Parameter(parameter) if self.is_certain(parameter) => {}
                Part::Parameter(parameter) => {
                    let Parameter { name, operator, .. } = &**parameter;
                    if operator.is_empty() && !self.analysis.assigned.contains(*name) {
                        self.analysis.expected.insert((*name).into());
                    }
                    self.note_unclear(Why::Value, source);
                }
                Part::Command(_) | Part::Backticks(_) | Part::Process(_) => {
                    self.note_unclear(Why::Substitution, source)
                }
                Part::Arithmetic(_) | Part::Pattern { .. } | Part::Array(_) => {
                    self.note_unclear(Why::Construct, source)
                }
            }
        }
    }

    /// Whether `parameter` is a plain use of a variable such as `$HOME` or `$?`. The value of one
    /// that the line sets depends on which commands fail, so it is never certain.
    fn is_certain(&self, parameter: &Parameter) -> bool {
        let Parameter { prefix, name, index, operator, operand } = parameter;
        let is_plain =
            prefix.is_empty() && index.is_empty() && operator.is_empty() && operand.is_empty();
        is_plain && is_listed("HOME PWD ? $ !", name) && !self.analysis.assigned.contains(*name)
    }

    /// Checks a command whose words have been expanded, or were put together by another program.
    pub fn check_command(&mut self, first: &Word, call: Call) {
        // In zsh, `=name` stands for the path of a program.
        if first.known().is_none_or(|name| name.starts_with('=')) {
            self.note_unclear(Why::Value, first.spelling());
        }
        for arg in call.args {
            let text = arg.as_str();
            if arg.known().is_none() && text.contains(|c| mark::is_gap(c) && c != GENERATED) {
                self.note_unclear(Why::Value, arg.spelling());
            }
            let has_code = |(_, index): (&str, &str)| index.contains(['$', '`']);
            let index = text.split_once(['[', mark::CLASS]);
            if index.is_some_and(has_code) && is_listed(TAKE_NAMES, call.program) {
                self.note_unclear(Why::Construct, arg.spelling());
            }
        }
    }
}
