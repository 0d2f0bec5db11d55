//! The files of the log: the one being written, and the full ones, which are numbered.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::{Lock, if_present};

/// The size in bytes at which a file of the log is full.
pub const FILE_SIZE: u64 = 8 << 20;
/// How many full files are kept.
pub const FILES_KEPT: usize = 8;

pub(super) fn current(dir: &Path) -> PathBuf {
    dir.join("audit.jsonl")
}

pub(super) fn full(dir: &Path, number: u64) -> PathBuf {
    dir.join(format!("audit.{number}.jsonl"))
}

/// The numbers of the full files, from the oldest.
pub(super) fn numbers(dir: &Path) -> io::Result<Vec<u64>> {
    let number = |entry: fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix("audit.")?.strip_suffix(".jsonl")?.parse().ok()
    };
    let entries = if_present(fs::read_dir(dir))?.into_iter().flatten().flatten();
    let mut numbers: Vec<_> = entries.filter_map(number).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

/// Renames the current file to the next number if it is full, and deletes the oldest files beyond
/// [`FILES_KEPT`]. Does nothing if another process is already rotating.
pub(super) fn rotate(dir: &Path) -> io::Result<()> {
    let Some(_lock) = Lock::if_free(&dir.join("lock"))? else { return Ok(()) };
    if fs::metadata(current(dir))?.len() < FILE_SIZE {
        return Ok(());
    }
    let numbers = numbers(dir)?;
    fs::rename(current(dir), full(dir, numbers.last().map_or(1, |last| last + 1)))?;
    let mut surplus = numbers.iter().rev().skip(FILES_KEPT - 1);
    surplus.try_for_each(|&number| fs::remove_file(full(dir, number)))
}
