//! One state of a workspace's hooks: all that an approval covers.

use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::Arc;

use hookgate_core::settings::Builtins;
use hookgate_modules::Catalog;
use hookgate_rules::Permissions;
use serde::{Deserialize, Serialize};

use crate::config::Entry;
use crate::digest;
use crate::store::Format;

/// The manifest of a version. Its id is the digest of its JSON, so a field that is added later has
/// to be left out while it is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    format: Format,
    /// The command hooks, in running order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<Arc<Entry>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub builtins: Builtins,
    #[serde(default, skip_serializing_if = "is_default")]
    pub permissions: Arc<Permissions>,
    /// Where each workspace path that a command runs leads: to a key of `files`, or through a link
    /// to an absolute path outside.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Catalog::is_empty")]
    pub modules: Catalog,
    /// The pinned files, by their path below the root.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Pin>,
}

/// What a pinned file has to be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub sha256: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub executable: bool,
}

impl Version {
    pub fn manifest(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a version has only text keys")
    }

    pub fn id(&self) -> String {
        digest::key(self.manifest())
    }

    /// Whether it says "no hooks".
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
