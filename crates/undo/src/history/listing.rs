//! The entries of a project in order, and which of their changes are undone.
//!
//! An entry is never marked. A change is undone while a finished undo covers it, and that undo is
//! not undone in turn. So there is no second file that a killed undo could leave out of step.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use super::error::Error;
use super::moves;
use crate::any_path::AnyPath;
use crate::entry::{Change, Entry, is_folder, is_within};
use crate::node::Node;

/// An entry as it stands in the history.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Listed {
    /// The entry.
    pub entry: Entry,
    /// Whether all of it has been taken back.
    pub undone: bool,
}

pub(super) struct Listing {
    /// Newest first.
    entries: Vec<Entry>,
    /// For each id, the positions of the finished undos of that entry.
    undos: HashMap<String, Vec<usize>>,
    /// For each id, the positions of the calls that enclose that call in time and have an undo.
    enclosing: HashMap<String, Vec<usize>>,
    pub last_prompt: Option<SystemTime>,
}

impl Listing {
    pub fn new(entries: impl Iterator<Item = Entry>, last_prompt: Option<SystemTime>) -> Self {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| Reverse(entry.began));
        moves::fill_in_from_later_calls(&mut entries);
        let mut undos = HashMap::<_, Vec<_>>::new();
        for (at, undo) in entries.iter().enumerate().filter(|(_, entry)| entry.finished) {
            undo.undoes.iter().for_each(|id| undos.entry(id.clone()).or_default().push(at));
        }
        let mut enclosing = HashMap::<_, Vec<_>>::new();
        for (at, outer) in
            entries.iter().enumerate().filter(|(_, it)| undos.contains_key(&it.label.id))
        {
            let meanwhile = entries[..at].iter().rev().take_while(|it| it.began < outer.ended);
            for inner in meanwhile.filter(|it| it.undoes.is_empty() && encloses(outer, it)) {
                enclosing.entry(inner.label.id.clone()).or_default().push(at);
            }
        }
        Self { entries, undos, enclosing, last_prompt }
    }

    pub fn into_listed(self) -> Vec<Listed> {
        let is_undone = |entry: &Entry| {
            let mut paths = entry.changes.iter().map(Change::path);
            !entry.changes.is_empty() && paths.all(|path| self.is_undone(entry, path))
        };
        let flags: Vec<_> = self.entries.iter().map(is_undone).collect();
        self.entries
            .into_iter()
            .zip(flags)
            .map(|(entry, undone)| Listed { entry, undone })
            .collect()
    }

    /// The calls, newest first, each with only those changes within `only` that are due.
    pub fn calls_to_undo(&self, only: &[AnyPath]) -> impl Iterator<Item = Entry> {
        let calls = self.entries.iter().filter(|entry| entry.undoes.is_empty());
        calls.filter_map(move |call| narrowed(call, only, |path| self.is_due(call, path)))
    }

    /// The newest call to undo. If it overlaps with one that went on to change the same file, that
    /// one has to be taken back first.
    pub fn newest(&self, only: &[AnyPath]) -> Option<Entry> {
        let mut newest = self.calls_to_undo(only).next()?;
        for other in self.entries.iter().filter(|it| it.finished && it.undoes.is_empty()) {
            let goes_on_with = |own: &Change| {
                let last = other.change_at(&own.path).filter(|_| self.is_due(other, &own.path));
                last.is_some_and(|last| last.after != own.after && last.after != own.before)
            };
            if encloses(other, &newest) && newest.changes.iter().any(goes_on_with) {
                newest = narrowed(other, only, |path| self.is_due(other, path))?;
            }
        }
        Some(newest)
    }

    /// The calls since `time` whose changes within `only` may all be the user's own.
    pub fn passed_over(&self, time: SystemTime, only: &[AnyPath]) -> Vec<Entry> {
        let calls = self.entries.iter().take_while(|call| call.began >= time);
        let calls = calls.filter(|call| !call.unsure.is_empty());
        let open = calls.filter_map(|it| narrowed(it, only, |path| !self.is_undone(it, path)));
        open.filter(|call| call.changes.iter().all(|it| call.is_unsure(&it.path))).collect()
    }

    /// The changes of the calls that began while one of `entries` ran, and have been undone. Each
    /// of those undos has left a file as it was in the middle of that entry.
    pub fn undone_meanwhile(&self, entries: &[Entry]) -> Vec<&Change> {
        let began_during =
            |call: &&Entry| entries.iter().any(|it| it.began < call.began && call.began < it.ended);
        let calls = self.entries.iter().filter(|call| call.undoes.is_empty()).filter(began_during);
        let undone =
            calls.flat_map(|call| call.changes.iter().filter(|it| self.is_undone(call, &it.path)));
        undone.collect()
    }

    pub fn since(&self, time: SystemTime, only: &[AnyPath]) -> Vec<Entry> {
        self.calls_to_undo(only).take_while(|call| call.began >= time).collect()
    }

    /// One entry, narrowed likewise. If nothing of it is due, it is given whole, to be tried again.
    pub fn with_id(&self, id: &str, only: &[AnyPath]) -> Result<Option<Entry>, Error> {
        let found: Vec<_> = self.entries.iter().filter(|entry| entry.has_id(id)).collect();
        match found[..] {
            [entry] => Ok(narrowed(entry, only, |path| self.is_due(entry, path))
                .or_else(|| narrowed(entry, only, |_| true))),
            [] => Err(Error::UnknownId(id.into())),
            _ => Err(Error::AmbiguousId(id.into())),
        }
    }

    /// An undo of just these entries that did not get to its end, and was not taken back.
    pub fn interrupted_undo(&self, entries: &[Entry], only: &[AnyPath]) -> Option<Entry> {
        let ids = || entries.iter().map(|entry| &entry.label.id);
        let is_same = |undo: &&Entry| undo.undoes.iter().eq(ids()) && undo.only == only;
        let is_pending = |undo: &&Entry| !undo.finished && !self.undos.contains_key(&undo.label.id);
        self.entries.iter().find(is_same).filter(is_pending).cloned()
    }

    /// The times at which undos wrote files.
    pub fn spans_of_undos(&self) -> Vec<Range<SystemTime>> {
        self.entries.iter().filter(|entry| !entry.undoes.is_empty()).map(Entry::span).collect()
    }

    /// Whether an undo of `entry` should take back its change at `path`.
    fn is_due(&self, entry: &Entry, path: &Path) -> bool {
        !entry.is_unsure(path) && !self.is_undone(entry, path)
    }

    /// A change also goes with the undo of a longer call that had the same file.
    fn is_undone(&self, entry: &Entry, path: &Path) -> bool {
        let longer = self.enclosing.get(&entry.label.id).into_iter().flatten();
        let mut longer = longer.map(|&at| &self.entries[at]);
        let had_it = |it: &Entry| it.change_at(path).is_some() && !it.is_unsure(path);
        self.has_undo(entry, path) || longer.any(|it| had_it(it) && self.has_undo(it, path))
    }

    fn has_undo(&self, entry: &Entry, path: &Path) -> bool {
        let undos = self.undos.get(&entry.label.id).into_iter().flatten();
        undos.map(|&at| &self.entries[at]).any(|it| it.covers(path) && !self.has_undo(it, path))
    }
}

/// Whether `inner` began after `outer` did, and ended before it.
fn encloses(outer: &Entry, inner: &Entry) -> bool {
    outer.began < inner.began && inner.ended < outer.ended
}

/// `entry` with only its changes within `only` that `is_due` takes, if there are any. A folder that
/// it deleted stays too, where one of those lies in it, and so does the other end of a move.
fn narrowed(entry: &Entry, only: &[AnyPath], is_due: impl Fn(&Path) -> bool) -> Option<Entry> {
    let is_wanted = |change: &Change| is_within(&change.path, only) && is_due(&change.path);
    let wanted = || entry.changes.iter().filter(|change| is_wanted(change));
    let unsaved: HashSet<_> = wanted().filter_map(|it| it.before.as_ref()?.identity()).collect();
    let is_moved_here = |change: &Change| {
        let identity = change.after.as_ref().and_then(Node::identity);
        change.before.is_none() && identity.is_some_and(|it| unsaved.contains(&it))
    };
    let is_needed = |change: &Change| {
        let holds_wanted = only.iter().any(|path| path.starts_with(change.path()));
        holds_wanted && is_folder(&change.before) && !is_folder(&change.after)
    };
    wanted().next().map(|_| {
        let mut entry = entry.clone();
        entry
            .changes
            .retain(|change| is_wanted(change) || is_needed(change) || is_moved_here(change));
        entry
    })
}
