//! One state of a workspace's hooks: all that an approval covers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;
use std::path::Path;
use std::sync::Arc;

use hookgate_core::settings::Builtins;
use hookgate_modules::Catalog;
use hookgate_rules::Permissions;
use serde::{Deserialize, Serialize};

use super::scripts::is_in_hook_folder;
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
    /// Where each workspace path that a command runs leads: to a key of `files`, to a folder of
    /// them, or through a link to the full path of a file that is not pinned.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, String>,
    /// The scripts that commands pass to a wrapper, and that do not exist.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub missing_arguments: BTreeSet<String>,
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
    /// Whether it is in a folder like `node_modules`, and pinned because git tracks it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub tracked: bool,
}

impl Pin {
    pub fn of(bytes: &[u8]) -> Self {
        Self { sha256: digest::sha256(bytes), executable: false, tracked: false }
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        self.sha256 == digest::sha256(bytes)
    }
}

impl Version {
    pub fn manifest(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a version has only text keys")
    }

    pub fn id(&self) -> String {
        digest::key(self.manifest())
    }

    /// Whether `present` has the same hooks and settings, leaving aside the files that commands run.
    ///
    /// An earlier release may have written the same hooks in another way, and so with another id.
    /// This comparison keeps such an approval in force.
    pub fn declares_same_as(&self, present: &Self) -> bool {
        let Self { entries, builtins, permissions, modules, files, .. } = self;
        // Release 0.1 recorded that a hook has an `if`, and not its text.
        let is_same = |(approved, present): (&Arc<Entry>, &Arc<Entry>)| {
            let conditional = present.r#if.is_some();
            approved == present
                || **approved == Entry { r#if: None, conditional, ..(**present).clone() }
        };
        let is_same_file = |name: &str| {
            files.get(name).map(|pin| &pin.sha256) == present.files.get(name).map(|pin| &pin.sha256)
        };
        entries.len() == present.entries.len()
            && entries.iter().zip(&present.entries).all(is_same)
            && (builtins, permissions, modules)
                == (&present.builtins, &present.permissions, &present.modules)
            && modules.files().into_iter().all(is_same_file)
    }

    /// The folder whose source files are pinned along with `script`, a value of `scripts`.
    pub fn source_folder<'a>(&self, script: &'a str) -> Option<&'a str> {
        match self.files.contains_key(script) {
            true => script.rsplit_once('/').filter(|_| is_in_hook_folder(script)).map(|it| it.0),
            false => Path::new(script).is_relative().then_some(script),
        }
    }

    /// Whether it says "no hooks".
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
