//! Working out what an undo would do to each path, and what stands in its way.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::SystemTime;
use std::{fmt, io};

use crate::any_path::AnyPath;
use crate::disk::{Keep, Status};
use crate::entry::{Change, Entry, without_implied_folders};
use crate::node::{Node, Unsaved};
use crate::store::Objects;

/// An undo that has been worked out, and not yet done.
#[derive(Debug)]
pub struct Rollback {
    /// The entries that it takes back, newest first.
    pub entries: Vec<Entry>,
    /// Sorted by path. It includes the paths that already are as they should be.
    pub(super) reverts: Vec<Revert>,
    pub(super) only: Vec<AnyPath>,
    /// The entry of the same undo, if that has been begun before.
    pub(super) interrupted: Option<Entry>,
}

/// What an undo does to one path.
#[derive(Debug, Clone)]
pub struct Revert {
    /// From what is there now to what was there before the calls.
    pub change: Change,
    /// Whether someone other than the calls has changed the path since the first of them.
    pub has_changed_since: bool,
    /// Why the path will stay as it is, if that is known beforehand.
    pub left: Option<Left>,
    pub(super) status: Option<Status>,
}

/// Why an undo leaves a path as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Left {
    /// The version before the call was not saved.
    NotSaved(Unsaved),
    /// What is there now cannot be saved, so to replace it would lose it.
    CannotSave(Unsaved),
    /// The saved version is damaged, or no longer in the store.
    Damaged,
    /// The call moved it here from a place where it cannot be restored.
    OnlyCopy,
    /// The call made this folder, but not all that is in it.
    NotEmpty,
    /// The system refused, for this reason. The undo can be run again.
    Failed(String),
}

impl Left {
    /// Whether it is as it should be, rather than something that the user may miss.
    pub fn is_expected(&self) -> bool {
        matches!(self, Self::NotEmpty | Self::NotSaved(Unsaved::LeftOut | Unsaved::Special))
    }
}

impl fmt::Display for Left {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSaved(why) => write!(f, "not saved: {why}"),
            Self::CannotSave(why) => write!(f, "what is there now cannot be saved: {why}"),
            Self::Damaged => f.write_str("its saved version is damaged or has been swept"),
            Self::OnlyCopy => f.write_str("it was moved here, and there is no other copy"),
            Self::NotEmpty => f.write_str("it holds files that this undo does not cover"),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

impl Rollback {
    /// `None` if there are no entries.
    pub(super) fn new(
        entries: Vec<Entry>,
        only: Vec<AnyPath>,
        interrupted: Option<Entry>,
        objects: &Objects,
    ) -> Option<Self> {
        let mut by_path = BTreeMap::<&Path, Vec<_>>::new();
        for entry in &entries {
            entry
                .changes
                .iter()
                .for_each(|it| by_path.entry(&it.path).or_default().push((entry, it)));
        }
        let begun: HashSet<_> =
            interrupted.iter().flat_map(|it| &it.changes).map(Change::path).collect();
        let revert = |(&path, changes): (&&Path, &Vec<_>)| {
            let mut revert = Revert::new(path, changes);
            let is_elsewhere = |it: &Path| !by_path.contains_key(it) && is_in_the_way(it);
            if revert.is_halfway() && begun.contains(path) {
                revert.has_changed_since = false;
            }
            if revert.change.before.is_none() && revert.change.after.is_some() {
                let above = path.ancestors().skip(1).take_while(|it| !by_path.contains_key(it));
                revert.has_changed_since |= { above }.any(is_elsewhere);
            }
            revert
        };
        let mut reverts: Vec<_> = by_path.iter().map(revert).collect();
        leave_only_copies(&mut reverts);
        mark_swept(&mut reverts, objects);
        (!entries.is_empty()).then_some(Self { entries, reverts, only, interrupted })
    }

    /// What it does, by path. A folder is among them only if nothing in it is.
    pub fn reverts(&self) -> Vec<&Revert> {
        let reverts: Vec<_> = self.reverts.iter().filter(|revert| !revert.is_done()).collect();
        let shown: HashSet<_> =
            without_implied_folders(&reverts, |it| &it.change).map(|it| it.change.path()).collect();
        let is_shown = |it: &&Revert| it.is_in_conflict() || shown.contains(it.change.path());
        reverts.iter().copied().filter(is_shown).collect()
    }
}

impl Revert {
    /// `changes` are all that the entries have of `path`, newest first.
    fn new(path: &Path, changes: &[(&Entry, &Change)]) -> Self {
        let wanted = changes.last().and_then(|(_, change)| change.before.clone());
        let change = Change { path: path.into(), before: None, after: wanted };
        let mut revert = Self { change, has_changed_since: false, left: None, status: None };
        revert.look(&|_, _| true);
        revert.has_changed_since = !revert.is_done() && !revert.is_explained_by(changes);
        revert
    }

    /// Whether the path is as it should be.
    pub(super) fn is_done(&self) -> bool {
        self.change.before == self.change.after && self.left.is_none()
    }

    /// Whether undoing would replace what someone else has done.
    pub fn is_in_conflict(&self) -> bool {
        self.has_changed_since && self.left.is_none()
    }

    /// Whether the path is as an undo may leave it on its way: removed, or a folder.
    pub(super) fn is_halfway(&self) -> bool {
        self.change.before.as_ref().is_none_or(Node::is_folder)
    }

    /// Reads what is at the path now, and whether that can be replaced.
    pub(super) fn look(&mut self, keep: Keep<'_>) {
        let Change { path, before: now, after: wanted } = &mut self.change;
        let status = Status::at(path);
        self.status = status.as_ref().ok().copied().flatten();
        *now = self.status.and_then(|status| status.read(path, keep)).map(|seen| seen.node);
        let unsaved = |node: &Option<Node>| node.as_ref().and_then(Node::unsaved);
        self.left = (self.left.take().filter(|left| *left == Left::OnlyCopy))
            .or(status.err().map(|error| Left::Failed(error.to_string())))
            .or(unsaved(wanted).map(Left::NotSaved))
            .or(unsaved(now).map(Left::CannotSave));
    }

    /// Whether `changes`, taken back one by one, lead from what is there now to what is wanted.
    fn is_explained_by(&self, changes: &[(&Entry, &Change)]) -> bool {
        let (mut version, mut later_began) = (&self.change.before, None::<SystemTime>);
        changes.iter().all(|(entry, change)| {
            let overlaps = later_began.is_some_and(|began| began < entry.ended);
            let is_now_unsaved = later_began.is_none() && self.is_now(&change.after);
            let fits = *version == change.after || *version == change.before;
            (version, later_began) = (&change.before, Some(entry.began));
            fits || overlaps || is_now_unsaved
        })
    }

    /// Whether `node` is something unsaved that is at the path now.
    fn is_now(&self, node: &Option<Node>) -> bool {
        let stamp_now = self.status.map(|status| status.stamp);
        matches!(node, Some(Node::Unsaved { stamp, .. }) if Some(*stamp) == stamp_now)
    }
}

/// Whether something other than a folder is at `path`.
pub(super) fn is_in_the_way(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
}

/// Leaves what a call has moved, if it cannot be restored where it came from. It is known by its
/// inode, and by its size or its time of birth.
fn leave_only_copies(reverts: &mut [Revert]) {
    let identity = |revert: &Revert| match revert.change.after {
        Some(Node::Unsaved { stamp: [inode, second, _], .. }) if inode != 0 => {
            Some([inode, second])
        }
        _ => None,
    };
    let moved: HashSet<_> = reverts.iter().filter_map(identity).collect();
    let mut kept: Option<AnyPath> = None;
    for revert in reverts.iter_mut().filter(|revert| revert.left.is_none()) {
        let is_inside = kept.as_deref().is_some_and(|kept| revert.change.path.starts_with(kept));
        if !is_inside && revert.status.is_some_and(|it| moved.contains(&it.stamp[..2])) {
            kept = Some(revert.change.path.clone());
        } else if !is_inside {
            continue;
        }
        revert.left = Some(Left::OnlyCopy);
    }
}

/// Marks the versions that the store lacks, unless the undo is about to save the same content.
fn mark_swept(reverts: &mut [Revert], objects: &Objects) {
    let on_disk: HashSet<_> =
        reverts.iter().filter_map(|it| it.change.before.as_ref()?.hash()).collect();
    for revert in reverts {
        let wanted = revert.change.after.as_ref().and_then(Node::hash);
        if wanted.is_some_and(|hash| !on_disk.contains(&hash) && !objects.has(hash)) {
            revert.left.get_or_insert(Left::Damaged);
        }
    }
}

impl From<io::Error> for Left {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
