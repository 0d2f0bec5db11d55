//! Bringing a project's index up to date: from a watcher where that has seen everything, and else
//! by walking the whole project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, mem};

use hookgate_platform::watch::Watcher;

use super::data_folders::DataFolders;
use super::ledger::{Ledger, Record, State};
use super::shortfall::Shortfall;
use crate::disk::{Depth, Ignores, Index, Scan, Start, Status, Update, case, is_generated};
use crate::limits::MAX_PROJECT_PATHS;
use crate::node::{Node, Stamp, Unsaved};
use crate::store::Saver;

/// The user is told of a copy that takes this long and is at least this large.
const SLOW_COPY: (Duration, u64) = (Duration::from_secs(2), 8 << 20);

/// Why the index is brought up to date. That decides when an edit of `.gitignore` takes effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To save what a call may change. Folders that are no longer ignored come into view.
    Save,
    /// To see what open calls have changed, in the folders that were in view when they began.
    Compare,
}

#[derive(Debug)]
pub(super) struct Tracker {
    root: PathBuf,
    /// hookgate's own folder, which is left out.
    hookgate: PathBuf,
    ignores: Ignores,
    pub data: DataFolders,
    /// Whether to start a watcher at the next walk.
    wants_watcher: bool,
    watcher: Option<Watcher>,
    /// The root's stamp, as long as the watcher has seen all that has happened since a walk.
    watched_root: Option<Stamp>,
    /// A write through one name of a file shows under that name only, so these are always looked at.
    hard_linked: BTreeSet<PathBuf>,
    /// Whether there is something that only a walk to [save](Purpose::Save) can catch up on.
    is_behind: bool,
    /// How many files a slow copy had and how long it took, until the user is told.
    pub slow_copy: Option<(usize, Duration)>,
}

impl Tracker {
    pub fn new(root: &Path, hookgate: &Path, wants_watcher: bool) -> Self {
        Self {
            root: root.into(),
            hookgate: hookgate.into(),
            ignores: Ignores::new(root),
            data: DataFolders::default(),
            wants_watcher,
            watcher: None,
            watched_root: None,
            hard_linked: BTreeSet::new(),
            is_behind: false,
            slow_copy: None,
        }
    }

    /// Has the next update walk the project and ask git again, whatever the watcher says.
    pub fn distrust(&mut self) {
        self.watched_root = None;
        self.ignores.expire_tracked();
        self.data = DataFolders::default();
    }

    /// Gives the watches back to the system, while the project is not indexed.
    pub fn rest(&mut self) {
        self.wants_watcher |= self.watcher.take().is_some();
    }

    /// Updates the index, saving at most `room` bytes. `named` are looked at in any case.
    pub fn update<'a>(
        &mut self,
        ledger: &mut Ledger,
        purpose: Purpose,
        named: impl Iterator<Item = &'a Path>,
        saver: &Saver,
        room: u64,
    ) -> io::Result<()> {
        let (started, root) = (Instant::now(), Status::at(&self.root)?.map(|it| it.stamp));
        self.is_behind |= purpose == Purpose::Save && self.ignores.tracks_new_folder();
        let written = self.take_written(root, purpose);
        let starts = written.map(|written| self.starts(&ledger.state.index, written, named));
        let partial = starts.map(|starts| self.scan(ledger, purpose, starts, room)).transpose()?;
        let partial = partial.filter(|scan| self.is_enough(scan));
        let is_walk = partial.is_none();
        let mut scan = partial.map_or_else(|| self.walk(ledger, purpose, room), Ok)?;
        let mut given_up = self.limit_data(&mut scan, &ledger.state, room);

        let (files, bytes) = scan.unread();
        if scan.is_cut_short || (purpose == Purpose::Save && bytes > room) {
            return Err(io::Error::other(Shortfall::TooLarge));
        }
        let keep = |hash, content: &[u8]| saver.keep(hash, content);
        scan.read(room, &keep, |updates| {
            if !ledger.state.has_running_call() {
                given_up.extend(self.data.disturbed(&updates, &ledger.state.index));
            }
            commit(ledger, updates, saver)
        })?;
        self.data.excused.clear();
        // An index that had only part of a folder would take the rest for new files later.
        let given_up = given_up.into_iter().map(|path| Start { path, was_written: false });
        let left_out = Scan::new(&ledger.state.index, given_up, usize::MAX, |_| Depth::LeftOut)?;
        left_out.read(room, &keep, |updates| commit(ledger, updates, saver))?;

        self.is_behind |= bytes > room || saver.check().is_err();
        if purpose == Purpose::Save && started.elapsed() > SLOW_COPY.0 && bytes > SLOW_COPY.1 {
            self.slow_copy = Some((files, started.elapsed()));
        }
        if let Some(watcher) = self.watcher.as_mut().filter(|_| is_walk) {
            watcher.retain(|folder| ledger.state.index.has_folder(folder));
        }
        self.watched_root = root;
        Ok(())
    }

    /// Keeps `scan` from adding to the ignored folders that have grown too large, and gives those.
    /// For running calls, what the index has of them is still compared.
    fn limit_data(&mut self, scan: &mut Scan, state: &State, room: u64) -> BTreeSet<PathBuf> {
        let outgrown = self.data.outgrown(scan, room);
        if !outgrown.is_empty() {
            scan.forget(|path| {
                path.ancestors().skip(1).any(|it| outgrown.contains(it))
                    && !(state.has_running_call() && state.index.get(path).is_some())
            });
        }
        outgrown
    }

    /// The paths that were written since the last update, or `None` if it takes a walk to know.
    /// `root` is the root's stamp now.
    fn take_written(&mut self, root: Option<Stamp>, purpose: Purpose) -> Option<BTreeSet<PathBuf>> {
        // It is set again only by an update that succeeds, so a failure leads to a walk.
        let was_watched = self.watched_root.take().is_some_and(|watched| Some(watched) == root);
        let written = self.watcher.as_mut()?.take_changes()?;
        (was_watched && !(self.is_behind && purpose == Purpose::Save)).then_some(written)
    }

    /// Whether a scan of the written paths has found all changes. If it has found a new hard link,
    /// the file's other name may be anywhere in the project.
    fn is_enough(&self, scan: &Scan) -> bool {
        self.watcher.is_some() && scan.hard_linked.iter().all(|it| self.hard_linked.contains(it))
    }

    fn walk(&mut self, ledger: &Ledger, purpose: Purpose, room: u64) -> io::Result<Scan> {
        // A watcher names a file as its writer spelled it, which may not be how its folder lists it.
        if mem::take(&mut self.wants_watcher) && !case::is_ignored_in(&self.root) {
            self.watcher = Watcher::new();
        }
        self.is_behind &= purpose != Purpose::Save;
        let root = Start { path: self.root.clone(), was_written: false };
        let mut scan = self.scan(ledger, purpose, vec![root], room)?;
        self.hard_linked = mem::take(&mut scan.hard_linked).into_iter().collect();
        Ok(scan)
    }

    /// Where to look, given the paths that the watcher saw `written`. None lies under another.
    fn starts<'a>(
        &self,
        index: &Index,
        written: BTreeSet<PathBuf>,
        named: impl Iterator<Item = &'a Path>,
    ) -> Vec<Start> {
        let with_new_rules = written.iter().filter(|path| path.ends_with(".gitignore"));
        let mut paths: BTreeSet<&Path> = with_new_rules.filter_map(|path| path.parent()).collect();
        paths.extend(written.iter().chain(&self.hard_linked).map(PathBuf::as_path));
        named.filter(|path| !index.has_folder(path)).for_each(|path| _ = paths.insert(path));

        let mut starts: Vec<Start> = Vec::new();
        for path in paths {
            let is_in_view =
                path == self.root || path.parent().is_some_and(|it| index.has_folder(it));
            if is_in_view && !starts.last().is_some_and(|last| path.starts_with(&last.path)) {
                starts.push(Start { path: path.into(), was_written: written.contains(path) });
            }
        }
        starts
    }

    fn scan(
        &mut self,
        ledger: &Ledger,
        purpose: Purpose,
        starts: Vec<Start>,
        room: u64,
    ) -> io::Result<Scan> {
        let (index, is_saving) = (&ledger.state.index, purpose == Purpose::Save);
        let may_drop = is_saving && !ledger.state.running().any(|call| call.follows_index);
        self.ignores.expire_rules();
        let max_paths = if is_saving { MAX_PROJECT_PATHS } else { usize::MAX };
        Scan::new(index, starts, max_paths, |folder| {
            let is_wanted = self.wants(folder, room);
            let enters = match index.node(folder) {
                Some(Node::Folder { .. }) if !may_drop => true,
                Some(node) if node.is_left_out() && !is_saving => false,
                _ => is_wanted,
            };
            self.is_behind |= enters != is_wanted;
            // The watch comes before the listing, so nothing falls between the two. Out of watches
            // or on a network, there is no watcher from here on.
            self.watcher.take_if(|watcher| enters && watcher.add(folder).is_err());
            if enters { Depth::Content } else { Depth::LeftOut }
        })
    }

    /// Whether `folder` should be indexed.
    fn wants(&mut self, folder: &Path, room: u64) -> bool {
        if folder == self.root {
            true
        } else if folder.ends_with(".git") || folder == self.hookgate {
            false
        } else if folder.parent().is_some_and(|it| self.data.around(it).is_some()) {
            !is_generated(folder)
        } else if self.ignores.leaves_out(folder) {
            self.data.covers(folder, room)
        } else {
            self.data.remove(folder);
            true
        }
    }
}

/// Stores the updates that say something new.
fn commit(ledger: &mut Ledger, mut updates: Vec<Update>, saver: &Saver) -> io::Result<()> {
    // A file for which there was no room is tried again at the next walk.
    for seen in updates.iter_mut().filter_map(|update| update.seen.as_mut()) {
        seen.stamp.take_if(|_| seen.node.unsaved() == Some(Unsaved::NoRoom));
    }
    updates.retain(|update| ledger.state.index.get(&update.path) != update.seen.as_ref());
    ledger.commit(updates.into_iter().map(Record::Seen).collect()).map(|bytes| saver.count(bytes))
}
