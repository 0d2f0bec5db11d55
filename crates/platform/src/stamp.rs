//! Knowing that a file has not changed without reading it.

use std::fs::{self, Metadata};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

/// Tells this program from another build of it, by the size of its file and when that was written.
pub fn build_id() -> &'static str {
    static ID: LazyLock<Option<String>> = LazyLock::new(|| {
        let file = std::env::current_exe().and_then(fs::metadata).ok()?;
        let written = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Some(format!("{:x}-{:x}", file.len(), written.as_nanos()))
    });
    ID.as_deref().unwrap_or(env!("CARGO_PKG_VERSION"))
}

/// What `stat` says of a file or folder.
///
/// It includes the time of the last change of status, which the kernel sets on every write and no
/// program can set back, so an edit that keeps the size and the modification time still shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: Duration,
}

impl Stamp {
    /// The stamp of a file, on a system that keeps a status-change time.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        cfg_select! {
            unix => {
                use std::os::unix::fs::MetadataExt;
                let (seconds, nanos) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
                let changed = Duration::new(seconds.ok()?, nanos.ok()?);
                Some(Self { inode: metadata.ino(), size: metadata.size(), changed })
            }
            _ => { _ = metadata; None }
        }
    }

    /// Whether any write after `now` is sure to give another stamp. Within one tick of the file
    /// system's clock it might not.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let coarse = self.changed.subsec_nanos().is_multiple_of(1_000_000);
        let tick = Duration::from_millis(if coarse { 2500 } else { 25 });
        SystemTime::UNIX_EPOCH + self.changed + tick < now
    }

    /// The stamp as numbers, to be stored and compared.
    pub fn to_array(self) -> [u64; 3] {
        [self.inode, self.size, self.changed.as_nanos() as u64]
    }
}
