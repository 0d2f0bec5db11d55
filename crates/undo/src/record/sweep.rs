//! Keeping the store within its limits.
//!
//! Journals and entries hold objects. They are kept in order of worth for as long as there is room,
//! and then every object that none of them holds is removed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use hookgate_platform::fs::if_present;

use super::ledger::State;
use crate::limits::{Limits, on_disk};
use crate::node::Hash;
use crate::store::{Project, Store};

/// A project whose journal was written this recently is in use.
const IN_USE: Duration = Duration::from_hours(1);

/// Why a file is worth keeping, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// The journal of the sweeping project, or of one where a call is running. It is always kept.
    Needed,
    /// The sweeping project's newest entry, and the journals of projects that are in use.
    Current,
    Entry,
    /// The journal of a project that is not in use. It only saves the next session a first copy.
    Cache,
}

/// A journal or an entry.
struct Holder {
    file: PathBuf,
    worth: Worth,
    time: SystemTime,
    hashes: Vec<Hash>,
}

impl Holder {
    fn age(&self) -> Duration {
        self.time.elapsed().unwrap_or_default()
    }
}

/// What is kept so far.
struct Kept {
    sizes: HashMap<Hash, u64>,
    hashes: HashSet<Hash>,
    bytes: u64,
}

impl Kept {
    /// Keeps `holder` if all that is kept then takes at most `budget`, and tells whether it does.
    fn add(&mut self, holder: &Holder, budget: u64) -> bool {
        let new: HashSet<_> = holder.hashes.iter().filter(|it| !self.hashes.contains(it)).collect();
        let objects: u64 = new.iter().filter_map(|hash| self.sizes.get(hash)).sum();
        let bytes = self.bytes + objects + holder.file.metadata().map_or(0, |it| on_disk(it.len()));
        if bytes <= budget {
            self.hashes.extend(new);
            self.bytes = bytes;
        }
        bytes <= budget
    }
}

/// Sweeps the store on behalf of the project `own`, under the lock for sweeping. If that project's
/// index leaves no room for what is current, nothing is removed and the answer is `false`.
pub(super) fn sweep(
    store: &Store,
    limits: Limits,
    own: &Project,
    state: &State,
) -> io::Result<bool> {
    let (objects, projects) = (store.objects(), store.projects()?);
    let mut holders = Vec::new();
    for project in &projects {
        holders.extend(journal_of(project, (project == own).then_some(state))?);
        holders.extend(entries_of(project, project == own)?);
    }
    holders.sort_by_key(|holder| (holder.worth, Reverse(holder.time)));
    let (holders, mut dropped): (Vec<_>, Vec<_>) = holders
        .into_iter()
        .partition(|it| it.age() < limits.max_age || it.file == own.journal().path);

    let mut kept = Kept { sizes: objects.sizes()?, hashes: HashSet::new(), bytes: 0 };
    let (mut rest, mut is_full) = (None, false);
    for holder in holders {
        let budget = match holder.worth {
            Worth::Needed => u64::MAX,
            Worth::Current => limits.max_bytes,
            // A fifth of the free room stays free, or the very next call would sweep again.
            Worth::Entry | Worth::Cache => *rest.get_or_insert_with(|| {
                limits.max_bytes - limits.max_bytes.saturating_sub(kept.bytes) / 5
            }),
        };
        let is_kept = !is_full && kept.add(&holder, budget);
        let is_crowded =
            holder.worth <= Worth::Current && (!is_kept || kept.bytes > limits.max_bytes);
        if is_crowded && state.indexed_paths() > 0 {
            return Ok(false);
        }
        if !is_kept {
            is_full |= holder.worth == Worth::Entry;
            dropped.push(holder);
        }
    }

    // Holders go first, so that none that is left after a kill lacks an object.
    dropped.iter().try_for_each(|holder| if_present(fs::remove_file(&holder.file)).map(drop))?;
    let mut unused = kept.sizes.keys().filter(|hash| !kept.hashes.contains(hash));
    unused.try_for_each(|&hash| objects.remove(hash))?;
    for project in &projects {
        let is_entry = |it: &&Holder| it.file.starts_with(project.entries_dir());
        if let Some(time) = dropped.iter().filter(is_entry).map(|it| it.time).max() {
            // The disk may still be full, and the sweep has to finish.
            _ = project.note_swept(time);
        }
        project.remove_if_unused();
    }
    store.usage().reset(kept.bytes).map(|()| true)
}

/// `known` is the project's state, if it is the one that sweeps.
fn journal_of(project: &Project, known: Option<&State>) -> io::Result<Option<Holder>> {
    let mut journal = project.journal();
    let written = journal.last_written();
    let Some(time) = written.or(known.map(|_| SystemTime::now())) else { return Ok(None) };
    let state = match known {
        Some(state) => state,
        None => &State::read(&mut journal)?,
    };
    let worth = match time.elapsed().unwrap_or_default() {
        _ if known.is_some() || state.has_running_call() => Worth::Needed,
        age if age < IN_USE => Worth::Current,
        _ => Worth::Cache,
    };
    Ok(Some(Holder { file: journal.path, worth, time, hashes: state.hashes().collect() }))
}

/// An entry holds only the versions before its call, since an undo saves what it replaces.
fn entries_of(project: &Project, is_own: bool) -> io::Result<Vec<Holder>> {
    let mut holders = Vec::new();
    for (file, entry) in project.entries()? {
        let time = entry.as_ref().map_or_else(|| file.metadata()?.modified(), |it| Ok(it.ended))?;
        let changes = entry.iter().flat_map(|entry| &entry.changes);
        let hashes = changes.filter_map(|change| change.before.as_ref()?.hash()).collect();
        holders.push(Holder { file, worth: Worth::Entry, time, hashes });
    }
    if let Some(newest) = holders.iter_mut().max_by_key(|holder| holder.time).filter(|_| is_own) {
        newest.worth = Worth::Current;
    }
    Ok(holders)
}
