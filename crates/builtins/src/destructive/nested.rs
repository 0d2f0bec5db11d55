//! Finds the repositories inside the project that a delete would take along with unpushed work.

use std::collections::VecDeque;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use hookgate_platform::git;
use hookgate_shell::{Target, is_listed};

/// The search goes this many folders deep, and reads no more entries than this.
const MAX_DEPTH: usize = 3;
const MAX_ENTRIES: usize = 2000;

/// Folders that tools fill, whose repositories are their own clones.
const INSTALLED: &str = "node_modules target .venv venv .tox .terraform .build .cache _deps";

/// A repository whose work would be lost if `target` were deleted recursively. Each one that git
/// is asked about uses up one of `questions`.
pub fn with_unpushed_work(target: &Target, questions: &mut Range<usize>) -> Option<PathBuf> {
    // What a walk selects by name or age is no whole repository, unless it selects `.git`.
    let shown = target.to_string();
    if target.is_unknown() || (shown.contains("**") && !shown.ends_with("/.git")) {
        return None;
    }
    let base = target.base()?;
    let start = if base.ends_with(".git") { base.parent()? } else { base };
    let roots = repositories(start, target).filter(|root| target.may_contain(&root.join(".git")));
    let mut roots = roots.zip(questions).map(|(root, _)| root);
    roots.find(|root| {
        let takes_files = target.may_contain(root);
        // The commits of a submodule or a linked worktree are kept in the main repository.
        let takes_commits = root.join(".git").is_dir();
        let reports = |args: &[&str]| git::ask(root, args).is_some_and(|output| !output.is_empty());
        let unpushed =
            ["rev-list", "-1", "--branches", "--glob=refs/stas[h]", "--not", "--remotes"];
        let status = ["status", "--porcelain", "--untracked-files=normal"];
        // Git takes a folder with a broken `.git` for a part of the repository around it.
        let is_repository = || reports(&["rev-parse", "--resolve-git-dir", ".git"]);
        ((takes_commits && reports(&unpushed)) || (takes_files && reports(&status)))
            && is_repository()
    })
}

/// The roots of the repositories at and under `start` that `target` may reach, from the nearest.
fn repositories<'t>(start: &Path, target: &'t Target) -> impl Iterator<Item = PathBuf> + use<'t> {
    // A link is only unlinked.
    let is_folder = fs::symlink_metadata(start).is_ok_and(|found| found.is_dir());
    let mut pending = VecDeque::from_iter(is_folder.then(|| (start.to_owned(), 0)));
    let mut entries_left = MAX_ENTRIES;
    let folders = std::iter::from_fn(move || {
        let (folder, depth) = pending.pop_front()?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if depth < MAX_DEPTH && !is_listed(INSTALLED, &name) && name != ".git" {
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(entries_left) {
                entries_left -= 1;
                let path = entry.path();
                let is_reached = || target.may_contain(&path) || target.may_be_within(&path);
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && is_reached() {
                    pending.push_back((path, depth + 1));
                }
            }
        }
        Some(folder)
    });
    folders.filter(|folder| folder.join(".git").exists())
}
