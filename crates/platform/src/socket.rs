//! Local sockets that only the user can reach, since they lie in a folder that only the user can
//! enter. Windows has had the same kind since version 10.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

cfg_select! {
    unix => { pub use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream}; }
    _ => { pub use uds_windows::{UnixListener as Listener, UnixStream as Stream}; }
}

/// The longest path that a socket can have on every system.
pub const MAX_PATH: usize = 103;

/// Fallback folders for sockets that cannot be in the home folder. They need not exist, and another
/// user may have created them first, so check with [`is_private_dir`].
pub fn spare_dirs() -> Vec<PathBuf> {
    cfg_select! {
        unix => {
            let name = format!("hookgate-{}", rustix::process::geteuid().as_raw());
            let mut dirs = vec![std::env::temp_dir().join(&name), Path::new("/tmp").join(name)];
            dirs.dedup();
            dirs.retain(|dir| dir.is_absolute());
            dirs
        }
        _ => { vec![std::env::temp_dir().join("hookgate")] }
    }
}

/// Whether `dir` is a real folder that is the user's and closed to all others. On Windows the
/// user's profile sees to that.
pub fn is_private_dir(dir: &Path) -> bool {
    let Ok(metadata) = dir.symlink_metadata() else { return false };
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            let is_ours = metadata.uid() == rustix::process::geteuid().as_raw();
            metadata.is_dir() && is_ours && metadata.mode() & 0o077 == 0
        }
        _ => { metadata.is_dir() }
    }
}

/// Waits up to `limit` for one of `streams` to have data or be closed. Returns which are ready.
pub fn readable(streams: &[&Stream], limit: Option<Duration>) -> io::Result<Vec<bool>> {
    let mut waiting: Vec<_> = streams.iter().map(|it| PollFd::new(it, PollFlags::IN)).collect();
    let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
    rustix::io::retry_on_intr(|| poll(&mut waiting, limit.as_ref()))?;
    Ok(waiting.iter().map(|stream| !stream.revents().is_empty()).collect())
}
