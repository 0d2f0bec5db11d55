//! Telling the user something once per agent session.
//!
//! Each event of an outside agent is a new process, so what has been said is kept as empty files.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hookgate_platform::fs::{mark, remove_older_than};

use crate::{Context, Store, digest};

/// A session that is resumed after this long hears its notices again.
const REMEMBERED: Duration = Duration::from_secs(7 * 24 * 3600);

/// What one session has been told.
#[derive(Debug, Default)]
pub(crate) struct Told(Mutex<BTreeSet<String>>);

impl Told {
    /// Whether this is the first time that `notice` comes up. In doubt, it is.
    pub fn is_first(&self, store: &Store, cx: &Context, notice: &str) -> bool {
        let key = digest::key([&cx.agent, &cx.session, notice].join("\0"));
        let marker = store.notices().join(&key);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
            && (cx.session.is_empty() || mark(&marker))
    }
}

/// Forgets what sessions of long ago were told.
pub(crate) fn sweep(store: &Store) {
    remove_older_than(&store.notices(), REMEMBERED);
}
