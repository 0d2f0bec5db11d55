//! The store, and the one place that knows its layout.
//!
//! ```text
//! ~/.hookgate/undo/
//!   format               the version of all that is here
//!   lock                 shared by whoever adds to the store, and exclusive for a sweep
//!   usage                roughly how large the store is, and when it was last swept
//!   run/                 the sockets of resident processes
//!   objects/a/bcd…       a file's content under its SHA-256, as an LZ4 block after its length
//!   projects/KEY/
//!     lock               held by whoever records or undoes in this project
//!     journal            the project's index and its open calls
//!     entries/ID.json    what one call changed
//! ```
//!
//! Only objects and entries are the user's history. The rest can be made again.

mod journal;
mod objects;
mod project;
mod usage;

use std::path::{Path, PathBuf};
use std::{fs, io};

use hookgate_platform::fs::{Lock, if_present, write_atomic};

pub(crate) use journal::Journal;
pub(crate) use objects::{Objects, Saver};
pub(crate) use project::{Place, Project};
pub(crate) use usage::Usage;

const FORMAT: &str = "1";

#[derive(Debug, Clone)]
pub(crate) struct Store {
    /// `~/.hookgate`, which is never saved.
    pub hookgate: PathBuf,
    pub dir: PathBuf,
}

impl Store {
    pub fn new(hookgate: &Path) -> Self {
        Self { hookgate: hookgate.into(), dir: hookgate.join("undo") }
    }

    /// Fails if the store is from a newer hookgate. Tells whether its format is written down.
    pub fn check_format(&self) -> io::Result<bool> {
        let text = if_present(fs::read(self.dir.join("format")))?.unwrap_or_default();
        match String::from_utf8_lossy(&text).trim() {
            FORMAT => Ok(true),
            other if other.parse::<u32>().is_err() => Ok(false),
            other => Err(io::Error::other(format!(
                "the format {other} of {} is from a newer hookgate; upgrade this one",
                self.dir.display()
            ))),
        }
    }

    /// Makes the store ready to be written to.
    pub fn create(&self) -> io::Result<()> {
        if !self.check_format()? {
            write_atomic(&self.dir.join("format"), format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(())
    }

    /// Keeps a sweep away, which would take new objects for unused ones.
    pub fn lock_for_adding(&self) -> io::Result<Lock> {
        Lock::acquire_shared(&self.dir.join("lock"))
    }

    pub fn lock_for_sweeping(&self) -> io::Result<Lock> {
        Lock::acquire(&self.dir.join("lock"))
    }

    pub fn objects(&self) -> Objects {
        Objects::new(self.dir.join("objects"))
    }

    pub fn usage(&self) -> Usage {
        Usage::new(self.dir.join("usage"))
    }

    pub fn project(&self, root: &Path) -> Project {
        let key = hookgate_core::digest::key(root.as_os_str().as_encoded_bytes());
        Project::new(self.dir.join("projects").join(key))
    }

    pub fn projects(&self) -> io::Result<Vec<Project>> {
        let dirs = paths_in(&self.dir.join("projects"))?.into_iter().filter(|dir| dir.is_dir());
        Ok(dirs.map(Project::new).collect())
    }
}

/// What is in a folder, which need not exist.
fn paths_in(dir: &Path) -> io::Result<Vec<PathBuf>> {
    if_present(fs::read_dir(dir))?.into_iter().flatten().map(|it| Ok(it?.path())).collect()
}
