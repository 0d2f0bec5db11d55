//! A tool call, with the tool and argument names of the agent or hook that made it.

mod translate;
mod unknown;

use serde_json::{Value, json};

use crate::format::gajae;
use crate::json::Object;
use crate::vocabulary::{Field, Spelling};
use crate::{Tool, Vocabulary, patch};

/// A call that the model asked for.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    /// The agent's id for the call. May be empty.
    pub id: String,
    /// The tool's name. That of an MCP server's tool is `mcp__server__tool` under every agent.
    pub name: String,
    /// Other names that matchers and rules know the tool by, such as the agent's own for an MCP tool.
    pub aliases: Vec<String>,
    /// Its arguments.
    pub input: Object,
    /// What the name and the arguments mean.
    pub vocabulary: &'static Vocabulary,
}

/// One replacement of text in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edit<'a> {
    /// The text to look for.
    pub old: &'a str,
    /// The text to put there.
    pub new: &'a str,
    /// Whether to do so at every occurrence, if the call says.
    pub all: Option<bool>,
}

impl ToolCall {
    /// A call in the vocabulary of modules: `bash {command}`, `read {path}`,
    /// `write {path, content}`, `edit {path, edits: [{old_text, new_text}]}`, or any other tool.
    /// An `input` that is no object is kept under the key `input`.
    pub fn new(name: impl Into<String>, input: Value) -> Self {
        Self::spelled(&gajae::VOCABULARY, name, input)
    }

    /// Like [`ToolCall::new`], in any vocabulary.
    pub fn spelled(vocabulary: &'static Vocabulary, name: impl Into<String>, input: Value) -> Self {
        let input = match input {
            Value::Object(input) => input,
            Value::Null => Object::new(),
            other => Object::from_iter([("input".into(), other)]),
        };
        Self { id: String::new(), name: name.into(), aliases: Vec::new(), input, vocabulary }
    }

    /// A call that runs a shell line.
    pub fn shell(command: &str) -> Self {
        Self::new("bash", json!({ "command": command }))
    }

    /// A call that reads a file.
    pub fn read(path: &str) -> Self {
        Self::new("read", json!({ "path": path }))
    }

    /// A call that writes a file.
    pub fn write(path: &str, content: &str) -> Self {
        Self::new("write", json!({ "path": path, "content": content }))
    }

    /// This call with the agent's id for it.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// This call with `field` set to `value`, under the name that its vocabulary has for that
    /// field. Unchanged if the tool has no such field.
    #[must_use]
    pub fn with(mut self, field: Field, value: impl Into<Value>) -> Self {
        if let Some(key) = self.spelling().and_then(|row| row.key(field)) {
            self.input.insert(key.name.into(), key.form.write(value.into()));
        }
        self
    }

    /// The calls that this one stands for: a `write` or `edit` for each file of a patch, and a fetch
    /// for each address where one call fetches several. Empty for any other call.
    pub fn parts(&self) -> Vec<Self> {
        let mut parts = self.text(Field::Patch).map(patch::calls).unwrap_or_default();
        if let Some(text) = self.text(Field::TextWithUrls) {
            let urls = text.split_whitespace().filter(|word| word.contains("://"));
            let urls = self.text(Field::Url).into_iter().chain(urls);
            parts.extend(urls.map(|url| self.clone().with(Field::Url, url)));
        }
        parts.into_iter().map(|part| part.with_id(&self.id)).collect()
    }

    /// Whether the tool is an MCP server's.
    pub fn is_mcp(&self) -> bool {
        self.name.starts_with("mcp__") || self.name.starts_with("MCP:")
    }

    fn spelling(&self) -> Option<&'static Spelling> {
        self.vocabulary.find(&self.name)
    }

    /// What the tool does, if it is a common one.
    pub fn tool(&self) -> Option<Tool> {
        self.spelling().map(|row| row.tool)
    }

    /// The argument that means `field`.
    pub fn get(&self, field: Field) -> Option<&Value> {
        lookup(self.spelling()?, &self.input, field)
    }

    /// The argument that means `field`, if it is text.
    pub fn text(&self, field: Field) -> Option<&str> {
        self.get(field)?.as_str()
    }

    /// The shell line, if this call runs one.
    pub fn command(&self) -> Option<&str> {
        self.text(Field::Command)
    }

    /// The folder that the shell line runs in, if the call names one.
    pub fn cwd(&self) -> Option<&str> {
        self.text(Field::Cwd)
    }

    /// The file that the call is about, as it was written.
    pub fn path(&self) -> Option<&str> {
        self.text(Field::Path)
    }

    /// The files or folders that the call is about, of which a search may have several.
    pub fn paths(&self) -> Vec<&str> {
        self.get(Field::Path).into_iter().flat_map(unknown::texts).collect()
    }

    /// The replacements that an edit makes.
    pub fn edits(&self) -> Vec<Edit<'_>> {
        fn edit<'a>(row: &Spelling, object: &'a Object) -> Option<Edit<'a>> {
            let get = |field| lookup(row, object, field);
            Some(Edit {
                old: get(Field::OldText).and_then(Value::as_str).unwrap_or_default(),
                new: get(Field::NewText)?.as_str()?,
                all: get(Field::ReplaceAll).and_then(Value::as_bool),
            })
        }

        let Some(row) = self.spelling() else { return Vec::new() };
        let listed = self.get(Field::Edits).and_then(Value::as_array).into_iter().flatten();
        let objects = listed.filter_map(Value::as_object).chain([&self.input]);
        objects.filter_map(|object| edit(row, object)).collect()
    }
}

fn lookup<'a>(row: &Spelling, object: &'a Object, field: Field) -> Option<&'a Value> {
    let keys = row.keys.iter().filter(|key| key.field == field);
    keys.filter_map(|key| object.get(key.name)).find(|value| !value.is_null())
}
