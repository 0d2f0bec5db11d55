//! Telling the user something once per agent session.
//!
//! Each event of an external agent is a new process, so every notice shown is recorded as an empty
//! marker file.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hookgate_platform::fs::{mark, remove_older_than};

use crate::{Context, Store, digest};

/// A session that is resumed after this long hears its notices again.
const REMEMBERED: Duration = Duration::from_secs(7 * 24 * 3600);

/// The notices that one session has already shown.
#[derive(Debug, Default)]
pub(crate) struct ShownNotices(Mutex<BTreeSet<String>>);

impl ShownNotices {
    /// Records `notice`, and returns whether it is new to this session. If the marker file cannot
    /// be written, it counts as new.
    pub fn is_first(&self, store: &Store, cx: &Context, notice: &str) -> bool {
        let key = digest::key([&cx.agent, &cx.session, notice].join("\0"));
        let marker = store.notices().join(&key);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
            && (cx.session.is_empty() || mark(&marker))
    }
}

/// Deletes the marker files that are older than [`REMEMBERED`].
pub(crate) fn sweep(store: &Store) {
    remove_older_than(&store.notices(), REMEMBERED);
}
