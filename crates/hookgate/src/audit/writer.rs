//! Appending to the log.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hookgate_platform::fs::open_private;
use serde::Serialize;

use super::{FILE_SIZE, files};
use crate::Store;

/// How long the file stays open before it is reopened, in case the user has deleted it.
const HELD: Duration = Duration::from_secs(1);

/// Appends one session's records to the log. It keeps the file open between events.
#[derive(Debug, Default)]
pub(crate) struct Writer(Mutex<Option<Open>>);

#[derive(Debug)]
struct Open {
    file: File,
    since: Instant,
    /// The file offset at which this writer's last record ended.
    end: u64,
}

impl Writer {
    pub fn append(&self, store: &Store, record: &impl Serialize) -> io::Result<()> {
        // The leading line feed is written only if the file ends in an incomplete line.
        let mut line = Vec::with_capacity(1024);
        line.push(b'\n');
        serde_json::to_writer(&mut line, record)?;
        line.push(b'\n');

        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut open = match held.take().filter(|open| open.since.elapsed() < HELD) {
            Some(open) => open,
            None => Open::current(&store.log())?,
        };
        let mut size = open.seek_last_byte();
        // This also catches a file that another process has already rotated, since it is full too.
        if size >= FILE_SIZE {
            _ = files::rotate(&store.log());
            open = Open::current(&store.log())?;
            size = open.seek_last_byte();
        }
        let is_whole = size == open.end || size == 0 || open.next_byte()? == b'\n';
        let line = &line[usize::from(is_whole)..];
        open.file.write_all(line)?;
        *held = Some(Open { end: size + line.len() as u64, ..open });
        Ok(())
    }
}

impl Open {
    fn current(dir: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        let file =
            open_private(&files::current(dir), options.read(true).append(true).create(true))?;
        Ok(Self { file, since: Instant::now(), end: 0 })
    }

    /// Seeks to the last byte and returns the file's size, or 0 if the file is empty.
    fn seek_last_byte(&mut self) -> u64 {
        self.file.seek(SeekFrom::End(-1)).map_or(0, |at| at + 1)
    }

    fn next_byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.file.read_exact(&mut byte).map(|()| byte[0])
    }
}
