//! What a call has moved and undo has no copy of: an ignored folder, a nested repository's `.git`
//! or a large file. It is known by its inode, and by its size or its time of birth.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::left::Left;
use super::revert::Revert;
use crate::any_path::AnyPath;
use crate::disk::Status;
use crate::entry::Entry;
use crate::node::Node;

/// One thing that an undo moves back.
pub(super) struct Move {
    pub from: AnyPath,
    pub to: AnyPath,
    pub node: Node,
}

/// What `entries`, which are newest first, have moved to a new path, if its old path is free. What
/// is inside goes back with it, and so is taken out of the entries.
pub(super) fn take_from(entries: &mut [Entry]) -> Vec<Move> {
    let moves = find(entries);
    let is_inside =
        |path: &Path| moves.iter().any(|it| path.starts_with(&*it.from) && path != &*it.from);
    entries.iter_mut().for_each(|entry| entry.changes.retain(|change| !is_inside(&change.path)));
    moves
}

fn find(entries: &[Entry]) -> Vec<Move> {
    let Some(began) = entries.iter().map(|entry| entry.began).min() else { return Vec::new() };
    let changes = entries.iter().flat_map(|entry| &entry.changes);
    let originals: BTreeMap<_, _> = changes.map(|change| (&change.path, &change.before)).collect();
    let gone = originals.iter().filter_map(|(&path, &node)| Some((identity(node)?, (path, node))));
    let mut gone: HashMap<_, _> =
        gone.filter(|(_, (path, _))| path.symlink_metadata().is_err()).collect();
    let mut moves = Vec::new();
    for (&from, _) in originals.iter().filter(|(_, node)| node.is_none()) {
        // A new file may have been given the inode of a deleted one.
        let is_old =
            || from.symlink_metadata().and_then(|it| it.created()).is_ok_and(|it| it < began);
        if !gone.is_empty()
            && is_old()
            && let Ok(Some(now)) = Status::at(from)
            && let Some((to, Some(node))) = gone.remove(&now.stamp[..2])
        {
            moves.push(Move { from: from.clone(), to: to.clone(), node: node.clone() });
        }
    }
    moves
}

/// Leaves what a call has moved, if it can be neither moved back nor restored where it came from.
pub(super) fn leave_only_copies(reverts: &mut [Revert]) {
    let lost = reverts.iter().filter(|revert| revert.moved.is_none());
    let lost: HashSet<_> = lost.filter_map(|revert| identity(&revert.change.after)).collect();
    let mut kept: Option<AnyPath> = None;
    for revert in reverts.iter_mut().filter(|revert| revert.left.is_none()) {
        let is_inside = kept.as_deref().is_some_and(|kept| revert.change.path.starts_with(kept));
        if !is_inside && revert.status.is_some_and(|it| lost.contains(&it.stamp[..2])) {
            kept = Some(revert.change.path.clone());
        } else if !is_inside {
            continue;
        }
        revert.left = Some(Left::OnlyCopy);
    }
}

fn identity(node: &Option<Node>) -> Option<[u64; 2]> {
    match *node {
        Some(Node::Unsaved { stamp: [inode, second, _], .. }) if inode != 0 => {
            Some([inode, second])
        }
        _ => None,
    }
}
