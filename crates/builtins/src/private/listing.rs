//! Finds the private files that exist.
//!
//! A walk of a large project takes too long for every event. So only its top is walked each time,
//! and the paths that a whole walk found are remembered for a few minutes. So are its folders, whose
//! times tell where a file may have been made since.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookgate_platform::fs::remove_older_than;
use serde::Serialize;

use super::patterns::Patterns;
use crate::disk::MAX_FILES;
use crate::walk::{Found, LIFETIME, cache_file, remember, remembered, walk, walk_except};

/// How many entries are looked at for every event.
const TOP_ENTRIES: usize = 200;
/// How far the time of a folder may lag behind the clock.
const CLOCK_LAG: Duration = Duration::from_secs(2);

/// The private files that exist, as far as they are known. `cache` is where listings are kept.
pub fn existing(patterns: &Patterns, cache: &Path) -> Vec<PathBuf> {
    let Found { mut files, is_complete, .. } = walk(patterns, patterns.starts(), TOP_ENTRIES);
    if !is_complete {
        let file = cache_file(cache, patterns.identity());
        let mut all = remembered(&file).unwrap_or_else(|| {
            let began = SystemTime::now();
            let Found { files, folders, .. } = walk(patterns, patterns.starts(), MAX_FILES);
            remove_older_than(cache, LIFETIME);
            remember_walk(&file, &files, began, folders);
            files
        });
        all.retain(|file| !files.contains(file));
        files.extend(all);
    }
    files
}

/// The private files in the folders that have changed since the walk that [`existing`] remembers.
/// This takes one `stat` for each folder of the project, and brings the listing up to date.
pub fn recent(patterns: &Patterns, cache: &Path) -> Vec<PathBuf> {
    let (file, now) = (cache_file(cache, patterns.identity()), SystemTime::now());
    let walked = remembered::<(SystemTime, HashSet<PathBuf>)>(&file.with_extension("folders"));
    let Some((began, mut known)) = walked else { return Vec::new() };
    let has_changed = |folder: &&PathBuf| {
        folder.metadata().and_then(|it| it.modified()).is_ok_and(|time| time + CLOCK_LAG >= began)
    };
    let changed = known.iter().filter(has_changed).cloned().collect();
    let Found { files, folders, .. } = walk_except(patterns, changed, MAX_FILES, &known);
    if !folders.is_empty()
        && let Some(mut all) = remembered::<Vec<PathBuf>>(&file)
    {
        all.retain(|it| !files.contains(it));
        known.extend(folders);
        remember_walk(&file, &[&files[..], &all].concat(), now, known);
    }
    files
}

/// Caches what a walk found that `began` then: the `files` in `file`, and its `folders` beside that.
fn remember_walk(file: &Path, files: &[PathBuf], began: SystemTime, folders: impl Serialize) {
    remember(file, &files);
    remember(&file.with_extension("folders"), &(began, folders));
}
