//! Saving the paths that a call names, where the project's index does not have them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::data_folders::DataFolders;
use crate::any_path::AnyPath;
use crate::disk::{Depth, Index, Keep, Scan, Start, Status, Update, is_rebuildable};
use crate::entry::Change;
use crate::limits::{MAX_NAMED_BYTES, MAX_NAMED_PATHS};
use crate::node::{Hash, Node, Unsaved};

/// Paths, each with whether all that is under it is meant too.
pub(super) type NamedPaths = BTreeMap<AnyPath, bool>;

/// The named paths of one call, as they were before it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Snapshot {
    root: AnyPath,
    hookgate: AnyPath,
    paths: NamedPaths,
    seen: Vec<Update>,
}

impl Snapshot {
    /// Finds what has to be saved of `named`, given that `index` is saved already. That does not
    /// count for the `data` folders, which may leave it while the call runs. `root` is the project's
    /// folder, and `hookgate` the one that is never saved.
    pub fn new(
        named: &NamedPaths,
        index: &Index,
        data: &DataFolders,
        root: &Path,
        hookgate: &Path,
    ) -> Self {
        let is_safe = |path: &Path, node: &Node| !node.is_left_out() && data.around(path).is_none();
        let mut paths = NamedPaths::new();
        for (path, &with_content) in named.iter().filter(|(it, _)| !it.starts_with(hookgate)) {
            match index.node(path).filter(|node| is_safe(path, node)) {
                Some(Node::Folder { .. }) if with_content => {
                    let others = index.under(path).filter(|(it, seen)| !is_safe(it, &seen.node));
                    paths.extend(others.map(|(other, _)| (AnyPath(other), true)));
                }
                Some(_) => {}
                None => {
                    *paths.entry(path.clone()).or_default() |= with_content;
                    let above = path.ancestors().skip(1);
                    for missing in above.take_while(|it| it.symlink_metadata().is_err()) {
                        paths.entry(missing.into()).or_default();
                    }
                }
            }
        }
        let mut whole: Option<AnyPath> = None;
        paths.retain(|path, with_content| {
            let is_new = !whole.as_deref().is_some_and(|folder| path.starts_with(folder));
            if is_new && *with_content {
                whole = Some(path.clone());
            }
            is_new && !path.iter().rev().skip(1).any(|name| name == ".git")
        });
        Self { root: root.into(), hookgate: hookgate.into(), paths, seen: Vec::new() }
    }

    /// Saves the paths, as far as they fit in `room` and the limit for a call.
    pub fn save(mut self, room: u64, keep: Keep<'_>) -> io::Result<Self> {
        self.seen = self.scan(&Index::default(), room.min(MAX_NAMED_BYTES), keep)?;
        Ok(self)
    }

    pub fn len(&self) -> usize {
        self.seen.len()
    }

    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        self.seen.iter().filter_map(|update| update.seen.as_ref()?.node.hash())
    }

    /// Whether what is in `folder` was saved.
    pub fn has_content_of(&self, folder: &Path) -> bool {
        let is_folder = |it: &Update| it.seen.as_ref().is_some_and(|seen| seen.node.is_folder());
        folder.ancestors().any(|it| self.paths.get(it) == Some(&true))
            && self.seen.iter().any(|it| &*it.path == folder && is_folder(it))
    }

    /// How the paths differ now. `keep` is given their new content.
    pub fn changes(&self, keep: Keep<'_>) -> io::Result<Vec<Change>> {
        let mut index = Index::default();
        self.seen.iter().for_each(|update| _ = index.set(&update.path, update.seen.clone()));
        let updates = self.scan(&index, MAX_NAMED_BYTES, keep)?;
        let change = |Update { path, seen, .. }| Change {
            before: index.node(&path).cloned(),
            after: seen.map(|seen| seen.node),
            path,
        };
        Ok(updates.into_iter().filter(|update| update.is_change).map(change).collect())
    }

    fn scan(&self, index: &Index, mut room: u64, keep: Keep<'_>) -> io::Result<Vec<Update>> {
        let mut updates = Vec::new();
        for (path, &with_content) in &self.paths {
            let depth = |folder: &Path| match with_content {
                false => Depth::Folder,
                true if self.leaves_out(folder) => Depth::LeftOut,
                true if index.node(folder).is_some_and(Node::is_left_out) => Depth::LeftOut,
                true => Depth::Content,
            };
            // However much a call adds to a folder that was saved, it may also have deleted there.
            let max_paths = if index.has_folder(path) { usize::MAX } else { MAX_NAMED_PATHS };
            let start = Start { path: path.to_path_buf(), was_written: false };
            let scan = Scan::new(index, [start], max_paths, depth)?;
            if scan.is_cut_short {
                let seen = Status::at(path)?.map(|folder| folder.unsaved(Unsaved::LeftOut));
                updates.push(Update { path: path.clone(), seen, is_change: true });
            }
            room = scan.read(room, keep, |batch| {
                updates.extend(batch);
                Ok(())
            })?;
        }
        Ok(updates)
    }

    fn leaves_out(&self, folder: &Path) -> bool {
        // Outside the project, a `venv` further up may be any folder of the user's.
        let depth = folder.strip_prefix(&*self.root).map_or(1, |rest| rest.iter().count());
        folder.ends_with(".git")
            || folder == &*self.hookgate
            || folder.ancestors().take(depth).any(is_rebuildable)
    }
}
