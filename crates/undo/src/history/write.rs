//! Making the disk as an undo wants it. All that is replaced has been saved by now.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::Command;

use hookgate_platform::fs::if_present;
use hookgate_platform::posix;

use super::left::Left;
use super::revert::{Revert, is_in_the_way};
use crate::disk::Status;
use crate::entry::Change;
use crate::node::Node;
use crate::store::Objects;

/// The name of a file until it is whole. It is always the same, so that an undo that is run again
/// replaces what a killed one has left.
const DRAFT: &str = ".hookgate-undo.tmp";
/// What a folder's owner needs in order to change what is in it.
const OPEN_TO_OWNER: u32 = 0o700;

/// Carries out `reverts`, which are sorted by path, and notes in each why it is left, if it is.
/// What has to go is removed from the leaves up, and what has to come is made from the root down.
pub(super) fn all(reverts: &mut [Revert], objects: &Objects) {
    let mut parents = read_only_parents(reverts);
    each(parents.iter_mut().chain(&mut *reverts), open_folder);
    each(reverts.iter_mut().rev(), remove);
    each(reverts.iter_mut(), |revert| make(revert, objects));
    let moved: Vec<_> = reverts.iter().filter_map(|revert| revert.moved.clone()).collect();
    if !moved.is_empty() {
        // These will no longer be at their paths afterwards.
        let is_inside = |it: &&mut Revert| {
            it.moved.is_none() && moved.iter().any(|folder| it.change.path.starts_with(folder))
        };
        parents.iter_mut().chain(&mut *reverts).rev().filter(is_inside).for_each(close_folder);
        move_back(reverts);
    }
    parents.iter_mut().chain(reverts).rev().for_each(close_folder);
}

/// Renames what was moved, now that its old folder is there, and removes the folders that held it.
fn move_back(reverts: &mut [Revert]) {
    for revert in reverts.iter_mut().filter(|revert| revert.change.before.is_none()) {
        let (Some(from), to) = (&revert.moved, &*revert.change.path) else { continue };
        let is_free = to.symlink_metadata().is_err() && !to.ancestors().any(is_in_the_way);
        let moved =
            if is_free { fs::rename(from, to) } else { Err(ErrorKind::AlreadyExists.into()) };
        revert.left = moved.err().map(Left::from);
    }
    for revert in reverts.iter_mut().rev().filter(|revert| revert.left == Some(Left::NotEmpty)) {
        revert.left = remove(revert).err();
    }
}

/// Does `step` for each path that is not left or moved, and leaves those for which it fails.
fn each<'a>(
    reverts: impl Iterator<Item = &'a mut Revert>,
    step: impl Fn(&mut Revert) -> Result<(), Left>,
) {
    for revert in reverts.filter(|revert| revert.left.is_none() && revert.moved.is_none()) {
        revert.left = step(revert).err();
    }
}

/// The read-only folders that the undo writes in and does not change, as reverts that do nothing.
fn read_only_parents(reverts: &[Revert]) -> Vec<Revert> {
    let due = reverts.iter().filter(|revert| !revert.is_done());
    let mut parents: BTreeSet<_> = due.filter_map(|revert| revert.change.path.parent()).collect();
    reverts.iter().for_each(|revert| _ = parents.remove(revert.change.path()));
    let unchanged = |path: &Path| {
        let status = Status::at(path).ok()?.filter(|it| it.is_folder() && it.mode & 0o200 == 0)?;
        let node = Some(Node::Folder { mode: status.mode });
        Some(Revert::wanting(Change { path: path.into(), before: node.clone(), after: node }))
    };
    parents.into_iter().filter_map(unchanged).collect()
}

fn open_folder(revert: &mut Revert) -> Result<(), Left> {
    match revert.change.before {
        Some(Node::Folder { mode }) if mode & OPEN_TO_OWNER != OPEN_TO_OWNER => {
            Ok(posix::set_mode(&revert.change.path, mode | OPEN_TO_OWNER)?)
        }
        _ => Ok(()),
    }
}

/// Removes what is there, unless the wanted version can take its place in one step.
fn remove(revert: &mut Revert) -> Result<(), Left> {
    let Change { path, before: Some(now), after: wanted } = &revert.change else { return Ok(()) };
    if wanted.as_ref().is_some_and(|wanted| wanted.is_folder() == now.is_folder()) {
        return Ok(());
    }
    ensure_as_saved(revert)?;
    let removed = if now.is_folder() { fs::remove_dir(&**path) } else { fs::remove_file(&**path) };
    match if_present(removed) {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty && wanted.is_none() => {
            Err(Left::NotEmpty)
        }
        removed => Ok(removed.map(drop)?),
    }
}

fn make(revert: &mut Revert, objects: &Objects) -> Result<(), Left> {
    let Change { path, after: Some(wanted), .. } = &revert.change else { return Ok(()) };
    let status = Status::at(path)?;
    if status.is_some_and(|it| revert.is_done() || (it.is_folder() && wanted.is_folder())) {
        return Ok(());
    }
    if let Some(obstacle) = path.ancestors().skip(1).find(|folder| is_in_the_way(folder)) {
        return Err(Left::Failed(format!("{} is no longer a folder", obstacle.display())));
    }
    let draft = path.with_file_name(DRAFT);
    draft.parent().map_or(Ok(()), fs::create_dir_all)?;
    if wanted.is_folder() {
        return Ok(posix::creating(OPEN_TO_OWNER).1.create(&**path)?);
    }
    if_present(fs::remove_file(&draft))?;
    let made = write_draft(&draft, wanted, objects)
        .and_then(|()| ensure_as_saved(revert))
        .and_then(|()| Ok(fs::rename(&draft, &**path)?));
    made.inspect_err(|_| _ = fs::remove_file(&draft))
}

fn write_draft(draft: &Path, node: &Node, objects: &Objects) -> Result<(), Left> {
    match node {
        Node::File { sha256, mode } => {
            let content = objects.get(*sha256).ok_or(Left::Damaged)?;
            posix::creating(0o600)
                .0
                .write(true)
                .create_new(true)
                .open(draft)?
                .write_all(&content)?;
            Ok(posix::set_mode(draft, *mode)?)
        }
        Node::Link { target } => Ok(posix::symlink(target, draft)?),
        Node::Pipe { mode } => {
            // The standard library cannot make one.
            if !Command::new("mkfifo").arg(draft).output()?.status.success() {
                return Err(Left::Failed("`mkfifo` could not make it".into()));
            }
            Ok(posix::set_mode(draft, *mode)?)
        }
        Node::Folder { .. } | Node::Unsaved { .. } => Err(Left::Damaged),
    }
}

/// Gives a folder the mode that is wanted, or its own again if it stays.
fn close_folder(revert: &mut Revert) {
    let Change { path, before: now, after: wanted } = &revert.change;
    let node = if revert.left.is_some() { now } else { wanted };
    let Some(Node::Folder { mode }) = node else { return };
    let differs = |status: &Status| status.is_folder() && status.mode != *mode;
    let set = Status::at(path).and_then(|status| match status.filter(differs) {
        Some(_) => posix::set_mode(path, *mode),
        None => Ok(()),
    });
    if let Err(error) = set {
        revert.left.get_or_insert(error.into());
    }
}

/// Fails if something is at the path that was written after it was saved a moment ago.
fn ensure_as_saved(revert: &Revert) -> Result<(), Left> {
    let is_same = |now: Status, saved: Status| {
        // Removing one name of a file changes the time of its status under the others.
        now.stamp == saved.stamp || (saved.has_hard_links && now.stamp[..2] == saved.stamp[..2])
    };
    match Status::at(&revert.change.path)? {
        Some(now) if !revert.status.is_some_and(|saved| is_same(now, saved)) => {
            Err(io::Error::other("it changed during the undo").into())
        }
        _ => Ok(()),
    }
}
