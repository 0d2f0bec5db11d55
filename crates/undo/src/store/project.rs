//! Which project a folder belongs to, and that project's part of the store.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use hookgate_platform::fs::{Lock, git_root, if_present, resolve, write_atomic, write_cache};
use serde::{Deserialize, Serialize};

use super::{Journal, paths_in};
use crate::any_path::AnyPath;
use crate::entry::Entry;
use crate::limits::on_disk;

/// The folder under which calls are recorded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub root: AnyPath,
    /// Whether all of it is covered. The home folder and the like are no project.
    pub is_project: bool,
}

impl Place {
    /// The repository that `folder` is in, or else `folder` itself.
    pub fn of(folder: &Path, home: &Path) -> Self {
        let (folder, home) = (resolve(folder), resolve(home));
        let is_temporary = |dir: &Path| ["/tmp", "/private/tmp"].map(Path::new).contains(&dir);
        let is_shared = |dir: &Path| home.starts_with(dir) || is_temporary(dir);
        match git_root(&folder).filter(|root| !is_shared(root)) {
            Some(root) => Self { root: root.into(), is_project: true },
            None => Self {
                is_project: !is_shared(&folder) && folder != resolve(&env::temp_dir()),
                root: AnyPath(folder),
            },
        }
    }
}

/// One project's folder in the store.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Project {
    pub dir: PathBuf,
}

impl Project {
    pub(super) fn new(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// Take this before the store's lock, never after it.
    pub fn lock(&self) -> io::Result<Lock> {
        Lock::acquire(&self.dir.join("lock"))
    }

    pub fn lock_if_free(&self) -> io::Result<Option<Lock>> {
        Lock::if_free(&self.dir.join("lock"))
    }

    pub fn journal(&self) -> Journal {
        Journal::new(self.dir.join("journal"))
    }

    /// The file of each entry, and the entry unless it is damaged or a draft.
    pub fn entries(&self) -> io::Result<Vec<(PathBuf, Option<Entry>)>> {
        let mut entries = Vec::new();
        for file in paths_in(&self.entries_dir())? {
            if let Some(json) = if_present(fs::read(&file))? {
                let entry = serde_json::from_slice(&json).ok().filter(|_| !Self::is_draft(&file));
                entries.push((file, entry));
            }
        }
        Ok(entries)
    }

    /// Whether a file among the entries was left by a writer that was killed.
    pub fn is_draft(file: &Path) -> bool {
        file.extension().is_none()
    }

    pub fn entry(&self, id: &str) -> Option<Entry> {
        serde_json::from_slice(&fs::read(self.entry_file(id)).ok()?).ok()
    }

    /// Stores an entry in place of any with its id, and gives the room that it takes. For an undo,
    /// which is about to replace the user's files, this waits for the disk.
    pub fn save(&self, entry: &Entry) -> io::Result<u64> {
        let write = if entry.undoes.is_empty() { write_cache } else { write_atomic };
        let json = serde_json::to_vec(entry)?;
        write(&self.entry_file(&entry.label.id), &json).map(|()| on_disk(json.len() as u64))
    }

    pub fn remove_entry(&self, id: &str) -> io::Result<()> {
        if_present(fs::remove_file(self.entry_file(id))).map(drop)
    }

    /// When the newest of the entries that a sweep has dropped ended.
    pub fn swept_until(&self) -> Option<SystemTime> {
        serde_json::from_slice(&fs::read(self.dir.join("swept")).ok()?).ok()
    }

    /// Notes that a sweep has dropped an entry that ended at `time`.
    pub fn note_swept(&self, time: SystemTime) -> io::Result<()> {
        write_cache(
            &self.dir.join("swept"),
            &serde_json::to_vec(&self.swept_until().max(Some(time)))?,
        )
    }

    /// Removes the folder, if it has neither a journal nor an entry and nobody is at work in it.
    pub fn remove_if_unused(&self) {
        let has_entries = || paths_in(&self.entries_dir()).map_or(true, |it| !it.is_empty());
        if let Ok(Some(_lock)) = self.lock_if_free()
            && self.journal().last_written().is_none()
            && !has_entries()
        {
            _ = fs::remove_dir_all(&self.dir);
        }
    }

    pub fn entries_dir(&self) -> PathBuf {
        self.dir.join("entries")
    }

    fn entry_file(&self, id: &str) -> PathBuf {
        self.entries_dir().join(format!("{id}.json"))
    }
}
