//! Installing, listing and removing plugins.
//!
//! Each function takes a *root*: the home folder for the user's plugins, or a workspace's root. A
//! workspace's plugins are part of its hooks, and run only once those are approved.

use std::path::Path;

use hookgate_modules::Folders;
pub use hookgate_modules::plugin::{Candidate, Declared, Error, Installed, Manifest, remove};

use crate::trust::Probe;

/// Reads and checks the plugin in a folder or at a git URL, and runs none of it.
///
/// # Errors
/// If it cannot be fetched, breaks a rule for plugins, or has a hook that cannot be compiled.
pub fn fetch(source: &str) -> Result<Candidate, Error> {
    Candidate::fetch(&mut Probe::new(), source)
}

/// The plugins that are installed under `root`, by name.
pub fn installed(root: &Path) -> Vec<Installed> {
    hookgate_modules::plugin::installed(&mut Probe::new(), root, Folders::WORKSPACE)
}
