//! What one event of a session leaves for a later one, as files.
//!
//! Each event is a new process, and several may run at once. So each item is a file of its own,
//! and belongs to whoever deletes it. A session with nothing pending has no folder, and costs one
//! failed look.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookgate_platform::fs::open_private;

use crate::{Agent, Environment};

/// Text for the model that its own event could not carry.
const CONTEXT: &str = "context";
/// Why the turn has to end before the next request to the model.
const HOLD: &str = "hold";

/// The pending items of one session, or of one subagent in it.
pub(crate) struct Pending {
    folder: PathBuf,
    subagent: String,
}

impl Pending {
    pub fn new(agent: &Agent, session: &str, subagent: &str, env: &Environment) -> Self {
        let folder = env.store("pending").join(format!("{}-{}", agent.name, file_name(session)));
        Self { folder, subagent: file_name(subagent) }
    }

    pub fn put_context(&self, text: &str) -> io::Result<()> {
        self.put(CONTEXT, text).map(drop)
    }

    pub fn take_context(&self) -> Vec<String> {
        self.take(CONTEXT)
    }

    /// Has the turn ended at the gate, unless the file that this gives is released first.
    pub fn hold(&self, reason: &str) -> io::Result<PathBuf> {
        self.put(HOLD, reason)
    }

    pub fn release(&self, hold: &Path) {
        _ = fs::remove_file(hold);
    }

    pub fn take_holds(&self) -> Vec<String> {
        self.take(HOLD)
    }

    /// Whether this is the first time in the session that anyone asks about `topic`.
    pub fn is_first(&self, topic: &str) -> bool {
        let seen = create(&self.folder.join(topic));
        !seen.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    }

    pub fn forget(&self) {
        _ = fs::remove_dir_all(&self.folder);
    }

    fn put(&self, kind: &str, text: &str) -> io::Result<PathBuf> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = format!("{}{now}-{}", self.prefix(kind), std::process::id());
        let path = self.folder.join(name);
        hookgate_platform::fs::write_cache(&path, text.as_bytes())?;
        Ok(path)
    }

    fn take(&self, kind: &str) -> Vec<String> {
        let Ok(entries) = fs::read_dir(&self.folder) else { return Vec::new() };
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

    fn prefix(&self, kind: &str) -> String {
        format!("{kind}.{}.", self.subagent)
    }
}

fn create(path: &Path) -> io::Result<()> {
    open_private(path, OpenOptions::new().write(true).create_new(true))?.flush()
}

fn file_name(id: &str) -> String {
    id.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '-').take(80).collect()
}
