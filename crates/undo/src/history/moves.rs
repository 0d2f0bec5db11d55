//! What a call has moved and undo has no copy of: an ignored folder, a nested repository's `.git`
//! or a large file. It is known by its inode, and by its size or its time of birth.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::left::Left;
use super::revert::Revert;
use crate::any_path::AnyPath;
use crate::disk::Status;
use crate::entry::{Change, Entry, is_folder};
use crate::node::Node;

/// One thing that an undo moves back.
pub(super) struct Move {
    pub from: AnyPath,
    pub to: AnyPath,
    pub node: Node,
}

/// What `entries`, which are newest first, have moved to a new path, if its old path is free.
///
/// An undo restores the files in a moved folder where they are now, and then renames the folder.
/// So the changes from before the move are given the paths that their files have now.
pub(super) fn take_from(entries: &mut [Entry]) -> Vec<Move> {
    let moves = find(entries);
    for Move { from, to, node } in &moves {
        let mut is_before_move = false;
        for entry in &mut *entries {
            if entry.change_at(from).is_some_and(|it| it.before.is_none()) {
                // The folder's content only seems new, because it came along.
                entry.changes.retain(|it| !it.path.starts_with(&**from) || it.path == *from);
            }
            is_before_move |=
                entry.change_at(to).is_some_and(|it| it.before.as_ref() == Some(node));
            for change in entry.changes.iter_mut().filter(|it| is_before_move && it.path != *to) {
                if let Some(path) = change.path.moved(to, from) {
                    change.path = path;
                }
            }
            entry.sort_changes();
        }
    }
    moves
}

/// If a later call saved a moved folder and then removed it, there is nothing left to move back. But
/// its content is known after all, so the move is rewritten as that of an ordinary folder.
/// `entries` are newest first.
pub(super) fn fill_in_from_later_calls(entries: &mut [Entry]) {
    let is_removal = |it: &Change| is_folder(&it.before) && it.after.is_none();
    for at in 1..entries.len() {
        let (later, [entry, ..]) = entries.split_at_mut(at) else { break };
        let mut filled = BTreeMap::new();
        let made = entry.changes.iter().filter(|it| it.makes_left_out_folder());
        for new in made.filter(|it| it.before.is_none() && !entry.is_unsure(&it.path)) {
            let is_source = |it: &&Change| it.before == new.after && it.after.is_none();
            let Some(old) = entry.changes.iter().find(is_source) else { continue };
            let next = later.iter().rposition(|it| it.change_at(&new.path).is_some());
            let removal = next.filter(|&at| later[at].change_at(&new.path).is_some_and(is_removal));
            // Of several versions of a file, the oldest is inserted last.
            for change in later[removal.unwrap_or(at)..].iter().flat_map(|it| &it.changes) {
                if let Some(old_path) = change.path.moved(&new.path, &old.path) {
                    filled.insert(old_path, (change.before.clone(), None));
                    filled.insert(change.path.clone(), (None, change.before.clone()));
                }
            }
        }
        if !filled.is_empty() {
            entry.changes.retain(|change| !filled.contains_key(&change.path));
            let filled =
                filled.into_iter().map(|(path, (before, after))| Change { path, before, after });
            entry.changes.extend(filled.filter(|change| change.before != change.after));
            entry.sort_changes();
        }
    }
}

fn find(entries: &[Entry]) -> Vec<Move> {
    let Some(began) = entries.iter().map(|entry| entry.began).min() else { return Vec::new() };
    let changes = entries.iter().flat_map(|entry| &entry.changes);
    let originals: BTreeMap<_, _> = changes.map(|change| (&change.path, &change.before)).collect();
    let gone = originals
        .iter()
        .filter_map(|(&path, &node)| Some((node.as_ref()?.identity()?, (path, node))));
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
    let lost: HashSet<_> =
        lost.filter_map(|revert| revert.change.after.as_ref()?.identity()).collect();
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
