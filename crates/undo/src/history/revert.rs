//! One path of an undo: what is there now, and whether the calls account for that.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::left::Left;
use super::moves::Move;
use crate::disk::{Keep, Status, case};
use crate::entry::{Change, Entry};
use crate::node::{Node, Unsaved};

/// What an undo does to one path.
#[derive(Debug, Clone)]
pub struct Revert {
    /// From what is there now to what was there before the calls.
    pub change: Change,
    /// Whether someone other than the calls has changed the path since the first of them.
    pub has_changed_since: bool,
    /// Why the path will stay as it is, if that is known beforehand.
    pub left: Option<Left>,
    /// If it is one end of a move that is taken back by renaming, the other end.
    pub moved: Option<PathBuf>,
    pub(super) status: Option<Status>,
    /// The project, if the undo also has this path in another letter case. Where the disk ignores
    /// case, the file then counts only under the name that its folder lists.
    twin_in: Option<PathBuf>,
}

impl Revert {
    /// `changes` are all that the entries have of `path`, newest first.
    pub(super) fn new(path: &Path, changes: &[(&Entry, &Change)], twin_in: Option<&Path>) -> Self {
        let wanted = changes.last().and_then(|(_, change)| change.before.clone());
        let mut revert = Self::wanting(Change { path: path.into(), before: None, after: wanted });
        revert.twin_in = twin_in.map(Path::to_owned);
        revert.look(&|_, _| true);
        revert.has_changed_since = !revert.is_done() && !revert.is_explained_by(changes);
        revert
    }

    pub(super) fn wanting(change: Change) -> Self {
        let (left, moved, status, twin_in) = Default::default();
        Self { change, has_changed_since: false, left, moved, status, twin_in }
    }

    /// Both ends of a move.
    pub(super) fn moving(Move { from, to, node }: &Move) -> [Self; 2] {
        let node = Some(node.clone());
        let source = Change { path: from.clone(), before: node.clone(), after: None };
        let target = Change { path: to.clone(), before: None, after: node };
        [(source, to), (target, from)].map(|(change, other)| Self {
            moved: Some(other.to_path_buf()),
            ..Self::wanting(change)
        })
    }

    /// Whether the file that is there now could not be read.
    pub(super) fn is_unreadable(&self) -> bool {
        self.change.before.as_ref().and_then(Node::unsaved) == Some(Unsaved::Unreadable)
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
        if self.moved.is_some() {
            return;
        }
        let Change { path, before: now, after: wanted } = &mut self.change;
        let status = Status::at(path);
        let is_listed = self.twin_in.as_ref().is_none_or(|it| case::as_listed(path, it) == **path);
        self.status = status.as_ref().ok().copied().flatten().filter(|_| is_listed);
        *now = self.status.and_then(|status| status.read(path, keep)).map(|seen| seen.node);
        let unsaved = |node: &Option<Node>| node.as_ref().and_then(Node::unsaved);
        self.left = (self.left.take().filter(|left| *left == Left::OnlyCopy))
            .or(status.err().map(|error| Left::Failed(error.to_string())))
            .or(unsaved(wanted).map(Left::NotSaved))
            // A file whose mode is in the way is tried again once the user has agreed.
            .or(unsaved(now)
                .filter(|&why| why != Unsaved::Unreadable)
                .map(|why| Left::unsaveable(why, wanted.is_some())));
    }

    /// Whether `changes`, taken back one by one, lead from what is there now to what is wanted.
    /// Calls that overlap in time are taken back as one, since their changes have no order.
    fn is_explained_by(&self, changes: &[(&Entry, &Change)]) -> bool {
        let (mut groups, mut busy_until) = (Vec::<Vec<&Change>>::new(), SystemTime::UNIX_EPOCH);
        for &(entry, change) in changes.iter().rev() {
            match groups.last_mut().filter(|_| entry.began < busy_until) {
                Some(group) => group.push(change),
                None => groups.push(vec![change]),
            }
            busy_until = busy_until.max(entry.ended);
        }
        let mut version = &self.change.before;
        groups.iter().rev().all(|group| {
            let is_now = |node: &Option<Node>| *version == self.change.before && self.is_now(node);
            let knows =
                |it: &&Change| [&it.before, &it.after].contains(&version) || is_now(&it.after);
            let fits = group.iter().any(knows);
            version = &group[0].before;
            fits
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
