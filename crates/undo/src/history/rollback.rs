//! Working out what an undo would do to each path, and what stands in its way.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::left::Left;
use super::listing::Listing;
use super::moves::{self, leave_only_copies};
use super::revert::{Revert, is_in_the_way};
use super::unlisted;
use crate::any_path::AnyPath;
use crate::disk::case;
use crate::entry::{Change, Entry, without_implied_folders};
use crate::node::Node;
use crate::store::Objects;

/// An undo that has been worked out, and not yet done.
#[derive(Debug)]
pub struct Rollback {
    /// The entries that it takes back, newest first.
    pub entries: Vec<Entry>,
    /// The calls that it leaves alone, because all their changes may be the user's own.
    pub passed_over: Vec<Entry>,
    /// Whether some of the calls that were asked for have been dropped from the store.
    pub lacks_calls: bool,
    /// Sorted by path. It includes the paths that already are as they should be.
    pub(super) reverts: Vec<Revert>,
    pub(super) only: Vec<AnyPath>,
    /// The entry of the same undo, if that has been begun before.
    pub(super) interrupted: Option<Entry>,
}

impl Rollback {
    pub(super) fn new(
        mut entries: Vec<Entry>,
        passed_over: Vec<Entry>,
        lacks_calls: bool,
        only: Vec<AnyPath>,
        listing: &Listing,
        objects: &Objects,
    ) -> Self {
        let (interrupted, undos) =
            (listing.interrupted_undo(&entries, &only), listing.spans_of_undos());
        let midway = listing.undone_meanwhile(&entries).into_iter();
        let midway: HashSet<_> = midway.map(|change| (change.path(), &change.before)).collect();
        let moves = moves::take_from(&mut entries);
        let mut moved: HashMap<_, _> =
            moves.iter().flat_map(Revert::moving).map(|it| (it.change.path.clone(), it)).collect();
        let foreign = unlisted::add_content(&mut entries, &undos, |it| !moved.contains_key(it));
        let mut by_path = BTreeMap::<&Path, Vec<_>>::new();
        for entry in &entries {
            entry
                .changes
                .iter()
                .for_each(|it| by_path.entry(&it.path).or_default().push((entry, it)));
        }
        let begun: HashSet<_> =
            interrupted.iter().flat_map(|it| &it.changes).map(Change::path).collect();
        let mut spellings = HashMap::<_, usize>::new();
        by_path
            .keys()
            .for_each(|it| *spellings.entry(case::folded(it.as_os_str())).or_default() += 1);
        let revert = |(&path, changes): (&&Path, &Vec<(&Entry, _)>)| {
            if let Some(revert) = moved.remove(path) {
                return revert;
            }
            let has_twin = spellings[&case::folded(path.as_os_str())] > 1;
            let mut revert = Revert::new(path, changes, has_twin.then(|| &*changes[0].0.project));
            if let [_] = changes[..]
                && midway.contains(&(path, &revert.change.before))
            {
                revert.has_changed_since = false;
            }
            let may_be_users =
                foreign.contains(path) || changes.iter().any(|(it, _)| it.is_unsure(path));
            revert.has_changed_since |= may_be_users && !revert.is_done();
            if revert.is_halfway() && begun.contains(path) {
                revert.has_changed_since = false;
            }
            if revert.change.before.is_none() && revert.change.after.is_some() {
                // A link or a file may have taken the place of a folder that the calls left alone.
                let mut above = path.ancestors().skip(1).take_while(|it| !by_path.contains_key(it));
                revert.has_changed_since |= above.any(is_in_the_way);
            }
            revert
        };
        let mut reverts: Vec<_> = by_path.iter().map(revert).collect();
        leave_only_copies(&mut reverts);
        mark_damaged(&mut reverts, objects);
        Self { entries, passed_over, lacks_calls, reverts, only, interrupted }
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

/// Marks the versions that are damaged or swept, unless the undo is about to save the same content.
fn mark_damaged(reverts: &mut [Revert], objects: &Objects) {
    let on_disk: HashSet<_> =
        reverts.iter().filter_map(|it| it.change.before.as_ref()?.hash()).collect();
    for revert in reverts {
        let wanted = revert.change.after.as_ref().and_then(Node::hash);
        if wanted.is_some_and(|hash| !on_disk.contains(&hash) && objects.get(hash).is_none()) {
            revert.left.get_or_insert(Left::Damaged);
        }
    }
}
