//! What has to be known of a scope's hooks on every event.

use std::collections::BTreeSet;
use std::sync::Arc;

use hookgate_core::settings::Builtins;
use serde::{Deserialize, Serialize};

use super::Entry;
use super::entry::matcher;
use crate::{EventKind, EventRef, Source};

/// The little of a scope that tells whether the rest has to be read. Most events concern none of
/// its hooks, however many it has.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Gist {
    pub builtins: Builtins,
    /// What a module wants shows only once it is loaded.
    has_modules: bool,
    /// Each distinct event, format and matcher of its command hooks.
    triggers: Vec<(EventKind, Source, String)>,
}

impl Gist {
    pub fn new(entries: &[Arc<Entry>], builtins: Builtins, has_modules: bool) -> Self {
        let trigger = |entry: &Arc<Entry>| (entry.event, entry.source, entry.matcher.clone());
        let triggers: BTreeSet<_> = entries.iter().map(trigger).collect();
        Self { builtins, has_modules, triggers: triggers.into_iter().collect() }
    }

    /// Whether it has any command hook.
    pub fn has_commands(&self) -> bool {
        !self.triggers.is_empty()
    }

    /// Whether any of its hooks could want `event`.
    pub fn may_concern(&self, event: EventRef<'_>) -> bool {
        if self.has_modules {
            return true;
        }
        let mut triggers =
            self.triggers.iter().filter(|(kind, ..)| *kind == event.kind()).peekable();
        let Some(call) = event.call().filter(|_| triggers.peek().is_some()) else {
            return triggers.next().is_some();
        };
        let parts = call.parts();
        triggers.any(|(_, source, text)| !matcher(*source, text).select(call, &parts).is_empty())
    }
}
