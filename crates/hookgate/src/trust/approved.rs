//! A version that may run, and how its commands get at the approved files once the ones in place
//! have changed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hookgate_core::path::relative;
use hookgate_core::text::inert;
use hookgate_platform::fs::resolve;
use hookgate_platform::process::POSIX_SHELL;
use hookgate_shell::ExecutedFile;

use super::probe::{Probe, remembered};
use super::reach::Script;
use super::record::Copy;
use super::{Capture, Place, Version, is_in_hook_folder};
use crate::{Error, Failure, Store, command};

/// The right to run a workspace's hooks. Only the gate makes one.
#[derive(Debug)]
pub(crate) struct Approved {
    place: Place,
    home: PathBuf,
    cache: PathBuf,
    pub id: String,
    pub version: Version,
    /// A folder with the approved files, laid out as they are below the root.
    pub files: PathBuf,
    /// The paths that are no longer what was approved: changed, deleted or new.
    drift: BTreeSet<String>,
}

impl Approved {
    fn new(store: &Store, place: &Place, id: String, version: Version, files: PathBuf) -> Self {
        let (home, cache) = (store.home().into(), store.cache(&place.root));
        Self { place: place.clone(), home, cache, id, version, files, drift: BTreeSet::new() }
    }

    /// An approved version that is what the workspace has.
    pub(super) fn in_place(store: &Store, place: &Place, copy: &Copy) -> Result<Self, Error> {
        Ok(Self::new(store, place, copy.id.clone(), copy.version()?, copy.files()))
    }

    /// An approved version that is not.
    pub(super) fn despite_changes(
        store: &Store,
        place: &Place,
        copy: &Copy,
    ) -> Result<Self, Error> {
        let approved = Self::in_place(store, place, copy)?;
        let memo = approved.cache.join(format!("drift-{}.json", copy.id));
        let drift = remembered(&memo, |probe| {
            copy.verify(probe, &approved.version).map_err(|error| error.to_string())?;
            Ok::<_, String>(approved.measure_drift(probe))
        });
        Ok(Self {
            drift: drift.map_err(|damage| Error::unusable(&place.root, damage))?,
            ..approved
        })
    }

    /// The working copy, which the user has asked to run without a review.
    pub fn unreviewed(store: &Store, place: &Place, capture: Capture) -> Self {
        Self::new(store, place, capture.version.id(), capture.version, place.root.clone())
    }

    fn measure_drift(&self, probe: &mut Probe) -> BTreeSet<String> {
        let (then, root) = (&self.version, self.root());
        let mut capture = Capture::empty(root, &self.home);
        let readable = (then.entries.iter())
            .all(|entry| capture.add_entry(probe, entry.clone()).is_ok())
            && then.files.keys().all(|name| capture.pin(probe, &root.join(name)).is_ok());
        let now = &capture.version;
        let files = then.files.keys().chain(now.files.keys());
        let scripts = then.scripts.keys().chain(now.scripts.keys());
        (files.filter(|&name| !readable || then.files.get(name) != now.files.get(name)))
            .chain(
                scripts
                    .filter(|&name| !readable || then.scripts.get(name) != now.scripts.get(name)),
            )
            .cloned()
            .chain((!readable).then(String::new))
            .collect()
    }

    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// Whether `script` is one of the pinned files that its commands run.
    pub fn pins(&self, script: &Path) -> bool {
        relative(self.root(), script).is_some_and(|name| self.version.scripts.contains_key(&name))
    }

    /// A failure whose cure is to review the workspace.
    pub fn failure(&self, cause: impl Into<String>) -> Failure {
        let root = self.root().to_string_lossy();
        Failure::new(cause)
            .with_cure(format!("The user can run `hookgate trust` in {}.", inert(&root)))
    }

    /// Where Python has to keep its bytecode, if the workspace has some that could stand in for a
    /// pinned source.
    pub fn python_cache(&self) -> Option<PathBuf> {
        let sources = self.version.files.keys().filter(|name| name.ends_with(".py"));
        let folders: BTreeSet<_> = sources.filter_map(|name| Path::new(name).parent()).collect();
        let has_bytecode =
            folders.iter().any(|folder| self.root().join(folder).join("__pycache__").exists());
        has_bytecode.then(|| self.cache.join(format!("python-{}", self.id)))
    }

    /// `line`, changed where it must be so that every workspace file that it runs is as approved.
    pub fn pointed_at_approved_files<'a>(
        &self,
        line: Cow<'a, str>,
    ) -> Result<Cow<'a, str>, Failure> {
        if self.drift.is_empty()
            && !(may_ignore_environment(&line) && self.python_cache().is_some())
        {
            return Ok(line);
        }
        let executed = |line: &str| command::executed(line, self.root(), &self.home).files;
        let (mut pointed, mut expected) = (line.to_string(), Vec::new());
        for file in executed(&line) {
            let stand_in = self.stand_in(&file, &line)?;
            if let Some(path) = &stand_in {
                pointed = replace_word(&pointed, &file.spelling, path);
            }
            expected.push(stand_in.unwrap_or(file.path));
        }
        match executed(&pointed).into_iter().map(|file| file.path).eq(expected) {
            true => Ok(pointed.into()),
            false => Err(self.failure(
                "its script has changed, and its command cannot be pointed at the approved copy",
            )),
        }
    }

    /// What has to run in place of `file`, which `line` runs, if anything.
    fn stand_in(&self, file: &ExecutedFile, line: &str) -> Result<Option<PathBuf>, Failure> {
        let mut roots = [&self.place.root].into_iter().chain(&self.place.main);
        let below = roots.clone().find_map(|root| relative(root, &file.path));
        let written = below.unwrap_or_else(|| file.path.to_string_lossy().into_owned());
        let Some(target) = self.version.scripts.get(&written) else {
            let real = resolve(&file.path);
            return match self.drift.contains(&written)
                || (real.exists() && roots.any(|root| real.starts_with(root)))
            {
                true => {
                    Err(self
                        .failure(format!("{written} was not there when the hooks were approved")))
                }
                false => Ok(None),
            };
        };
        let is_as_approved = !self.drift.contains(&written) && !self.drift.contains(target);
        // An installed tool needs the rest of its package, and `python -m` names no path to replace.
        let is_better_in_place = Path::new(target).is_absolute()
            || (!is_in_hook_folder(target)
                && (file.spelling.is_empty()
                    || target.contains("node_modules/")
                    || target.contains("venv/")));
        if is_as_approved && is_better_in_place {
            return Ok(None);
        }
        match self.reach_into_drift(target, line) {
            Some(name) => {
                Err(self
                    .failure(format!("{target} names {name} in the workspace, which has changed")))
            }
            None => Ok(Some(self.files.join(target))),
        }
    }

    /// A changed file that the script, or one beside it, looks for in the workspace. The copy runs
    /// in the workspace's root, so it would load that one and not the approved one.
    fn reach_into_drift(&self, script: &str, line: &str) -> Option<&str> {
        let folder = script.rsplit_once('/').filter(|_| is_in_hook_folder(script));
        let prefix = folder.map_or(script, |(folder, _)| folder);
        self.version.files.keys().filter(|name| name.starts_with(prefix)).find_map(|name| {
            let approved = Script::new(&fs::read(self.files.join(name)).ok()?, line);
            let mut others =
                self.drift.iter().map(String::as_str).filter(|changed| changed != name);
            others.find(|changed| approved.reaches(changed))
        })
    }
}

/// Whether the line may start Python with `-E` or `-I`, or under `env -i`.
fn may_ignore_environment(line: &str) -> bool {
    let is_option = |word: &str| {
        word == "-i"
            || (word.starts_with('-') && !word.starts_with("--") && word.contains(['E', 'I']))
    };
    line.contains("python") && line.split_whitespace().any(is_option)
}

/// `line` with `path` wherever `spelling` stands as a word.
fn replace_word(line: &str, spelling: &str, path: &Path) -> String {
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
