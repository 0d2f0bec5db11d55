//! The two files that declare command hooks and rules, each read into a [`Config`].
//!
//! A file that does not parse is an [`Error`] with its line and column. Anything else that is
//! amiss is a [`Diagnostic`], and the rest of the file still counts.

mod ai4j;
mod claude;
mod entry;
mod events;
mod plugins;
mod summary;

use std::fmt;
use std::path::{Path, PathBuf};

use hookgate_core::settings::Builtins;
use hookgate_core::text::{inert, suggestion};
use hookgate_platform::fs::decode;
use jsonc_parser::parse_to_serde_value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use entry::Entry;
pub use hookgate_core::json::JSONC;
pub use hookgate_rules::{Action, Permissions, Rule};
pub(crate) use plugins::plugin_entries;
pub(crate) use summary::Summary;

use crate::error::At;
use crate::json::Object;
use crate::{Error, Source};

/// A workspace's hooks in Claude Code's format, relative to its root.
pub const HOOKS_FILE: &str = ".hookgate/hooks.json";
/// A workspace's AI4J settings, relative to its root.
pub const AI4J_FILE: &str = ".ai4j/workspace.json";

/// The JSON Schema of `hooks.json`, from the types that parse it.
pub fn schema() -> serde_json::Value {
    let settings = schemars::generate::SchemaSettings::draft07();
    settings.into_generator().into_root_schema_for::<claude::File>().to_value()
}

/// Something in a hook source that does not work as its author probably meant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The file.
    pub file: PathBuf,
    /// Gajae-Code's code for it, where it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// What is amiss, and what to do.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn new(file: &Path, message: impl Into<String>) -> Self {
        Self { file: file.into(), code: None, message: message.into() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", inert(&self.file.to_string_lossy()), inert(&self.message))?;
        self.code.iter().try_for_each(|code| write!(f, " [{code}]"))
    }
}

/// What one file declares.
#[derive(Debug, Default)]
pub struct Config {
    /// Its command hooks, by event and then in declared order.
    pub entries: Vec<Entry>,
    /// Its settings for the built-ins.
    pub builtins: Builtins,
    /// Its rules.
    pub permissions: Permissions,
    /// Whether calls are blocked while a workspace waits for a review.
    pub requires_trust: bool,
    /// What is amiss in its keys, one message each. See also [`Entry::fault`].
    pub faults: Vec<String>,
}

impl Config {
    /// Reads the bytes of the file at `path`: AI4J's `workspace.json` if `source` says so, and else
    /// a `hooks.json`.
    ///
    /// # Errors
    /// If they are not text, not JSON, or have a value of the wrong type.
    pub fn parse(source: Source, path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let text = decode(bytes).at(path)?;
        let mut config = match source {
            Source::Ai4j => from_jsonc::<ai4j::File>(path, &text)?.into_config(),
            _ => from_jsonc::<claude::File>(path, &text)?.into_config(&text),
        };
        // Sort by event, so that reordering the events in the file gives the same config.
        config.entries.sort_by_key(|entry| entry.event);
        Ok(config)
    }

    /// Adds a fault for each key in `unknown`, suggesting a similar `known` key. `place` starts the
    /// message.
    fn name_unknown(&mut self, place: &str, unknown: &Object, known: &[&str]) {
        for key in unknown.keys() {
            let hint = suggestion(key, known.iter().copied());
            self.faults.push(format!("{place}the key `{key}` is ignored{hint}"));
        }
    }
}

/// Parses `text`, the content of `path`, as JSON with comments. An empty file gives the default.
///
/// # Errors
/// With the line and column of what does not parse.
pub fn from_jsonc<T: DeserializeOwned + Default>(path: &Path, text: &str) -> Result<T, Error> {
    parse_to_serde_value(text, &JSONC)
        .map(Option::unwrap_or_default)
        .map_err(|error| Error::syntax(path, &error))
}
