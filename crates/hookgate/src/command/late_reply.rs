//! The replies of `async` hooks. Such a hook outlives the event that started it, so its stdout goes
//! to a file. A later event of the session reads the file and delivers its context and message.

use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, UNIX_EPOCH};

use hookgate_core::command::find_reply;
use hookgate_core::digest;
use hookgate_core::format::claude::Reply;
use hookgate_platform::fs::{open_private, read_text, remove_older_than};

use crate::{Context, Effects, Store};

/// How long uncollected replies are kept. This is longer than any hook runs.
const KEPT: Duration = Duration::from_secs(24 * 3600);

fn folder(store: &Store, cx: &Context) -> PathBuf {
    store.late_replies().join(digest::key([&*cx.agent, &cx.session].join("\0")))
}

/// Creates the file for an `async` hook's stdout. It stays locked while the hook has it open, which
/// tells [`collect`] that the hook has not finished.
pub(super) fn destination(store: &Store, cx: &Context) -> Stdio {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let path = folder(store, cx).join(format!("{now}-{}", fastrand::u32(..)));
    let open = || {
        let file = open_private(&path, OpenOptions::new().write(true).create_new(true))?;
        file.lock().map(|()| Stdio::from(file))
    };
    open().unwrap_or_else(|_| Stdio::null())
}

/// Adds to `effects` what the session's hooks have replied since it was last called.
pub(crate) fn collect(store: &Store, cx: &Context, effects: &mut Effects) {
    let entries = fs::read_dir(folder(store, cx)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    for reply in paths.iter().filter_map(|path| take_if_finished(path)) {
        effects.context.extend(reply.hook_specific_output.and_then(|it| it.additional_context));
        effects.notices.extend(reply.system_message);
    }
}

fn take_if_finished(path: &Path) -> Option<Reply> {
    File::open(path).ok()?.try_lock().ok()?;
    let output = read_text(path);
    // If two events get here at once, only the one that removes the file delivers the reply.
    fs::remove_file(path).ok()?;
    let reply = find_reply(&output.ok()??, &["hookSpecificOutput", "systemMessage"]).ok()??;
    serde_json::from_value(reply.into()).ok()
}

/// Deletes the replies that are older than [`KEPT`].
pub(crate) fn sweep(store: &Store) {
    remove_older_than(&store.late_replies(), KEPT);
}
