//! What tools and their arguments are called, as tables.
//!
//! Each agent and each hook format has one [`Vocabulary`], which maps its names to a shared
//! [`Tool`] and [`Field`]. Translation goes through those, so a new agent needs only one table.

use std::fmt;

use serde_json::Value;

/// The tools that several agents have, whatever they call them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Runs a shell line.
    Shell,
    /// Reads a file.
    Read,
    /// Creates or replaces a file.
    Write,
    /// Replaces text in a file.
    Edit,
    /// Applies a `*** Begin Patch` envelope.
    Patch,
    /// Finds files by name.
    Glob,
    /// Searches the text of files.
    Grep,
    /// Fetches a web page.
    Fetch,
    /// Searches the web.
    WebSearch,
    /// Starts a subagent.
    Task,
    /// Writes the list of things to do.
    Todo,
}

/// What an argument means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// A shell line.
    Command,
    /// The folder that a shell line runs in.
    Cwd,
    /// A time limit. Milliseconds, unless its key says [`Form::Seconds`].
    Timeout,
    /// A file or folder.
    Path,
    /// The whole text of a file.
    Content,
    /// A list of objects, each with `OldText`, `NewText` and `ReplaceAll`.
    Edits,
    /// The text that an edit looks for.
    OldText,
    /// The text that it puts there.
    NewText,
    /// Whether it does so at every occurrence.
    ReplaceAll,
    /// The text of a patch.
    Patch,
    /// A glob or a regular expression.
    Pattern,
    /// A glob that narrows a search.
    Include,
    /// A web address.
    Url,
    /// Instructions in which every web address is one to fetch.
    TextWithUrls,
}

/// How a vocabulary writes an argument's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As it is.
    Plain,
    /// As a list of one.
    List,
    /// In seconds.
    Seconds,
}

impl Form {
    pub(crate) fn read(self, value: Value) -> Value {
        match (self, value) {
            (Self::List, Value::Array(mut items)) if items.len() == 1 => items.remove(0),
            (Self::Seconds, value) => scaled(value, 1000.0),
            (_, value) => value,
        }
    }

    pub(crate) fn write(self, value: Value) -> Value {
        match self {
            Self::List if !value.is_array() => Value::Array(vec![value]),
            Self::Seconds => scaled(value, 0.001),
            Self::List | Self::Plain => value,
        }
    }
}

fn scaled(value: Value, factor: f64) -> Value {
    match value.as_f64().map(|number| number * factor) {
        Some(number) if (number - number.round()).abs() < 1e-6 => (number.round() as i64).into(),
        Some(number) => number.into(),
        None => value,
    }
}

/// The name of one argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key {
    /// What it means.
    pub field: Field,
    /// What it is called.
    pub name: &'static str,
    /// How its value is written.
    pub form: Form,
}

impl Field {
    /// This field under `name`.
    pub const fn named(self, name: &'static str) -> Key {
        Key { field: self, name, form: Form::Plain }
    }
}

impl Key {
    /// This key with its value in another form.
    pub const fn written_as(self, form: Form) -> Self {
        Self { form, ..self }
    }
}

/// One row of a vocabulary: the names of a tool and its arguments.
#[derive(Debug, PartialEq, Eq)]
pub struct Spelling {
    /// What the tool does.
    pub tool: Tool,
    /// What it is called.
    pub name: &'static str,
    /// Its arguments. Where a field has several keys, the first one present is read.
    pub keys: &'static [Key],
    /// The key and value of an argument that is the same in every call, such as `action: exec`.
    pub constant: Option<(&'static str, &'static str)>,
}

impl Tool {
    /// This tool under `name`, with these arguments.
    pub const fn named(self, name: &'static str, keys: &'static [Key]) -> Spelling {
        Spelling { tool: self, name, keys, constant: None }
    }
}

impl Spelling {
    /// This row with an argument that every call has.
    pub const fn always(self, key: &'static str, value: &'static str) -> Self {
        Self { constant: Some((key, value)), ..self }
    }

    /// The key that `field` is written under.
    pub fn key(&self, field: Field) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.field == field)
    }

    /// The key called `name`.
    pub fn key_named(&self, name: &str) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.name == name)
    }
}

/// The tool names of one agent or hook format. Tools and arguments that it does not list keep
/// their names in translation.
pub struct Vocabulary {
    /// Whose it is. Two vocabularies of the same name are the same.
    pub name: &'static str,
    /// Its rows. Where a tool has several, a translation takes the first.
    pub tools: &'static [Spelling],
}

impl Vocabulary {
    /// The row of the tool called `name`.
    pub fn find(&self, name: &str) -> Option<&'static Spelling> {
        self.tools.iter().find(|row| row.name == name)
    }

    /// How this vocabulary spells `tool`.
    pub fn spell(&self, tool: Tool) -> Option<&'static Spelling> {
        self.tools.iter().find(|row| row.tool == tool)
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
