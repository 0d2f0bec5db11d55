//! Running approved files without mounts: from a mirror of the workspace, in which the pinned files
//! are the approved ones and all else is a link back.
//!
//! A script finds its approved helpers beside itself there. If it comes by the path of a changed file
//! in any other way, the system refuses that file.

use std::path::{Path, PathBuf};
use std::{env, io};

use hookgate_modules::path_of;
use hookgate_platform::fs::{create_private_dir, git_root, resolve};
use hookgate_platform::process::{Isolation, POSIX_SHELL};

use super::view::{Content, View};
use super::{Change, Changes};
use crate::trust::installed::is_in_package_folder;
use crate::trust::{Place, Version};

/// What shells and interpreters say of a file that is refused or gone, in lower case.
const COMPLAINTS: [&str; 5] =
    ["permission denied", "not permitted", "no such file", "not found", "cannot open"];

/// The mirror of one workspace.
#[derive(Debug)]
pub(in crate::trust) struct Mirror {
    pub(super) view: View,
    /// `None` if the changed files are all gone, so that there is nothing to refuse.
    pub(super) isolation: Option<Isolation>,
    /// A folder for temporary files, if new files in the usual one would be refused too.
    pub temp_dir: Option<PathBuf>,
}

impl Mirror {
    pub(super) fn new(
        version: &Version,
        place: &Place,
        content: Content<'_>,
        cache: &Path,
    ) -> io::Result<Self> {
        let changed = content.paths.keys().filter(|path| path.exists());
        let refused: Vec<_> = changed.map(|path| resolve(path)).collect();
        let isolation = (!refused.is_empty()).then(|| Isolation::refusing(&refused)).transpose()?;

        // Python and Node follow a link to a script, and then look for its helpers there. So the
        // files that have not changed are copied as well.
        let mut paths = Changes::new();
        for root in place.checkouts() {
            let pins =
                version.files.iter().filter(|(it, pin)| pin.tracked || !is_in_package_folder(it));
            paths.extend(pins.map(|(name, _)| (path_of(root, name), Change::File(name.clone()))));
        }
        paths.extend(content.paths.clone());
        // Packages may be installed as far up as the top of the repository.
        let tops: Vec<_> = place.checkouts().map(|root| git_root(root).unwrap_or(root)).collect();
        let view =
            View::of_links(&cache.join("views"), Content { paths: &paths, ..content }, &tops)?;

        let usual = resolve(&env::temp_dir());
        let temp_dir = refused.iter().any(|it| it.starts_with(&usual)).then(|| cache.join("tmp"));
        temp_dir.as_deref().map_or(Ok(()), create_private_dir)?;
        Ok(Self { view, isolation, temp_dir })
    }

    /// Where the mirror has `path`.
    pub fn path(&self, path: &Path) -> PathBuf {
        self.view.path(path)
    }
}

/// The line in which a command says that it could not get at changed files, and those files. A guard
/// that goes on without its helper objects to nothing. Git fails in a mirror while any file has
/// changed.
pub(in crate::trust) fn complaint<'a>(
    stderr: &'a str,
    changes: &Changes,
) -> Option<(&'a str, Changes)> {
    stderr.lines().find_map(|line| {
        let (lower, is_from_git) = (line.to_lowercase(), line.ends_with(".git.none"));
        if !is_from_git && !COMPLAINTS.iter().any(|words| lower.contains(words)) {
            return None;
        }
        let is_named =
            |path: &Path| path.file_name().is_some_and(|it| line.contains(&*it.to_string_lossy()));
        let mut missed = changes.clone();
        missed.retain(|path, _| is_from_git || is_named(path));
        (!missed.is_empty()).then_some((line, missed))
    })
}

/// `line` with `path` wherever `spelling` stands as a word.
pub(in crate::trust) fn replace_word(line: &str, spelling: &str, path: &Path) -> String {
    let path = path.to_string_lossy();
    let quoted = if POSIX_SHELL {
        hookgate_shell::quote(&path)
    } else {
        format!("\"{}\"", path.replace('\\', "/")).into()
    };
    let is_edge =
        |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || ";&|()<>'\"`=".contains(c));
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, word) in line.match_indices(spelling).filter(|_| !spelling.is_empty()) {
        if is_edge(line[..at].chars().next_back())
            && is_edge(line[at + word.len()..].chars().next())
        {
            replaced.extend([&line[done..at], &quoted]);
            done = at + word.len();
        }
    }
    replaced + &line[done..]
}
