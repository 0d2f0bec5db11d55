//! What can keep an undo from beginning.

use std::io;
use std::path::PathBuf;

/// Why nothing was undone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No selected call has changes that are not undone.
    #[error("there is nothing to undo; `hookgate undo --list` shows the history")]
    Nothing,
    /// All that is left may be the user's own edits, from the time of the call with this id.
    #[error(
        "there is nothing to undo. Files changed around the call {0}, but it was probably not \
         running then. `hookgate undo --diff {0}` shows them, and `--force` takes them back."
    )]
    Unsure(String),
    /// No entry has the id.
    #[error("no call that changed files has the id `{0}`; see `hookgate undo --list`")]
    UnknownId(String),
    /// Several have.
    #[error("several calls have an id that starts with `{0}`; give all of it")]
    AmbiguousId(String),
    /// No prompt was seen in the project, so there is no turn.
    #[error("no prompt was seen in this project; try `hookgate undo --since 10m`")]
    NoTurn,
    /// These paths are not as the calls left them.
    #[error(
        "nothing was undone, because of what has changed since: {}\n`hookgate undo --diff` shows \
         what would be replaced. `--force` goes on, and saves it first.",
        names(.0)
    )]
    ChangedSince(Vec<PathBuf>),
    /// The store or the project could not be read or written.
    #[error("undo's store cannot be used: {0}")]
    Io(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// The first few paths, from the working folder if they are inside it.
fn names(paths: &[PathBuf]) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let names =
        paths.iter().take(40).map(|it| it.strip_prefix(&here).unwrap_or(it).to_string_lossy());
    names.collect::<Vec<_>>().join(", ")
}
