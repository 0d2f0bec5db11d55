//! A project's entries, and taking them back.

mod error;
mod left;
mod listing;
mod moves;
mod restore;
mod revert;
mod rollback;
mod unlisted;
mod write;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use hookgate_platform::fs::resolve;

pub use error::Error;
pub use left::Left;
pub use listing::Listed;
use listing::Listing;
pub use restore::Outcome;
pub use revert::Revert;
pub use rollback::Rollback;

use crate::any_path::AnyPath;
use crate::disk::in_real_folder;
use crate::entry::Change;
use crate::limits::Limits;
use crate::node::Node;
use crate::record::{Recorder, Shortfall};
use crate::store::{Place, Project, Store};

/// Looking at the history and undoing sweep nothing: the next call of an agent does that.
const UNLIMITED: Limits = Limits { max_bytes: u64::MAX, max_age: Duration::MAX };

/// Which calls to take back.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// The newest call that changed files and is not undone.
    Newest,
    /// The call or undo whose id starts so.
    Id(String),
    /// All since the last prompt.
    Turn,
    /// All since then.
    Since(SystemTime),
}

/// How much of a folder undo covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// All of the project.
    Project,
    /// Only what calls name, because the folder is no project.
    NoProject,
    /// Only what calls name, for want of room.
    FallsShort(Shortfall),
}

/// What is or was at a path, for showing it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Version {
    /// Nothing.
    Absent,
    /// A file, with its mode and content.
    File(u32, Vec<u8>),
    /// A link, with where it leads.
    Link(PathBuf),
    /// A folder, with its mode.
    Folder(u32),
    /// A named pipe, with its mode.
    Pipe(u32),
    /// Something that was not saved, or whose saved content is damaged.
    Unknown,
}

/// What calls have done to the files of one project.
#[derive(Debug, Clone)]
pub struct History {
    store: Store,
    place: Place,
}

impl History {
    /// The history of the project that `folder` is in. `hookgate` is `~/.hookgate` in `home`.
    pub fn of(hookgate: &Path, home: &Path, folder: &Path) -> Self {
        let (store, folder) = (Store::new(hookgate), resolve(folder));
        let recorded = folder.ancestors().filter(|root| store.project(root).dir.exists());
        // An agent in the home folder, or in `/`, is not at work on each project below.
        let place = recorded.map(|root| Place::of(root, home)).find(|place| place.is_project);
        Self { place: place.unwrap_or_else(|| Place::of(&folder, home)), store }
    }

    /// This history if it has an entry with this id, or else that of the project that has.
    pub fn holding(self, id: &str) -> Result<Self, Error> {
        if self.entries()?.iter().any(|listed| listed.entry.has_id(id)) {
            return Ok(self);
        }
        for project in self.store.projects()? {
            let mut entries = project.entries()?.into_iter().filter_map(|(_, entry)| entry);
            if let Some(entry) = entries.find(|entry| entry.has_id(id)) {
                return Ok(Self { place: Place { root: entry.project, is_project: true }, ..self });
            }
        }
        Err(Error::UnknownId(id.into()))
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// The entries, newest first. A call that is still running is there with its changes so far.
    pub fn entries(&self) -> Result<Vec<Listed>, Error> {
        Ok(self.listing()?.into_listed())
    }

    /// The files of the entries that cannot be read.
    pub fn damaged_entries(&self) -> Result<Vec<PathBuf>, Error> {
        let entries = self.store.project(self.root()).entries()?.into_iter();
        let damaged = entries.filter(|(file, entry)| entry.is_none() && !Project::is_draft(file));
        Ok(damaged.map(|(file, _)| file).collect())
    }

    /// Whether the store has what it takes to undo `change`.
    pub fn is_saved(&self, change: &Change) -> bool {
        let hash = change.before.as_ref().and_then(Node::hash);
        change.unsaved().is_none() && hash.is_none_or(|hash| self.store.objects().has(hash))
    }

    /// Works out what undoing would change, at or under `paths` if there are any. Changes nothing.
    pub fn plan(&self, selection: &Selection, paths: &[PathBuf]) -> Result<Rollback, Error> {
        let real = |path: &PathBuf| AnyPath(in_real_folder(path).unwrap_or_else(|| resolve(path)));
        let (listing, only) = (self.listing()?, Vec::from_iter(paths.iter().map(real)));
        let all_since = |time| {
            let swept = self.store.project(self.root()).swept_until();
            (listing.since(time, &only), listing.passed_over(time, &only), swept >= Some(time))
        };
        let (entries, passed_over, lacks_calls) = match selection {
            Selection::Newest => {
                let newest = listing.newest(&only);
                let time = newest.as_ref().map_or(UNIX_EPOCH, |call| call.began);
                (Vec::from_iter(newest), listing.passed_over(time, &only), false)
            }
            Selection::Id(id) => (Vec::from_iter(listing.with_id(id, &only)?), Vec::new(), false),
            Selection::Turn => all_since(listing.last_prompt.ok_or(Error::NoTurn)?),
            Selection::Since(time) => all_since(*time),
        };
        let objects = self.store.objects();
        match (&entries[..], &passed_over[..]) {
            ([], []) => Err(Error::Nothing),
            ([], [call, ..]) => Err(Error::Unsure(call.label.id.clone())),
            _ => Ok(Rollback::new(entries, passed_over, lacks_calls, only, &listing, &objects)),
        }
    }

    /// Carries out `rollback`. Unless it is to `force`, a path that has changed since stops it all.
    /// What it replaces is saved first, as an entry of `agent`'s that can be undone in turn.
    pub fn undo(&self, rollback: Rollback, force: bool, agent: &str) -> Result<Outcome, Error> {
        let objects = self.store.objects();
        self.recorder().work(|work| restore::run(rollback, force, agent, work, &objects))
    }

    /// What is at a path now, and what `revert` would put there.
    pub fn versions(&self, revert: &Revert) -> [Version; 2] {
        let Change { path, before, after } = &revert.change;
        let version = |node: &Option<Node>, content: &dyn Fn(_) -> Option<Vec<u8>>| match node {
            None => Version::Absent,
            Some(Node::File { sha256, mode }) => {
                content(*sha256).map_or(Version::Unknown, |content| Version::File(*mode, content))
            }
            Some(Node::Link { target }) => Version::Link(target.to_path_buf()),
            Some(Node::Folder { mode }) => Version::Folder(*mode),
            Some(Node::Pipe { mode }) => Version::Pipe(*mode),
            Some(Node::Unsaved { .. }) => Version::Unknown,
        };
        let objects = self.store.objects();
        [version(before, &|_| fs::read(&**path).ok()), version(after, &|hash| objects.get(hash))]
    }

    /// How much of the project is covered. It fails if nothing can be recorded.
    pub fn coverage(&self) -> Result<Coverage, Error> {
        self.store.check_format()?;
        let mut recorder = self.recorder();
        if self.has_journal() {
            recorder.work(|_| io::Result::Ok(()))?;
        } else if self.store.dir.exists() {
            drop(self.store.lock_for_adding()?);
        }
        Ok(match recorder.state().shortfall {
            _ if !self.place.is_project => Coverage::NoProject,
            Some(shortfall) => Coverage::FallsShort(shortfall),
            None => Coverage::Project,
        })
    }

    /// About how many bytes the whole store takes, with all projects.
    pub fn store_size(&self) -> u64 {
        self.store.usage().size()
    }

    fn listing(&self) -> Result<Listing, Error> {
        self.store.check_format()?;
        let mut recorder = self.recorder();
        if self.has_journal() {
            // What is stored can be listed even where nothing can be written, as in a sandbox.
            _ = recorder.work(|work| work.write_running());
        }
        let entries = self.store.project(self.root()).entries()?.into_iter();
        Ok(Listing::new(entries.filter_map(|(_, entry)| entry), recorder.state().last_prompt))
    }

    fn has_journal(&self) -> bool {
        self.store.project(self.root()).journal().last_written().is_some()
    }

    fn recorder(&self) -> Recorder {
        Recorder::new(&self.store, &self.place, UNLIMITED, false)
    }
}
