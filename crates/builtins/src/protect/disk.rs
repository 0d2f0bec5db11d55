//! What `protect` asks the file system, for one call.
//!
//! Dozens of guarded paths share a few folders, and most of them do not exist. So links are
//! followed name by name, and each name is asked about once.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use hookgate_shell::Target;

use super::Denial;

/// How many links a path may lead through, as on Linux.
const MAX_LINKS: usize = 40;
/// How many files are looked at for one call.
const MAX_FILES: usize = 200_000;

/// The file system, as far as it has been asked.
#[derive(Default)]
pub struct Disk {
    entries: RefCell<BTreeMap<OsString, Entry>>,
    walked: Cell<usize>,
}

#[derive(Clone)]
enum Entry {
    Missing,
    Plain,
    Link(PathBuf),
}

impl Disk {
    /// The ways to write `path`: as it is, in its real folder, and, if it is a link that is to be
    /// `followed`, as what it leads to. None of them need exist.
    pub fn spellings(&self, path: &Path, followed: bool) -> Vec<PathBuf> {
        let in_real_folder = path
            .parent()
            .zip(path.file_name())
            .map(|(folder, name)| self.resolve(folder).join(name));
        let mut spellings = vec![path.to_owned()];
        spellings.extend(in_real_folder.into_iter().chain(followed.then(|| self.resolve(path))));
        spellings.dedup();
        spellings
    }

    /// Where the system would find `path`, or create it.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let mut resolved = PathBuf::with_capacity(path.as_os_str().len());
        self.follow(&mut resolved, path, &mut { MAX_LINKS });
        resolved
    }

    fn follow(&self, resolved: &mut PathBuf, path: &Path, links_left: &mut usize) {
        let mut exists = true;
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => exists |= resolved.pop(),
                Component::Prefix(_) | Component::RootDir => resolved.push(component),
                Component::Normal(name) => {
                    resolved.push(name);
                    match if exists { self.entry(resolved) } else { Entry::Missing } {
                        Entry::Link(to) if *links_left > 0 => {
                            *links_left -= 1;
                            resolved.pop();
                            self.follow(resolved, &to, links_left);
                        }
                        Entry::Missing | Entry::Link(_) => exists = false,
                        Entry::Plain => {}
                    }
                }
            }
        }
    }

    fn entry(&self, path: &Path) -> Entry {
        let ask = || match fs::read_link(path).map_err(|error| error.kind()) {
            Ok(to) => Entry::Link(to),
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename) => {
                Entry::Missing
            }
            Err(_) => Entry::Plain,
        };
        self.entries.borrow_mut().entry(path.into()).or_insert_with(ask).clone()
    }

    /// Shows `visit` all that is under `root`. It is told whether that is a folder and no
    /// link, and answers whether to look into it.
    pub fn walk(
        &self,
        root: &Path,
        mut visit: impl FnMut(&Path, bool) -> Result<bool, Denial>,
    ) -> Result<(), Denial> {
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                if self.walked.replace(self.walked.get() + 1) == MAX_FILES {
                    let reason = format!(
                        "this call reaches more than {MAX_FILES} files under {}, too many to check. \
                         Name narrower folders.",
                        root.display()
                    );
                    return Err(Denial { rule: "limit", reason });
                }
                let (path, is_folder) =
                    (entry.path(), entry.file_type().is_ok_and(|it| it.is_dir()));
                if visit(&path, is_folder)? {
                    folders.push(path);
                }
            }
        }
        Ok(())
    }

    /// What there is under `root` that `glob` stands for.
    pub fn expand(&self, glob: &Target, root: &Path) -> Result<Vec<PathBuf>, Denial> {
        let (mut paths, is_deep) = (Vec::new(), is_deep(glob));
        self.walk(root, |path, is_folder| {
            let matches = glob.may_be(path);
            paths.extend(matches.then(|| path.to_owned()));
            // `*/a` goes through a link to a folder, and `find` does not.
            Ok(if is_deep { is_folder } else { !matches } && glob.may_be_within(path))
        })?;
        Ok(paths)
    }
}

/// Whether `glob` reaches through any number of folders.
pub fn is_deep(glob: &Target) -> bool {
    glob.to_string().contains("**")
}

/// What is left of `path` after `folder`. Letter case is ignored, as macOS and Windows ignore it.
pub fn within<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let mut names = path.components();
    folder.components().all(|name| is_same(names.next(), name)).then_some(names.as_path())
}

/// Whether the last names of `path` are `suffix`, in any letter case.
pub fn ends_with(path: &Path, suffix: &Path) -> bool {
    let mut names = path.components();
    suffix.components().rev().all(|name| is_same(names.next_back(), name))
}

fn is_same(name: Option<Component>, other: Component) -> bool {
    name.is_some_and(|name| name.as_os_str().eq_ignore_ascii_case(other))
}
