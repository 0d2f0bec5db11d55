//! What one event of a session leaves for a later one, as files.
//!
//! Each event is a new process, and several may run at once. So each item is a file of its own,
//! and belongs to whoever deletes it. A session with nothing pending has no folder, and costs one
//! failed look.

use std::cell::Cell;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookgate_core::digest;
use hookgate_platform::fs::{create_private_dir, mark, remove_older_than, write_cache};
use hookgate_platform::socket;

use crate::{Agent, Environment};

const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// What is left for later.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Item {
    /// Text for the model that its own event could not carry.
    Context,
    /// Why the turn has to end before the next request to the model.
    Hold,
    /// What a hook said to keep the agent going, which some agents send back as a prompt.
    Nudge,
}

/// The pending items of one session, or of one subagent in it.
pub struct Pending {
    folder: PathBuf,
    subagent: String,
    /// The file of the hold that stands while this event's hooks run.
    provisional_hold: Cell<Option<PathBuf>>,
}

impl Pending {
    pub(crate) fn new(agent: &Agent, session: &str, subagent: &str, env: &Environment) -> Self {
        let folder = env.store("pending").join(format!("{}-{}", agent.name, file_name(session)));
        Self { folder, subagent: file_name(subagent), provisional_hold: Cell::default() }
    }

    /// Whether this is the first time in the session that anyone asks about `topic`.
    pub(crate) fn is_first(&self, topic: &str) -> bool {
        mark(&self.folder.join(topic))
    }

    pub(crate) fn forget(&self) {
        _ = fs::remove_dir_all(&self.folder);
    }

    /// Forgets the sessions of long ago that never told of their end.
    pub(crate) fn sweep(&self) {
        if let Some(sessions) = self.folder.parent() {
            remove_older_than(sessions, KEPT);
        }
    }

    /// Stores an item, and gives the path of its file.
    pub(crate) fn put(&self, kind: Item, text: &str) -> io::Result<PathBuf> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = format!("{}{now}-{}", self.prefix(kind), std::process::id());
        let write = |folder: &Path| {
            let path = folder.join(&name);
            write_cache(&path, text.as_bytes()).map(|()| path)
        };
        let spare = |error| self.spare(kind, true).find_map(|it| write(&it).ok()).ok_or(error);
        write(&self.folder).or_else(spare)
    }

    /// Leaves a hold that stands unless it is lifted, as it is not if this process dies.
    pub(crate) fn hold_provisionally(&self, reason: &str) {
        self.provisional_hold.set(self.put(Item::Hold, reason).ok());
    }

    pub(crate) fn lift_provisional_hold(&self) {
        if let Some(file) = self.provisional_hold.take() {
            _ = fs::remove_file(file);
        }
    }

    /// Removes the items of this kind, and gives their texts, the oldest first.
    pub(crate) fn take(&self, kind: Item) -> Vec<String> {
        let folders = [self.folder.clone()].into_iter().chain(self.spare(kind, false));
        let entries = folders.flat_map(fs::read_dir).flatten();
        let prefix = self.prefix(kind);
        let mut paths: Vec<_> = (entries.flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        let claim = |path| fs::read_to_string(path).ok().filter(|_| fs::remove_file(path).is_ok());
        let mut texts: Vec<_> = paths.iter().filter_map(claim).collect();
        texts.dedup();
        texts
    }

    /// Where a hold goes if the home folder takes nothing, since a lost one would be a leak.
    fn spare(&self, kind: Item, create: bool) -> impl Iterator<Item = PathBuf> {
        let dirs = matches!(kind, Item::Hold).then(socket::spare_dirs).into_iter().flatten();
        let usable = move |dir: &PathBuf| {
            (!create || create_private_dir(dir).is_ok()) && socket::is_private_dir(dir)
        };
        dirs.filter(usable)
            .map(|dir| dir.join(digest::key(self.folder.as_os_str().as_encoded_bytes())))
    }

    fn prefix(&self, kind: Item) -> String {
        format!("{kind:?}.{}.", self.subagent)
    }
}

fn file_name(id: &str) -> String {
    id.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '-').take(80).collect()
}
