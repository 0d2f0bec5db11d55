//! What the agent's own hooks do to a call's files, as a formatter does after each edit.
//!
//! Those hooks run beside hookgate's, so they may write after the call's entry is made. If a file
//! is found to be newer than the entry, the transcript tells whether they were still running then.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::transcript::Transcript;
use crate::any_path::AnyPath;
use crate::disk::{Status, changed_at};
use crate::entry::Entry;
use crate::store::Project;

/// Of a call that changes more files, none is looked at again.
const MAX_FILES: usize = 16;

/// The call that ended last, until the next one begins.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct LastCall {
    id: String,
    pub session: String,
    transcript: Transcript,
    ended: SystemTime,
    files: Vec<AnyPath>,
}

impl LastCall {
    pub fn new(entry: &Entry, session: &str, transcript: &Transcript) -> Option<Self> {
        let written = entry
            .changes
            .iter()
            .filter(|it| it.after.as_ref().is_some_and(|it| it.hash().is_some()));
        let files: Vec<_> = written.map(|it| it.path.clone()).take(MAX_FILES + 1).collect();
        (1..=MAX_FILES).contains(&files.len()).then(|| Self {
            id: entry.label.id.clone(),
            session: session.into(),
            transcript: transcript.clone(),
            ended: entry.ended,
            files,
        })
    }

    /// Adds to the call's entry what its hooks have written. If the agent `has_just_moved_on`, the
    /// transcript may not have the call's end yet.
    pub fn amend_entry(&self, project: &Project, has_just_moved_on: bool) -> io::Result<()> {
        let newer = |file| Some((file, changed_at(file).filter(|&time| time > self.ended)?));
        let mut newer: Vec<(&Path, _)> =
            self.files.iter().map(|it| &**it).filter_map(newer).collect();
        if newer.is_empty() {
            return Ok(());
        }
        let times = self.transcript.times();
        let done = times.ended.or((has_just_moved_on && times.is_known).then(SystemTime::now));
        newer.retain(|&(_, time)| done.is_some_and(|done| time <= done));
        let Some(mut entry) = project.entry(&self.id).filter(|_| !newer.is_empty()) else {
            return Ok(());
        };
        for change in &mut entry.changes {
            if newer.iter().any(|&(file, _)| file == change.path()) {
                let seen =
                    Status::at(&change.path)?.and_then(|it| it.read(&change.path, &|_, _| true));
                change.after = seen.map(|seen| seen.node);
            }
        }
        entry.changes.retain(|change| change.before != change.after);
        match entry.changes.is_empty() {
            true => project.remove_entry(&self.id),
            false => project.save(&entry).map(drop),
        }
    }
}
