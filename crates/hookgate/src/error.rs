//! What can go wrong outside of a hook.

use std::io;
use std::path::{Path, PathBuf};

/// An error of the library. A hook's failure is not an `Error`: it is part of the verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nowhere to keep trust records.
    #[error("the home folder is not known; set HOME to it")]
    NoHome,
    /// A file or folder could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The underlying error.
        cause: io::Error,
    },
    /// A config does not parse.
    #[error("{}:{line}:{column}: {message}", path.display())]
    Syntax {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
    /// A file or folder cannot be used as it is.
    #[error("{}: {reason}", path.display())]
    Unusable {
        /// The file or folder.
        path: PathBuf,
        /// Why it cannot be used.
        reason: String,
    },
}

impl Error {
    /// The error of a config at `path` that does not parse.
    pub fn syntax(path: &Path, error: &jsonc_parser::errors::ParseError) -> Self {
        Self::Syntax {
            path: path.into(),
            line: error.line_display(),
            column: error.column_display(),
            message: error.kind().to_string(),
        }
    }

    /// The error of a file that cannot be used as it is.
    pub fn unusable(path: &Path, reason: impl ToString) -> Self {
        Self::Unusable { path: path.into(), reason: reason.to_string() }
    }
}

/// Adds the path to an I/O error.
pub trait At<T> {
    /// This result, with `path` in its error.
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { path: path.into(), cause })
    }
}
