//! A `trusted-dirs.txt`, ours or AI4J's: one absolute path a line, and `#` comments.

use std::path::{Path, PathBuf};

use hookgate_platform::fs::{decode_lossy, if_present, resolve, write_atomic};

use crate::Error;
use crate::error::At;

const HEADER: &str = "# Folders whose hooks you have approved, one a line (format 1).\n\
                      # Add one with `hookgate trust`: a line alone approves nothing.\n";

/// The text of a list. Edits leave every other line as it is.
pub(super) struct List {
    path: PathBuf,
    text: String,
    /// Whether some of the file was not text.
    garbled: bool,
}

impl List {
    pub fn read(path: PathBuf) -> Result<Self, Error> {
        let bytes = if_present(std::fs::read(&path)).at(&path)?.unwrap_or_default();
        let (text, garbled) = decode_lossy(&bytes);
        Ok(Self { text: text.into_owned(), garbled, path })
    }

    /// The folders, as they are written.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.text.lines().filter_map(folder)
    }

    /// Whether a line spells `root` just so. This asks the file system nothing.
    pub fn spells(&self, root: &Path) -> bool {
        let Some(root) = root.to_str() else { return false };
        memchr::memmem::find_iter(self.text.as_bytes(), root).any(|at| {
            let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
            self.text[start..].lines().next().is_some_and(|line| line.trim() == root)
        })
    }

    /// Whether a line leads to `root`, which has its links resolved.
    pub fn contains(&self, root: &Path) -> bool {
        self.spells(root) || self.folders().any(|folder| resolve(folder) == root)
    }

    /// Like [`List::contains`], where a line that was lost must not pass for a revocation.
    pub fn still_contains(&self, root: &Path) -> Result<bool, Error> {
        let is_junk =
            |line: &str| !(line.is_empty() || line.starts_with('#') || folder(line).is_some());
        match self.contains(root) {
            false if self.garbled || self.text.lines().map(str::trim).any(is_junk) => {
                Err(Error::unusable(&self.path, "it has a line that is no absolute path"))
            }
            listed => Ok(listed),
        }
    }

    pub fn add(mut self, root: &Path) -> Result<(), Error> {
        if self.spells(root) {
            return Ok(());
        }
        match self.text.chars().next_back() {
            None => self.text.push_str(HEADER),
            Some('\n') => {}
            Some(_) => self.text.push('\n'),
        }
        self.text.extend([line_for(root)?, "\n"]);
        write_atomic(&self.path, self.text.as_bytes()).at(&self.path)
    }

    /// Removes each line that leads to `root`, and tells whether there was one.
    pub fn remove(self, root: &Path) -> Result<bool, Error> {
        let other = |line: &&str| folder(line).is_none_or(|folder| resolve(folder) != root);
        let kept: String = self.text.split_inclusive('\n').filter(other).collect();
        let found = kept.len() < self.text.len();
        if found {
            write_atomic(&self.path, kept.as_bytes()).at(&self.path)?;
        }
        Ok(found)
    }
}

fn folder(line: &str) -> Option<&Path> {
    Some(Path::new(line.trim())).filter(|path| path.is_absolute())
}

/// `root` as a line that reads back as just that folder.
pub(super) fn line_for(root: &Path) -> Result<&str, Error> {
    let fits = |text: &&str| !text.contains(['\n', '\r']) && text.trim() == *text;
    root.to_str().filter(fits).ok_or_else(|| {
        Error::unusable(root, "a path with a line break, a space at its end or bytes that are not Unicode cannot be trusted; rename the folder")
    })
}
