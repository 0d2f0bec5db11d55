//! What one call did to files. The store keeps each entry as JSON, in the shape of these types.

use std::fmt;
use std::ops::{Not, Range};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::any_path::AnyPath;
use crate::disk::is_rebuildable;
use crate::node::{Node, Unsaved};

/// How far the clock that stamps files may lag behind the system's.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(10);

/// What tells the user which call an entry is of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The id of the audit log's record before the call.
    pub id: String,
    /// The agent's name.
    pub agent: String,
    /// The agent's name for the tool.
    pub tool: String,
    /// The call on one line, with no secret in it.
    pub summary: String,
}

/// One call that changed files, or one undo.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Which call it is.
    #[serde(flatten)]
    pub label: Label,
    /// The id of the audit log's record after the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_id: Option<String>,
    pub(crate) project: AnyPath,
    /// When the call began.
    pub began: SystemTime,
    /// When its changes were last looked at.
    pub ended: SystemTime,
    /// Whether it was seen to end. If not, its changes may include what the user did meanwhile.
    pub finished: bool,
    /// Whether files changed while it may still have been waiting for the user's permission.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub waited: bool,
    /// The sorted paths that changed when it was probably not running. An undo leaves them alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unsure: Vec<AnyPath>,
    /// Whether git's `HEAD` moved during the call.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub moved_head: bool,
    /// Whether git's index was written during the call.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub wrote_index: bool,
    /// For an undo, the ids of the entries that it took back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
    /// For an undo, the paths that it was narrowed to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) only: Vec<AnyPath>,
    /// Sorted by path.
    pub(crate) changes: Vec<Change>,
}

impl Entry {
    /// An unfinished entry that ends now.
    pub(crate) fn new(
        label: Label,
        project: &Path,
        began: SystemTime,
        changes: Vec<Change>,
    ) -> Self {
        Self {
            label,
            result_id: None,
            project: project.into(),
            began,
            ended: SystemTime::now(),
            finished: false,
            waited: false,
            unsure: Vec::new(),
            moved_head: false,
            wrote_index: false,
            undoes: Vec::new(),
            only: Vec::new(),
            changes,
        }
    }

    /// The folder of the project in which the call was made.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Its changes, by path. A folder is among them only if nothing in it is.
    pub fn files(&self) -> impl Iterator<Item = &Change> {
        without_implied_folders(&self.changes, |change| change)
    }

    /// Whether the change at `path` may be the user's own, so that only `--force` takes it back.
    pub fn is_unsure(&self, path: &Path) -> bool {
        self.unsure.binary_search_by(|it| (**it).cmp(path)).is_ok()
    }

    /// The paths for which [`is_unsure`](Self::is_unsure) holds.
    pub fn unsure_paths(&self) -> impl Iterator<Item = &Path> {
        self.unsure.iter().map(|path| &**path)
    }

    /// Its change at `path`.
    pub(crate) fn change_at(&self, path: &Path) -> Option<&Change> {
        self.changes.get(self.changes.binary_search_by(|it| it.path().cmp(path)).ok()?)
    }

    /// Restores the order that [`Self::change_at`] relies on, after changes were added or renamed.
    pub(crate) fn sort_changes(&mut self) {
        self.changes.sort_by(|one, other| one.path.cmp(&other.path));
    }

    /// The times that a file can have which was written during it.
    pub(crate) fn span(&self) -> Range<SystemTime> {
        self.began - FILE_CLOCK_LAG..self.ended
    }

    /// For an undo, whether it was meant to take back what happened at `path`.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        is_within(path, &self.only)
    }

    /// Whether the id of its record before or after the call starts with `id`.
    pub fn has_id(&self, id: &str) -> bool {
        let mut ids = self.result_id.iter().chain([&self.label.id]);
        !id.is_empty() && ids.any(|own| own.starts_with(id))
    }
}

/// Whether `path` is at or under one of `only`. No paths at all stand for every path.
pub(crate) fn is_within(path: &Path, only: &[AnyPath]) -> bool {
    only.is_empty() || only.iter().any(|folder| path.starts_with(&**folder))
}

/// Of `items`, which are sorted by path, all but the folders that came or went with their content.
pub(crate) fn without_implied_folders<T>(
    items: &[T],
    change_of: fn(&T) -> &Change,
) -> impl Iterator<Item = &T> {
    items.iter().enumerate().filter_map(move |(at, item)| {
        let change = change_of(item);
        let holds_next =
            items.get(at + 1).is_some_and(|next| change_of(next).path.starts_with(change.path()));
        (change.kind() == ChangeKind::Changed || !holds_next).then_some(item)
    })
}

/// One path, before and after.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub(crate) path: AnyPath,
    pub(crate) before: Option<Node>,
    pub(crate) after: Option<Node>,
}

impl Change {
    /// The path. It is absolute, and no link was among its folders.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What happened to it.
    pub fn kind(&self) -> ChangeKind {
        match (&self.before, &self.after) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Changed,
        }
    }

    /// Whether it is a folder, or was one before it was deleted.
    pub fn is_folder(&self) -> bool {
        self.after
            .as_ref()
            .or(self.before.as_ref())
            .is_some_and(|it| it.is_folder() || it.is_left_out())
    }

    /// Why the version before it was not saved, or for a new file its only version.
    pub fn unsaved(&self) -> Option<Unsaved> {
        self.before.as_ref().or(self.after.as_ref().filter(|it| !it.is_left_out()))?.unsaved()
    }

    /// Whether it makes a folder that undo did not look into, such as an ignored one.
    pub(crate) fn makes_left_out_folder(&self) -> bool {
        is_left_out(&self.after) && !is_left_out(&self.before)
    }

    /// Whether it belongs in an entry. Nothing is lost if a socket comes or goes, or if a build
    /// makes an ignored folder or replaces one such as `node_modules`, so those do not.
    pub(crate) fn is_worth_listing(&self) -> bool {
        let is_nothing = |node: &Option<Node>| {
            node.as_ref().is_none_or(|node| node.unsaved() == Some(Unsaved::Special))
        };
        let is_harmless = match (is_left_out(&self.before), is_left_out(&self.after)) {
            (true, true) => is_rebuildable(&self.path),
            (false, true) => self.before.as_ref().is_none_or(Node::is_folder),
            (_, false) => is_nothing(&self.before) && is_nothing(&self.after),
        };
        self.before != self.after && !is_harmless
    }
}

/// Whether one side of a change is a folder whose content is recorded.
pub(crate) fn is_folder(node: &Option<Node>) -> bool {
    node.as_ref().is_some_and(Node::is_folder)
}

fn is_left_out(node: &Option<Node>) -> bool {
    node.as_ref().is_some_and(Node::is_left_out)
}

/// What happened to a path. It displays as it is serialized.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// It was not there before.
    Created,
    /// Its content, mode or kind is another.
    Changed,
    /// It is not there afterwards.
    Deleted,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Created => "created",
            Self::Changed => "changed",
            Self::Deleted => "deleted",
        })
    }
}
