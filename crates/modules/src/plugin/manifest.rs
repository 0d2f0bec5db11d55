//! `gajae-plugin.json`, and the rules for what it may declare.

use std::path::Path;

use hookgate_core::EventKind;
use hookgate_core::json::{JSONC, Object};
use hookgate_core::path::{fold, relative};
use hookgate_platform::fs::decode;
use jsonc_parser::parse_to_serde_value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::events;

pub(super) const FILE: &str = "gajae-plugin.json";

const MAX_HOOKS: usize = 100;
const KIND: &str = "gajae-code-plugin";
const KEYS: [&str; 4] = ["kind", "name", "version", "hooks"];
/// What a plugin may have besides hooks. These are for Gajae-Code itself.
const OTHER_SURFACES: [&str; 5] =
    ["tools", "subskills", "mcps", "system_appendix", "agent-appendix"];
const FORBIDDEN_SURFACES: [&str; 4] = ["skills", "slash-commands", "commands", "agents"];

/// What a plugin says of itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Its name, which is that of its folder too.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its hooks.
    #[serde(default)]
    pub hooks: Vec<Declared>,
    /// What else it has, which hookgate does not use.
    #[serde(skip)]
    pub unused: Vec<String>,
}

/// One hook in a manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// Its name within the plugin.
    pub name: String,
    /// The event that its module registers.
    pub event: String,
    /// Its module, from the plugin's folder.
    pub path: String,
    /// The one tool that it sees.
    pub target: Option<String>,
    /// `before` or `after` the tool.
    pub phase: Option<String>,
    /// What the SHA-256 of its module has to be.
    pub sha256: Option<String>,
}

impl Manifest {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let fields: Object = parse(FILE, bytes)?;
        if fields.get("kind").is_none_or(|kind| kind != KIND) {
            return Err(Error::new(
                "invalid_kind",
                format!("`kind` in {FILE} has to be \"{KIND}\""),
            ));
        }
        let unused: Vec<_> =
            fields.keys().filter(|key| !KEYS.contains(&key.as_str())).cloned().collect();
        if let Some(key) = unused.iter().find(|key| FORBIDDEN_SURFACES.contains(&key.as_str())) {
            return Err(Error::new("forbidden_surface", format!("a plugin may not have `{key}`")));
        }
        if let Some(key) = unused.iter().find(|key| !OTHER_SURFACES.contains(&key.as_str())) {
            return Err(Error::new(
                "unsupported_surface",
                format!("{FILE} has the unknown key `{key}`"),
            ));
        }
        let manifest = Self { unused, ..parse(FILE, bytes)? };
        manifest.check().map(|()| manifest)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check_name("name", &self.name)?;
        check_word("version", &self.version, 64, "._-+")?;
        if self.hooks.len() > MAX_HOOKS {
            let message = format!("a plugin may have at most {MAX_HOOKS} hooks");
            return Err(Error::new("invalid_manifest", message));
        }
        for (index, hook) in self.hooks.iter().enumerate() {
            hook.check()?;
            if self.hooks[..index].iter().any(|other| other.id() == hook.id()) {
                return Err(Error::new(
                    "duplicate_hook",
                    format!("`{}` is declared twice", hook.name),
                ));
            }
        }
        Ok(())
    }
}

impl Declared {
    fn id(&self) -> [Option<&str>; 4] {
        [Some(&self.event), self.phase.as_deref(), self.target.as_deref(), Some(&self.name)]
    }

    fn check(&self) -> Result<(), Error> {
        check_name("name", &self.name)?;
        check_name("event", &self.event)?;
        self.target.iter().try_for_each(|target| check_name("target", target))?;
        self.fires_on()?;
        self.file().map(drop)
    }

    /// The event that it is called for. `None` for one that never fires under hookgate.
    ///
    /// # Errors
    /// If its `target` or its `phase` does not suit its event.
    pub fn fires_on(&self) -> Result<Option<EventKind>, Error> {
        let rule = match (self.event.as_str(), self.target.is_some(), self.phase.as_deref()) {
            ("tool_call", true, Some("before")) => return Ok(Some(EventKind::PreToolUse)),
            ("tool_call", true, Some("after")) => return Ok(Some(EventKind::PostToolUse)),
            ("tool_call", ..) => "needs a `target`, and the `phase` \"before\" or \"after\"",
            (event, _, None | Some("before" | "after")) => return Ok(events::called(event)),
            _ => "takes no `phase` but \"before\" and \"after\"",
        };
        let Self { name, event, .. } = self;
        Err(Error::new("invalid_hook", format!("`{name}`: {event} {rule} (invalid_plugin_phase)")))
    }

    /// Its path in the plain form, which stays inside the plugin's folder.
    pub(super) fn file(&self) -> Result<String, Error> {
        let file = relative(Path::new(""), &fold(Path::new(&self.path)));
        file.filter(|file| !file.is_empty()).ok_or_else(|| {
            Error::new("missing_file", format!("{} is outside the plugin's folder", self.path))
        })
    }
}

/// Reads the bytes of a plugin's `file`, which is JSON and may have comments.
pub(super) fn parse<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T, Error> {
    let invalid = |error: String| Error::new("invalid_manifest", format!("{file}: {error}"));
    let text = decode(bytes).map_err(|error| invalid(error.to_string()))?;
    parse_to_serde_value(&text, &JSONC).map_err(|error| invalid(error.to_string()))
}

pub(super) fn check_name(key: &str, name: &str) -> Result<(), Error> {
    check_word(key, name, 128, "._-")
}

fn check_word(key: &str, word: &str, limit: usize, marks: &str) -> Result<(), Error> {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
    if is_plain && word.len() <= limit && word.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return Ok(());
    }
    let rule = format!("1 to {limit} letters, digits and `{marks}`, the first a letter or a digit");
    Err(Error::new("invalid_manifest", format!("the {key} {word:?} has to be {rule}")))
}
