//! Reading a workspace in such a way that the reading need not be repeated.
//!
//! A [`Probe`] notes the stamp of every path that it is asked about, absent ones included. While
//! all of those stamps stay the same, so does whatever was worked out from them.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookgate_platform::fs::{if_present, write_cache};
use hookgate_platform::{Stamp, build_id};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::{Error, digest};

/// The most that is read of one workspace.
const BYTE_LIMIT: u64 = 256 << 20;
/// The most paths that are looked at in one workspace.
const PATH_LIMIT: usize = 50_000;

/// The stamp of a path where there is nothing.
const ABSENT: [u64; 3] = [0; 3];

/// A reader of files that remembers what it saw.
pub(crate) struct Probe {
    started: SystemTime,
    stamps: BTreeMap<PathBuf, [u64; 3]>,
    /// Whether an edit made from now on is sure to change a stamp.
    settled: bool,
    bytes_left: u64,
}

impl Probe {
    pub fn new() -> Self {
        Self {
            started: SystemTime::now(),
            stamps: BTreeMap::new(),
            settled: true,
            bytes_left: BYTE_LIMIT,
        }
    }

    /// What is at `path`, through links.
    pub fn metadata(&mut self, path: &Path) -> Result<Option<Metadata>, Error> {
        if self.stamps.len() >= PATH_LIMIT {
            return Err(Error::unusable(
                path,
                format!("more than {PATH_LIMIT} files would have to be pinned"),
            ));
        }
        let metadata = self.checked(if_present(fs::metadata(path)), path)?;
        let stamp = metadata.as_ref().map(Stamp::of);
        self.settled &=
            stamp.is_none_or(|stamp| stamp.is_some_and(|it| it.is_settled(self.started)));
        self.stamps.entry(path.into()).or_insert(stamp.flatten().map_or(ABSENT, Stamp::to_array));
        Ok(metadata)
    }

    /// The bytes of the regular file at `path`, if there is one. A pipe or a device is an error.
    pub fn read(&mut self, path: &Path) -> Result<Option<(Vec<u8>, Metadata)>, Error> {
        let Some(metadata) = self.metadata(path)? else { return Ok(None) };
        if !metadata.is_file() {
            return Err(Error::unusable(path, "it is not a regular file"));
        }
        let too_much = || {
            Error::unusable(
                path,
                format!("more than {} MB would have to be pinned", BYTE_LIMIT >> 20),
            )
        };
        self.bytes_left = self.bytes_left.checked_sub(metadata.len()).ok_or_else(too_much)?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        let read = File::open(path).and_then(|file| file.take(BYTE_LIMIT).read_to_end(&mut bytes));
        self.checked(read, path)?;
        Ok(Some((bytes, metadata)))
    }

    /// The entries of the folder at `path`, by name. None if it is no folder.
    pub fn list(&mut self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        if !self.metadata(path)?.is_some_and(|metadata| metadata.is_dir()) {
            return Ok(Vec::new());
        }
        let entries =
            fs::read_dir(path).and_then(|dir| dir.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = self.checked(entries, path)?;
        entries.sort();
        Ok(entries)
    }

    /// Keeps what follows from this reading from being remembered.
    pub fn unsettle(&mut self) {
        self.settled = false;
    }

    /// An error may pass by itself, so nothing that follows from one is remembered.
    fn checked<T>(&mut self, result: io::Result<T>, path: &Path) -> Result<T, Error> {
        self.settled &= result.is_ok();
        result.at(path)
    }
}

/// A value, and the paths that it was worked out from. Its file has this as JSON, after a line with
/// its [`checksum`].
#[derive(Serialize, Deserialize)]
struct Memo<T> {
    paths: Vec<PathBuf>,
    value: T,
}

/// A digest of a memo, the stamps of its paths and the build, since another may work the value out
/// differently. A damaged memo does not match it.
fn checksum(memo: &str, stamps: impl Iterator<Item = Option<[u64; 3]>>) -> Option<String> {
    let mut bytes = [memo, build_id()].concat().into_bytes();
    for stamp in stamps {
        bytes.extend(stamp?.into_iter().flat_map(u64::to_le_bytes));
    }
    Some(digest::key(bytes))
}

/// What `work` finds out through a probe. It is kept in `file`, and worked out again only when
/// something that the probe saw has changed.
pub(crate) fn remembered<T: Serialize + DeserializeOwned>(
    file: &Path,
    work: impl FnOnce(&mut Probe) -> T,
) -> T {
    if let Some(value) = recall(file) {
        return value;
    }
    let mut probe = Probe::new();
    let memo = Memo { value: work(&mut probe), paths: probe.stamps.keys().cloned().collect() };
    if probe.settled
        && let Ok(json) = serde_json::to_string(&memo)
        && let Some(checksum) = checksum(&json, probe.stamps.into_values().map(Some))
    {
        _ = write_cache(file, format!("{checksum}\n{json}").as_bytes());
    }
    memo.value
}

/// The value in the memo `file`, if it still holds.
fn recall<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let stamp_now = |path: &PathBuf| match if_present(fs::metadata(path)).ok()? {
        Some(metadata) => Stamp::of(&metadata).map(Stamp::to_array),
        None => Some(ABSENT),
    };
    let text = fs::read_to_string(file).ok()?;
    let (expected, json) = text.split_once('\n')?;
    let Memo { paths, value } = serde_json::from_str(json).ok()?;
    (checksum(json, paths.iter().map(stamp_now))? == expected).then_some(value)
}
