//! A version that may run.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hookgate_core::path::relative;
use hookgate_core::text::inert;
use hookgate_modules::path_of;
use serde::{Deserialize, Serialize};

use super::changed::{Change, Changes, Substitute, restore};
use super::probe::{Probe, remembered};
use super::stored::StoredVersion;
use super::{Capture, Place, Version};
use crate::{Context, Error, Failure, Store, ToolCall};

/// The right to run a workspace's hooks. Only the trust check makes one.
#[derive(Debug)]
pub(crate) struct Approved {
    pub(super) place: Place,
    pub(super) home: PathBuf,
    pub(super) cache: PathBuf,
    pub id: String,
    pub version: Version,
    /// A folder with the approved files, laid out as they are below the root.
    pub(super) files: PathBuf,
    /// Whether the workspace's hooks are just these.
    pub(super) is_in_place: bool,
    pub(super) changes: Changes,
    /// Made for the first command that runs while there are changes.
    substitute: OnceLock<io::Result<Substitute>>,
}

/// What is remembered of a comparison with the files in place.
#[derive(Serialize, Deserialize)]
struct Compared {
    is_in_place: bool,
    changes: Changes,
}

impl Approved {
    fn new(store: &Store, place: &Place, id: String, version: Version, files: PathBuf) -> Self {
        Self {
            place: place.clone(),
            home: store.home().into(),
            cache: store.cache(&place.root),
            id,
            version,
            files,
            is_in_place: true,
            changes: Changes::new(),
            substitute: OnceLock::new(),
        }
    }

    /// A stored version that is known to be what the workspace has.
    pub(super) fn in_place(
        store: &Store,
        place: &Place,
        it: &StoredVersion,
    ) -> Result<Self, Error> {
        Ok(Self::new(store, place, it.id.clone(), it.version()?, it.files()))
    }

    /// A stored version, with all that differs from it in the checkouts of `place`.
    pub(super) fn compared(
        store: &Store,
        place: &Place,
        it: &StoredVersion,
    ) -> Result<Self, Error> {
        let approved = Self::in_place(store, place, it)?;
        let shared = if place.main.is_some() { "-inherited" } else { "" };
        let memo = approved.cache.join(format!("changes-{}{shared}.json", it.id));
        let compared = remembered(&memo, |probe| {
            let compared = approved.compare(probe);
            if !(compared.is_in_place && compared.changes.is_empty()) {
                it.verify(probe, &approved.version).map_err(|error| error.to_string())?;
            }
            Ok::<_, String>(compared)
        });
        let Compared { is_in_place, changes } =
            compared.map_err(|damage| Error::unusable(&place.root, damage))?;
        Ok(Self { is_in_place, changes, ..approved })
    }

    /// The files in place, which the user has asked to run without a review.
    pub fn unreviewed(store: &Store, place: &Place, capture: Capture) -> Self {
        Self::new(store, place, capture.version.id(), capture.version, place.root.clone())
    }

    fn compare(&self, probe: &mut Probe) -> Compared {
        let (version, root, home) = (&self.version, self.root(), &self.home);
        let mut changes = version.changes(probe, root, home);
        let is_in_place = changes.is_empty()
            && Capture::all(probe, root, home)
                .is_ok_and(|it| version.declares_same_as(&it.version));
        // A worktree's hook can name the main checkout's files, and those are pinned as well.
        if let Some(main) = &self.place.main {
            changes.extend(version.changes(probe, main, home));
        }
        Compared { is_in_place, changes }
    }

    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// Whether `script` is one of the pinned files that its commands run.
    pub fn pins(&self, script: &Path) -> bool {
        relative(self.root(), script).is_some_and(|name| self.version.scripts.contains_key(&name))
    }

    /// How its commands get at the approved files. `None` while those are all in place.
    pub(super) fn substitute(&self) -> Option<&io::Result<Substitute>> {
        let Self { version, place, changes, files, cache, .. } = self;
        let prepare = || Substitute::new(version, place, changes, files, cache);
        (!changes.is_empty()).then(|| self.substitute.get_or_init(prepare))
    }

    /// A failure whose cure is to review the workspace.
    pub(super) fn failure(&self, cause: impl Into<String>) -> Failure {
        let root = self.root().to_string_lossy();
        Failure::new(cause)
            .with_cure(format!("The user can run `hookgate trust` in {}.", inert(&root)))
    }

    /// A failure that `changes` may have caused. Undoing them is a second cure.
    pub(super) fn failure_from(&self, changes: &Changes, cause: &str) -> Failure {
        let news = changes.iter().take(5).map(|(path, change)| {
            let name = path.strip_prefix(self.root()).unwrap_or(path).to_string_lossy();
            let what = match change {
                Change::New => "was not there when the hooks were approved",
                _ if path.symlink_metadata().is_err() => "is gone",
                Change::File(_) | Change::Link(_) => "has changed",
            };
            format!("{} {what}", inert(&name))
        });
        let mut failure = self.failure(format!("{cause} ({})", Vec::from_iter(news).join("; ")));
        let line = restore::line(changes, &self.files);
        failure.cure.get_or_insert_default().push_str(&format!(
            " If the change is not wanted, this call discards it, and is not blocked: `{}`",
            inert(&line)
        ));
        failure
    }

    /// Whether `call` does nothing but put approved files back.
    pub fn is_restored_by(&self, call: &ToolCall, cx: &Context) -> bool {
        let Self { version, changes, .. } = self;
        !changes.is_empty() && restore::Check { version, changes, cx }.is_restoring(call)
    }

    /// Where Python has to keep its bytecode, if the workspace has some that could stand in for a
    /// pinned source.
    pub(super) fn python_cache(&self) -> Option<PathBuf> {
        let sources = self.version.files.keys().filter(|name| name.ends_with(".py"));
        let mut caches: Vec<_> =
            sources.map(|name| path_of(self.root(), name).with_file_name("__pycache__")).collect();
        caches.dedup();
        caches.iter().any(|it| it.exists()).then(|| self.cache.join(format!("python-{}", self.id)))
    }
}
