//! What a line would do: its commands, the paths that they touch, and what was not understood.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use crate::{Command, Input, Place, Target, mark};

/// All that a line may do. Every branch counts, so no one run need do all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The commands, in the order in which they would start. A wrapper such as `sudo`, `sh -c` or
    /// `docker exec` is followed by what it runs.
    pub commands: Vec<Command>,
    /// The paths that they touch, on any machine. See [`local_accesses`](Self::local_accesses).
    pub accesses: Vec<Access>,
    /// The indexes of the commands whose unknown output the line itself prints. Output that goes
    /// only into a pipe, a file or a variable is not among it.
    pub printed: BTreeSet<usize>,
    /// The same for the accesses whose file it prints.
    pub printed_files: BTreeSet<usize>,
    /// The same for the [unknown variables](Self::unknown_variables) whose value it prints.
    pub(crate) printed_variables: BTreeSet<usize>,
    /// The variables that the line sets or unsets, whether or not it exports them.
    pub assigned: BTreeSet<String>,
    /// The variables that the line expects to find set: it reads them with no default, before it
    /// has assigned them.
    pub expected: BTreeSet<String>,
    /// The variables that it expands without knowing their values. See
    /// [`variables_in`](Self::variables_in).
    pub(crate) unknown_variables: Vec<String>,
    /// The first parts of the line that were not fully understood. Only where this is empty do the
    /// commands stand exactly for what the shell would start.
    pub unclear: Vec<Unclear>,
    /// Whether some syntax was wrong. The rest is then a cautious guess: a quote that never closes
    /// is also read as a stray one.
    pub malformed: bool,
}

impl Analysis {
    /// The uses of paths on this machine, including those that a container makes through a mount.
    pub fn local_accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.place == Place::Here)
    }

    /// Where the unknown parts of the line's own output come from.
    pub fn printed_sources(&self) -> impl Iterator<Item = Source<'_>> {
        let commands = self.printed.iter().filter_map(|&it| self.commands.get(it));
        let files = self.printed_files.iter().filter_map(|&it| self.accesses.get(it));
        commands.map(Source::Output).chain(files.map(Source::File))
    }

    /// The variables of the environment whose values are part of the line's own output.
    pub fn printed_variables(&self) -> impl Iterator<Item = &str> {
        let names = self.printed_variables.iter().filter_map(|&it| self.unknown_variables.get(it));
        names.map(String::as_str)
    }

    /// Where the unknown parts of `text` come from. It is the `as_str` of a word or of an input.
    pub fn sources<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Source<'a>> {
        text.chars().filter_map(|c| match mark::content_of(c) {
            Some(index) => self.accesses.get(index).map(Source::File),
            None => self.commands.get(mark::output_of(c)?).map(Source::Output),
        })
    }

    /// The variables of the environment whose values are part of such a `text`, each with the text
    /// before it.
    pub fn variables_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        text.char_indices().filter_map(|(at, c)| {
            Some((&text[..at], self.unknown_variables.get(mark::variable_of(c)?)?.as_str()))
        })
    }
}

/// What supplies text that only a real run could tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source<'a> {
    /// The content of the file that this access reads.
    File(&'a Access),
    /// What this command prints.
    Output(&'a Command),
}

/// A part of a line that was not fully understood. It displays as a phrase for people.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unclear {
    /// What kind of part it is.
    pub why: Why,
    /// The start of its text.
    pub source: String,
}

/// Why a part of a line was not fully understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Why {
    /// The syntax is wrong.
    Syntax,
    /// A function, arithmetic, an array, `[[ … ]]`, `case` or an extended pattern. Each has ways to
    /// run code that the analysis does not follow.
    Construct,
    /// The output of a command becomes part of another.
    Substitution,
    /// A variable or a word may have a value that was not foreseen.
    Value,
    /// Code is run whose text is not known, as by `curl … | sh`.
    Code,
    /// It is PowerShell or `cmd`, which are read only loosely.
    Dialect,
}

impl fmt::Display for Unclear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.why {
            Why::Syntax => "wrong syntax",
            Why::Construct => "advanced shell syntax",
            Why::Substitution => "a command's output",
            Why::Value => "an uncertain value",
            Why::Code => "unknown code",
            Why::Dialect => "PowerShell or cmd",
        };
        write!(f, "{why}: {}", self.source)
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
    /// The same with its gaps, where the line says what is written.
    pub input: Option<Input>,
    /// Whether that text is added to what the file holds, as by `>>`.
    pub appends: bool,
    /// The word that names the path, as it stands in the source. Empty if no word does.
    pub spelling: String,
    /// The index of the command that does it. None for a redirection, which the shell does itself.
    pub command: Option<usize>,
    /// How many of the commands have started by then.
    pub commands_before: usize,
    /// The machine that the path is on. Within a container it is not kept, and reads `/tmp/…`.
    pub place: Place,
}

impl Access {
    /// A use of one path on this machine, which no command makes.
    pub fn new(kind: AccessKind, path: Target, spelling: &str) -> Self {
        Self {
            kind,
            path,
            recursive: false,
            text: None,
            input: None,
            appends: false,
            spelling: spelling.into(),
            command: None,
            commands_before: 0,
            place: Place::Here,
        }
    }

    /// Whether the path is written as `link/` or `link/.`, which leads through a link at its end.
    pub fn ends_in_slash(&self) -> bool {
        self.spelling.trim_end_matches(['"', '\'', '.']).ends_with('/')
    }
}
