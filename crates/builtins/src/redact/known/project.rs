//! Finds the files of variables that are anywhere in a project, such as `cmd/api/.env`.
//!
//! A walk takes too long for every event, so the paths that it finds are remembered for a few
//! minutes. The usual places, where a new file has to count at once, are left to [`super::files`].

use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_platform::fs::{git_root, remove_older_than};
use hookgate_shell::is_listed;

use super::files::{is_env_file, name_of};
use crate::walk::{LIFETIME, Wanted, cache_file, remember, remembered, walk};

/// The most entries that a walk looks at, from the top, if it is remembered and if it is for one call.
const MOST_ENTRIES: usize = 20_000;
const MOST_ENTRIES_FOR_CALL: usize = 500;
/// The most files that it keeps.
const MOST_FILES: usize = 32;
/// Folders that hold other people's code, the output of builds, or made-up values for tests.
const SKIPPED_FOLDERS: &str = ".cache .next .venv __fixtures__ __pycache__ build dist fixtures \
    target testdata vendor venv";

struct EnvFiles;

impl Wanted for EnvFiles {
    fn includes(&self, file: &Path) -> bool {
        is_env_file(file) || name_of(file) == "secrets.toml"
    }

    fn may_be_under(&self, folder: &Path) -> bool {
        !is_listed(SKIPPED_FOLDERS, name_of(folder))
    }
}

/// The files of variables that are near the top of `folders` now.
pub fn env_files_under(folders: Vec<PathBuf>) -> Vec<PathBuf> {
    find(folders, MOST_ENTRIES_FOR_CALL)
}

/// Those that the project's repository had a few minutes ago. Their paths are kept in `cache`.
pub fn env_files(cx: &Context, cache: &Path) -> Vec<PathBuf> {
    // The home folder is no project, and macOS asks the user before a program lists its documents.
    if cx.home.starts_with(&cx.project) {
        return Vec::new();
    }
    let file = cache_file(cache, cx.project.as_os_str());
    remembered(&file).unwrap_or_else(|| {
        if !cx.project.is_dir() {
            return Vec::new();
        }
        // An agent may start in one part of a repository, whose programs load the others' files.
        let repository = git_root(&cx.project).filter(|&root| !cx.home.starts_with(root));
        let files = find(vec![repository.unwrap_or(&cx.project).into()], MOST_ENTRIES);
        remove_older_than(cache, LIFETIME);
        remember(&file, &files);
        files
    })
}

fn find(folders: Vec<PathBuf>, most_entries: usize) -> Vec<PathBuf> {
    let mut files = walk(&EnvFiles, folders, most_entries).files;
    files.truncate(MOST_FILES);
    files
}
