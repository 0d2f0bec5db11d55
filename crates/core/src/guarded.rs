//! What the `protect` built-in keeps the agent from changing.
//!
//! `protect` knows no agent and no file layout. The library and the agents' adapters each say what
//! is theirs, as data.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The files that keep hooks running.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Guarded {
    /// Absolute paths of files and trees that may not change at all, whether or not they exist:
    /// the store, user-level hooks and their scripts, the trust lists, the binary, and files that
    /// are wholly hookgate's registration.
    pub paths: Vec<PathBuf>,
    /// Agents' settings files, of which only some parts may not change.
    pub settings: Vec<SettingsFile>,
    /// The files of skills and commands, which must not attach a private file. `{}` stands for the
    /// skill's name and `*` for any folder. A relative path counts from any folder above the agent's.
    pub skills: Vec<PathBuf>,
}

impl Guarded {
    /// The union of the two.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.paths.extend(other.paths);
        self.settings.extend(other.settings);
        self.skills.extend(other.skills);
        self
    }
}

/// An agent's own program, with the ways of running it that switch hooks off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AgentProgram {
    /// Its name on the command line.
    pub name: &'static str,
    /// Each is a list of words that all have to be among the arguments. `a|b` is either word, `*a`
    /// is any word that contains `a`, and `!a` must not be there.
    pub arguments: &'static [&'static str],
    /// The keys of its settings. Those under `env` count in its environment too.
    pub switches: &'static [Switch],
}

/// A settings file of an agent. It need not exist. It is TOML if its name ends in `.toml`, a list of
/// [variables](parse_dotenv) if it is called `.env`, and else JSON with comments. Where several
/// entries name one file, all of them apply.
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
    /// The key's path, with dots between the names: `hooksConfig.enabled`.
    pub key: &'static str,
    /// Which values switch hooks off.
    pub off: Off,
}

impl Switch {
    /// The name of the environment variable, if the key is under `env`.
    pub fn variable(&self) -> Option<&'static str> {
        self.key.strip_prefix("env.")
    }

    /// What a message calls it.
    pub fn name(&self) -> &'static str {
        self.variable().unwrap_or(self.key)
    }

    /// Its value in a settings file. Null if it is not set.
    pub fn value<'a>(&self, settings: &'a Value) -> &'a Value {
        self.key.split('.').fold(settings, |value, name| &value[name])
    }

    /// Whether `settings` switch hooks off with this key. Always false for [`Off::WhenChanged`],
    /// which needs an earlier value to compare with.
    pub fn is_off(&self, settings: &Value) -> bool {
        let value = self.value(settings);
        // Agents differ in how they read `"true"` or `0`, so any value that is not known to be
        // harmless counts as switching hooks off.
        match self.off {
            Off::WhenTrue => !matches!(value, Value::Null | Value::Bool(false)) && value != "",
            Off::WhenOn => {
                let word = value.to_string().to_ascii_lowercase();
                !matches!(word.trim_matches('"'), "null" | "" | "0" | "false" | "no" | "off")
            }
            Off::WhenFalse => !matches!(value, Value::Null | Value::Bool(true)),
            Off::WhenListed => {
                let mut items = value.as_array().into_iter().flatten().filter_map(Value::as_str);
                value.to_string().to_ascii_lowercase().contains("hookgate")
                    || items.any(|it| {
                        it.starts_with('!') && it.rsplit('/').next().is_some_and(is_any_script)
                    })
            }
            Off::WhenChanged => false,
        }
    }
}

/// Whether the glob `name` takes every script, hookgate's among them.
fn is_any_script(name: &str) -> bool {
    let name = name.trim_start_matches('!');
    name.starts_with('*') && matches!(name.trim_start_matches('*'), "" | ".*" | ".js" | ".ts")
}

/// Whether `file` is a list of variables.
pub fn is_dotenv(file: &Path) -> bool {
    file.ends_with(".env")
}

/// The variables of a `.env` file, under the key `env`.
///
/// Parsers disagree on which line wins if a name is set twice, so the values are concatenated.
pub fn parse_dotenv(text: &str) -> Value {
    let mut settings = json!({ "env": {} });
    for (name, value) in text.split(['\n', '\r']).filter_map(|line| line.split_once(['=', ':'])) {
        let name = name.trim_start_matches('\u{feff}').trim();
        let name = name.strip_prefix("export").map_or(name, str::trim_start);
        let value = value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'', '`']);
        let slot = &mut settings["env"][name];
        *slot = [slot.as_str().unwrap_or_default(), value].concat().into();
    }
    settings
}

/// What a [`Switch`] must not be set to. A switch that the user has already set may stay so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Off {
    /// `true` or any text, as for `disableAllHooks`.
    WhenTrue,
    /// Anything but `0`, `false`, `no` or `off`, as for a variable.
    WhenOn,
    /// `false`, as for `features.hooks`.
    WhenFalse,
    /// A list with an item that mentions `hookgate` or excludes every script, as for a list of disabled hooks.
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
