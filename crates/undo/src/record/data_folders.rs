//! The ignored folders that may hold the user's work, such as `data` or `uploads`.
//!
//! Git cannot bring those back, so they are covered like the rest of the project. One that grows too
//! large, or in which another program writes, is given up until the next prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, mem};

use crate::disk::{Index, Scan, Status, Update, is_generated};
use crate::limits::{DATA_SHARE, MAX_DATA_BYTES, MAX_DATA_PATHS, on_disk};

/// Once this many paths have been counted in folders that turned out too large, the limit for
/// further ones is [`FEW_PATHS`]. A rule such as `data/*` can make thousands of such folders.
const MAX_IN_VAIN: usize = 10 * MAX_DATA_PATHS;
const FEW_PATHS: usize = 100;

/// How much a folder holds, at most.
#[derive(Debug, Clone, Copy, Default)]
struct Size {
    paths: usize,
    bytes: u64,
}

impl Size {
    /// This size with one more path, of which so many `bytes` are kept.
    fn with_path(self, bytes: u64) -> Self {
        // Empty files take room too, in the index.
        Self { paths: self.paths + 1, bytes: self.bytes + on_disk(bytes.max(1)) }
    }
}

/// What is known of the folders since the last prompt.
#[derive(Debug, Default)]
pub(super) struct DataFolders {
    /// The outermost ignored folders that are not generated, each with its size if it is covered.
    sizes: BTreeMap<PathBuf, Option<Size>>,
    /// The sum of their bytes.
    total: u64,
    counted_in_vain: usize,
    /// Those in which a change since the last update need not be another program's: a file tool has
    /// written there, or they have only just been measured.
    pub excused: BTreeSet<PathBuf>,
}

impl DataFolders {
    /// Forgets `folder`, as when git no longer ignores it.
    pub fn remove(&mut self, folder: &Path) {
        self.total -= self.sizes.remove(folder).flatten().unwrap_or_default().bytes;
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
                self.measure(folder, room)
            })
    }

    /// Gives the folders in which `scan` has found anything and that are not covered now.
    ///
    /// Each path that it has found counts as a new one. Only if that brings a folder to a limit is
    /// the folder measured again, which takes a walk.
    pub fn outgrown(&mut self, scan: &Scan, room: u64) -> BTreeSet<PathBuf> {
        let mut touched = BTreeSet::new();
        for (path, bytes) in scan.paths() {
            let Some(folder) = self.around(path).cloned() else { continue };
            if let Some(Some(size)) = self.sizes.get_mut(&folder) {
                let before = mem::replace(size, size.with_path(bytes));
                self.total += size.bytes - before.bytes;
            }
            touched.insert(folder);
        }
        let may_be_full = self.total > max_for_one(room);
        let is_in_doubt = |size: Size| may_be_full || size.paths > MAX_DATA_PATHS;
        let in_doubt: Vec<_> =
            touched.iter().filter(|&it| self.sizes[it].is_some_and(is_in_doubt)).collect();
        // All go first, so that none is measured against the estimate for another.
        in_doubt.iter().for_each(|folder| self.remove(folder));
        in_doubt.iter().for_each(|folder| _ = self.measure(folder, room));
        touched.retain(|folder| self.sizes[folder].is_none());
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

    /// Notes the size of `folder`, and tells whether it is within the limits.
    fn measure(&mut self, folder: &Path, room: u64) -> bool {
        self.remove(folder);
        let max_bytes = max_for_one(room).min((2 * max_for_one(room)).saturating_sub(self.total));
        let max_paths = if self.counted_in_vain < MAX_IN_VAIN { MAX_DATA_PATHS } else { FEW_PATHS };
        let mut size = Size::default();
        let fits = sizes_in(folder).all(|bytes| {
            size = size.with_path(bytes);
            size.paths <= max_paths && size.bytes <= max_bytes
        });
        match fits {
            true => self.total += size.bytes,
            false => self.counted_in_vain += size.paths,
        }
        self.sizes.insert(folder.into(), fits.then_some(size));
        fits
    }
}

/// The most bytes of one folder that are covered, in a store that may hold `room`.
fn max_for_one(room: u64) -> u64 {
    MAX_DATA_BYTES.min(room / DATA_SHARE)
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
