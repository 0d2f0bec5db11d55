//! Mount namespaces and Landlock. Both are entered by the child, between `fork` and `exec`.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use landlock::{
    AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError,
};
use rustix::fs::{Mode, OFlags, open};
use rustix::mount::{MountPropagationFlags, mount_bind_recursive, mount_change};
use rustix::process::{chdir, getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::Mount;

#[derive(Debug, Clone)]
pub(super) enum Isolation {
    Mounts(Arc<Namespace>),
    Landlock(Arc<RulesetCreated>),
}

impl Isolation {
    pub fn mounting(mounts: &[Mount]) -> io::Result<Self> {
        let pair = |mount: &Mount| Ok([c_path(&mount.source)?, c_path(&mount.target)?]);
        let mounts = mounts.iter().map(pair).collect::<io::Result<_>>()?;
        let [user_map, group_map] =
            [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1"));
        Ok(Self::Mounts(Namespace { mounts, user_map, group_map }.into()))
    }

    pub fn refusing(paths: &[PathBuf]) -> io::Result<Self> {
        let ruleset = allow_all_but(paths).map_err(|_| io::Error::other("it has no Landlock"))?;
        Ok(Self::Landlock(ruleset.into()))
    }

    pub fn apply(&self, mut command: Command) -> Command {
        let isolation = self.clone();
        let folder = command.get_current_dir().and_then(|folder| c_path(folder).ok());
        let enter = move || match &isolation {
            Self::Mounts(namespace) => Ok(namespace.enter(folder.as_deref())?),
            Self::Landlock(ruleset) => match ruleset.try_clone()?.restrict_self() {
                Ok(_) => Ok(()),
                Err(_) => Err(io::Error::last_os_error()),
            },
        };
        // SAFETY: `enter` only makes system calls. It neither allocates nor takes a lock.
        unsafe { command.pre_exec(enter) };
        command
    }
}

/// All that it takes to enter a new mount namespace, prepared so that doing so allocates nothing.
#[derive(Debug)]
pub(super) struct Namespace {
    mounts: Vec<[CString; 2]>,
    user_map: String,
    group_map: String,
}

impl Namespace {
    fn enter(&self, folder: Option<&CStr>) -> rustix::io::Result<()> {
        // SAFETY: only unsharing the table of descriptors is unsound, and that is not asked for.
        let unshare = |flags| unsafe { unshare_unsafe(flags) };
        // Anyone but root needs a user namespace too, and keeps their ids in it.
        if geteuid().is_root() {
            unshare(UnshareFlags::NEWNS)?;
        } else {
            unshare(UnshareFlags::NEWUSER | UnshareFlags::NEWNS)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &self.user_map)?;
            write(c"/proc/self/gid_map", &self.group_map)?;
        }
        // Without this, the mounts would spread to the namespace that this one came from.
        mount_change(c"/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
        for [source, target] in &self.mounts {
            mount_bind_recursive(source.as_c_str(), target.as_c_str())?;
        }
        // A mount may now cover the working folder.
        folder.map_or(Ok(()), chdir)
    }
}

fn write(file: &CStr, text: &str) -> rustix::io::Result<()> {
    let file = open(file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(file, text.as_bytes()).map(drop)
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

/// A ruleset that denies reading and running `paths`. Landlock has only allow rules, so this allows
/// every other entry of each folder above them.
fn allow_all_but(paths: &[PathBuf]) -> Result<RulesetCreated, RulesetError> {
    let on_files = AccessFs::ReadFile | AccessFs::Execute;
    // Without `Refer`, no file could be moved to another folder.
    let on_folders = on_files | AccessFs::Refer;
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let mut ruleset = strict.handle_access(on_folders)?.create()?;

    // A rule holds for an inode under all of its names, so hard links are left out as well.
    let inode = |metadata: &fs::Metadata| (metadata.dev(), metadata.ino());
    let on_the_way = paths.iter().flat_map(|path| path.ancestors()).flat_map(fs::metadata);
    let left_out: BTreeSet<_> = on_the_way.map(|metadata| inode(&metadata)).collect();

    let folders: BTreeSet<_> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    for entry in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let Ok(file) = open(entry.path(), flags, Mode::empty()).map(fs::File::from) else {
            continue;
        };
        if let Some(metadata) = file.metadata().ok().filter(|it| !left_out.contains(&inode(it))) {
            let access = if metadata.is_dir() { on_folders } else { on_files };
            // If the rule cannot be added, as for a file just deleted, the entry stays denied.
            _ = (&mut ruleset).add_rule(PathBeneath::new(file, access));
        }
    }
    Ok(ruleset)
}
