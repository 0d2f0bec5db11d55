//! What the `protect` built-in keeps the agent from changing.
//!
//! `protect` knows no agent and no file layout. The library and the agents' adapters each say what
//! is theirs, as data.

use std::path::PathBuf;

use serde_json::Value;

/// The files that keep hooks running.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Guarded {
    /// Absolute paths of files and trees that may not change at all, whether or not they exist:
    /// the store, user-level hooks and their scripts, the trust lists, the binary, and files that
    /// are wholly hookgate's registration.
    pub paths: Vec<PathBuf>,
    /// Agents' settings files, of which only some parts may not change.
    pub settings: Vec<SettingsFile>,
}

impl Guarded {
    /// All that either of the two guards.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.paths.extend(other.paths);
        self.settings.extend(other.settings);
        self
    }
}

/// A settings file of an agent. It need not exist. It is TOML if its name ends in `.toml`, and
/// else JSON with comments. Where several entries name one file, all of them apply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    /// An absolute path, or a relative one that counts in any folder, such as
    /// `.claude/settings.local.json`.
    pub path: PathBuf,
    /// The keys in it that can switch hooks off.
    pub switches: &'static [Switch],
    /// Whether hookgate is registered in it.
    pub registration: Registration,
}

/// A key that can switch hooks off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Switch {
    /// The way to it, with dots between the names: `hooksConfig.enabled`.
    pub key: &'static str,
    /// What switches them off.
    pub off: Off,
}

impl Switch {
    /// Its value in a settings file. Null if it is not set.
    pub fn value<'a>(&self, settings: &'a Value) -> &'a Value {
        self.key.split('.').fold(settings, |value, name| &value[name])
    }

    /// Whether these settings have it off. That cannot be told of [`Off::WhenChanged`].
    pub fn is_off(&self, settings: &Value) -> bool {
        let value = self.value(settings);
        // Agents differ in what they make of `"true"` or `0`, so only the harmless value is harmless.
        match self.off {
            Off::WhenTrue => !matches!(value, Value::Null | Value::Bool(false)),
            Off::WhenFalse => !matches!(value, Value::Null | Value::Bool(true)),
            Off::WhenListed => value.to_string().to_ascii_lowercase().contains("hookgate"),
            Off::WhenChanged => false,
        }
    }
}

/// What a [`Switch`] must not be set to. A switch that the user has already set may stay so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Off {
    /// `true`, as for `disableAllHooks`.
    WhenTrue,
    /// `false`, as for `features.hooks`.
    WhenFalse,
    /// A list with an item that mentions `hookgate`, as for a list of disabled hooks.
    WhenListed,
    /// Anything but what it is now, as for Codex's approvals in `hooks.state`.
    WhenChanged,
}

/// What has to stay of hookgate's entries in a settings file. An entry is an object under the key
/// `hooks` with a text that mentions `hookgate`, along with the event and matcher that it is under.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Registration {
    /// hookgate is never registered in this file.
    None,
    /// Each entry has to stay as it is. Others may be added around it.
    Entries,
    /// Each entry has to keep its place in its list too, since the agent approves it by that.
    Positions,
}
