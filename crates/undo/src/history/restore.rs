//! Carrying out an undo, such that nothing is lost wherever it is killed.
//!
//! First all that will be replaced is saved, and the undo's own entry is written, as unfinished.
//! Only then is the project touched. At the end the entry is written again, as finished.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookgate_core::id;
use hookgate_platform::posix;

use super::error::Error;
use super::left::Left;
use super::revert::Revert;
use super::rollback::Rollback;
use super::write;
use crate::disk::{Keep, Status};
use crate::entry::{Change, Entry, Label};
use crate::node::{Node, Unsaved};
use crate::record::Work;
use crate::store::Objects;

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
    let were_open = work.close_for_undo(&entry.undoes)?;

    let mut reverts = rollback.reverts;
    write::all(&mut reverts, objects);

    let left = reverts.into_iter().filter_map(|it| Some((it.change.path.0, it.left?)));
    let left: BTreeMap<_, _> = left.collect();
    // After a failure it stays unfinished and whole, so that running it again goes on from here.
    entry.finished = !left.values().any(Left::can_be_cured);
    entry.changes.retain(|it| left.get(it.path()).is_none_or(Left::can_be_cured));
    entry.ended = SystemTime::now();
    work.project.save(&entry)?;
    work.claim(&entry.changes)?;
    work.reopen(were_open)?;
    if left.values().any(|left| *left == Left::Damaged) {
        work.report_damage()?;
    }
    Ok(Outcome { entry, left: left.into_iter().collect() })
}

/// Saves what is at each path now, and stops if that is someone else's work.
fn save_and_check(
    reverts: &mut [Revert],
    force: bool,
    work: &Work<'_>,
    objects: &Objects,
) -> Result<(), Error> {
    let keep = |hash, content: &[u8]| work.saver.keep(hash, content);
    for revert in &mut *reverts {
        // The user may have taken their time over the question.
        let planned = revert.change.before.clone();
        revert.look(&keep);
        revert.has_changed_since |= revert.change.before != planned && !revert.is_done();
        if revert.is_unreadable() && revert.left.is_none() && (force || !revert.has_changed_since) {
            _ = look_despite_mode(revert, &keep);
            if revert.is_unreadable() {
                revert.left =
                    Some(Left::unsaveable(Unsaved::Unreadable, revert.change.after.is_some()));
            }
        }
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

/// Saves a file that its owner may not read, as after `chmod 000`.
fn look_despite_mode(revert: &mut Revert, keep: Keep<'_>) -> io::Result<()> {
    let (path, closed) = (revert.change.path.clone(), revert.status.map_or(0, |it| it.mode));
    posix::set_mode(&path, closed | 0o400)?;
    revert.look(keep);
    if let Some(Node::File { mode, .. }) = &mut revert.change.before {
        *mode = closed;
    }
    posix::set_mode(&path, closed)?;
    revert.status = Status::at(&path)?;
    Ok(())
}

/// The undo's entry. If it has been begun before, what it replaced then is still part of it.
fn entry_of(rollback: &Rollback, agent: &str, root: &Path) -> Entry {
    let Rollback { entries, reverts, only, interrupted, .. } = rollback;
    let begun = interrupted.iter().flat_map(|entry| &entry.changes);
    let begun: BTreeMap<_, _> = begun.map(|change| (change.path(), change)).collect();
    let change_of = |revert: &Revert| {
        let earlier =
            begun.get(revert.change.path()).filter(|_| revert.is_done() || revert.is_halfway());
        // What could not be saved was not replaced then: the user has moved it away.
        let earlier = earlier.filter(|it| it.before.as_ref().and_then(Node::unsaved).is_none());
        Change::clone(earlier.unwrap_or(&&revert.change))
    };
    let changes =
        reverts.iter().filter(|it| it.left.as_ref().is_none_or(Left::can_be_cured)).map(change_of);
    let changes = changes.filter(|change| change.before != change.after).collect();

    let label = Label {
        id: interrupted.as_ref().map_or_else(id::random, |entry| entry.label.id.clone()),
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
