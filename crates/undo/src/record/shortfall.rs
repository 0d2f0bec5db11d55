//! When a project cannot be covered.

use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

/// Why only the paths that calls name are saved in a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Shortfall {
    /// The project does not fit in the store.
    #[error("this project is too large for undo's store")]
    TooLarge,
    /// There is no room on the disk.
    #[error("the disk is full")]
    DiskFull,
}

impl Shortfall {
    /// What the user can do about it.
    pub fn cure(self) -> &'static str {
        match self {
            Self::TooLarge => {
                "Add its bulky folders to .gitignore or raise `builtins.undo.maxBytes`, and start a \
                 new session."
            }
            Self::DiskFull => "Make room, and start a new session.",
        }
    }

    /// The shortfall that an error stands for, if any.
    pub(super) fn behind(error: &io::Error) -> Option<Self> {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some(Self::DiskFull),
            _ => error.get_ref()?.downcast_ref().copied(),
        }
    }
}
