//! Code in Python, JavaScript, Ruby, Perl and their like, as agents pass it in one-liners.
//!
//! These languages agree on strings, calls, lists and assignments, and that is all it takes to find
//! the commands that a short script starts and the files that it names. So one loose reader serves
//! them all: it goes from top to bottom, skips what it does not know, and takes every branch.

mod effects;
mod expressions;
mod functions;
mod statements;
mod strings;
mod tokens;
mod values;

use std::collections::BTreeMap;

use crate::eval::{Result, Shell, Text};
use crate::mark::UNKNOWN;
use functions::Function;
use tokens::Token;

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

/// Text with [marks](crate::mark), or an [array](crate::eval::array): a list, or the values that a
/// loop takes.
type Value = String;

/// The tokens that are still to be read.
type Rest<'r, 'c> = &'r [Token<'c>];

struct Reader<'s, 'e> {
    shell: &'s mut Shell<'e>,
    language: Language,
    /// The index of the interpreter's command.
    by: usize,
    /// The lines that awk goes through.
    input: Text,
    /// By their last names: `self.tmp` is `tmp`.
    variables: BTreeMap<String, Value>,
    /// The known functions that have been given another name.
    aliases: BTreeMap<String, String>,
    functions: BTreeMap<String, Function>,
}

/// A function call or the use of an attribute.
struct Use<'u> {
    /// The name before the dot, or the module that was loaded there.
    owner: &'u str,
    /// The value before the dot, if it has one.
    receiver: Option<Value>,
    name: &'u str,
    args: Vec<Value>,
    /// The tokens of the arguments, for named options. Empty where nothing is called.
    tokens: Rest<'u, 'u>,
}

impl Shell<'_> {
    /// Follows `code`, which the command at index `by` runs.
    pub fn run_foreign(&mut self, language: Language, code: &str, by: usize) -> Result {
        let (input, (variables, aliases, functions)) = (self.stdin.clone(), Default::default());
        let mut reader = Reader { shell: self, language, by, input, variables, aliases, functions };
        reader.read(code)?;
        reader.read_uncalled_functions()
    }
}

impl Reader<'_, '_> {
    fn bind(&mut self, name: &str, value: Option<Value>) {
        self.variables.insert(name.into(), value.unwrap_or_else(|| UNKNOWN.into()));
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.shell.descend()?;
        let result = work(self);
        self.shell.depth -= 1;
        result
    }
}

fn eat(rest: &mut Rest, token: Token) -> bool {
    rest.first() == Some(&token) && rest.split_off_first().is_some()
}

/// The tokens that were read since the rest was `start`.
fn since<'r, 'c>(start: Rest<'r, 'c>, rest: Rest) -> Rest<'r, 'c> {
    &start[..start.len() - rest.len()]
}
