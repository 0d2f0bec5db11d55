//! A call that has begun and not ended, and which changes are its own.
//!
//! Every change to the project is given to each call that is open, since nothing tells who made it.
//! When another call ends, it *claims* its changes. That takes them from this call where the other
//! is a file tool or an undo, whose paths are certain. It also takes them from a call that never
//! ends, which most likely was refused and never ran.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::call::CallKey;
use super::named::Snapshot;
use super::renamed;
use super::transcript::{Times, Transcript};
use super::waiting::{Look, last_before};
use crate::any_path::AnyPath;
use crate::disk::git::Position;
use crate::disk::{Keep, changed_at};
use crate::entry::{Change, Entry, Label};
use crate::node::{Hash, Node};

/// How long an interrupted command may go on writing, and how long a file tool may take.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OpenCall {
    pub(super) label: Label,
    pub(super) key: CallKey,
    pub(super) session: String,
    /// The id of the agent's process, and when that started.
    pub(super) agent: Option<(u32, u64)>,
    pub(super) began: SystemTime,
    pub(super) is_file_tool: bool,
    /// Whether it is given the changes to the project's index.
    pub(super) follows_index: bool,
    /// Whether its turn or its agent ended first. Its entry is written, and stays as it is unless
    /// the call reports back after all.
    pub(super) is_given_up: bool,
    /// Whether the user was asked for permission while it was open.
    pub(super) is_asked: bool,
    /// What had changed at times since that question, oldest first.
    pub(super) looks: Vec<Look>,
    pub(super) transcript: Option<Transcript>,
    pub(super) git: Position,
    pub(super) named: Snapshot,
    pub(super) changes: BTreeMap<AnyPath, Versions>,
    pub(super) claims: BTreeMap<AnyPath, Claim>,
}

/// What the event after a call says.
#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub result_id: &'a str,
    pub started: Option<SystemTime>,
}

/// A path before and after.
pub(super) type Versions = (Option<Node>, Option<Node>);

/// What calls that have ended did to one path, one straight after another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Claim {
    versions: Versions,
    is_certain: bool,
}

impl OpenCall {
    pub(super) fn note_change(
        &mut self,
        path: &AnyPath,
        before: Option<&Node>,
        after: Option<&Node>,
    ) {
        let versions = self.changes.entry(path.clone()).or_insert_with(|| (before.cloned(), None));
        versions.1 = after.cloned();
    }

    pub(super) fn note_claim(&mut self, Change { path, before, after }: Change, is_certain: bool) {
        let claim = match self.claims.remove(&path) {
            Some(Claim { versions: (first, last), is_certain: was_certain }) if last == before => {
                Claim { versions: (first, after), is_certain: was_certain && is_certain }
            }
            _ => Claim { versions: (before, after), is_certain },
        };
        self.claims.insert(path, claim);
    }

    /// The contents that its entry may need.
    pub(super) fn hashes(&self) -> impl Iterator<Item = Hash> {
        let changed = self.changes.values().filter_map(|(before, _)| before.as_ref()?.hash());
        let looks = self.looks.iter().flat_map(|look| &look.changes);
        changed.chain(self.named.hashes()).chain(looks.filter_map(|it| it.after.as_ref()?.hash()))
    }

    /// What has changed since it was announced, if that differs from the last look. The project's
    /// index must be up to date.
    pub(super) fn look(&self, keep: Keep<'_>) -> io::Result<Option<Look>> {
        let versions = self.versions(keep, &BTreeSet::new())?.into_iter();
        let changes: Vec<_> =
            versions.map(|(path, (before, after))| Change { path, before, after }).collect();
        let is_new = changes != self.looks.last().map_or(&[][..], |look| &look.changes);
        Ok(is_new.then(|| Look { time: SystemTime::now(), changes }))
    }

    /// Its entry as of now, if it has changed anything. The project's index must be up to date.
    /// `end` is what the event after the call said, if there has been one.
    pub(super) fn entry(&self, root: &Path, end: Option<End<'_>>) -> io::Result<Option<Entry>> {
        let times = match (end, &self.transcript) {
            (None, Some(transcript)) => transcript.times(),
            _ => Times { started: end.and_then(|end| end.started), ..Times::default() },
        };
        let at_start = times.started.and_then(|started| last_before(&self.looks, started));
        let began = at_start.map_or(self.began, |look| look.time);
        let changes = self.own_changes(at_start, end.is_some())?;
        Ok((!changes.is_empty()).then(|| {
            let git = if self.is_file_tool { self.git.clone() } else { Position::of(root) };
            let unsure = changes.iter().filter(|it| end.is_none() && !self.ran_during(it, &times));
            Entry {
                result_id: end.map(|end| end.result_id.into()),
                finished: end.is_some(),
                waited: times.started.is_none() && !self.looks.is_empty(),
                unsure: unsure.map(|change| change.path.clone()).collect(),
                moved_head: git.head != self.git.head,
                wrote_index: git.index != self.git.index,
                ..Entry::new(self.label.clone(), root, began, changes)
            }
        }))
    }

    /// The changes since it was announced, without those of other calls and those that the look
    /// `at_start` had seen already.
    fn own_changes(&self, at_start: Option<&Look>, finished: bool) -> io::Result<Vec<Change>> {
        let mut new_folders = self.new_ignored_folders();
        // New content is only hashed, since an undo saves what it replaces.
        let mut versions = self.versions(&|_, _| true, &new_folders)?;
        let claim_on = |path: &AnyPath, after: &Option<Node>| {
            let claim = self.claims.get(path).filter(|it| it.versions.1 == *after);
            claim.filter(|it| !finished || (it.is_certain && !self.is_file_tool))
        };
        for (path, (_, after)) in &mut versions {
            if let Some(claim) = claim_on(path, after) {
                *after = claim.versions.0.clone();
            }
        }
        for early in at_start.iter().flat_map(|look| &look.changes) {
            let unchanged = || (None, early.before.clone());
            let (before, after) = versions.entry(early.path.clone()).or_insert_with(unchanged);
            let is_claimed = self.claims.get(&early.path).is_some_and(|it| it.versions.0 == *after);
            *before = if is_claimed { after.clone() } else { early.after.clone() };
        }
        let renamed = renamed::fill_in(&mut versions, |path| self.changes.contains_key(path));
        new_folders.extend(renamed.iter().map(|path| &**path));
        let is_listed = |it: &Change| {
            it.is_worth_listing() || (it.makes_left_out_folder() && new_folders.contains(it.path()))
        };
        let changes =
            versions.into_iter().map(|(path, (before, after))| Change { path, before, after });
        Ok(changes.filter(is_listed).collect())
    }

    /// Each path that has changed since it was announced, in the index or among those that it
    /// names. `new_folders` stay as the index has them, so that an undo looks into them.
    fn versions(
        &self,
        keep: Keep<'_>,
        new_folders: &BTreeSet<&Path>,
    ) -> io::Result<BTreeMap<AnyPath, Versions>> {
        let mut versions = self.changes.clone();
        for Change { path, before, after } in self.named.changes(keep)? {
            if new_folders.contains(&*path) {
                continue;
            }
            let is_unsaved = |node: &Option<Node>| node.as_ref().and_then(Node::unsaved).is_some();
            let (known_before, known_after) =
                versions.entry(path).or_insert_with(|| (before.clone(), after.clone()));
            // The index has only the name of an ignored folder, and the snapshot what is in it.
            for (known, named) in [(known_before, before), (known_after, after)] {
                if is_unsaved(known) {
                    *known = named;
                }
            }
        }
        // If a folder was replaced whose content is saved, the changes to that content say it all.
        versions.retain(|path, (before, _)| {
            !(before.as_ref().is_some_and(Node::is_left_out) && self.named.has_content_of(path))
        });
        Ok(versions)
    }

    /// For a call that has not reported back, whether it was running when `change` was made, for
    /// all that is known. One that was put to the user and not seen to start was likely refused.
    fn ran_during(&self, change: &Change, times: &Times) -> bool {
        let Some(started) = times.started.or((!self.is_asked).then_some(self.began)) else {
            return false;
        };
        let ended = times.ended.or(self.is_file_tool.then_some(started));
        // The disk does not tell when a file was deleted, and to restore one loses nothing.
        ended.zip(changed_at(&change.path)).is_none_or(|(ended, time)| time <= ended + TIME_TO_STOP)
    }

    /// The ignored folders that it made and that an undo has to remove. A build's output in a place
    /// that was ignored all along is not among them.
    fn new_ignored_folders(&self) -> BTreeSet<&Path> {
        let of = |path: &Path| self.changes.get(path).filter(|(old, new)| old != new);
        let is_new = |folder: &Path| of(folder).is_some_and(|(before, _)| before.is_none());
        let has_new_rules = |folder: &Path| of(&folder.join(".gitignore")).is_some();
        let old_nodes = || self.changes.values().filter_map(|(before, _)| before.as_ref());
        let is_wanted = |path: &Path, node: &Node| {
            path.parent().is_some_and(is_new)
                || (!path.ends_with(".git") && path.ancestors().any(has_new_rules))
                // It was renamed.
                || old_nodes().any(|old| old == node)
        };
        let made = self.changes.iter().filter_map(|(path, versions)| match versions {
            (None, Some(node)) if node.is_left_out() => Some((&**path, node)),
            _ => None,
        });
        made.filter(|(path, node)| is_wanted(path, node)).map(|(path, _)| path).collect()
    }
}
