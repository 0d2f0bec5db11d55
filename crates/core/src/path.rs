//! Paths as text, without asking the file system.

use std::path::{Component, Path, PathBuf};

/// `path` with `.` and `..` folded away. Links are not followed.
pub fn fold(path: &Path) -> PathBuf {
    let mut folded = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match (component, folded.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = folded.pop(),
            (other, _) => folded.push(other),
        }
    }
    folded
}
