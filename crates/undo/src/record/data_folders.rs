//! The ignored folders that may hold the user's work, such as `data` or `uploads`.
//!
//! Git cannot bring those back, so they are covered like the rest of the project. One that grows too
//! large, or in which another program writes, is given up until the next prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::disk::{Index, Scan, Status, Update, is_generated};
use crate::limits::{DATA_SHARE, MAX_DATA_BYTES, MAX_DATA_PATHS, on_disk};

/// Once this many paths have been counted in folders that turned out too large, the limit for
/// further ones is [`FEW_PATHS`]. A rule such as `data/*` can make thousands of such folders.
const MAX_IN_VAIN: usize = 10 * MAX_DATA_PATHS;
const FEW_PATHS: usize = 100;

/// What is known of the folders since the last prompt.
#[derive(Debug, Default)]
pub(super) struct DataFolders {
    /// The outermost ignored folders that are not generated, each with its size if it is covered.
    sizes: BTreeMap<PathBuf, Option<u64>>,
    /// The sum of those sizes.
    total: u64,
    counted_in_vain: usize,
    /// Those in which a change since the last update need not be another program's: a file tool has
    /// written there, or they have only just been measured.
    pub excused: BTreeSet<PathBuf>,
}

impl DataFolders {
    /// Forgets `folder`, as when git no longer ignores it.
    pub fn remove(&mut self, folder: &Path) {
        self.total -= self.sizes.remove(folder).flatten().unwrap_or(0);
    }

    /// The one that `path` is or lies in.
    pub fn around(&self, path: &Path) -> Option<&PathBuf> {
        path.ancestors().find_map(|it| self.sizes.get_key_value(it)).map(|(it, _)| it)
    }

    /// Whether to cover the ignored `folder`, in a store that may hold `room` bytes.
    pub fn covers(&mut self, folder: &Path, room: u64) -> bool {
        !is_generated(folder)
            && self.sizes.get(folder).map(Option::is_some).unwrap_or_else(|| {
                self.excused.insert(folder.into());
                self.measure(folder, room).is_some()
            })
    }

    /// Measures again the folders in which `scan` has found anything, and gives those that are not
    /// covered now.
    pub fn outgrown(&mut self, scan: &Scan, room: u64) -> BTreeSet<PathBuf> {
        let touched: BTreeSet<_> = scan.paths().filter_map(|path| self.around(path)).collect();
        let mut touched: BTreeSet<_> = touched.into_iter().cloned().collect();
        touched.retain(|it| self.sizes[it].and_then(|_| self.measure(it, room)).is_none());
        touched
    }

    /// Notes that a file tool is about to write `path`.
    pub fn excuse(&mut self, path: &Path) {
        self.excused.extend(self.around(path).cloned());
    }

    /// Gives up the folders that `updates` change, although no call is running. A program that keeps
    /// writing there would have a part in the entry of every call.
    pub fn disturbed(&mut self, updates: &[Update], index: &Index) -> BTreeSet<PathBuf> {
        let changes = |it: &&Update| {
            it.is_change && index.node(&it.path) != it.seen.as_ref().map(|seen| &seen.node)
        };
        let changed = updates.iter().filter(changes).filter_map(|it| self.around(&it.path));
        let folders: BTreeSet<_> =
            changed.filter(|&it| !self.excused.contains(it)).cloned().collect();
        for folder in &folders {
            self.remove(folder);
            self.sizes.insert(folder.clone(), None);
        }
        folders
    }

    fn measure(&mut self, folder: &Path, room: u64) -> Option<u64> {
        self.remove(folder);
        let for_one = MAX_DATA_BYTES.min(room / DATA_SHARE);
        let max_bytes = for_one.min((2 * for_one).saturating_sub(self.total));
        let max_paths = if self.counted_in_vain < MAX_IN_VAIN { MAX_DATA_PATHS } else { FEW_PATHS };
        let mut paths = 0;
        let size = sizes_in(folder).try_fold(0, |sum, size| {
            paths += 1;
            // Empty files take room too, in the index.
            Some(sum + on_disk(size.max(1))).filter(|&sum| paths <= max_paths && sum <= max_bytes)
        });
        match size {
            Some(size) => self.total += size,
            None => self.counted_in_vain += paths,
        }
        self.sizes.insert(folder.into(), size);
        size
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
