//! Timers, for `runtime/node/timers.ts`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use crate::worker::calls::Owner;

#[derive(Default)]
pub(in crate::worker) struct Timers {
    by_id: BTreeMap<u32, (Instant, Owner)>,
    by_time: BTreeSet<(Instant, u32)>,
}

impl Timers {
    pub(super) fn set(&mut self, id: u32, due: Instant, owner: Owner) {
        self.clear(id);
        self.by_id.insert(id, (due, owner));
        self.by_time.insert((due, id));
    }

    /// Removes a timer, and gives its owner.
    pub(super) fn clear(&mut self, id: u32) -> Option<Owner> {
        let (due, owner) = self.by_id.remove(&id)?;
        self.by_time.remove(&(due, id));
        Some(owner)
    }

    pub(super) fn clear_those_of(&mut self, module: usize) {
        self.by_id.retain(|_, (_, owner)| owner.module != module);
        self.by_time.retain(|(_, id)| self.by_id.contains_key(id));
    }

    pub fn next(&self) -> Option<Instant> {
        self.by_time.first().map(|&(due, _)| due)
    }

    /// Removes the first timer that was due by `now`.
    pub fn take_due(&mut self, now: Instant) -> Option<(u32, Owner)> {
        let &(_, id) = self.by_time.first().filter(|&&(due, _)| due <= now)?;
        Some((id, self.clear(id)?))
    }
}
