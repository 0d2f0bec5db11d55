//! What the `hookgate` command and the agents' adapters need beyond the library's API.
//!
//! None of it is stable: any release may change it.

pub use hookgate_core::{event, format, json, settings, text};
pub use hookgate_modules::TYPES as MODULE_TYPES;

pub use crate::config::Diagnostic;
pub use crate::disabled::Disabled;
pub use crate::error::At;
pub use crate::plan::{Plan, Planned, PlannedRule, PlannedUndo, Scope, Standing};
pub use crate::trust::record::{Listed, list as trusted_folders, revoke};
pub use crate::trust::workspace::Workspace;
pub use crate::waiver::Waiver;

/// Reading `hooks.json` and `workspace.json`.
pub mod config {
    pub use crate::config::*;
}

/// Installing and removing plugins.
pub mod plugin {
    pub use crate::plugin::*;
}

/// Reading and writing the files of the store.
pub mod store {
    pub use crate::store::*;
}
