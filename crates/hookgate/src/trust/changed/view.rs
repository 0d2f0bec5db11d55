//! A temporary folder in which paths of the workspace have their approved content.
//!
//! It repeats full paths: `/work/app/guard.sh` is `VIEW/work/app/guard.sh`. In each folder that it
//! makes, whatever was not approved stands for the workspace's own, so that data files, packages and
//! unpinned helpers are still found. What a hook creates in such a folder is passed on to the
//! workspace when the view is dropped.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hookgate_platform::fs::{create_private_dir, remove_older_than, resolve};
use hookgate_platform::posix::symlink;
use hookgate_platform::process::Mount;
use tempfile::TempDir;

use super::{Change, Changes};

/// How long the view of a background hook is kept.
const KEPT: Duration = Duration::from_secs(24 * 3600);

/// The approved content of some paths, with the rest of their folders around it.
#[derive(Debug)]
pub(super) struct View {
    dir: TempDir,
    /// The folders of the workspace that it has one of its own for.
    folders: Vec<PathBuf>,
    /// The paths that it has made something of its own for, or has left out on purpose.
    own: BTreeSet<PathBuf>,
    is_kept: AtomicBool,
}

/// What a view is made from.
#[derive(Clone, Copy)]
pub(super) struct Content<'a> {
    /// What it has to have at each path.
    pub paths: &'a Changes,
    /// The stored copies of the approved files.
    pub files: &'a Path,
}

/// Makes the view's stand-in for an entry of the workspace, at the given path.
type AddNeighbour<'a> = dyn FnMut(&DirEntry, &Path) -> io::Result<()> + 'a;

impl View {
    /// A view, and the mounts that put it in the place of the workspace's own paths.
    pub fn for_mounting(parent: &Path, content: Content<'_>) -> io::Result<(Self, Vec<Mount>)> {
        let (mut view, mut mounts) = (Self::new(parent)?, Vec::new());
        let points = content.paths.iter().map(|(path, change)| mount_point(path, change));
        let mut points = Vec::from_iter(points.collect::<BTreeSet<_>>());
        points.dedup_by(|inner, outer| inner.starts_with(outer));
        for point in points {
            view.add(point, content, &mut |entry, target| {
                let kind = entry.file_type()?;
                if kind.is_symlink() {
                    return symlink(&fs::read_link(entry.path())?, target);
                }
                mounts.push(Mount { source: entry.path(), target: target.into() });
                if kind.is_dir() { fs::create_dir(target) } else { File::create(target).map(drop) }
            })?;
            mounts.push(Mount { source: view.path(point), target: point.into() });
        }
        Ok((view, mounts))
    }

    /// A view of the folders `tops` that is used where it is, with links into the workspace.
    pub fn of_links(parent: &Path, content: Content<'_>, tops: &[&Path]) -> io::Result<Self> {
        let (mut view, mut tops) = (Self::new(parent)?, tops.to_vec());
        tops.sort();
        tops.dedup_by(|inner, outer| inner.starts_with(outer));
        for top in tops {
            view.add(top, content, &mut |entry, link| match entry.file_name() == ".git" {
                // Git would take the view for a checkout in which every file has become a link.
                true => {
                    fs::write(link, format!("gitdir: {}", link.with_extension("none").display()))
                }
                false => symlink(&entry.path(), link),
            })?;
        }
        Ok(view)
    }

    fn new(parent: &Path) -> io::Result<Self> {
        create_private_dir(parent)?;
        remove_older_than(parent, KEPT);
        let dir = tempfile::Builder::new().prefix("").tempdir_in(parent)?;
        Ok(Self { dir, folders: Vec::new(), own: BTreeSet::new(), is_kept: false.into() })
    }

    /// Where the view has `path`.
    pub fn path(&self, path: &Path) -> PathBuf {
        let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
        self.dir.path().components().chain(names).collect()
    }

    /// Keeps the view for a command that outlives this event.
    pub fn keep(&self) {
        self.is_kept.store(true, Ordering::Relaxed);
    }

    fn add(&mut self, path: &Path, content: Content, link: &mut AddNeighbour) -> io::Result<()> {
        let here = self.path(path);
        here.parent().map_or(Ok(()), fs::create_dir_all)?;
        self.own.insert(path.into());
        let inside = content.paths.range(path.to_owned()..);
        let children: BTreeSet<_> = (inside.map_while(|(it, _)| it.strip_prefix(path).ok()))
            .filter_map(|rest| Some(path.join(rest.components().next()?)))
            .collect();
        match content.paths.get(path).filter(|_| children.is_empty()) {
            // A copy, since a hook may write to it.
            Some(Change::File(name)) => fs::copy(content.files.join(name), here).map(drop),
            Some(Change::Link(target)) => symlink(target, &here),
            Some(Change::New) => Ok(()),
            None => {
                fs::create_dir(here)?;
                self.folders.push(path.into());
                children.iter().try_for_each(|child| self.add(child, content, link))?;
                for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                    if !children.contains(&entry.path()) {
                        let stand_in = self.path(&entry.path());
                        link(&entry, &stand_in)?;
                        // A link that a hook replaces with a file counts as created.
                        self.own.extend((!stand_in.is_symlink()).then(|| entry.path()));
                    }
                }
                Ok(())
            }
        }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        for folder in &self.folders {
            for entry in fs::read_dir(self.path(folder)).into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                if !self.own.contains(&path) && entry.file_name() != "__pycache__" {
                    _ = copy_tree(&entry, &path);
                }
            }
        }
        self.dir.disable_cleanup(*self.is_kept.get_mut());
    }
}

/// What a mount has to cover: an edited file itself, and else the nearest folder that exists.
fn mount_point<'a>(path: &'a Path, change: &Change) -> &'a Path {
    let is_real = |path: &Path| resolve(path) == path;
    if matches!(change, Change::File(_)) && path.is_file() && is_real(path) {
        return path;
    }
    path.ancestors().skip(1).find(|folder| folder.is_dir() && is_real(folder)).unwrap_or(path)
}

/// Copies a file or a folder, without its links.
fn copy_tree(entry: &DirEntry, to: &Path) -> io::Result<()> {
    let kind = entry.file_type()?;
    if kind.is_dir() {
        fs::create_dir_all(to)?;
        for inner in fs::read_dir(entry.path())?.flatten() {
            copy_tree(&inner, &to.join(inner.file_name()))?;
        }
    } else if kind.is_file() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(entry.path(), to)?;
    }
    Ok(())
}
