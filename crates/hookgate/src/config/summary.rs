//! What every event needs to know of one scope's config.

use std::collections::BTreeSet;
use std::sync::Arc;

use hookgate_core::settings::Builtins;
use hookgate_rules::Permissions;
use serde::{Deserialize, Serialize};

use super::Entry;
use super::entry::matcher;
use crate::{EventKind, EventRef, Source};

/// A scope's settings and rules, and the events and matchers of its hooks. This is cached, so that
/// an event which matches no hook, as most do, need not load the hooks themselves.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub builtins: Builtins,
    pub permissions: Arc<Permissions>,
    /// Whether the scope has modules. Their events are unknown until they load, so any event may
    /// match.
    has_modules: bool,
    /// Each distinct event, format and matcher of its command hooks.
    triggers: Vec<(EventKind, Source, String)>,
}

impl Summary {
    pub fn new(
        entries: &[Arc<Entry>],
        builtins: Builtins,
        permissions: Arc<Permissions>,
        has_modules: bool,
    ) -> Self {
        let trigger = |entry: &Arc<Entry>| (entry.event, entry.source, entry.matcher.clone());
        let triggers: BTreeSet<_> = entries.iter().map(trigger).collect();
        Self { builtins, permissions, has_modules, triggers: triggers.into_iter().collect() }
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
