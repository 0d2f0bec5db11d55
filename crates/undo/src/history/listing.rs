//! The entries of a project in order, and which of their changes are undone.
//!
//! An entry is never marked. A change is undone while a finished undo covers it, and that undo is
//! not undone in turn. So there is no second file that a killed undo could leave out of step.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use super::error::Error;
use crate::any_path::AnyPath;
use crate::entry::{Change, Entry, is_within};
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
    pub last_prompt: Option<SystemTime>,
}

impl Listing {
    pub fn new(entries: impl Iterator<Item = Entry>, last_prompt: Option<SystemTime>) -> Self {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| Reverse(entry.began));
        let mut undos = HashMap::<_, Vec<_>>::new();
        for (at, undo) in entries.iter().enumerate().filter(|(_, entry)| entry.finished) {
            undo.undoes.iter().for_each(|id| undos.entry(id.clone()).or_default().push(at));
        }
        Self { entries, undos, last_prompt }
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

    /// The calls, newest first, each with only those changes within `only` that are not undone.
    pub fn calls_to_undo(&self, only: &[AnyPath]) -> impl Iterator<Item = Entry> {
        let calls = self.entries.iter().filter(|entry| entry.undoes.is_empty());
        calls.filter_map(move |call| narrowed(call, only, |path| !self.is_undone(call, path)))
    }

    pub fn since(&self, time: SystemTime, only: &[AnyPath]) -> Vec<Entry> {
        self.calls_to_undo(only).take_while(|call| call.began >= time).collect()
    }

    /// One entry, narrowed likewise. If it is all undone, it is given whole, to be tried again.
    pub fn with_id(&self, id: &str, only: &[AnyPath]) -> Result<Option<Entry>, Error> {
        let found: Vec<_> = self.entries.iter().filter(|entry| entry.has_id(id)).collect();
        match found[..] {
            [entry] => Ok(narrowed(entry, only, |path| !self.is_undone(entry, path))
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

    fn is_undone(&self, entry: &Entry, path: &Path) -> bool {
        let undos = self.undos.get(&entry.label.id).into_iter().flatten();
        undos.map(|&at| &self.entries[at]).any(|it| it.covers(path) && !self.is_undone(it, path))
    }
}

/// `entry` with only its changes within `only` that `is_due` takes, if there are any. A folder that
/// it deleted stays too, where one of those lies in it.
fn narrowed(entry: &Entry, only: &[AnyPath], is_due: impl Fn(&Path) -> bool) -> Option<Entry> {
    let is_wanted = |change: &Change| is_within(&change.path, only) && is_due(&change.path);
    let is_folder = |node: &Option<Node>| node.as_ref().is_some_and(Node::is_folder);
    let is_needed = |change: &Change| {
        let holds_wanted = only.iter().any(|path| path.starts_with(change.path()));
        holds_wanted && is_folder(&change.before) && !is_folder(&change.after)
    };
    entry.changes.iter().any(is_wanted).then(|| {
        let mut entry = entry.clone();
        entry.changes.retain(|change| is_wanted(change) || is_needed(change));
        entry
    })
}
