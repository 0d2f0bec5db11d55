//! How one command of an approved version is started, so that only approved bytes run.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hookgate_core::text::shorten;
use hookgate_platform::fs::resolve;
use hookgate_platform::process::Isolation;
use hookgate_shell::Executed;

use super::Approved;
use super::changed::{Changes, Mirror, Substitute, complaint, replace_word};
use super::scripts::{executed, name_of};
use crate::config::Entry;
use crate::{Failure, python};

/// A command that is ready to start.
#[derive(Debug)]
pub(crate) struct Launch<'a> {
    pub line: Cow<'a, str>,
    /// The variables that it needs, besides those of every hook.
    pub variables: Vec<(&'static str, OsString)>,
    pub isolation: Option<&'a Isolation>,
}

impl<'a> Launch<'a> {
    /// `line` as it is.
    pub fn plain(line: Cow<'a, str>) -> Self {
        Self { line, variables: Vec::new(), isolation: None }
    }
}

/// The paths that one command names.
struct Named<'a> {
    approved: &'a Approved,
    executed: Executed,
}

impl Approved {
    /// How to start `entry`.
    ///
    /// # Errors
    /// If files of its own have changed, and the approved ones cannot be run in their place.
    pub fn launch<'a>(&'a self, entry: &'a Entry) -> Result<Launch<'a>, Failure> {
        let mut launch = Launch::plain(entry.line(self.root()));
        match self.substitute() {
            None => {}
            Some(Ok(substitute)) => {
                launch.isolation = substitute.isolation();
                if entry.background {
                    substitute.keep();
                }
                if let Substitute::Mirror(mirror) = substitute {
                    self.named(entry).point_at(mirror, &mut launch)?;
                }
            }
            Some(Err(_)) if self.named(entry).changes().is_empty() => {}
            Some(Err(error)) => {
                let cause = format!("this system cannot keep changed files from running: {error}");
                return Err(Failure::new(cause));
            }
        }
        if let Some(cache) = self.python_cache() {
            launch.line = python::with_bytecode_in(launch.line, &cache);
            // Bytecode of a mirror would never be used again.
            let is_written = if self.mirror().is_some() { "1" } else { "" };
            launch.variables.push(("PYTHONDONTWRITEBYTECODE", is_written.into()));
            launch.variables.push(("PYTHONPYCACHEPREFIX", cache.into()));
        }
        Ok(launch)
    }

    /// The failure of a command that says on `stderr` that it missed a changed file.
    pub fn missed_file(&self, stderr: &[u8]) -> Option<Failure> {
        let stderr = self.mirror().map(|_| String::from_utf8_lossy(stderr))?;
        let (line, missed) = complaint(&stderr, &self.changes)?;
        Some(self.failure_from(&missed, &format!("it missed a file: {}", shorten(line, 1000))))
    }

    /// A failure of `entry`, with the changes that may have caused it and the ways to cure it.
    pub fn explain(&self, entry: &Entry, failure: Failure) -> Failure {
        if self.changes.is_empty() || failure.cure.is_some() {
            return failure;
        }
        let named = self.named(entry);
        let changes = named.changes();
        // In a mirror, an error exit may be all that tells of a helper that was refused.
        let may_have_missed_helper =
            self.mirror().is_some() && changes.keys().any(|path| !named.includes(path));
        match changes.is_empty() || (failure.soft && !may_have_missed_helper) {
            true => failure,
            false => self.failure_from(&changes, &failure.cause),
        }
    }

    fn mirror(&self) -> Option<&Mirror> {
        match self.substitute()? {
            Ok(Substitute::Mirror(mirror)) => Some(mirror),
            _ => None,
        }
    }

    fn named(&self, entry: &Entry) -> Named<'_> {
        let executed = executed(&entry.line(self.root()), self.root(), &self.home);
        Named { approved: self, executed }
    }
}

impl Named<'_> {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.executed.files.iter().chain(&self.executed.arguments).map(|file| &*file.path)
    }

    /// What `path` led to when it was approved, if the approval covers it: the root of its checkout,
    /// and the name that the manifest has for it.
    fn approved_target(&self, path: &Path) -> Option<(&Path, String)> {
        let Approved { place, version, changes, .. } = self.approved;
        place.checkouts().find_map(|root| {
            let name = name_of(root, path);
            let is_source_folder =
                || version.scripts.values().any(|it| version.source_folder(it) == Some(&name));
            let is_covered = version.files.contains_key(&name)
                || (path.starts_with(root) && (changes.contains_key(path) || is_source_folder()));
            Some((root, version.scripts.get(&name).cloned().or(is_covered.then_some(name))?))
        })
    }

    /// Whether the command itself names `changed`.
    fn includes(&self, changed: &Path) -> bool {
        self.paths().any(|path| {
            let target = self.approved_target(path).map(|(root, name)| root.join(name));
            path == changed || target.unwrap_or_else(|| resolve(path)) == changed
        })
    }

    /// The changes to the command's own files: those that it names, and the sources around them.
    fn changes(&self) -> Changes {
        let Approved { version, changes, .. } = self.approved;
        let folders: Vec<PathBuf> = (self.paths().filter_map(|path| self.approved_target(path)))
            .filter_map(|(root, name)| Some(root.join(version.source_folder(&name)?)))
            .collect();
        let mut own = changes.clone();
        own.retain(|path, _| self.includes(path) || folders.iter().any(|it| path.starts_with(it)));
        own
    }

    /// Has the command name the mirror's files in place of its own, if any of those has changed.
    fn point_at(&self, mirror: &Mirror, launch: &mut Launch<'_>) -> Result<(), Failure> {
        let (approved, changes) = (self.approved, self.changes());
        launch.variables.extend(mirror.temp_dir.iter().map(|dir| ("TMPDIR", dir.into())));
        if changes.is_empty() {
            return Ok(());
        }
        for file in self.executed.files.iter().chain(&self.executed.arguments) {
            let Some((root, name)) = self.approved_target(&file.path) else { continue };
            let target = match Path::new(&name).is_absolute() {
                true => name.into(),
                false => mirror.path(&root.join(name)),
            };
            launch.line = replace_word(&launch.line, &file.spelling, &target).into();
            // `python -m` names no path. From 3.11 on, this keeps it from looking in the workspace.
            if file.spelling.is_empty() && self.executed.files.contains(file) {
                launch.variables.push(("PYTHONSAFEPATH", "1".into()));
                launch.variables.push(("PYTHONPATH", mirror.path(root).into()));
            }
        }
        let files = executed(&launch.line, approved.root(), &approved.home).files;
        let is_pointed = files.len() == self.executed.files.len()
            && files.iter().all(|it| it.spelling.is_empty() || !changes.contains_key(&it.path));
        is_pointed.then_some(()).ok_or_else(|| {
            Failure::new("its command cannot be pointed at the approved copy of its script")
        })
    }
}
