//! Finding how the disk differs from an index.
//!
//! A scan goes level by level. The folders of a level are listed in parallel, and only what differs
//! from the index is kept. No file is read until the caller has seen how much there is to read.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, mem};

use hookgate_platform::fs::if_present;

use super::index::{Index, Seen, Update};
use super::parallel;
use super::status::{Keep, Status};
use crate::any_path::AnyPath;
use crate::limits::on_disk;
use crate::node::{Node, Unsaved};

/// How many files are read before their updates are handed on.
const BATCH: usize = 2048;

/// A path at which a scan begins.
pub(crate) struct Start {
    pub path: PathBuf,
    /// Whether it is known to have been written, so that its stamp proves nothing.
    pub was_written: bool,
}

/// How far a scan looks into a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// At all that is in it.
    Content,
    /// At the folder alone, because nothing is to happen in it.
    Folder,
    /// Not at all. It cannot be restored.
    LeftOut,
}

/// A path that is a folder or differs from the index.
struct Found {
    path: PathBuf,
    status: Status,
    is_change: bool,
}

/// What one folder holds that is of interest.
#[derive(Default)]
struct Listed {
    found: Vec<Found>,
    gone: Vec<PathBuf>,
    hard_linked: Vec<PathBuf>,
    paths: usize,
}

/// The differences between the disk and an index.
#[derive(Default)]
pub(crate) struct Scan {
    /// What needed no reading: folders, and paths that are gone.
    updates: Vec<Update>,
    unread: Vec<Found>,
    /// Folders that have come into view. They count as indexed only once their content is.
    opened: Vec<Update>,
    /// The files that have other names too.
    pub hard_linked: Vec<PathBuf>,
    /// Whether it stopped at the limit of paths, and so is of no use.
    pub is_cut_short: bool,
}

impl Scan {
    /// Scans from `starts`. `depth` is asked about each folder just before that is listed.
    pub fn new(
        index: &Index,
        starts: impl IntoIterator<Item = Start>,
        max_paths: usize,
        mut depth: impl FnMut(&Path) -> Depth,
    ) -> io::Result<Self> {
        let (mut scan, mut level, mut paths) = (Self::default(), Vec::new(), 0);
        for start in starts {
            level.extend(scan.start_at(index, start)?);
        }
        while !level.is_empty() {
            let found = mem::take(&mut level).into_iter();
            let folders: Vec<_> = found.filter_map(|it| scan.sort(index, it, &mut depth)).collect();
            let listings = parallel::map(&folders, |folder| list(index, folder));
            for (folder, listed) in folders.into_iter().zip(listings) {
                let listed = scan.enter(index, folder, listed)?;
                listed.gone.into_iter().for_each(|path| scan.replace(index, path, None, true));
                level.extend(listed.found);
                scan.hard_linked.extend(listed.hard_linked);
                paths += listed.paths;
            }
            if paths > max_paths {
                return Ok(Self { is_cut_short: true, ..Self::default() });
            }
        }
        Ok(scan)
    }

    /// How many files are still to be read, and the room that they would take.
    pub fn unread(&self) -> (usize, u64) {
        let sizes = self.unread.iter().map(|file| on_disk(file.status.bytes_to_keep()));
        (self.unread.len(), sizes.sum())
    }

    /// The paths that may differ from the index, each with the bytes that would be kept of it.
    pub fn paths(&self) -> impl Iterator<Item = (&Path, u64)> {
        let files = self.unread.iter().map(|file| (&*file.path, file.status.bytes_to_keep()));
        files.chain(self.updates.iter().chain(&self.opened).map(|update| (&*update.path, 0)))
    }

    /// Drops what it has found at the paths that are `is_unwanted`.
    pub fn forget(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        self.unread.retain(|file| !is_unwanted(&file.path));
        self.updates.retain(|update| !is_unwanted(&update.path));
        self.opened.retain(|update| !is_unwanted(&update.path));
    }

    /// Reads as many files as fit in `room`, the smallest first, and gives all updates to `apply`.
    /// An index that has taken only the first batches is right as far as it goes. Gives the room
    /// that is left.
    pub fn read(
        mut self,
        mut room: u64,
        keep: Keep<'_>,
        mut apply: impl FnMut(Vec<Update>) -> io::Result<()>,
    ) -> io::Result<u64> {
        if self.unread().1 > room {
            self.unread.sort_by_key(|file| file.status.bytes_to_keep());
        }
        let fits = |file: &&Found| {
            let left = room.checked_sub(on_disk(file.status.bytes_to_keep()));
            left.map(|left| room = left).is_some()
        };
        let (fitting, rest) = self.unread.split_at(self.unread.iter().take_while(fits).count());
        let update = |file: &Found, seen| Update {
            path: file.path.as_path().into(),
            seen,
            is_change: file.is_change,
        };
        let unsaved = rest.iter().map(|it| update(it, Some(it.status.unsaved(Unsaved::NoRoom))));
        self.updates.extend(unsaved);
        apply(self.updates)?;
        for batch in fitting.chunks(BATCH) {
            apply(parallel::map(batch, |file| update(file, file.status.read(&file.path, keep))))?;
        }
        apply(self.opened).map(|()| room)
    }

    fn start_at(&mut self, index: &Index, start: Start) -> io::Result<Option<Found>> {
        let Start { path, was_written } = start;
        match Status::at(&path) {
            Ok(Some(status)) => {
                self.hard_linked.extend(status.has_hard_links.then(|| path.clone()));
                let differs = was_written || !is_current(index.get(&path), &status);
                Ok(differs.then_some(Found { path, status, is_change: true }))
            }
            Ok(None) => {
                self.replace(index, path, None, true);
                Ok(None)
            }
            Err(error) if is_out_of_reach(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Takes note of what was found. Gives it back if it is a folder that has to be listed.
    fn sort(
        &mut self,
        index: &Index,
        mut found: Found,
        depth: &mut impl FnMut(&Path) -> Depth,
    ) -> Option<Found> {
        if !found.status.is_folder() {
            self.remove_under(index, &found.path, true);
            self.unread.push(found);
            return None;
        }
        match depth(&found.path) {
            Depth::Content => {
                found.is_change &= !index.node(&found.path).is_some_and(Node::is_left_out);
                return Some(found);
            }
            Depth::Folder => self.updates.extend(folder_update(index, found)),
            Depth::LeftOut => self.leave_out(index, found),
        }
        None
    }

    /// Takes note of a folder, now that it is known whether it can be listed.
    fn enter(
        &mut self,
        index: &Index,
        it: Found,
        listed: io::Result<Listed>,
    ) -> io::Result<Listed> {
        match &listed {
            // What the index has of a folder that is closed stays there until it opens again.
            Err(error) if is_out_of_reach(error) && index.has_folder(&it.path) => {
                self.updates.extend(folder_update(index, it));
            }
            Err(error) if is_out_of_reach(error) => self.leave_out(index, it),
            Err(_) => return listed,
            Ok(_) if it.is_change => self.updates.extend(folder_update(index, it)),
            Ok(_) => self.opened.extend(folder_update(index, it)),
        }
        Ok(listed.unwrap_or_default())
    }

    fn leave_out(&mut self, index: &Index, folder: Found) {
        let is_change = folder.is_change && !index.has_folder(&folder.path);
        self.replace(index, folder.path, Some(folder.status.unsaved(Unsaved::LeftOut)), is_change);
    }

    /// Puts something that holds no paths at `path`.
    fn replace(&mut self, index: &Index, path: PathBuf, seen: Option<Seen>, is_change: bool) {
        if index.get(&path) != seen.as_ref() {
            self.remove_under(index, &path, is_change);
            self.updates.push(Update { path: AnyPath(path), seen, is_change });
        }
    }

    fn remove_under(&mut self, index: &Index, folder: &Path, is_change: bool) {
        let paths = index.under(folder).map(|(path, _)| AnyPath(path));
        self.updates.extend(paths.map(|path| Update { path, seen: None, is_change }));
    }
}

fn list(index: &Index, folder: &Found) -> io::Result<Listed> {
    let (known, now) = (index.listing(&folder.path), SystemTime::now());
    let (mut listed, mut names, mut still_there) = (Listed::default(), Vec::new(), 0);
    for entry in if_present(fs::read_dir(&folder.path))?.into_iter().flatten() {
        let entry = entry?;
        let Some(metadata) = if_present(entry.metadata())? else { continue };
        let (name, status) = (entry.file_name(), Status::new(&metadata, now));
        let seen = known.and_then(|known| known.get(&*name));
        if !is_current(seen, &status) {
            listed.found.push(Found { path: entry.path(), status, is_change: folder.is_change });
        }
        listed.hard_linked.extend(status.has_hard_links.then(|| entry.path()));
        still_there += usize::from(seen.is_some());
        names.push(name);
    }
    if let Some(known) = known.filter(|known| known.len() != still_there) {
        let names: HashSet<_> = names.iter().map(|name| &**name).collect();
        let gone = known.keys().filter(|&name| !names.contains(&**name));
        listed.gone.extend(gone.map(|name| folder.path.join(&**name)));
    }
    Ok(Listed { paths: names.len(), ..listed })
}

/// Whether there is no need to look further at a path. A folder's status says nothing of its files.
fn is_current(seen: Option<&Seen>, status: &Status) -> bool {
    !status.is_folder() && seen.is_some_and(|seen| seen.stamp == Some(status.stamp))
}

fn folder_update(index: &Index, folder: Found) -> Option<Update> {
    let node = Node::Folder { mode: folder.status.mode };
    (index.node(&folder.path) != Some(&node)).then_some(Update {
        path: AnyPath(folder.path),
        seen: Some(Seen { node, stamp: None }),
        is_change: folder.is_change,
    })
}

/// Whether an error is a lasting fact about a path, rather than a fault.
fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidFilename)
}
