//! Text that waits for an event to carry it: what modules said outside of one, and notices that
//! modules were restarted.
//!
//! A session has one mailbox for all its workers. It is a file, so that a message outlasts the worker
//! that left it, and taking one never waits for a worker that is busy.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use hookgate_platform::posix;
use serde::{Deserialize, Serialize};

/// The most messages that are kept of one sender. Its oldest are dropped first.
const MAX_PER_SENDER: usize = 100;
/// A longer message is cut.
const MAX_BYTES: usize = 100_000;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub sender: String,
    pub reader: Reader,
    pub text: String,
}

/// Who a message is for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reader {
    User,
    Model,
}

/// Leaves a message, if the mailbox can be written.
pub(crate) fn post(mailbox: &Path, mut message: Message) {
    message.text.truncate(message.text.floor_char_boundary(MAX_BYTES));
    _ = edit(mailbox, |all| {
        let is_own = |other: &Message| other.sender == message.sender;
        if all.iter().filter(|other| is_own(other)).count() >= MAX_PER_SENDER
            && let Some(oldest) = all.iter().position(is_own)
        {
            all.remove(oldest);
        }
        all.push(message);
    });
}

/// Tells the user `why` the modules with these `names` have to start again, if there are any.
pub(crate) fn post_restart<'a>(mailbox: &Path, why: &str, names: impl Iterator<Item = &'a str>) {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if !names.is_empty() {
        let names = names.join(", ");
        let text = format!("hookgate: {why}. Restarted, with variables and timers lost: {names}.");
        post(mailbox, Message { sender: String::new(), reader: Reader::User, text });
    }
}

/// Takes out the messages for the readers that `can_reach` accepts.
pub(crate) fn take(mailbox: &Path, can_reach: impl Fn(Reader) -> bool) -> Vec<Message> {
    if !fs::metadata(mailbox).is_ok_and(|file| file.len() > 0) {
        return Vec::new();
    }
    edit(mailbox, |all| all.extract_if(.., |it| can_reach(it.reader)).collect()).unwrap_or_default()
}

/// Changes the messages under a lock. Without any, the file is empty.
fn edit<T>(mailbox: &Path, change: impl FnOnce(&mut Vec<Message>) -> T) -> io::Result<T> {
    let mut file: File =
        posix::creating(0o600).0.read(true).write(true).create(true).open(mailbox)?;
    file.lock()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let mut all: Vec<Message> = serde_json::from_slice(&bytes).unwrap_or_default();
    let result = change(&mut all);
    file.set_len(0)?;
    if !all.is_empty() {
        file.rewind()?;
        file.write_all(&serde_json::to_vec(&all)?)?;
    }
    Ok(result)
}
