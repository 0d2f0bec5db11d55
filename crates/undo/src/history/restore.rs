//! Carrying out an undo, such that nothing is lost wherever it is killed.
//!
//! 1. All that will be replaced is saved, and the undo's own entry is written, as unfinished.
//! 2. What has to go is removed, from the leaves up.
//! 3. What has to come is made, from the root down. A file takes its place in one rename.
//! 4. Folders get their modes, and the entry is written again, as finished.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookgate_platform::fs::if_present;
use hookgate_platform::posix;

use super::error::Error;
use super::rollback::{Left, Revert, Rollback, is_in_the_way};
use crate::disk::Status;
use crate::entry::{Change, Entry, Label};
use crate::node::Node;
use crate::record::Work;
use crate::store::Objects;

/// The name of a file until it is whole. It is always the same, so that an undo that is run again
/// replaces what a killed one has left.
const DRAFT: &str = ".hookgate-undo.tmp";
/// What a folder's owner needs in order to change what is in it.
const OPEN_TO_OWNER: u32 = 0o700;

/// What an undo did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Its own entry, by whose id it can be taken back.
    pub entry: Entry,
    /// The paths that it left as they were.
    pub left: Vec<(PathBuf, Left)>,
}

pub(super) fn run(
    mut rollback: Rollback,
    force: bool,
    agent: &str,
    work: &mut Work<'_>,
    objects: &Objects,
) -> Result<Outcome, Error> {
    save_and_check(&mut rollback.reverts, force, work, objects)?;
    let mut entry = entry_of(&rollback, agent, &work.place.root);
    work.saver.count(work.project.save(&entry)?);
    work.close(&entry.undoes)?;

    let mut reverts = rollback.reverts;
    each(reverts.iter_mut(), open_folder);
    each(reverts.iter_mut().rev(), remove);
    each(reverts.iter_mut(), |revert| make(revert, objects));
    reverts.iter_mut().rev().for_each(close_folder);

    let left = reverts.into_iter().filter_map(|it| Some((it.change.path.0, it.left?)));
    let left: BTreeMap<_, _> = left.collect();
    // After a failure it stays unfinished and whole, so that running it again goes on from here.
    entry.finished = !left.values().any(|left| matches!(left, Left::Failed(_)));
    entry.changes.retain(|it| left.get(it.path()).is_none_or(|it| matches!(it, Left::Failed(_))));
    entry.ended = SystemTime::now();
    work.project.save(&entry)?;
    work.claim(&entry.changes)?;
    Ok(Outcome { entry, left: left.into_iter().collect() })
}

/// Saves what is at each path now, and stops if that is someone else's work.
fn save_and_check(
    reverts: &mut [Revert],
    force: bool,
    work: &Work<'_>,
    objects: &Objects,
) -> Result<(), Error> {
    for revert in &mut *reverts {
        // The user may have taken their time over the question.
        let planned = revert.change.before.clone();
        revert.look(&|hash, content| work.saver.keep(hash, content));
        revert.has_changed_since |= revert.change.before != planned && !revert.is_done();
    }
    work.saver.check()?;
    for revert in reverts.iter_mut().filter(|revert| !revert.is_done()) {
        let wanted = revert.change.after.as_ref().and_then(Node::hash);
        if wanted.is_some_and(|hash| objects.get(hash).is_none()) {
            revert.left.get_or_insert(Left::Damaged);
        }
    }
    let conflicts = || reverts.iter().filter(|revert| revert.is_in_conflict());
    if !force && conflicts().next().is_some() {
        return Err(Error::ChangedSince(conflicts().map(|it| it.change.path().into()).collect()));
    }
    // The user's own work is worth waiting for the disk.
    let mut overwritten = conflicts().filter_map(|revert| revert.change.before.as_ref()?.hash());
    Ok(overwritten.try_for_each(|hash| objects.flush(hash))?)
}

/// The undo's entry. If it has been begun before, what it replaced then is still part of it.
fn entry_of(rollback: &Rollback, agent: &str, root: &Path) -> Entry {
    let Rollback { entries, reverts, only, interrupted } = rollback;
    let begun = interrupted.iter().flat_map(|entry| &entry.changes);
    let begun: BTreeMap<_, _> = begun.map(|change| (change.path(), change)).collect();
    let change_of = |revert: &Revert| {
        let earlier =
            begun.get(revert.change.path()).filter(|_| revert.is_done() || revert.is_halfway());
        Change::clone(earlier.unwrap_or(&&revert.change))
    };
    let changes = reverts.iter().filter(|revert| revert.left.is_none()).map(change_of);
    let changes = changes.filter(|change| change.before != change.after).collect();

    let new_id = || format!("{:010x}", fastrand::u64(..1 << 40));
    let label = Label {
        id: interrupted.as_ref().map_or_else(new_id, |entry| entry.label.id.clone()),
        agent: agent.into(),
        tool: "undo".into(),
        summary: match &entries[..] {
            [entry] => format!("undo {}", entry.label.id),
            _ => format!("undo of {} calls", entries.len()),
        },
    };
    Entry {
        undoes: entries.iter().map(|entry| entry.label.id.clone()).collect(),
        only: only.clone(),
        ..Entry::new(label, root, SystemTime::now(), changes)
    }
}

/// Does `step` for each path that is not left, and leaves those for which it fails.
fn each<'a>(
    reverts: impl Iterator<Item = &'a mut Revert>,
    step: impl Fn(&mut Revert) -> Result<(), Left>,
) {
    for revert in reverts.filter(|revert| revert.left.is_none()) {
        revert.left = step(revert).err();
    }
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
    // Where letter case is ignored, removing `A.txt` has just removed an `a.txt` that looked done.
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
