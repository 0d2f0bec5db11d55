//! The kinds of hooks.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The kind of place that a hook comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A command in `hooks.json`, in Claude Code's format.
    Claude,
    /// A command in `.ai4j/workspace.json`.
    Ai4j,
    /// A TypeScript or JavaScript module.
    Module,
    /// A hook of an installed plugin.
    Plugin,
    /// Rust code of the program that embeds hookgate.
    Rust,
    /// One of hookgate's own.
    Builtin,
    /// The `permissions` of a `hooks.json`.
    Rule,
}

impl Source {
    /// Whether such hooks are hookgate's own code, so that asking them twice has no side effect.
    pub fn is_own(self) -> bool {
        !matches!(self, Self::Claude | Self::Ai4j | Self::Module | Self::Plugin | Self::Rust)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "claude",
            Self::Ai4j => "ai4j",
            Self::Module => "module",
            Self::Plugin => "plugin",
            Self::Rust => "rust",
            Self::Builtin => "builtin",
            Self::Rule => "rule",
        })
    }
}
