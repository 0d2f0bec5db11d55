//! A file of records that is only added to, and survives a writer that is killed.
//!
//! It is a row of frames. Each is a length, a checksum and a batch of records, and counts whole or
//! not at all. It is only ever read or written under the project's lock, or during a sweep.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use hookgate_platform::Stamp;
use hookgate_platform::fs::{if_present, open_private};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::node::Hash;

/// The version of the records. It is part of each checksum, so that a journal of another version
/// reads as a damaged one, and is made again.
const VERSION: u8 = 2;
const HEADER: u64 = 8;

#[derive(Debug)]
pub(crate) struct Journal {
    pub path: PathBuf,
    /// The file as this process last read or wrote it. `None` if that is not known.
    known: Option<Mark>,
}

/// The length of the file, 0 if there is none, and its stamp.
type Mark = (u64, Option<Stamp>);

impl Journal {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, known: None }
    }

    /// Whether nobody else has written to it since this process has read it.
    pub fn is_as_known(&self) -> bool {
        self.known.is_some() && self.known == self.mark().ok()
    }

    /// `None` if there is no journal.
    pub fn last_written(&self) -> Option<SystemTime> {
        self.path.metadata().and_then(|metadata| metadata.modified()).ok()
    }

    /// Gives `apply` each record, and cuts off a frame that was left half written. Tells whether
    /// the journal is sound. If not, it is removed, and the records given so far are worthless.
    pub fn replay<R: DeserializeOwned>(&mut self, mut apply: impl FnMut(R)) -> io::Result<bool> {
        let mut is_sound = true;
        if let Some(file) = if_present(File::options().read(true).write(true).open(&self.path))? {
            let (length, mut read, mut frames) = (file.metadata()?.len(), 0, BufReader::new(&file));
            while is_sound && let Some((sum, batch)) = next_frame(&mut frames, length - read)? {
                let records = (sum == checksum(&batch)).then(|| postcard::from_bytes(&batch).ok());
                let records: Option<Vec<R>> = records.flatten();
                is_sound = records.is_some();
                records.into_iter().flatten().for_each(&mut apply);
                read += HEADER + batch.len() as u64;
            }
            match is_sound {
                true if read == length => {}
                true => file.set_len(read)?,
                false => fs::remove_file(&self.path)?,
            }
        }
        self.known = Some(self.mark()?);
        Ok(is_sound)
    }

    /// Adds a batch, and gives its size.
    pub fn append<R: Serialize>(&mut self, records: &[R]) -> io::Result<u64> {
        self.known = None;
        let frame = frame(records)?;
        let mut file = open_private(&self.path, OpenOptions::new().create(true).append(true))?;
        file.write_all(&frame)?;
        self.known = Some(mark_of(&file.metadata()?));
        Ok(frame.len() as u64)
    }

    /// Replaces all of it with `records`, in one step.
    pub fn rewrite<R: Serialize>(
        &mut self,
        mut records: impl Iterator<Item = R>,
    ) -> io::Result<()> {
        self.known = None;
        let draft = self.path.with_extension("new");
        let mut file =
            open_private(&draft, OpenOptions::new().create(true).write(true).truncate(true))?;
        while let batch @ [_, ..] = &records.by_ref().take(2048).collect::<Vec<_>>()[..] {
            file.write_all(&frame(batch)?)?;
        }
        fs::rename(draft, &self.path)?;
        self.known = Some(self.mark()?);
        Ok(())
    }

    pub fn remove(&mut self) -> io::Result<()> {
        self.known = None;
        if_present(fs::remove_file(&self.path)).map(drop)
    }

    fn mark(&self) -> io::Result<Mark> {
        Ok(if_present(self.path.metadata())?.as_ref().map(mark_of).unwrap_or_default())
    }
}

fn mark_of(metadata: &fs::Metadata) -> Mark {
    (metadata.len(), Stamp::of(metadata))
}

fn frame<R: Serialize>(records: &[R]) -> io::Result<Vec<u8>> {
    let batch = postcard::to_allocvec(records).map_err(io::Error::other)?;
    let length = u32::try_from(batch.len()).map_err(io::Error::other)?;
    Ok([&length.to_le_bytes()[..], &checksum(&batch), &batch].concat())
}

/// The checksum and the batch of the next frame, if the `left` bytes of the file hold all of it.
fn next_frame(file: &mut impl Read, left: u64) -> io::Result<Option<([u8; 4], Vec<u8>)>> {
    let (Some(left), mut header) = (left.checked_sub(HEADER), [[0; 4]; 2]) else { return Ok(None) };
    file.read_exact(header.as_flattened_mut())?;
    let (length, sum) = (u32::from_le_bytes(header[0]), header[1]);
    if u64::from(length) > left {
        return Ok(None);
    }
    let mut batch = vec![0; length as usize];
    file.read_exact(&mut batch).map(|()| Some((sum, batch)))
}

fn checksum(batch: &[u8]) -> [u8; 4] {
    let [a, b, c, d, ..] = Hash::of(batch).0;
    [a ^ VERSION, b, c, d]
}
