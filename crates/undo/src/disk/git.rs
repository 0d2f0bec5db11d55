//! The little that undo asks of git. It never writes to a repository.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::git;
use serde::{Deserialize, Serialize};

use crate::node::Stamp;

/// Where `HEAD` and the index stand, so as to tell the user if a call has moved them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The branch and its commit.
    pub head: String,
    pub index: Option<Stamp>,
}

impl Position {
    pub fn of(root: &Path) -> Self {
        let git = git_dir(root);
        let Some(head) = line_of(&git.join("HEAD")) else { return Self::default() };
        let branch = head.strip_prefix("ref: ");
        let commit = branch.and_then(|branch| line_of(&common_dir(&git).join(branch)));
        Self { head: head + &commit.unwrap_or_default(), index: index_stamp_in(&git) }
    }
}

/// The stamp of the repository's index, which changes with what it tracks.
pub(super) fn index_stamp(root: &Path) -> Option<Stamp> {
    index_stamp_in(&git_dir(root))
}

fn index_stamp_in(git: &Path) -> Option<Stamp> {
    let index = git.join("index").metadata().ok()?;
    Some(hookgate_platform::Stamp::of(&index)?.to_array())
}

/// Whether `root` was made by `git worktree add`.
pub(crate) fn is_linked_worktree(root: &Path) -> bool {
    git_dir(root).join("commondir").exists()
}

/// The file of a repository's own ignore rules.
pub(super) fn exclude_file(root: &Path) -> PathBuf {
    common_dir(&git_dir(root)).join("info/exclude")
}

/// The files that the repository at `root` tracks although they are ignored.
pub(super) fn tracked_though_ignored(root: &Path) -> Vec<PathBuf> {
    let args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let names = git::ask(root, &args).unwrap_or_default();
    names.split_terminator('\0').map(|name| root.join(name)).collect()
}

fn git_dir(root: &Path) -> PathBuf {
    let git = root.join(".git");
    line_of(&git).and_then(|line| Some(root.join(line.strip_prefix("gitdir: ")?))).unwrap_or(git)
}

/// Where the worktrees of a repository keep what they share.
fn common_dir(git: &Path) -> PathBuf {
    git.join(line_of(&git.join("commondir")).unwrap_or_default())
}

fn line_of(path: &Path) -> Option<String> {
    Some(fs::read_to_string(Some(path).filter(|path| path.is_file())?).ok()?.trim_end().into())
}
