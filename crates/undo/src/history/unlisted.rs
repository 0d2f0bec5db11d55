//! The content of an ignored folder that a call made.
//!
//! An entry has only the name of such a folder, so that filling it costs the call nothing. What is
//! in it is looked up when it is to be undone, and the time of each file tells who wrote it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use crate::any_path::AnyPath;
use crate::disk::{Depth, Index, Scan, Start, changed_at, is_rebuildable};
use crate::entry::{Change, Entry, is_folder};
use crate::limits::{MAX_NAMED_BYTES, MAX_NAMED_PATHS};
use crate::node::Node;

/// Adds the content of such folders to `entries`, which are newest first. Gives the files in them
/// that were written neither by these entries nor during one of the `undos`. Nothing in a
/// folder such as `node_modules` counts as that, since any later build writes there.
///
/// A folder that `is_wanted` refuses, or that is too large to save, is not looked into.
pub(super) fn add_content(
    entries: &mut [Entry],
    undos: &[Range<SystemTime>],
    is_wanted: impl Fn(&Path) -> bool,
) -> HashSet<AnyPath> {
    let spans: Vec<_> = entries.iter().map(Entry::span).chain(undos.iter().cloned()).collect();
    let is_ours = |path: &Path| {
        changed_at(path).is_some_and(|time| spans.iter().any(|span| span.contains(&time)))
    };
    let mut foreign = HashSet::new();
    for at in 0..entries.len() {
        let (later, [entry, ..]) = entries.split_at_mut(at) else { break };
        let folders = entry.changes.iter().filter(|it| it.makes_left_out_folder());
        let folders: Vec<_> =
            folders.map(|it| it.path.clone()).filter(|it| is_wanted(it)).collect();
        for folder in folders {
            let Some(mut content) = content_of(&folder) else { continue };
            let is_inside = |it: &&Change| it.path.starts_with(&*folder) && it.path != folder;
            let mut listed = BTreeMap::new();
            // What a later call found at a path is what this one left there.
            for change in later.iter().flat_map(|it| &it.changes).filter(is_inside) {
                listed.insert(change.path.clone(), change.before.clone());
            }
            for change in entry.changes.iter().filter(is_inside).filter(|it| it.after.is_some()) {
                listed.insert(change.path.clone(), change.after.clone());
            }
            let files = content.iter().filter(|(_, it)| !is_folder(it));
            let unlisted = files.map(|(path, _)| path).filter(|&it| !listed.contains_key(it));
            if !is_rebuildable(&folder) {
                foreign.extend(unlisted.filter(|path| !is_ours(path)).cloned());
            }

            content.extend(listed);
            for change in entry.changes.iter_mut().filter(|it| it.path.starts_with(&*folder)) {
                change.after = content.remove(&change.path).flatten();
            }
            let made = content.into_iter().filter(|(_, node)| node.is_some());
            entry.changes.extend(made.map(|(path, after)| Change { path, before: None, after }));
        }
        entry.sort_changes();
    }
    foreign
}

/// What is at and under `folder`, if it still is a folder and an undo can save all of it.
fn content_of(folder: &Path) -> Option<BTreeMap<AnyPath, Option<Node>>> {
    let start = Start { path: folder.into(), was_written: false };
    let scan = Scan::new(&Index::default(), [start], MAX_NAMED_PATHS, |_| Depth::Content).ok()?;
    if scan.unread().1 > MAX_NAMED_BYTES {
        return None;
    }
    let mut content = BTreeMap::new();
    let read = scan.read(u64::MAX, &|_, _| true, |updates| {
        content.extend(updates.into_iter().map(|it| (it.path, it.seen.map(|seen| seen.node))));
        Ok(())
    });
    (read.is_ok() && content.get(folder).is_some_and(is_folder)).then_some(content)
}
