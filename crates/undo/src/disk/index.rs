//! What was last seen at each path.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::any_path::AnyPath;
use crate::node::{Node, Stamp};

/// A node, and how to know without reading that it is still there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub node: Node,
    /// `None` if the path has to be read again whatever its status.
    pub stamp: Option<Stamp>,
}

/// What is now at one path.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Update {
    pub path: AnyPath,
    pub seen: Option<Seen>,
    /// Whether the disk changed. If not, the path has only come into view or gone out of it, as
    /// when a `.gitignore` is edited. To take that for a new file would have undo delete it.
    pub is_change: bool,
}

/// The content of one folder, by name.
pub(super) type Listing = BTreeMap<Box<OsStr>, Seen>;

/// What was last seen at some absolute paths. It is kept folder by folder, as a walk reads it.
#[derive(Debug, Default)]
pub(crate) struct Index {
    folders: HashMap<Box<OsStr>, Listing>,
    len: usize,
}

impl Index {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, path: &Path) -> Option<&Seen> {
        self.listing(path.parent()?)?.get(path.file_name()?)
    }

    pub fn node(&self, path: &Path) -> Option<&Node> {
        self.get(path).map(|seen| &seen.node)
    }

    /// Whether `path` is a folder whose content is in the index.
    pub fn has_folder(&self, path: &Path) -> bool {
        self.node(path).is_some_and(Node::is_folder)
    }

    pub(super) fn listing(&self, folder: &Path) -> Option<&Listing> {
        self.folders.get(folder.as_os_str())
    }

    /// Puts `seen` at `path`, and gives the node that was there.
    pub fn set(&mut self, path: &Path, seen: Option<Seen>) -> Option<Node> {
        let (folder, name) = (path.parent()?.as_os_str(), path.file_name()?);
        self.len += usize::from(seen.is_some());
        let old = match seen {
            Some(seen) => self.folders.entry(folder.into()).or_default().insert(name.into(), seen),
            None => {
                let listing = self.folders.get_mut(folder)?;
                let old = listing.remove(name);
                if listing.is_empty() {
                    self.folders.remove(folder);
                }
                old
            }
        }?;
        self.len -= 1;
        Some(old.node)
    }

    /// All that lies under `folder`.
    pub fn under(&self, folder: &Path) -> impl Iterator<Item = (PathBuf, &Seen)> {
        let children = |folder: PathBuf| {
            let listing = self.listing(&folder).into_iter().flatten();
            listing.map(move |(name, seen)| (folder.join(&**name), seen))
        };
        let mut pending: Vec<_> = children(folder.into()).collect();
        std::iter::from_fn(move || {
            let (path, seen) = pending.pop()?;
            if seen.node.is_folder() {
                pending.extend(children(path.clone()));
            }
            Some((path, seen))
        })
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.folders.values().flat_map(Listing::values).map(|seen| &seen.node)
    }

    /// Has the next scan read every file.
    pub fn forget_stamps(&mut self) {
        self.folders.values_mut().flat_map(Listing::values_mut).for_each(|seen| seen.stamp = None);
    }

    /// The updates that make an empty index into this one.
    pub fn to_updates(&self) -> impl Iterator<Item = Update> {
        self.folders.iter().flat_map(|(folder, listing)| {
            listing.iter().map(move |(name, seen)| Update {
                path: AnyPath(Path::new(folder).join(&**name)),
                seen: Some(seen.clone()),
                is_change: false,
            })
        })
    }
}
