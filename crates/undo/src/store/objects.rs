//! Files' contents, each kept once under its hash.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hookgate_platform::fs::{open_private, write_cache};
use lz4_flex::block as lz4;

use super::paths_in;
use crate::limits::{MAX_FILE_BYTES, on_disk};
use crate::node::Hash;

#[derive(Debug)]
pub(crate) struct Objects(PathBuf);

impl Objects {
    pub(super) fn new(dir: PathBuf) -> Self {
        Self(dir)
    }

    pub fn has(&self, hash: Hash) -> bool {
        self.path(hash).exists()
    }

    /// The content with this hash, or `None` if it is missing or damaged.
    pub fn get(&self, hash: Hash) -> Option<Vec<u8>> {
        self.unchecked(hash).filter(|content| Hash::of(content) == hash)
    }

    /// Waits until an object is on the disk itself.
    pub fn flush(&self, hash: Hash) -> io::Result<()> {
        File::options().write(true).open(self.path(hash))?.sync_all()
    }

    /// The room that each object takes. Files that are no objects are removed.
    pub fn sizes(&self) -> io::Result<HashMap<Hash, u64>> {
        let mut sizes = HashMap::new();
        for folder in paths_in(&self.0)? {
            for path in paths_in(&folder)? {
                let digits = [&folder, &path].map(|it| it.file_name().unwrap_or_default());
                match Hash::parse(&digits.map(|it| it.to_string_lossy()).concat()) {
                    Some(hash) => _ = sizes.insert(hash, on_disk(path.metadata()?.len())),
                    None => _ = fs::remove_file(path),
                }
            }
        }
        Ok(sizes)
    }

    pub fn remove(&self, hash: Hash) -> io::Result<()> {
        fs::remove_file(self.path(hash))
    }

    /// Stores `content`, and gives the room that this took.
    ///
    /// It is written straight under its name, which is faster than renaming a draft. A writer that
    /// is killed leaves a part there, so an object that exists is compared, and repaired if need be.
    fn put(&self, hash: Hash, content: &[u8]) -> io::Result<u64> {
        let path = self.path(hash);
        let new = match open_private(&path, OpenOptions::new().write(true).create_new(true)) {
            Ok(file) => Some(file),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) if self.unchecked(hash).as_deref() == Some(content) => return Ok(0),
            Err(_) => None,
        };
        let packed = lz4::compress_prepend_size(content);
        match new {
            Some(mut file) => file.write_all(&packed)?,
            None => write_cache(&path, &packed)?,
        }
        Ok(on_disk(packed.len() as u64))
    }

    fn unchecked(&self, hash: Hash) -> Option<Vec<u8>> {
        let packed = fs::read(self.path(hash)).ok()?;
        let (size, block) = lz4::uncompressed_size(&packed).ok()?;
        lz4::decompress(block, Some(size).filter(|&it| it as u64 <= MAX_FILE_BYTES)?).ok()
    }

    fn path(&self, hash: Hash) -> PathBuf {
        let hex = hash.to_string();
        self.0.join(&hex[..1]).join(&hex[1..])
    }
}

/// Stores contents from several threads. After a failure it stores no more, but the scan that feeds
/// it goes on, so that what a call deleted is still recorded when the disk is full.
pub(crate) struct Saver {
    objects: Objects,
    added: AtomicU64,
    failure: OnceLock<io::Error>,
}

impl Saver {
    pub fn new(objects: Objects) -> Self {
        Self { objects, added: AtomicU64::new(0), failure: OnceLock::new() }
    }

    /// Tells whether `content` is now in the store.
    pub fn keep(&self, hash: Hash, content: &[u8]) -> bool {
        if self.failure.get().is_none() {
            match self.objects.put(hash, content) {
                Ok(bytes) => self.count(bytes),
                Err(error) => _ = self.failure.set(error),
            }
        }
        self.failure.get().is_none()
    }

    /// Counts bytes that were added to the store.
    pub fn count(&self, bytes: u64) {
        self.added.fetch_add(bytes, Relaxed);
    }

    pub fn added(&self) -> u64 {
        self.added.load(Relaxed)
    }

    /// Fails if anything could not be stored.
    pub fn check(&self) -> io::Result<()> {
        self.failure.get().map_or(Ok(()), |it| Err(io::Error::new(it.kind(), it.to_string())))
    }
}
