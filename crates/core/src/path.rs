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

/// `path` below `root`, with `/` between its parts. `None` if it is elsewhere, or is not Unicode.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let part = |component| match component {
        Component::Normal(part) => part.to_str(),
        _ => None,
    };
    let parts: Option<Vec<_>> = path.strip_prefix(root).ok()?.components().map(part).collect();
    parts.map(|parts| parts.join("/"))
}
