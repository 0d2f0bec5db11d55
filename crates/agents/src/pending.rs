//! What one event of a session leaves for a later one, as files.
//!
//! Each event is a new process, and several may run at once. So each item is a file of its own, and
//! the process that succeeds in deleting the file gets the item. A session with nothing pending has
//! no folder, so checking for items is cheap.

use std::cell::Cell;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookgate_core::digest;
use hookgate_platform::fs::{create_private_dir, mark, remove_older_than, write_cache};
use hookgate_platform::socket;

use crate::{Agent, Environment};

pub(crate) const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// The kinds of item that an event can leave for a later one.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Item {
    /// Text for the model that its own event could not carry.
    Context,
    /// Why a hook wants the turn to end before the next request to the model.
    EndTurn,
    /// A [hold](crate::hold::Hold) that has yet to end its turn.
    Hold,
    /// A hold that has ended its turn, and now blocks prompts.
    Held,
    /// A marker: a session with holds was resumed, and has had no prompt since.
    Resumed,
    /// A rewritten output that is too long to send. The model is told the file's path.
    Output,
    /// What a hook said to keep the agent going, which some agents send back as a prompt.
    Nudge,
}

/// The pending items of one session, or of one subagent in it.
pub struct Pending {
    folder: PathBuf,
    subagent: String,
    /// The file of the provisional hold, which exists while this event's hooks run.
    provisional_hold: Cell<Option<PathBuf>>,
}

impl Pending {
    pub(crate) fn new(agent: &Agent, session: &str, subagent: &str, env: &Environment) -> Self {
        let folder = env.store("pending").join(format!("{}-{}", agent.name, file_name(session)));
        Self { folder, subagent: file_name(subagent), provisional_hold: Cell::default() }
    }

    /// True only the first time that it is called with `topic` in a session. For one-time notices.
    pub(crate) fn is_first(&self, topic: &str) -> bool {
        mark(&self.folder.join(topic))
    }

    /// Removes the session's folder, unless it has holds: the conversation could still be resumed.
    pub(crate) fn forget(&self) {
        if [Item::Hold, Item::Held].iter().all(|&kind| self.files(kind).is_empty()) {
            _ = fs::remove_dir_all(&self.folder);
        }
    }

    /// Removes the folders of sessions older than `KEPT`, such as those that sent no shutdown
    /// event.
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

    /// Stores a hold until `lift_provisional_hold` removes it. If this process dies first, it
    /// stays.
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
        let claim = |path| fs::read_to_string(path).ok().filter(|_| fs::remove_file(path).is_ok());
        let mut texts: Vec<_> = self.files(kind).iter().filter_map(claim).collect();
        texts.dedup();
        texts
    }

    /// The texts of the items of this kind, the oldest first.
    pub(crate) fn read(&self, kind: Item) -> Vec<String> {
        self.files(kind).iter().flat_map(fs::read_to_string).collect()
    }

    /// The texts of the items of this kind in all sessions.
    pub(crate) fn read_everywhere(&self, kind: Item) -> Vec<String> {
        self.files_everywhere(kind).iter().flat_map(fs::read_to_string).collect()
    }

    /// Removes from all sessions the items of this kind whose text `is_done` picks.
    pub(crate) fn remove_everywhere(&self, kind: Item, is_done: impl Fn(String) -> bool) {
        let mut files = self.files_everywhere(kind);
        files.retain(|file| fs::read_to_string(file).is_ok_and(&is_done));
        files.iter().for_each(|file| _ = fs::remove_file(file));
    }

    fn files_everywhere(&self, kind: Item) -> Vec<PathBuf> {
        let sessions = self.folder.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
        self.files_in(sessions.map(|entry| entry.path()).chain(self.spare(kind, false)), kind)
    }

    fn files(&self, kind: Item) -> Vec<PathBuf> {
        self.files_in([self.folder.clone()].into_iter().chain(self.spare(kind, false)), kind)
    }

    fn files_in(&self, folders: impl Iterator<Item = PathBuf>, kind: Item) -> Vec<PathBuf> {
        let prefix = self.prefix(kind);
        let mut paths: Vec<_> = (folders.flat_map(fs::read_dir).flatten().flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        paths
    }

    /// Fallback folders for holds, for when the home folder cannot be written. Losing a hold would
    /// leak the output to the model. Other kinds of item have no fallback.
    fn spare(&self, kind: Item, create: bool) -> impl Iterator<Item = PathBuf> {
        let dirs =
            matches!(kind, Item::Hold | Item::Held).then(socket::spare_dirs).into_iter().flatten();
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
