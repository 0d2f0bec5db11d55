//! Disks that ignore letter case, where `readme.md` also finds `README.md`.
//!
//! Undo knows a file by the name that its folder lists. Under any other, it would be recorded twice.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

/// `path` with each name as its folder lists it, as far as it exists. The names that it shares with
/// `project` stay as they are.
pub(crate) fn as_listed(path: &Path, project: &Path) -> PathBuf {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.into() };
    if project.starts_with(path) {
        return path.into();
    }
    match is_found_in_other_case(path) {
        Some(false) => path.into(),
        Some(true) => as_listed(parent, project).join(listed_name(parent, name)),
        None => as_listed(parent, project).join(name),
    }
}

/// Whether `folder` is seen to ignore letter case. An empty one is judged by its own name.
pub(crate) fn is_ignored_in(folder: &Path) -> bool {
    let inside = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    inside.chain([folder.into()]).find_map(|path| is_found_in_other_case(&path)) == Some(true)
}

/// What all the spellings of a name or a path have in common.
pub(crate) fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// `None` if there is nothing at `path`, or its name has no letters.
fn is_found_in_other_case(path: &Path) -> Option<bool> {
    let name = path.file_name()?.to_str()?;
    let other = [name.to_lowercase(), name.to_uppercase()].into_iter().find(|it| it != name)?;
    path.symlink_metadata().ok()?;
    Some(path.with_file_name(other).symlink_metadata().is_ok())
}

fn listed_name(folder: &Path, name: &OsStr) -> OsString {
    let wanted = folded(name);
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
    let spellings = names.filter(|it| folded(it) == wanted);
    spellings.max_by_key(|it| it == name).unwrap_or_else(|| name.into())
}
