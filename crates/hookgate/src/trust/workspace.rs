//! The trust check: finding a project's workspaces, and what may run in each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_core::settings::Builtins;
use hookgate_platform::fs::resolve;
use hookgate_rules::Permissions;
use serde::{Deserialize, Serialize};

use super::list::List;
use super::probe::{Probe, remembered};
use super::record::{History, Record};
use super::stored::StoredVersion;
use super::{Approved, Capture, Place, Version};
use crate::config::Summary;
use crate::{Diagnostic, Error, EventRef, Store};

/// A folder with one of these may have hooks.
const SOURCE_FOLDERS: [&str; 3] = [".hookgate", ".ai4j", ".gjc"];

/// Whether a workspace's hooks are approved. The later states need the user more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// There is nothing to approve.
    NoHooks,
    /// The files in place are the version that was approved last, and run.
    Trusted,
    /// Nothing was ever approved, so nothing runs.
    Untrusted,
    /// The hooks have changed since they were approved. The last approved version runs.
    Changed,
    /// The record of what was approved is damaged, so intercepted events are blocked.
    Damaged,
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::NoHooks => "no hooks",
            Self::Trusted => "trusted",
            Self::Untrusted => "untrusted",
            Self::Changed => "changed",
            Self::Damaged => "damaged",
        })
    }
}

/// A folder with a hook source or a trust record, and its state.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(crate) place: Place,
    state: State,
    pub(super) present: Present,
    damage: Option<String>,
    /// The version that was approved last.
    latest: Option<StoredVersion>,
    /// Whether that was for the main checkout, of which this is a worktree.
    is_inherited: bool,
    /// That version, once the workspace is opened.
    pub(crate) approved: Option<Arc<Approved>>,
    pub(super) cache: PathBuf,
}

/// What is remembered of the files in place.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Present {
    /// The id of their version, or why they are none.
    pub id: Result<String, String>,
    summary: Summary,
    diagnostics: Vec<Diagnostic>,
}

impl Present {
    fn of(capture: Result<Capture, Error>) -> Self {
        match capture {
            Ok(Capture { version, diagnostics, .. }) => Self {
                id: Ok(version.id()),
                summary: Summary::new(
                    &version.entries,
                    version.builtins,
                    version.permissions,
                    !version.modules.is_empty(),
                ),
                diagnostics,
            },
            Err(error) => Self {
                id: Err(error.to_string()),
                summary: Summary::default(),
                diagnostics: Vec::new(),
            },
        }
    }
}

impl Workspace {
    /// The workspaces that apply to `project`, the outermost first.
    pub fn find(store: &Store, project: &Path) -> Vec<Self> {
        let mut workspaces = Self::survey(store, &resolve(project));
        workspaces.iter_mut().for_each(|workspace| workspace.open(store));
        workspaces
    }

    /// Like [`Workspace::find`] for a resolved path, but each has yet to be opened.
    pub(crate) fn survey(store: &Store, project: &Path) -> Vec<Self> {
        // As for AI4J itself, a list that cannot be read trusts nothing.
        let ai4j =
            List::read(store.ai4j_trust_list()).ok().filter(|it| it.folders().next().is_some());
        let has_approvals = store.may_have_pins() || ai4j.is_some();
        let workspace = |place: Place| {
            let has_source = SOURCE_FOLDERS.iter().any(|name| place.root.join(name).exists());
            (has_source || has_approvals)
                .then(|| Self::at(store, place, has_source, ai4j.as_ref()))?
        };
        Place::walk(project, store.home()).into_iter().filter_map(workspace).collect()
    }

    fn at(store: &Store, place: Place, has_source: bool, ai4j: Option<&List>) -> Option<Self> {
        let root = &place.root;
        let is_listed =
            |list: &List| if has_source { list.contains(root) } else { list.spells(root) };
        let mut history = History::of(store, &place);
        if history.as_ref().is_ok_and(|it| it.versions.is_empty()) {
            if ai4j.is_some_and(is_listed) {
                // If this fails the workspace stays untrusted, which the user is told.
                _ = pin_at_first_use(store, &place);
                history = History::of(store, &place);
            } else if !has_source {
                return None;
            }
        }

        let cache = store.cache(root);
        let present = remembered(&cache.join("present"), |probe| {
            store.label_cache(root);
            Present::of(Capture::all(probe, root, store.home()))
        });
        let mut workspace = Self {
            place,
            state: State::Damaged,
            present,
            damage: None,
            is_inherited: false,
            approved: None,
            latest: None,
            cache,
        };
        if let Ok(history) = history {
            workspace.take_latest(history);
        }
        Some(workspace)
    }

    /// Sets the state as far as ids tell it. Opening a changed workspace takes a closer look.
    fn take_latest(&mut self, mut history: History) {
        let is_present = |id: &str| self.present.id.as_deref() == Ok(id);
        (self.latest, self.is_inherited) = (history.versions.pop(), history.is_inherited);
        self.state = match &self.latest {
            Some(latest) if is_present(&latest.id) => State::Trusted,
            Some(_) => State::Changed,
            None if is_present(&Version::default().id()) => State::NoHooks,
            None => State::Untrusted,
        };
    }

    /// Whether it has to be opened for `event`.
    pub(crate) fn may_concern(&self, event: EventRef<'_>) -> bool {
        match self.state {
            State::NoHooks | State::Untrusted => false,
            State::Trusted => self.present.summary.may_concern(event),
            State::Changed | State::Damaged => true,
        }
    }

    /// Reads the version that may run, which may turn out to be damaged.
    pub(crate) fn open(&mut self, store: &Store) {
        if self.state != State::Damaged && self.read_latest(store).is_ok() {
            return;
        }
        // An approval or a revocation may have been under way.
        let _lock = store.lock();
        let history = History::of(store, &self.place).map(|history| self.take_latest(history));
        if let Err(error) = history.and_then(|()| self.read_latest(store)) {
            (self.state, self.damage) = (State::Damaged, Some(error.to_string()));
        }
    }

    fn read_latest(&mut self, store: &Store) -> Result<(), Error> {
        let Some(latest) = &self.latest else { return Ok(()) };
        let mut place = self.place.clone();
        place.main.take_if(|_| !self.is_inherited);
        let approved = match self.state == State::Trusted && place.main.is_none() {
            true => Approved::in_place(store, &place, latest)?,
            false => Approved::compared(store, &place, latest)?,
        };
        if approved.is_in_place {
            self.state = State::Trusted;
        }
        self.approved = Some(Arc::new(approved));
        Ok(())
    }

    /// Its approved settings for the built-ins.
    pub(crate) fn builtins(&self) -> Option<&Builtins> {
        let in_place = (self.state == State::Trusted).then_some(&self.present.summary.builtins);
        self.approved.as_ref().map(|approved| &approved.version.builtins).or(in_place)
    }

    /// Its approved rules.
    pub(crate) fn permissions(&self) -> Option<&Arc<Permissions>> {
        let in_place = (self.state == State::Trusted).then_some(&self.present.summary.permissions);
        self.approved.as_ref().map(|approved| &approved.version.permissions).or(in_place)
    }

    /// Its root, with links resolved.
    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// In a linked git worktree that has approved hooks, the same folder in the main checkout.
    pub fn inherits_from(&self) -> Option<&Path> {
        self.latest.as_ref().and(self.place.main.as_deref())
    }

    /// Whether its hooks are approved.
    pub fn state(&self) -> State {
        self.state
    }

    /// Why its record is damaged, or else why its present files cannot be approved.
    pub fn problem(&self) -> Option<&str> {
        self.damage.as_deref().or(self.present.id.as_ref().err().map(String::as_str))
    }

    /// What is amiss in its present files.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.present.diagnostics
    }

    /// Whether there is something for the user to review.
    pub fn needs_review(&self) -> bool {
        self.state > State::Trusted
    }
}

/// Approves the `.ai4j` hooks of a folder that AI4J's list trusts, as they are now.
fn pin_at_first_use(store: &Store, place: &Place) -> Result<(), Error> {
    let (_lock, root) = (store.lock()?, &place.root);
    let still_listed = List::read(store.ai4j_trust_list())?.contains(root);
    if still_listed && Record::load(store, root)?.is_none() {
        let capture = Capture::ai4j(&mut Probe::new(), root, store.home())?;
        Record::approve(store, place, &capture, true)?;
    }
    Ok(())
}
