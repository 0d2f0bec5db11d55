//! Why a path is not restored.

use std::{fmt, io};

use crate::node::Unsaved;

/// Why an undo leaves a path as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Left {
    /// The version before the call was not saved.
    NotSaved(Unsaved),
    /// The call made it, but it cannot be saved, so to remove it would lose it.
    CannotSave(Unsaved),
    /// The version before the call is saved, but what is there now cannot be. The undo can be run
    /// again once the user has moved that away.
    InTheWay(Unsaved),
    /// The saved version is damaged, or no longer in the store.
    Damaged,
    /// The call moved it here from a place where it cannot be restored.
    OnlyCopy,
    /// The call made this folder, but not all that is in it.
    NotEmpty,
    /// The system refused, for this reason. The undo can be run again.
    Failed(String),
}

impl Left {
    /// For a file that cannot be saved, in whose place the undo `has_version` to put or not.
    pub(super) fn unsaveable(why: Unsaved, has_version: bool) -> Self {
        if has_version { Self::InTheWay(why) } else { Self::CannotSave(why) }
    }

    /// Whether running the undo again can restore the path. Until then its call is not undone.
    pub(super) fn can_be_cured(&self) -> bool {
        matches!(self, Self::InTheWay(_) | Self::Failed(_))
    }

    /// Whether it is as it should be, rather than something that the user may miss.
    pub fn is_expected(&self) -> bool {
        matches!(self, Self::NotEmpty | Self::NotSaved(Unsaved::Special))
    }
}

impl fmt::Display for Left {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSaved(why) => write!(f, "not saved: {why}"),
            Self::CannotSave(why) => write!(f, "what is there now cannot be saved: {why}"),
            Self::InTheWay(why) => {
                write!(f, "what is there now cannot be saved: {why}. Move it away")
            }
            Self::Damaged => f.write_str("its saved version is damaged or has been swept"),
            Self::OnlyCopy => f.write_str("it was moved here, and there is no other copy"),
            Self::NotEmpty => f.write_str("it holds files that this undo does not cover"),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

impl From<io::Error> for Left {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
