//! How much is kept, and for how long.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The largest file that is saved.
pub(crate) const MAX_FILE_BYTES: u64 = 50 << 20;
/// How much is saved of the paths that one call names.
pub(crate) const MAX_NAMED_BYTES: u64 = 200 << 20;
/// A named folder with more paths than this is not looked into.
pub(crate) const MAX_NAMED_PATHS: usize = 50_000;
/// An ignored folder with more paths than this is not indexed.
pub(crate) const MAX_DATA_PATHS: usize = 5000;
/// Nor is one with more bytes than this. All of them together may have twice as many.
pub(crate) const MAX_DATA_BYTES: u64 = 100 << 20;
/// In a small store, that limit is the store's divided by this.
pub(crate) const DATA_SHARE: u64 = 20;
/// A project with more paths than this is not indexed.
pub(crate) const MAX_PROJECT_PATHS: usize = 500_000;

/// The limits of the whole store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The most room that it takes on disk.
    pub max_bytes: u64,
    /// How long an entry is kept.
    pub max_age: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: 2 << 30, max_age: Duration::from_hours(14 * 24) }
    }
}

/// The room that a file of this size takes on a usual disk.
pub(crate) fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(4096)
}
