//! The ignored folders that may hold the user's work, such as `data` or `uploads`.
//!
//! Git cannot bring those back, so they are covered like the rest of the project, as long as they
//! are small and no other program keeps writing in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, mem};

use crate::disk::{Index, Scan, Status, Update, is_generated};
use crate::limits::{ALL_DATA_SHARE, DATA_SHARE, MAX_ALL_DATA_PATHS, MAX_DATA_PATHS, on_disk};

#[derive(Debug, Default)]
pub(super) struct DataFolders {
    /// The outermost ignored folders that are not generated, each with whether it is covered.
    measured: BTreeMap<PathBuf, bool>,
    /// What has been measured so far. A rule such as `data/*` can make thousands of such folders.
    total: Total,
    /// Those that changed between the last two calls.
    restless: BTreeSet<PathBuf>,
    /// Those that did so twice in a row. The writer's changes would pass for those of each call.
    busy: BTreeSet<PathBuf>,
}

impl DataFolders {
    /// Has each folder measured again when it is next asked about.
    pub fn expire(&mut self) {
        *self = Self { busy: mem::take(&mut self.busy), ..Self::default() };
    }

    /// Notes that git does not ignore `folder`, or no longer does.
    pub fn remove(&mut self, folder: &Path) {
        self.measured.remove(folder);
    }

    /// The one that `path` lies inside.
    pub fn around(&self, path: &Path) -> Option<&PathBuf> {
        path.ancestors().skip(1).find_map(|it| self.measured.get_key_value(it)).map(|(it, _)| it)
    }

    /// Whether to cover the ignored `folder`, in a store that may hold `room` bytes.
    pub fn covers(&mut self, folder: &Path, room: u64) -> bool {
        let measure = || !self.busy.contains(folder) && self.total.admits(sizes_in(folder), room);
        !is_generated(folder) && *self.measured.entry(folder.into()).or_insert_with(measure)
    }

    /// Keeps `scan` from adding to folders that are too large, and gives those. What the index has
    /// of them is still compared, so a call that also deleted there can be undone.
    pub fn limit(&mut self, scan: &mut Scan, index: &Index, room: u64) -> BTreeSet<PathBuf> {
        let added_to = |path: &Path| self.around(path).filter(|_| index.get(path).is_none());
        let mut growth = BTreeMap::<_, Vec<_>>::new();
        for (path, size) in scan.sizes() {
            added_to(path).into_iter().for_each(|it| growth.entry(it).or_default().push(size));
        }
        let mut total = Total::default();
        growth.retain(|&it, sizes| !(self.measured[it] && total.admits(sizes.drain(..), room)));
        let too_large: BTreeSet<_> = growth.into_keys().cloned().collect();
        if !too_large.is_empty() {
            scan.forget(|path| added_to(path).is_some_and(|it| too_large.contains(it)));
        }
        self.give_up(too_large)
    }

    /// The folders in which `updates` change anything.
    pub fn changed_by(&self, updates: &[Update], index: &Index) -> impl Iterator<Item = PathBuf> {
        let changes = |it: &&Update| {
            it.is_change && index.node(&it.path) != it.seen.as_ref().map(|seen| &seen.node)
        };
        updates.iter().filter(changes).filter_map(|it| self.around(&it.path)).cloned()
    }

    /// Notes which folders have `changed` between two calls, and gives those that are now busy.
    pub fn note_between_calls(&mut self, changed: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let busy = &mem::replace(&mut self.restless, changed) & &self.restless;
        self.busy.extend(busy.iter().cloned());
        self.give_up(busy)
    }

    fn give_up(&mut self, folders: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        self.measured.extend(folders.iter().map(|folder| (folder.clone(), false)));
        folders
    }
}

/// The paths that have been looked at, and the bytes of the folders that were admitted.
#[derive(Debug, Default)]
struct Total {
    paths: usize,
    bytes: u64,
}

impl Total {
    /// Whether a folder whose paths have these `sizes` is within the limits for one and for all. It
    /// reads no more of them than it needs.
    fn admits(&mut self, sizes: impl Iterator<Item = u64>, room: u64) -> bool {
        let max_paths = MAX_DATA_PATHS.min(MAX_ALL_DATA_PATHS.saturating_sub(self.paths));
        let max_bytes = (room / DATA_SHARE).min((room / ALL_DATA_SHARE).saturating_sub(self.bytes));
        let (mut paths, mut bytes) = (0, 0);
        let is_small = sizes.map(on_disk).all(|size| {
            (paths, bytes) = (paths + 1, bytes + size);
            paths <= max_paths && bytes <= max_bytes
        });
        self.paths += paths;
        self.bytes += if is_small { bytes } else { 0 };
        is_small
    }
}

/// For each path under `folder` that would be covered, the bytes that would be kept of it.
fn sizes_in(folder: &Path) -> impl Iterator<Item = u64> {
    let (mut open, now) = (Vec::from_iter(fs::read_dir(folder)), SystemTime::now());
    std::iter::from_fn(move || {
        loop {
            let Some(Ok(entry)) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            let Ok(metadata) = entry.metadata() else { continue };
            if metadata.is_dir() && !is_generated(&entry.path()) {
                open.extend(fs::read_dir(entry.path()));
            }
            return Some(Status::new(&metadata, now).bytes_to_keep());
        }
    })
}
