//! What all engines have in common.

use std::time::Instant;

use super::calls::Owner;
use super::system::Report;

/// Something that runs the API of `runtime/`, and modules under it. Bun and Node keep their own
/// timers and children.
pub(super) trait Engine {
    fn receive(&mut self, message: Message<'_>);

    fn report(&mut self, _child: u32, _report: Report) {}

    fn next_timer(&self) -> Option<Instant> {
        None
    }

    fn fire_timers(&mut self) {}
}

/// What the worker tells the API.
pub(super) struct Message<'a> {
    pub kind: &'a str,
    pub owner: Owner,
    pub handler: usize,
    pub body: &'a str,
}

impl<'a> Message<'a> {
    /// The arguments of `Receive` in `runtime/api/engine.ts`.
    pub fn arguments(&self) -> (&'a str, u32, usize, usize, &'a str) {
        (self.kind, self.owner.call, self.owner.module, self.handler, self.body)
    }
}
