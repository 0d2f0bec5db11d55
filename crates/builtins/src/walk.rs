//! Finds files of some kind in a tree, and keeps what it has found for later events.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookgate_platform::fs::write_cache;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::TOOL_FOLDERS;

/// How long the result of a walk is used.
pub const LIFETIME: Duration = Duration::from_mins(5);

/// The kind of files that a walk looks for.
pub trait Wanted {
    /// Whether `file` is one of them.
    fn includes(&self, file: &Path) -> bool;

    /// Whether `folder` is worth going into.
    fn may_be_under(&self, folder: &Path) -> bool;
}

/// What a walk found.
pub struct Found {
    /// The wanted files, those nearest to the top first.
    pub files: Vec<PathBuf>,
    /// The folders that were listed.
    pub folders: Vec<PathBuf>,
    /// Whether the walk came to its end.
    pub is_complete: bool,
}

/// The file in the folder `cache` for what a walk of `subject` finds.
pub fn cache_file(cache: &Path, subject: impl Hash) -> PathBuf {
    // Events hash nothing else with SHA-256, whose start alone takes a fiftieth of their time.
    cache.join(BuildHasherDefault::<DefaultHasher>::new().hash_one(subject).to_string())
}

/// Keeps `content` in a cache `file`. If that fails, the next event walks again.
pub fn remember(file: &Path, content: &impl Serialize) {
    _ = serde_json::to_vec(content).map(|json| write_cache(file, &json));
}

/// The content of a cache `file`, unless it is too old.
pub fn remembered<T: DeserializeOwned>(file: &Path) -> Option<T> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < LIFETIME)?;
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// The `wanted` files at or under `starts`, among the first `limit` entries.
pub fn walk(wanted: &dyn Wanted, starts: Vec<PathBuf>, limit: usize) -> Found {
    walk_except(wanted, starts, limit, &HashSet::new())
}

/// Like [`walk`], but it does not go down into the folders that are `known`.
pub fn walk_except(
    wanted: &dyn Wanted,
    starts: Vec<PathBuf>,
    mut limit: usize,
    known: &HashSet<PathBuf>,
) -> Found {
    let (mut files, pending): (Vec<_>, _) = starts.into_iter().partition(|path| path.is_file());
    files.retain(|file| wanted.includes(file));
    let (mut pending, mut folders) = (VecDeque::from(pending), Vec::new());
    while let Some(folder) = pending.pop_front() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let Some(left) = limit.checked_sub(1) else {
                return Found { files, folders, is_complete: false };
            };
            limit = left;
            let path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(wanted.includes(&path).then_some(path));
            } else if !TOOL_FOLDERS.iter().any(|name| path.ends_with(name))
                && !known.contains(&path)
                && wanted.may_be_under(&path)
            {
                pending.push_back(path);
            }
        }
        folders.push(folder);
    }
    Found { files, folders, is_complete: true }
}
