//! Reading the log, while others write and rotate it.
//!
//! It comes in batches of whole lines. Records borrow their text from a batch, and batches can go
//! to other threads, so a log of any size is read quickly and in little memory.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use hookgate_platform::fs::if_present;

use super::files;
use crate::{At, Error, Store};

/// How many bytes are read at a time. Every record is shorter than this.
const BATCH_SIZE: usize = 1 << 20;

/// The log, from its oldest record. After its end, a later `next` gives what has been added since.
#[derive(Debug)]
pub struct Reader {
    dir: PathBuf,
    /// The files that are left to read. The last one stays open at its end, as it may still grow.
    files: VecDeque<File>,
    /// The number of the newest full file that has been opened.
    newest: u64,
    /// Whether the last of `files` was `audit.jsonl`, the file being written, when it was opened.
    has_current: bool,
    /// The start of a line whose end has not been read yet.
    rest: Vec<u8>,
}

/// Some whole lines of the log.
#[derive(Debug)]
pub struct Batch(Vec<u8>);

impl Reader {
    /// Opens the log in `store`, which need not exist yet.
    ///
    /// # Errors
    /// If one of its files cannot be opened.
    pub fn open(store: &Store) -> Result<Self, Error> {
        let (dir, files, rest) = (store.log(), VecDeque::new(), Vec::new());
        let mut reader = Self { dir, files, newest: 0, has_current: false, rest };
        reader.open_new_files().at(&reader.dir)?;
        Ok(reader)
    }

    /// Leaves out all but the lines that start in the last `bytes` of the log. Returns whether there
    /// were others. Call it before any reading.
    ///
    /// # Errors
    /// If one of the log's files cannot be read.
    pub fn keep_last(&mut self, bytes: u64) -> Result<bool, Error> {
        let mut wanted = bytes;
        for (index, file) in self.files.iter().enumerate().rev() {
            let length = file.metadata().at(&self.dir)?.len();
            if length > wanted {
                skip_line_at(file, length - wanted - 1).at(&self.dir)?;
                self.files.drain(..index);
                return Ok(true);
            }
            wanted -= length;
        }
        Ok(false)
    }

    /// Opens the log files that have appeared since the last call. Returns whether there were any.
    fn open_new_files(&mut self) -> io::Result<bool> {
        loop {
            let numbers = files::numbers(&self.dir)?;
            let mut new = numbers.iter().filter(|&&number| number > self.newest);
            // Skip the first newly numbered file: it is the former `audit.jsonl`, which is already
            // open.
            if self.has_current && new.next().is_none() {
                return Ok(false);
            }
            let open = |path| if_present(File::open(path));
            let full = new.map(|&number| open(files::full(&self.dir, number)));
            let full: Vec<_> = full.collect::<io::Result<_>>()?;
            let current = open(files::current(&self.dir))?;
            if numbers == files::numbers(&self.dir)? {
                let before = self.files.len();
                self.newest = numbers.last().copied().unwrap_or_default();
                self.has_current = current.is_some();
                self.files.extend(full.into_iter().chain([current]).flatten());
                return Ok(self.files.len() > before);
            }
        }
    }

    fn read(&mut self) -> io::Result<Option<Batch>> {
        loop {
            let mut bytes = std::mem::take(&mut self.rest);
            bytes.reserve(BATCH_SIZE);
            let read = match self.files.front() {
                Some(file) => file.take(BATCH_SIZE as u64).read_to_end(&mut bytes)?,
                None => 0,
            };
            if let Some(end) = memchr::memrchr(b'\n', &bytes) {
                self.rest = bytes.split_off(end + 1);
                return Ok(Some(Batch(bytes)));
            }
            let is_finished = read == 0 && self.files.len() > 1;
            if is_finished {
                self.files.pop_front();
            }
            if is_finished || bytes.len() >= BATCH_SIZE {
                if !bytes.is_empty() {
                    return Ok(Some(Batch(bytes)));
                }
            } else {
                self.rest = bytes;
                if read == 0 && !self.open_new_files()? {
                    return Ok(None);
                }
            }
        }
    }
}

/// Moves `file` past the end of the line that has the byte at `offset`.
fn skip_line_at(mut file: &File, offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    let skipped = BufReader::new(file).skip_until(b'\n')?;
    file.seek(SeekFrom::Start(offset + skipped as u64)).map(drop)
}

impl Iterator for Reader {
    type Item = Result<Batch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().at(&self.dir).transpose()
    }
}

impl Batch {
    /// Its lines, for [`Record::parse`](super::Record::parse).
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.lines_with("")
    }

    /// Those of its lines that have `text` in them.
    pub fn lines_with<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a [u8]> {
        let finder = memchr::memmem::Finder::new(text);
        let mut rest = &self.0[..];
        let next = move || {
            let at = finder.find(rest).filter(|_| !rest.is_empty())?;
            let start = memchr::memrchr(b'\n', &rest[..at]).map_or(0, |end| end + 1);
            let end = memchr::memchr(b'\n', &rest[at..]).map_or(rest.len(), |end| at + end);
            let line = &rest[start..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            Some(line)
        };
        std::iter::from_fn(next).filter(|line| !line.trim_ascii().is_empty())
    }
}
