//! One program that a line starts, with all that it is given.

use std::fmt;
use std::sync::Arc;

use crate::{Invocation, Target, Word, mark};

/// One program with its arguments. It displays as its words.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// The program's plain name: `git` for `/usr/bin/git` and `Git.exe`. Empty if it is unknown.
    pub program: String,
    /// The word that names the program, then the arguments.
    pub words: Vec<Word>,
    /// The folder that it runs in.
    pub cwd: Target,
    /// The variables that the line puts in its environment, sorted by name. One that the line has
    /// unset is empty, and one that branches give different values is listed with each.
    pub env: Arc<[(String, Word)]>,
    /// What the line feeds it through a pipe, a here-document or a redirection.
    pub stdin: Option<Input>,
    /// The machine that it runs on.
    pub place: Place,
    /// Why it is among the commands.
    pub origin: Origin,
    /// Whether what it prints is run as code, as in `curl … | sh`.
    pub output_is_run: bool,
}

/// The machine that a command runs on, or that a path is on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    /// The machine that the line is started on.
    #[default]
    Here,
    /// A container, as with `docker exec` or `kubectl exec`.
    Container,
    /// Another host, as with `ssh`.
    Host,
}

/// What starts a command. An index is that of another command of the same analysis.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    /// The line itself.
    #[default]
    Line,
    /// A command that runs others, such as `sudo`, `xargs` or `sh -c`.
    StartedBy(usize),
    /// Nothing: it is that command under its usual name, as `pip` is for `python -m pip`.
    OtherNameOf(usize),
}

/// The standard input of a command. It displays with `…` for what is unknown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input(pub(crate) Arc<str>);

impl Input {
    /// The exact text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        mark::is_plain(&self.0).then_some(&self.0)
    }

    /// The text to compare with, as [`Word::as_str`] gives it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Command {
    /// The words after the program.
    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The command in its usual form, however it was spelled.
    pub fn invocation(&self) -> Invocation<'_> {
        Invocation::of(&self.program, self.args())
    }

    /// The first word after the global options, for a program that is known to have subcommands.
    pub fn subcommand(&self) -> Option<&str> {
        self.invocation().path.get(1).copied()
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separators = std::iter::once("").chain(std::iter::repeat(" "));
        self.words.iter().zip(&mut separators).try_for_each(|(word, gap)| write!(f, "{gap}{word}"))
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&mark::shown(&self.0))
    }
}
