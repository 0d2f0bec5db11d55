//! Telling the user's edits from a call's while the call waits for permission.
//!
//! No event comes when the user agrees. So the resident process looks at the files every second or
//! so from the question on. Once it is known when the call began to run, the last look before that
//! holds the versions that the call found.

use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::entry::Change;

/// How much later than the real one a start may seem, as events take time to arrive.
const EVENT_DELAY: Duration = Duration::from_secs(1);
/// The pause after a look is this many times as long as the look took.
const PAUSE_FACTOR: u32 = 50;
/// Looking ends when it has stored this much. A person's edits are small, unlike a build's output.
const MAX_BYTES: u64 = 8 << 20;
/// It also ends this long after the question.
const MAX_TIME: Duration = Duration::from_hours(1);

/// All that had changed by some time since a call was announced.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Look {
    pub time: SystemTime,
    pub changes: Vec<Change>,
}

/// The last of `looks` before a call `started` to run.
pub(super) fn last_before(looks: &[Look], started: SystemTime) -> Option<&Look> {
    looks.iter().rfind(|look| look.time + EVENT_DELAY < started)
}

/// Limits what the looks after one question may cost.
#[derive(Debug)]
pub(super) struct Pace {
    asked: Instant,
    next: Instant,
    stored: u64,
}

impl Pace {
    pub fn new() -> Self {
        Self { asked: Instant::now(), next: Instant::now(), stored: 0 }
    }

    pub fn is_due(&self) -> bool {
        self.next <= Instant::now() && self.stored < MAX_BYTES && self.asked.elapsed() < MAX_TIME
    }

    /// Takes note of a look that `began` then, has just ended, and has stored `bytes`.
    pub fn note(&mut self, began: Instant, bytes: u64) {
        self.next = Instant::now() + began.elapsed() * PAUSE_FACTOR;
        self.stored += bytes;
    }
}
