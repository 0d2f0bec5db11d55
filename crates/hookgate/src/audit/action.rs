//! The audit log's entries for the user's own commands, such as `hookgate trust` or `disable`.

use std::path::Path;
use std::time::SystemTime;
use std::{fmt, io};

use hookgate_core::id;
use hookgate_platform::posix;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Writer;
use super::excerpt::Excerpt;
use super::record::{rfc3339, user};
use crate::Store;
use crate::json::Object;
use crate::store::Format;

/// Something that the user did. It is a line of the log, like a [`Record`](super::Record), and the
/// fields that the two share mean the same.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// The version of this format.
    pub format: Format,
    /// Ten random hexadecimal digits.
    pub id: String,
    /// When it was done.
    #[serde(with = "rfc3339")]
    pub time: SystemTime,
    /// The user's name.
    pub user: String,
    /// The machine's name.
    pub host: String,
    /// The folder that the command acted on, or else the one that it ran in.
    pub workspace: String,
    /// The command.
    pub event: ActionKind,
    /// What the command did, such as `{"hook": "guard.py"}`.
    pub input: Value,
}

/// The commands that leave an [`Action`] in the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ActionKind {
    /// A workspace was approved, or its approval revoked.
    Trust,
    /// A hook or a rule was switched off.
    Disable,
    /// A hook or a rule was switched on again.
    Enable,
    /// A blocked call was let through.
    Allow,
    /// A call's changes were taken back.
    Undo,
    /// hookgate was registered with an agent, or removed from it.
    Setup,
    /// A plugin was installed or removed.
    Plugin,
}

impl Action {
    /// Adds an action to the log in `store`. Secrets in `input` are replaced.
    ///
    /// # Errors
    /// If the log cannot be written.
    pub fn log(
        store: &Store,
        event: ActionKind,
        workspace: &Path,
        input: &Object,
    ) -> io::Result<()> {
        let action = Self {
            format: Format,
            id: id::random(),
            time: SystemTime::now(),
            user: user(),
            host: posix::hostname(),
            workspace: workspace.to_string_lossy().into(),
            event,
            input: Excerpt::default().of_object(input),
        };
        Writer::default().append(store, &action)
    }

    /// Parses a line of the log. Returns `None` if it is not an action.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }
}

impl fmt::Display for ActionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
