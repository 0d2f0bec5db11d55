//! Looking at one path: first what `lstat` says, and then, if need be, its content.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use hookgate_platform::fs::{if_present, resolve};
use hookgate_platform::posix;

use super::index::Seen;
use crate::any_path::AnyPath;
use crate::limits::MAX_FILE_BYTES;
use crate::node::{Hash, Node, Stamp, Unsaved};

/// The bits of a mode that give the type of file, and their value for a named pipe.
const S_IFMT: u32 = 0o170_000;
const S_IFIFO: u32 = 0o010_000;

/// Is given each file's content to keep, and tells whether it could.
pub(crate) type Keep<'a> = &'a (dyn Fn(Hash, &[u8]) -> bool + Sync);

/// What `lstat` says of a path.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Status {
    kind: fs::FileType,
    is_pipe: bool,
    pub mode: u32,
    pub stamp: Stamp,
    /// Whether any later write is sure to give another stamp.
    is_settled: bool,
    /// Whether it is a file that has other names too, through which it can change.
    pub has_hard_links: bool,
}

impl Status {
    /// The status of `path`. Nothing counts as being there if a link is among its folders.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        let now = SystemTime::now();
        if path.parent().is_some_and(|folder| resolve(folder) != folder) {
            return Ok(None);
        }
        match if_present(path.symlink_metadata()) {
            // A link that leads in a circle does not resolve, and so has passed for a folder.
            Err(error) if posix::error_code(&error) == "ELOOP" => Ok(None),
            metadata => Ok(metadata?.map(|metadata| Self::new(&metadata, now))),
        }
    }

    /// `now` is a time before `metadata` was read.
    pub fn new(metadata: &Metadata, now: SystemTime) -> Self {
        let nanos = |time: io::Result<SystemTime>| {
            let age = time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            age.unwrap_or_default().as_nanos() as u64
        };
        let (mut stamp, is_settled) = match hookgate_platform::Stamp::of(metadata) {
            Some(stamp) => (stamp.to_array(), stamp.is_settled(now)),
            // Windows tells only the time of the last write, as coarsely as every two seconds.
            None => {
                let written = nanos(metadata.modified());
                ([0, metadata.len(), written], written < nanos(Ok(now - Duration::from_secs(3))))
            }
        };
        if metadata.is_dir() {
            stamp = [stamp[0], nanos(metadata.created()), 0];
        }
        let (mode, ..) = posix::status(metadata);
        Self {
            kind: metadata.file_type(),
            is_pipe: mode & S_IFMT == S_IFIFO,
            mode: mode & !S_IFMT,
            stamp,
            is_settled,
            has_hard_links: metadata.is_file() && posix::link_count(metadata) > 1,
        }
    }

    pub fn is_folder(&self) -> bool {
        self.kind.is_dir()
    }

    /// How many bytes [`read`](Self::read) would keep.
    pub fn bytes_to_keep(&self) -> u64 {
        let [_, size, _] = self.stamp;
        if self.kind.is_file() && size <= MAX_FILE_BYTES { size } else { 0 }
    }

    /// Reads what is at `path`, whose status this is. `None` if it has gone meanwhile.
    ///
    /// The status is older than the content, so a write in between shows in the next scan.
    pub fn read(&self, path: &Path, keep: Keep<'_>) -> Option<Seen> {
        let ([_, size, _], mode) = (self.stamp, self.mode);
        let seen = |node, is_kept: bool| Seen {
            node,
            stamp: (self.is_settled && is_kept).then_some(self.stamp),
        };
        let read = match self.kind {
            kind if kind.is_dir() => Ok(Seen { node: Node::Folder { mode }, stamp: None }),
            kind if kind.is_symlink() => {
                fs::read_link(path).map(|target| seen(Node::Link { target: AnyPath(target) }, true))
            }
            _ if self.is_pipe => Ok(seen(Node::Pipe { mode }, true)),
            kind if !kind.is_file() => Ok(self.unsaved(Unsaved::Special)),
            _ if size > MAX_FILE_BYTES => Ok(self.unsaved(Unsaved::TooLarge)),
            _ => read_file(path, size).map(|content| {
                if content.len() as u64 > MAX_FILE_BYTES {
                    return self.unsaved(Unsaved::TooLarge);
                }
                let sha256 = Hash::of(&content);
                seen(Node::File { sha256, mode }, keep(sha256, &content))
            }),
        };
        let try_again_later = || Seen { stamp: None, ..self.unsaved(Unsaved::Unreadable) };
        if_present(read).unwrap_or_else(|_| Some(try_again_later()))
    }

    pub fn unsaved(&self, why: Unsaved) -> Seen {
        Seen { node: Node::Unsaved { why, stamp: self.stamp }, stamp: Some(self.stamp) }
    }
}

/// When the file or link at `path` was last written, renamed or given another mode.
pub(crate) fn changed_at(path: &Path) -> Option<SystemTime> {
    let status = Status::new(&path.symlink_metadata().ok()?, SystemTime::now());
    let [_, _, nanos] = status.stamp;
    (!status.is_folder()).then(|| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos))
}

/// The content of a file that is thought to have `size` bytes, cut just past the limit.
pub(super) fn read_file(path: &Path, size: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::with_capacity(size as usize + 1);
    posix::open_in_place(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
    Ok(content)
}
