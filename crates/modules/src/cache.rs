//! Compiled code on disk. Damaged code might still run, and not guard, so each file ends in the
//! SHA-256 of the rest. Losing one costs only the time to make it again.

use std::fs;
use std::path::Path;

use hookgate_core::digest;
use hookgate_platform::fs::write_cache;

const SEAL: usize = 64;

/// What was written to `file`, if it is there and whole.
pub(crate) fn read(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(file).ok()?;
    let seal = bytes.split_off(bytes.len().checked_sub(SEAL)?);
    (seal == digest::sha256(&bytes).as_bytes()).then_some(bytes)
}

/// Keeps `bytes` in `file`, if that can be written.
pub(crate) fn write(file: &Path, bytes: &[u8]) {
    _ = write_cache(file, &[bytes, digest::sha256(bytes).as_bytes()].concat());
}
