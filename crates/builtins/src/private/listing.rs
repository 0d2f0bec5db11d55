//! Finds the private files that exist.
//!
//! A walk of a large project takes too long for every event. So only its top is walked each time,
//! and the paths that a whole walk found are remembered for a few minutes.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookgate_core::digest;
use hookgate_platform::fs::{remove_older_than, write_cache};

use super::patterns::Patterns;
use crate::disk::{MAX_FILES, TOOL_FOLDERS};

/// How many entries are looked at for every event.
const TOP_ENTRIES: usize = 200;
/// How long the result of a whole walk is used.
const LIFETIME: Duration = Duration::from_mins(5);

/// What a walk found.
pub struct Found {
    /// The private files, those nearest to the top first.
    pub files: Vec<PathBuf>,
    /// Whether the walk came to its end.
    pub is_complete: bool,
}

/// The private files that exist, as far as they are known. `cache` is where listings are kept.
pub fn existing(patterns: &Patterns, cache: &Path) -> Vec<PathBuf> {
    let Found { mut files, is_complete } = walk(patterns, patterns.starts(), TOP_ENTRIES);
    if !is_complete {
        let file = cache.join(digest::key(patterns.identity()));
        let mut all = remembered(&file).unwrap_or_else(|| {
            let all = walk(patterns, patterns.starts(), MAX_FILES).files;
            remove_older_than(cache, LIFETIME);
            _ = serde_json::to_vec(&all).map(|json| write_cache(&file, &json));
            all
        });
        all.retain(|file| !files.contains(file));
        files.extend(all);
    }
    files
}

fn remembered(file: &Path) -> Option<Vec<PathBuf>> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < LIFETIME)?;
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// The private files at or under `starts`, among the first `limit` entries.
pub fn walk(patterns: &Patterns, starts: Vec<PathBuf>, mut limit: usize) -> Found {
    let (mut files, folders): (Vec<_>, _) = starts.into_iter().partition(|path| path.is_file());
    files.retain(|file| patterns.covering(file, false).is_some());
    let mut folders = VecDeque::from(folders);
    while let Some(folder) = folders.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Some(left) = limit.checked_sub(1) else {
                return Found { files, is_complete: false };
            };
            limit = left;
            let path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(patterns.covering(&path, false).map(|_| path));
            } else if !TOOL_FOLDERS.iter().any(|name| path.ends_with(name))
                && patterns.may_be_under(&path)
            {
                folders.push_back(path);
            }
        }
    }
    Found { files, is_complete: true }
}
