//! What `protect` and `network` ask the file system, for one call.
//!
//! Dozens of guarded paths share a few folders, and most of them do not exist. So links are
//! followed name by name, and each name is asked about once.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use hookgate_platform::fs::decode_lossy;
use hookgate_shell::Target;

use crate::denial::Denial;

/// How many names are followed for one path, those in links included. It ends a loop of links.
const MAX_STEPS: usize = 512;
/// No system opens a longer path.
const MAX_PATH: usize = 32 << 10;
/// How many files are looked at for one call.
pub const MAX_FILES: usize = 3_000_000;
/// Large folders that hold none of the user's own files. They are not looked into from above.
pub const TOOL_FOLDERS: [&str; 2] = [".git", "node_modules"];

/// The file system, as far as it has been asked.
pub struct Disk {
    /// A path with no link in it, which most others begin like.
    project: PathBuf,
    places: RefCell<BTreeMap<OsString, Place>>,
    walked: Cell<usize>,
}

/// Where a path leads.
#[derive(Clone)]
struct Place {
    path: Rc<Path>,
    exists: bool,
}

impl Disk {
    pub fn new(project: &Path) -> Self {
        Self { project: project.into(), places: RefCell::default(), walked: Cell::default() }
    }

    /// The ways to write `path`: as it is, in its real folder, and, if it is a link that is to be
    /// `followed`, as what it leads to. None of them need exist.
    pub fn spellings(&self, path: &Path, followed: bool) -> Vec<PathBuf> {
        let mut spellings = vec![path.to_owned()];
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return spellings;
        };
        let folder = self.place(parent, &mut { MAX_STEPS });
        if folder.path.as_os_str() != parent {
            spellings.push(folder.path.join(name));
        }
        if followed && folder.exists {
            let Place { path: real, .. } = self.place(path, &mut { MAX_STEPS });
            if spellings.iter().all(|known| known.as_os_str() != real.as_os_str()) {
                spellings.push(real.to_path_buf());
            }
        }
        spellings
    }

    /// Where the system would find `path`, or create it.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.place(path, &mut { MAX_STEPS }).path.to_path_buf()
    }

    fn place(&self, path: &Path, steps_left: &mut usize) -> Place {
        if self.leads_to_project(path) {
            return Place { path: path.into(), exists: true };
        }
        if let Some(known) = self.places.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let mut names = path.components();
        let last =
            names.next_back().filter(|_| *steps_left > 0 && path.as_os_str().len() <= MAX_PATH);
        let Some(last @ (Component::Normal(_) | Component::ParentDir)) = last else {
            return Place { path: path.into(), exists: path.has_root() };
        };
        *steps_left -= 1;
        let folder = self.place(names.as_path(), steps_left);
        let place = if last == Component::ParentDir {
            Place { path: folder.path.parent().unwrap_or(&folder.path).into(), exists: true }
        } else {
            let path = folder.path.join(last);
            match folder.exists.then(|| fs::read_link(&path).map_err(|error| error.kind())) {
                Some(Ok(target)) => self.place(&folder.path.join(target), steps_left),
                None | Some(Err(ErrorKind::NotFound)) => Place { path: path.into(), exists: false },
                Some(Err(_)) => Place { path: path.into(), exists: true },
            }
        };
        self.places.borrow_mut().insert(path.into(), place.clone());
        place
    }

    /// Whether `path` spells the project folder or one above it.
    fn leads_to_project(&self, path: &Path) -> bool {
        let project = self.project.as_os_str().as_encoded_bytes();
        let rest = project.strip_prefix(path.as_os_str().as_encoded_bytes());
        path.has_root() && matches!(rest, Some([] | [b'/', ..]))
    }

    /// What there is under `root` that `glob` stands for.
    ///
    /// A glob may stand for a great many plain files, of which few matter. So `filter` is given the
    /// spellings of each folder, and answers which names in it do. Links and folders always do.
    pub fn expand<F: Fn(&OsStr) -> bool>(
        &self,
        glob: &Target,
        root: &Path,
        filter: impl Fn(Vec<PathBuf>) -> F,
    ) -> Result<Vec<PathBuf>, Denial> {
        let (mut paths, mut folders, is_deep) = (Vec::new(), vec![root.to_owned()], is_deep(glob));
        while let Some(folder) = folders.pop() {
            let matters = filter(self.spellings(&folder, true));
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                if self.walked.replace(self.walked.get() + 1) == MAX_FILES {
                    return Err(Denial::too_many_files(root));
                }
                let Ok(kind) = entry.file_type() else { continue };
                if kind.is_file() && !matters(&entry.file_name()) {
                    continue;
                }
                let path = entry.path();
                let matches = glob.may_be(&path);
                // `*/a` goes through a link to a folder, and `find` does not.
                let goes_on = if is_deep { kind.is_dir() } else { !matches && !kind.is_file() };
                folders.extend((goes_on && glob.may_be_within(&path)).then(|| path.clone()));
                paths.extend(matches.then_some(path));
            }
        }
        Ok(paths)
    }
}

/// The text of the file at `path`. A pipe or a device has none: reading one might never end.
pub fn read_text(path: &Path) -> Option<String> {
    read_small_text(path, 16 << 20)
}

/// The same for a file of at most `max_bytes`.
pub fn read_small_text(path: &Path, max_bytes: u64) -> Option<String> {
    path.metadata().ok().filter(|it| it.is_file() && it.len() <= max_bytes)?;
    Some(decode_lossy(&fs::read(path).ok()?).0.into_owned())
}

/// Whether `glob` reaches through any number of folders.
pub fn is_deep(glob: &Target) -> bool {
    glob.to_string().contains("**")
}

/// What is left of `path` after `folder`. Letter case is ignored, as macOS and Windows ignore it.
pub fn within<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let (path, folder) = past_shared_folders(path, folder).unwrap_or((path, folder));
    let mut names = path.components();
    folder.components().all(|name| is_same(names.next(), name)).then_some(names.as_path())
}

/// Both paths from the last `/` up to which they are spelled the same. That is most of each.
fn past_shared_folders<'a, 'b>(a: &'a Path, b: &'b Path) -> Option<(&'a Path, &'b Path)> {
    let (a, b) = (a.to_str()?, b.to_str()?);
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let at = a.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/')?;
    Some((Path::new(&a[at..]), Path::new(&b[at..])))
}

/// Whether the last names of `path` are `suffix`, in any letter case.
pub fn ends_with(path: &Path, suffix: &Path) -> bool {
    let mut names = path.components();
    suffix.components().rev().all(|name| is_same(names.next_back(), name))
}

fn is_same(name: Option<Component>, other: Component) -> bool {
    name.is_some_and(|name| name.as_os_str().eq_ignore_ascii_case(other))
}
