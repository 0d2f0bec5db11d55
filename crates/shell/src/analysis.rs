//! What a line would do: its commands and the paths that they touch.

use std::fmt;
use std::sync::Arc;

use crate::{Target, Word};

/// All that a line may do. Every branch counts, so no one run need do all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The commands, in the order in which they would start. A wrapper such as `sudo` or `sh -c`
    /// is followed by what it runs.
    pub commands: Vec<Command>,
    /// The paths that they touch.
    pub accesses: Vec<Access>,
    /// Whether some syntax was wrong. The rest is then a wary guess: a quote that never closes is
    /// also read as a stray one.
    pub malformed: bool,
}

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
}

impl Command {
    /// The words after the program.
    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separators = std::iter::once("").chain(std::iter::repeat(" "));
        self.words.iter().zip(&mut separators).try_for_each(|(word, gap)| write!(f, "{gap}{word}"))
    }
}

/// What is done to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    /// Its content is read.
    Read,
    /// It is created, replaced, edited or added to. The destination of a copy, move or link too.
    Write,
    /// It is removed.
    Delete,
    /// It is moved away.
    Move,
    /// A link to it is made, through which it can be changed later.
    Link,
    /// Its mode, owner or times change, or it is made as an empty file or folder.
    Metadata,
    /// It is run as code.
    Execute,
}

impl AccessKind {
    /// Whether the path may be otherwise afterwards.
    pub fn changes(self) -> bool {
        !matches!(self, Self::Read | Self::Execute)
    }
}

/// One use of a path.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// What is done.
    pub kind: AccessKind,
    /// To which path.
    pub path: Target,
    /// Whether it is done to all that is under the path too.
    pub recursive: bool,
    /// The text that is written, where all of it is known.
    pub text: Option<Arc<str>>,
    /// Whether that text is added to what the file holds, as by `>>`.
    pub appends: bool,
    /// The word that names the path, as it stands in the source. Empty if no word does.
    pub spelling: String,
    /// The index of the command that does it. None for a redirection, which the shell does itself.
    pub command: Option<usize>,
}

impl Access {
    /// Whether the path is written as `link/` or `link/.`, which leads through a link at its end.
    pub fn ends_in_slash(&self) -> bool {
        self.spelling.trim_end_matches(['"', '\'', '.']).ends_with('/')
    }
}
