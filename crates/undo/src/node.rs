//! What can be at a path.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use crate::any_path::AnyPath;
use crate::limits::{MAX_FILE_BYTES, MAX_NAMED_BYTES};

/// One version of a path. Where there is nothing, there is no node.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Node {
    File {
        sha256: Hash,
        mode: u32,
    },
    Link {
        target: AnyPath,
    },
    Folder {
        mode: u32,
    },
    /// Something that cannot be restored. Its stamp still tells when it changes.
    Unsaved {
        why: Unsaved,
        stamp: Stamp,
    },
    /// A named pipe.
    Pipe {
        mode: u32,
    },
}

impl Node {
    pub fn hash(&self) -> Option<Hash> {
        match self {
            Self::File { sha256, .. } => Some(*sha256),
            _ => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn unsaved(&self) -> Option<Unsaved> {
        match self {
            Self::Unsaved { why, .. } => Some(*why),
            _ => None,
        }
    }

    /// Whether it is a folder whose content is not known.
    pub fn is_left_out(&self) -> bool {
        self.unsaved() == Some(Unsaved::LeftOut)
    }

    /// For something unsaved, the part of its stamp that a rename keeps: its inode, and a file's
    /// size or a folder's time of birth.
    pub fn identity(&self) -> Option<[u64; 2]> {
        match *self {
            Self::Unsaved { stamp: [inode, second, _], .. } if inode != 0 => Some([inode, second]),
            _ => None,
        }
    }
}

/// A file's inode, size and time of last change. A folder's inode, time of birth and 0.
pub(crate) type Stamp = [u64; 3];

/// Why a version was not saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unsaved {
    /// The file is over the limit for one file.
    TooLarge,
    /// Other files had used up the room for one call.
    NoRoom,
    /// The file could not be read.
    Unreadable,
    /// It is a socket or a device.
    Special,
    /// It is a folder that undo does not look into, such as an ignored one.
    LeftOut,
}

impl fmt::Display for Unsaved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "it is larger than {} MB", MAX_FILE_BYTES >> 20),
            Self::NoRoom => {
                write!(
                    f,
                    "it is past the {} MB of a call or the store's limit",
                    MAX_NAMED_BYTES >> 20
                )
            }
            Self::Unreadable => f.write_str("it could not be read"),
            Self::Special => f.write_str("it is no ordinary file"),
            Self::LeftOut => f.write_str("undo leaves this folder out"),
        }
    }
}

/// The SHA-256 of a file's content. It displays in hexadecimal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Hash(pub [u8; 32]);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn parse(hex: &str) -> Option<Self> {
        let half = |digits| u128::from_str_radix(digits, 16).ok().map(u128::to_be_bytes);
        let (high, low) = hex.split_at_checked(32).filter(|_| hex.len() == 64)?;
        [half(high)?, half(low)?].as_flattened().try_into().ok().map(Self)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let halves = self.0.as_chunks().0.iter();
        halves.copied().try_for_each(|half| write!(f, "{:032x}", u128::from_be_bytes(half)))
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { self.0.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return Deserialize::deserialize(from).map(Self);
        }
        Self::parse(&String::deserialize(from)?).ok_or_else(|| D::Error::custom("not a SHA-256"))
    }
}
