//! Plugins: `gajae-plugin.json` bundles, whose hooks run in a sandbox, and Claude Code's plugins, whose
//! hooks are commands.
//!
//! A [`Candidate`] is a bundle that has been checked, without running any of it. Installing it copies
//! it into a plugins folder, with a record of its hooks and of each file's hash. The record is inside
//! the plugin's folder, so the two come and go in one step.

mod claude;
mod files;
mod install;
mod installed;
mod manifest;

use serde::{Deserialize, Serialize};

pub use install::{Candidate, remove};
pub use installed::{Installed, command_files, installed};
pub use manifest::{Declared, Manifest};

/// In an installed plugin's folder, the record of its installation.
const RECORD: &str = ".hookgate-plugin.json";
/// In the folder of a plugin of Claude Code's, all its hooks in one `hooks.json`.
const COMMANDS_FILE: &str = ".hookgate-commands.json";

/// Why a plugin is refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    /// Gajae-Code's code for it, such as `invalid_hook`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
}

impl Error {
    fn new(code: &'static str, message: impl std::fmt::Display) -> Self {
        Self { code, message: message.to_string() }
    }
}

/// What is known of a hook because it belongs to a plugin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PluginHook {
    pub plugin: String,
    /// The one event that it has to register.
    pub registers: String,
    pub sandboxed: bool,
}
