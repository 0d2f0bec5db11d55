//! A call that has begun and not ended, and which changes are its own.
//!
//! Every change to the project is given to each call that is open, since nothing tells who made it.
//! When another call ends, it *claims* its changes. That takes them from this call where the other
//! is a file tool or an undo, whose paths are certain. It also takes them from a call that never
//! ends, which most likely was refused and never ran.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::call::CallKey;
use super::named::Snapshot;
use crate::any_path::AnyPath;
use crate::disk::git::Position;
use crate::entry::{Change, Entry, Label};
use crate::node::{Hash, Node};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct OpenCall {
    pub label: Label,
    pub key: CallKey,
    pub session: String,
    /// The id of the agent's process, and when that started.
    pub agent: Option<(u32, u64)>,
    pub began: SystemTime,
    pub is_file_tool: bool,
    /// Whether it is given the changes to the project's index.
    pub follows_index: bool,
    /// Whether its turn or its agent ended first. Its entry is written, and stays as it is unless
    /// the call reports back after all.
    pub is_given_up: bool,
    pub git: Position,
    pub named: Snapshot,
    pub changes: BTreeMap<AnyPath, Versions>,
    pub claims: BTreeMap<AnyPath, Claim>,
}

/// A path before and after.
type Versions = (Option<Node>, Option<Node>);

/// What calls that have ended did to one path, one straight after another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Claim {
    versions: Versions,
    is_certain: bool,
}

impl OpenCall {
    pub fn note_change(&mut self, path: &AnyPath, before: Option<&Node>, after: Option<&Node>) {
        let versions = self.changes.entry(path.clone()).or_insert_with(|| (before.cloned(), None));
        versions.1 = after.cloned();
    }

    pub fn note_claim(&mut self, Change { path, before, after }: Change, is_certain: bool) {
        let claim = match self.claims.remove(&path) {
            Some(Claim { versions: (first, last), is_certain: was_certain }) if last == before => {
                Claim { versions: (first, after), is_certain: was_certain && is_certain }
            }
            _ => Claim { versions: (before, after), is_certain },
        };
        self.claims.insert(path, claim);
    }

    /// The contents that its entry may need.
    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        let changed = self.changes.values().filter_map(|(before, _)| before.as_ref()?.hash());
        changed.chain(self.named.hashes())
    }

    /// Its entry as of now, if it has changed anything. The project's index must be up to date.
    /// `result_id` is that of the event after the call, if there has been one.
    pub fn entry(&self, root: &Path, result_id: Option<&str>) -> io::Result<Option<Entry>> {
        let (mut versions, new_folders) = (self.changes.clone(), self.new_ignored_folders());
        for Change { path, before, after } in self.named.changes()? {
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
        let finished = result_id.is_some();
        let own_change = |(path, (before, after)): (AnyPath, Versions)| {
            let claim = self.claims.get(&path).filter(|it| it.versions.1 == after);
            let claim = claim.filter(|it| !finished || (it.is_certain && !self.is_file_tool));
            Change { before, after: claim.map_or(after, |claim| claim.versions.0.clone()), path }
        };
        let is_listed = |it: &Change| {
            it.is_worth_listing() || (it.makes_left_out_folder() && new_folders.contains(it.path()))
        };
        let changes: Vec<_> = versions.into_iter().map(own_change).filter(is_listed).collect();
        Ok((!changes.is_empty()).then(|| {
            let git = if self.is_file_tool { self.git.clone() } else { Position::of(root) };
            Entry {
                result_id: result_id.map(String::from),
                finished,
                moved_head: git.head != self.git.head,
                wrote_index: git.index != self.git.index,
                ..Entry::new(self.label.clone(), root, self.began, changes)
            }
        }))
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
