//! A hook, with where it comes from and whether it runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::config::{Entry, HOOKS_FILE};
use crate::{Hook, Store};

/// One hook of a [`Plan`](crate::Plan).
#[derive(Debug, Clone)]
pub struct Planned {
    /// The hook.
    pub hook: Hook,
    /// Whose it is.
    pub scope: Scope,
    /// Whether it runs.
    pub standing: Standing,
    /// The file that declares it.
    pub file: Option<Arc<Path>>,
    /// Its declaration, if it is a command hook.
    pub entry: Option<Arc<Entry>>,
}

/// Who owns a hook.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The organisation's, for all users of this machine.
    Organisation,
    /// The user's, for every project.
    User,
    /// That of the workspace with this root.
    Workspace(Arc<Path>),
    /// That of the program that embeds hookgate.
    Program,
    /// hookgate's own.
    Builtin,
}

/// Whether a hook runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It runs.
    Active,
    /// The user has switched it off.
    Disabled,
    /// It is in a workspace's files, and not in the approved version.
    Unapproved,
}

impl Scope {
    /// The root, if this is a workspace.
    pub fn workspace(&self) -> Option<&Path> {
        match self {
            Self::Workspace(root) => Some(root),
            Self::Organisation | Self::User | Self::Program | Self::Builtin => None,
        }
    }

    /// Its `hooks.json`.
    pub(crate) fn hooks_file(&self, store: &Store) -> PathBuf {
        match self {
            Self::Organisation => store.organisation().join("hooks.json"),
            Self::Workspace(root) => root.join(HOOKS_FILE),
            Self::User | Self::Program | Self::Builtin => store.hooks_file(),
        }
    }

    /// Whether the user can override its hooks with `hookgate disable` and `hookgate allow`.
    pub(crate) fn user_can_override(&self) -> bool {
        match self {
            Self::User | Self::Workspace(_) | Self::Builtin => true,
            Self::Organisation | Self::Program => false,
        }
    }
}

impl Planned {
    pub(crate) fn new(hook: Hook, scope: Scope) -> Self {
        Self { hook, scope, standing: Standing::Active, file: None, entry: None }
    }
}
