//! Deciding what may run in a workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_core::text::inert;
use hookgate_platform::fs::{resolve, write_cache};
use serde::{Deserialize, Serialize};

use super::list::List;
use super::probe::{Probe, remembered};
use super::record::{Copy, Record};
use super::{Approved, Capture, Place, Version};
use crate::{Diagnostic, Error, Store};

/// A folder with one of these may have hooks.
const SOURCE_FOLDERS: [&str; 3] = [".hookgate", ".ai4j", ".gjc"];

/// What the gate found. The later ones need the user more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// There is nothing to approve.
    NoHooks,
    /// The files in place are an approved version, and run.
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

/// A folder with a hook source or a trust record, and what the gate found there.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(crate) place: Place,
    state: State,
    present: Present,
    damage: Option<String>,
    /// What may run.
    pub(crate) approved: Option<Arc<Approved>>,
    /// The id of the latest approved version.
    latest: Option<String>,
    cache: PathBuf,
}

/// What is remembered of the files in place.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Present {
    /// The id of their version, or why they are none.
    id: Result<String, String>,
    diagnostics: Vec<Diagnostic>,
}

impl Workspace {
    /// The workspaces that apply to `project`, the outermost first.
    pub fn find(store: &Store, project: &Path) -> Vec<Self> {
        Self::find_resolved(store, &resolve(project))
    }

    pub(crate) fn find_resolved(store: &Store, project: &Path) -> Vec<Self> {
        // As for AI4J itself, a list that cannot be read trusts nothing.
        let ai4j = List::read(store.ai4j_trust_list()).ok();
        let places = Place::walk(project, store.home()).into_iter();
        places.filter_map(|place| Self::judge(store, place, ai4j.as_ref())).collect()
    }

    fn judge(store: &Store, place: Place, ai4j: Option<&List>) -> Option<Self> {
        let has_source = SOURCE_FOLDERS.iter().any(|name| place.root.join(name).exists());
        let mut copies = approved_copies(store, &place);
        if copies.as_ref().is_ok_and(Vec::is_empty) {
            let root = &place.root;
            if ai4j.is_some_and(
                |list| if has_source { list.contains(root) } else { list.spells(root) },
            ) {
                // If this fails the workspace stays untrusted, which the user is told.
                _ = pin_at_first_use(store, root);
                copies = approved_copies(store, &place);
            } else if !has_source {
                return None;
            }
        }

        let cache = store.cache(&place.root);
        let present = remembered(&cache.join("present.json"), |probe| {
            match Capture::all(probe, &place.root, store.home()) {
                Ok(capture) => {
                    Present { id: Ok(capture.version.id()), diagnostics: capture.diagnostics }
                }
                Err(error) => Present { id: Err(error.to_string()), diagnostics: Vec::new() },
            }
        });
        let mut workspace = Self {
            place,
            state: State::NoHooks,
            present,
            damage: None,
            approved: None,
            latest: None,
            cache,
        };
        if copies.and_then(|copies| workspace.admit(store, &copies)).is_err() {
            // An approval or a revocation may have been under way.
            let _lock = store.lock();
            let copies = approved_copies(store, &workspace.place);
            if let Err(error) = copies.and_then(|copies| workspace.admit(store, &copies)) {
                (workspace.state, workspace.damage) = (State::Damaged, Some(error.to_string()));
            }
        }
        Some(workspace)
    }

    fn admit(&mut self, store: &Store, copies: &[Copy]) -> Result<(), Error> {
        let is_present = |id: &str| self.present.id.as_deref() == Ok(id);
        let (state, approved) =
            match (copies.iter().rfind(|copy| is_present(&copy.id)), copies.last()) {
                (Some(copy), _) => {
                    (State::Trusted, Some(Approved::in_place(store, &self.place, copy)?))
                }
                (None, Some(latest)) => {
                    (State::Changed, Some(Approved::despite_changes(store, &self.place, latest)?))
                }
                (None, None) if is_present(&Version::default().id()) => (State::NoHooks, None),
                (None, None) => (State::Untrusted, None),
            };
        (self.state, self.approved) = (state, approved.map(Arc::new));
        self.latest = copies.last().map(|copy| copy.id.clone());
        Ok(())
    }

    /// Its root, with links resolved.
    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// In a linked git worktree that has approved hooks, the same folder in the main checkout.
    pub fn inherits_from(&self) -> Option<&Path> {
        self.approved.as_ref().and(self.place.main.as_deref())
    }

    /// What the gate found.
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

    /// Whether the user has said no to its present files.
    pub fn is_declined(&self) -> bool {
        let declined = fs::read_to_string(self.cache.join(DECLINED)).ok();
        declined.is_some_and(|id| self.present.id.as_ref() == Ok(&id))
    }

    /// What the user should hear once per session.
    pub(crate) fn notice(&self) -> Option<String> {
        let root = self.root().to_string_lossy();
        let root = inert(&root);
        let news = match self.state {
            State::NoHooks | State::Trusted | State::Damaged => return None,
            _ if self.is_declined() => return None,
            State::Untrusted => {
                format!("{root} has hooks that you have not approved, so they do not run")
            }
            State::Changed => format!(
                "the hooks of {root} have changed, so the version that you last approved runs"
            ),
        };
        Some(match &self.present.id {
            Err(problem) => format!("hookgate: {news}. {}", inert(problem)),
            // With the id, each further change is news again.
            Ok(id) if self.state == State::Changed => {
                format!("hookgate: {news}. Review the change ({}) with `hookgate trust`.", &id[..7])
            }
            Ok(_) => format!("hookgate: {news}. Review them with `hookgate trust`."),
        })
    }

    /// Says so, once, if another approved version is in place than the last time.
    pub(crate) fn take_switch_notice(&self) -> Option<String> {
        let id = self.present.id.as_ref().ok().filter(|_| self.state == State::Trusted)?;
        let file = self.cache.join(IN_USE);
        if fs::read_to_string(&file).ok().as_ref().or(self.latest.as_ref()) == Some(id) {
            return None;
        }
        _ = write_cache(&file, id.as_bytes());
        let which = if self.latest.as_ref() == Some(id) { "the latest" } else { "an earlier" };
        let root = self.root().to_string_lossy();
        Some(format!(
            "hookgate: the hooks of {} switched to {which} approved version.",
            inert(&root)
        ))
    }
}

/// In a workspace's cache, the id of the version that the user said no to.
pub(super) const DECLINED: &str = "declined";
/// There too, the id of the version that the user knows to be running, if not the latest.
pub(super) const IN_USE: &str = "in-use";

/// The versions that may run at `place`, the latest last. A worktree's own come after those that it
/// inherits.
pub(super) fn approved_copies(store: &Store, place: &Place) -> Result<Vec<Copy>, Error> {
    let own = Record::load(store, &place.root)?;
    let inherited = match place.main.as_deref().map(|main| Record::load(store, main)).transpose() {
        Err(_) if own.is_some() => None,
        inherited => inherited?.flatten(),
    };
    Ok(inherited.iter().chain(&own).flat_map(|record| record.copies(store)).collect())
}

fn pin_at_first_use(store: &Store, root: &Path) -> Result<(), Error> {
    let _lock = store.lock()?;
    let still_listed = List::read(store.ai4j_trust_list())?.contains(root);
    if still_listed && Record::load(store, root)?.is_none() {
        Record::approve(store, &Capture::ai4j(&mut Probe::new(), root, store.home())?, true)?;
    }
    Ok(())
}
