//! SHA-256 hashes, and file names made from them.

use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    Sha256::digest(bytes).iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

/// A file name for `bytes`: the first 128 bits of their SHA-256.
pub fn key(bytes: impl AsRef<[u8]>) -> String {
    let mut key = sha256(bytes);
    key.truncate(32);
    key
}
