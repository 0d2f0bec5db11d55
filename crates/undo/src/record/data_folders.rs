//! The ignored folders that may hold the user's work, such as `data` or `uploads`.
//!
//! Git cannot bring those back, so they are covered like the rest of the project while they are small.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::disk::{Index, Scan, Status, is_generated};
use crate::limits::{DATA_SHARE, MAX_DATA_PATHS, on_disk};

/// The outermost ignored folders that are not generated, each with whether it is small.
#[derive(Debug, Default)]
pub(super) struct DataFolders(BTreeMap<PathBuf, bool>);

impl DataFolders {
    /// Has each folder measured again when it is next asked about.
    pub fn expire(&mut self) {
        self.0.clear();
    }

    /// Notes that git does not ignore `folder`, or no longer does.
    pub fn remove(&mut self, folder: &Path) {
        self.0.remove(folder);
    }

    /// Whether `path` lies inside one of the folders.
    pub fn hold(&self, path: &Path) -> bool {
        path.ancestors().skip(1).any(|folder| self.0.contains_key(folder))
    }

    /// Whether to cover the ignored `folder`, in a store that may hold `room` bytes.
    pub fn covers(&mut self, folder: &Path, room: u64) -> bool {
        !is_generated(folder)
            && *self.0.entry(folder.into()).or_insert_with(|| is_small(sizes_in(folder), room))
    }

    /// Keeps `scan` from adding to a folder that has grown too large, and tells whether one just has.
    /// What the index has of it is still compared, so a call that also deleted there can be undone.
    pub fn limit(&mut self, scan: &mut Scan, index: &Index, room: u64) -> bool {
        let mut has_outgrown = false;
        for (folder, is_covered) in &mut self.0 {
            let is_new = |path: &Path| {
                path.starts_with(folder) && path != folder && index.get(path).is_none()
            };
            if *is_covered && !is_small(scan.sizes_of(is_new), room) {
                (*is_covered, has_outgrown) = (false, true);
            }
            if !*is_covered {
                scan.forget(is_new);
            }
        }
        has_outgrown
    }
}

/// Whether paths of these `sizes` are within the limits. It reads no more of them than it needs.
fn is_small(sizes: impl Iterator<Item = u64>, room: u64) -> bool {
    let mut bytes = 0;
    sizes.enumerate().all(|(count, size)| {
        bytes += on_disk(size);
        count < MAX_DATA_PATHS && bytes <= room / DATA_SHARE
    })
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
