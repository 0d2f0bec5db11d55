//! The options of each built-in.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::Object;

/// The options of `destructive`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Destructive {
    /// The rules or families that do not apply, such as `git-force-push` or `containers`.
    pub allow: Vec<String>,
    /// The rules or families that ask the user.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<String>,
    /// The rules or families that block.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub block: Vec<String>,
    /// What the rules do that block by default, unless a list names them.
    pub mode: Mode,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// What happens to a command that breaks a rule of `destructive`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// It is blocked.
    #[default]
    Block,
    /// The user is asked.
    Ask,
}

/// The options of `protect`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Protect {
    /// Patterns as in `.gitignore`, for files that the agent may neither read nor write.
    pub paths: Vec<String>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// The options of `network`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Network {
    /// The rules that do not apply: `send-secret` or `download-run`.
    pub allow: Vec<String>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// The options of `redact`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Redact {
    /// JavaScript regular expressions. A secret that one of them matches is left in place.
    pub allow: Vec<String>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// The options of `truncate`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Truncate {
    /// The most bytes of output that the model gets from one call. 20000 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<NonZeroUsize>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// The options of `undo`. Both are limits for the whole store.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Undo {
    /// The most bytes that it takes on disk. 2 GiB by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<NonZeroU64>,
    /// How many days a call can be undone for. 14 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<NonZeroU32>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}
