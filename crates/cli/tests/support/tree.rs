//! All that is in a folder, to be compared byte for byte.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

/// What is at each path below a folder. Repositories' `.git` are left out.
pub type Tree = BTreeMap<PathBuf, Item>;

#[derive(Clone, PartialEq, Eq)]
pub enum Item {
    File(u32, Vec<u8>),
    Link(PathBuf),
    Folder(u32),
}

pub fn tree(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            let mode = metadata.mode() & 0o7777;
            let item = match metadata.file_type() {
                _ if path.ends_with(".git") => continue,
                kind if kind.is_symlink() => Item::Link(path.read_link().unwrap()),
                kind if kind.is_file() => Item::File(mode, fs::read(&path).unwrap()),
                kind if !kind.is_dir() => continue,
                _ => {
                    folders.push(path.clone());
                    Item::Folder(mode)
                }
            };
            tree.insert(path.strip_prefix(root).unwrap().into(), item);
        }
    }
    tree
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(mode, bytes) => {
                write!(f, "{mode:o} \"{:.60}\"", bytes.escape_ascii().to_string())
            }
            Self::Link(target) => write!(f, "-> {}", target.display()),
            Self::Folder(mode) => write!(f, "{mode:o} folder"),
        }
    }
}
