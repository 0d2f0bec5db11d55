//! An ignored folder that a call has renamed to a name that is covered, as in `mv data data.old`.
//!
//! Its content was not known before the call, but has now been saved under the new name. So the
//! entry can list that content as deleted from the old place, just as for any other folder.

use std::collections::{BTreeMap, HashMap};

use super::open::Versions;
use crate::any_path::AnyPath;
use crate::disk::Status;
use crate::entry::is_folder;
use crate::node::Node;

/// Adds what such folders held to a call's `versions`, and gives their old paths. Only a
/// new path that `is_indexed` counts, since the content of any other has not been saved.
pub(super) fn fill_in(
    versions: &mut BTreeMap<AnyPath, Versions>,
    is_indexed: impl Fn(&AnyPath) -> bool,
) -> Vec<AnyPath> {
    let gone = versions.iter().filter(|(_, (before, after))| before != after);
    let gone = gone.filter_map(|(path, (before, _))| {
        let identity @ [_, birth] = before.as_ref().filter(|it| it.is_left_out())?.identity()?;
        // Without a time of birth, a new folder that reuses the inode would look the same.
        (birth != 0).then_some((identity, path))
    });
    let gone: HashMap<_, _> = gone.collect();
    if gone.is_empty() {
        return Vec::new();
    }

    let made =
        versions.iter().filter(|(_, (before, after))| is_folder(after) && !is_folder(before));
    let (mut old_paths, mut content) = (Vec::new(), Vec::new());
    for (new, _) in made.filter(|(new, _)| is_indexed(new)) {
        let status = Status::at(new).ok().flatten();
        let Some(&old) = status.and_then(|it| gone.get(&it.stamp[..2])) else { continue };
        content.extend(
            versions
                .range::<AnyPath, _>(new..)
                .map_while(|(path, (_, after))| Some((path.moved(new, old)?, after.clone()))),
        );
        old_paths.push(old.clone());
    }
    for (path, before) in content {
        // A file that the call named has its own, earlier version.
        let known = &mut versions.entry(path).or_default().0;
        if known.as_ref().is_none_or(Node::is_left_out) {
            *known = before;
        }
    }
    old_paths
}
