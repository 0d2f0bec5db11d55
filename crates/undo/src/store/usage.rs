//! A running count of the store's size, so that no event has to measure it. Each sweep corrects it.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use hookgate_platform::fs::open_private;

/// A file of two numbers: the size in bytes, and the time of the last sweep in seconds.
pub(crate) struct Usage(PathBuf);

impl Usage {
    pub(super) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn size(&self) -> u64 {
        let numbers = std::fs::read(&self.0).unwrap_or_default();
        numbers.first_chunk().copied().map_or(0, u64::from_le_bytes)
    }

    /// Counts `bytes` more. Gives the store's size, and how long ago it was swept.
    pub fn add(&self, bytes: u64) -> io::Result<(u64, Duration)> {
        let (mut file, mut numbers) = (self.open()?, [[0; 8]; 2]);
        _ = file.read(numbers.as_flattened_mut())?;
        let [size, swept] = numbers.map(u64::from_le_bytes);
        let size = size.saturating_add(bytes);
        write(file, [size, swept])?;
        Ok((size, Duration::from_secs(now().abs_diff(swept))))
    }

    /// Notes the size that a sweep has just measured.
    pub fn reset(&self, size: u64) -> io::Result<()> {
        write(self.open()?, [size, now()])
    }

    fn open(&self) -> io::Result<File> {
        let file = open_private(&self.0, OpenOptions::new().create(true).read(true).write(true))?;
        file.lock().map(|()| file)
    }
}

fn write(mut file: File, numbers: [u64; 2]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(numbers.map(u64::to_le_bytes).as_flattened())
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
