//! The user's way out of a broken hook.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::store::{self, Format};
use crate::{Error, Planned, Scope, Store};

/// The hooks that the user has switched off.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Disabled {
    format: Format,
    /// Whether every hook is off, but for those of an embedding program.
    pub all: bool,
    hooks: Vec<Off>,
}

/// A name means one hook only within its workspace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Off {
    name: String,
    workspace: Option<PathBuf>,
}

impl Off {
    fn of(planned: &Planned) -> Self {
        Self {
            name: planned.hook.name.clone(),
            workspace: planned.scope.workspace().map(Into::into),
        }
    }
}

impl Disabled {
    pub(crate) fn load(store: &Store) -> Result<Self, Error> {
        store::load(&store.disabled()).map(Option::unwrap_or_default)
    }

    /// Changes what is switched off. A damaged file counts as empty, as it does when hooks run.
    ///
    /// # Errors
    /// If the store cannot be written.
    pub fn update(store: &Store, change: impl FnOnce(&mut Self)) -> Result<(), Error> {
        let _lock = store.lock()?;
        let mut disabled = Self::load(store).unwrap_or_default();
        change(&mut disabled);
        store::save(&store.disabled(), &disabled)
    }

    /// Switches one hook off, or on again.
    pub fn set(&mut self, hook: &Planned, off: bool) {
        let entry = Off::of(hook);
        self.hooks.retain(|other| *other != entry);
        self.hooks.extend(off.then_some(entry));
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.all && self.hooks.is_empty()
    }

    pub(crate) fn covers(&self, planned: &Planned) -> bool {
        let is = |off: &Off| {
            off.name == planned.hook.name && off.workspace.as_deref() == planned.scope.workspace()
        };
        planned.scope != Scope::Program && (self.all || self.hooks.iter().any(is))
    }
}
