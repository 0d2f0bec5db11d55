//! When a call ran, as Claude Code's transcript has it.
//!
//! No event tells that the user has refused or interrupted a call, or when the agent's own hooks
//! were done with it. The transcript does. It is read only where a change is in doubt, and one in
//! another format simply tells nothing.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::any_path::AnyPath;

/// How much of the end of a transcript is read.
const TAIL: u64 = 4 << 20;

/// Where an agent writes down one call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Transcript {
    pub file: AnyPath,
    pub call_id: String,
}

/// What a transcript says of a call.
#[derive(Default)]
pub(super) struct Times {
    /// Whether it has the call at all.
    pub is_known: bool,
    /// When it began to run, after any wait for permission.
    pub started: Option<SystemTime>,
    /// When it was refused or interrupted, or else when the hooks that follow it were done.
    pub ended: Option<SystemTime>,
}

impl Transcript {
    pub fn times(&self) -> Times {
        let (mut times, tail, id) =
            (Times::default(), self.tail().unwrap_or_default(), &*self.call_id);
        let text = String::from_utf8_lossy(&tail);
        let lines = text.lines().filter(|line| line.contains(id));
        for row in lines.filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            let time = row["timestamp"].as_str().and_then(|it| humantime::parse_rfc3339(it).ok());
            let has_block = |key: &str| {
                row["message"]["content"].as_array().into_iter().flatten().any(|it| it[key] == id)
            };
            match row["type"].as_str() {
                Some("assistant") => times.is_known |= has_block("id"),
                Some("call-started") if row["toolUseId"] == id => times.started = time,
                Some("user") if has_block("tool_use_id") => times.ended = time,
                _ => {}
            }
        }
        times
    }

    fn tail(&self) -> Option<Vec<u8>> {
        let size = self.file.metadata().ok().filter(|it| it.is_file())?.len();
        let (mut file, mut tail) = (File::open(&*self.file).ok()?, Vec::new());
        file.seek(SeekFrom::Start(size.saturating_sub(TAIL))).ok()?;
        file.read_to_end(&mut tail).ok().map(|_| tail)
    }
}
