//! Tools that a package manager installs in a workspace. They change with every update, and a review
//! could not show them, so they are pinned only if git tracks them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::git_root;
use hookgate_platform::process::git;

/// The names of folders that hold only what is installed.
const FOLDERS: [&str; 3] = ["node_modules", ".venv", "venv"];
/// An environment of any other name has one of these: Python's, conda's and Composer's.
const MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "autoload.php"];
/// Where such an environment keeps its programs and packages.
const PARTS: [&str; 5] = ["bin", "lib", "lib64", "Lib", "Scripts"];

/// Whether a path below a workspace's root is in a folder like `node_modules`, going by names alone.
pub(super) fn is_in_package_folder(name: &str) -> bool {
    name.split('/').any(|part| FOLDERS.contains(&part))
}

/// Tells which files of one workspace are installed. It asks git at most once about each folder.
pub(super) struct Installed<'a> {
    root: &'a Path,
    /// What git tracks in each package folder. `None` if git could not tell.
    tracked: BTreeMap<PathBuf, Option<Vec<PathBuf>>>,
}

impl<'a> Installed<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, tracked: BTreeMap::new() }
    }

    /// Whether `path` is in a package folder, and git tracks nothing at or below it.
    pub fn contains(&mut self, path: &Path) -> bool {
        let root = self.root;
        let below_root = path.ancestors().take_while(|it| it.starts_with(root) && *it != root);
        let Some(folder) = below_root.filter(|it| is_package_folder(it)).last() else {
            return false;
        };
        let tracked = self.tracked.entry(folder.into()).or_insert_with(|| tracked(root, folder));
        tracked.as_ref().is_some_and(|files| !files.iter().any(|file| file.starts_with(path)))
    }
}

fn is_package_folder(folder: &Path) -> bool {
    let is_among = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    is_among(&FOLDERS)
        || (is_among(&PARTS) && MARKERS.iter().any(|it| folder.with_file_name(it).exists()))
}

fn tracked(root: &Path, folder: &Path) -> Option<Vec<PathBuf>> {
    if git_root(root).is_none() {
        return Some(Vec::new());
    }
    let args = ["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", folder.to_str()?];
    let names = git(root, &args)?;
    Some(String::from_utf8_lossy(&names).split_terminator('\0').map(|it| root.join(it)).collect())
}
