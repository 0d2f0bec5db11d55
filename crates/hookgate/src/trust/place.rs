//! The folders that may be workspaces of a project.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::canonicalize;

/// A folder with its links resolved.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub root: PathBuf,
    /// In a linked git worktree, the same folder in the main checkout.
    pub main: Option<PathBuf>,
}

impl Place {
    /// `project` and the folders above it, the outermost first and `home` left out. A linked
    /// worktree takes its main checkout's place, and gets the folders above that too.
    pub fn walk(project: &Path, home: &Path) -> Vec<Self> {
        let worktree = project.ancestors().find_map(|dir| Some((dir, main_checkout(dir)?)));
        let place = |root: &Path| Self {
            root: root.into(),
            main: worktree.as_ref().and_then(|(top, main)| {
                Some(main.join(root.strip_prefix(top).ok()?).components().collect())
            }),
        };
        let mut places: Vec<_> = project.ancestors().map(place).collect();
        if let Some((top, main)) = &worktree {
            let replaced: Vec<_> = places.iter().filter_map(|place| place.main.clone()).collect();
            places.retain(|place| !replaced.contains(&place.root));
            let inside = places.iter().take_while(|place| place.root.starts_with(top)).count();
            let above_main = main.ancestors().skip(1).take_while(|dir| !project.starts_with(dir));
            places.splice(inside..inside, above_main.map(place));
        }
        places.retain(|place| place.root != home);
        places.reverse();
        places
    }

    /// In a linked worktree, the two files by which it and its repository point at each other.
    pub fn ties(root: &Path) -> impl Iterator<Item = PathBuf> {
        let ties = |dir: &Path| Some([records(dir)?.join("gitdir"), dir.join(".git")]);
        root.ancestors().find_map(ties).into_iter().flatten()
    }

    /// Its root, and then the same folder in the main checkout.
    pub fn checkouts(&self) -> impl Iterator<Item = &Path> {
        [self.root.as_path()].into_iter().chain(self.main.as_deref())
    }

    /// The folder `root` alone.
    pub fn at(root: &Path, home: &Path) -> Option<Self> {
        Self::walk(root, home).pop().filter(|place| place.root == root)
    }
}

/// The main checkout, if `dir` is the top of a linked worktree.
fn main_checkout(dir: &Path) -> Option<PathBuf> {
    Some(records(dir)?.ancestors().nth(3)?.into())
}

/// The repository's folder for that worktree. Anyone can write a `.git` file, so the folder that it
/// names has to point back at it.
fn records(dir: &Path) -> Option<PathBuf> {
    let pointer = dir.join(".git");
    let records = canonicalize(dir.join(small_file(&pointer)?.strip_prefix("gitdir: ")?)).ok()?;
    let points_back =
        canonicalize(records.join(small_file(&records.join("gitdir"))?)).ok()? == pointer;
    (points_back && records.parent()?.ends_with(".git/worktrees")).then_some(records)
}

fn small_file(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() < 8192)?;
    Some(fs::read_to_string(path).ok()?.trim_end().into())
}
