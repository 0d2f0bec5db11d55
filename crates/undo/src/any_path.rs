//! Storing paths that need not be UTF-8, which serde refuses to do for a `PathBuf`.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use hookgate_platform::posix::path_from_bytes;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A path that is stored as text where it is text, and else as bytes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AnyPath(pub PathBuf);

impl AnyPath {
    /// Where this path is once `from` has been renamed to `to`. `None` if it is not at or in `from`.
    pub fn moved(&self, from: &Path, to: &Path) -> Option<Self> {
        Some(Self(to.iter().chain(self.strip_prefix(from).ok()?).collect()))
    }
}

impl Deref for AnyPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Borrow<Path> for AnyPath {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

impl From<&Path> for AnyPath {
    fn from(path: &Path) -> Self {
        Self(path.into())
    }
}

impl Serialize for AnyPath {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.to_str().filter(|_| to.is_human_readable()) {
            Some(text) => to.serialize_str(text),
            None => to.serialize_bytes(self.as_os_str().as_encoded_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for AnyPath {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(PathVisitor)
    }
}

struct PathVisitor;

impl<'de> Visitor<'de> for PathVisitor {
    type Value = AnyPath;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a path")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<AnyPath, E> {
        Ok(AnyPath(path_from_bytes(bytes)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<AnyPath, A::Error> {
        let bytes = std::iter::from_fn(|| items.next_element::<u8>().transpose());
        self.visit_bytes(&bytes.collect::<Result<Vec<_>, _>>()?)
    }
}
