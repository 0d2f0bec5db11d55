//! The POSIX features that undo and the modules' Node API need, with approximations for Windows.

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::SystemTime;

/// The signals that programs send to each other, with their numbers.
pub fn signals() -> [(&'static str, i32); 12] {
    let [bus, user1, user2] = cfg_select! {
        unix => { [libc::SIGBUS, libc::SIGUSR1, libc::SIGUSR2] }
        _ => { [7, 10, 12] }
    };
    [
        ("SIGHUP", 1),
        ("SIGINT", 2),
        ("SIGQUIT", 3),
        ("SIGILL", 4),
        ("SIGABRT", 6),
        ("SIGBUS", bus),
        ("SIGKILL", 9),
        ("SIGUSR1", user1),
        ("SIGSEGV", 11),
        ("SIGUSR2", user2),
        ("SIGPIPE", 13),
        ("SIGTERM", 15),
    ]
}

/// The number of the signal that ended a process.
pub fn signal_of(status: ExitStatus) -> Option<i32> {
    cfg_select! {
        unix => { std::os::unix::process::ExitStatusExt::signal(&status) }
        _ => { _ = status; None }
    }
}

/// The name of an error, such as `ENOENT`.
pub fn error_code(error: &io::Error) -> &'static str {
    #[cfg(unix)]
    match error.raw_os_error() {
        Some(libc::EPERM) => return "EPERM",
        Some(libc::ESRCH) => return "ESRCH",
        Some(libc::ELOOP) => return "ELOOP",
        _ => {}
    }
    match error.kind() {
        ErrorKind::NotFound => "ENOENT",
        ErrorKind::PermissionDenied => "EACCES",
        ErrorKind::AlreadyExists => "EEXIST",
        ErrorKind::NotADirectory => "ENOTDIR",
        ErrorKind::IsADirectory => "EISDIR",
        ErrorKind::DirectoryNotEmpty => "ENOTEMPTY",
        ErrorKind::ReadOnlyFilesystem => "EROFS",
        ErrorKind::StorageFull => "ENOSPC",
        ErrorKind::CrossesDevices => "EXDEV",
        ErrorKind::InvalidFilename => "ENAMETOOLONG",
        ErrorKind::ArgumentListTooLong => "E2BIG",
        ErrorKind::InvalidInput => "EINVAL",
        ErrorKind::BrokenPipe => "EPIPE",
        _ => "EIO",
    }
}

/// A file's mode, and when its status last changed.
pub fn status(metadata: &Metadata) -> (u32, io::Result<SystemTime>) {
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            let since = std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            (metadata.mode(), Ok(SystemTime::UNIX_EPOCH + since))
        }
        _ => { (if metadata.permissions().readonly() { 0o444 } else { 0o666 }, metadata.modified()) }
    }
}

/// How many hard links a file has. Always 1 on Windows, which does not report it here.
pub fn link_count(metadata: &Metadata) -> u64 {
    cfg_select! {
        unix => { std::os::unix::fs::MetadataExt::nlink(metadata) }
        _ => { _ = metadata; 1 }
    }
}

/// Opens a file for reading. It follows no link at `path`, and does not wait for a pipe's writer.
pub fn open_in_place(path: &Path) -> io::Result<fs::File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    options.read(true).open(path)
}

/// The path that has these bytes. On Windows they have to be UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    cfg_select! {
        unix => { <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into() }
        _ => { String::from_utf8_lossy(bytes).into_owned().into() }
    }
}

/// Sets a file's mode. Windows keeps only whether its owner may write.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    cfg_select! {
        unix => { fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)) }
        _ => {
            let mut permissions = fs::symlink_metadata(path)?.permissions();
            if permissions.readonly() == (mode & 0o200 == 0) {
                return Ok(());
            }
            permissions.set_readonly(mode & 0o200 == 0);
            fs::set_permissions(path, permissions)
        }
    }
}

/// Builders that create a file and a folder with `mode`, less the umask.
pub fn creating(mode: u32) -> (OpenOptions, DirBuilder) {
    cfg_select! {
        unix => {
            let (mut file, mut dir) = (OpenOptions::new(), DirBuilder::new());
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, mode);
            std::os::unix::fs::DirBuilderExt::mode(&mut dir, mode);
            (file, dir)
        }
        _ => { _ = mode; (OpenOptions::new(), DirBuilder::new()) }
    }
}

/// Checks that the file is there and that the user may read (4), write (2) or run (1) it.
pub fn access(path: &Path, wanted: u8) -> io::Result<()> {
    cfg_select! {
        unix => { Ok(rustix::fs::access(path, rustix::fs::Access::from_bits_truncate(wanted.into()))?) }
        _ => {
            let denied = fs::metadata(path)?.permissions().readonly() && wanted & 2 != 0;
            if denied { Err(ErrorKind::PermissionDenied.into()) } else { Ok(()) }
        }
    }
}

/// Makes a link at `path` that leads to `target`.
pub fn symlink(target: &Path, path: &Path) -> io::Result<()> {
    cfg_select! {
        unix => { std::os::unix::fs::symlink(target, path) }
        _ => { std::os::windows::fs::symlink_file(target, path) }
    }
}

/// The ids of the user and of the group. Windows has none.
pub fn user_ids() -> Option<[u32; 2]> {
    cfg_select! {
        unix => { Some([rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw()]) }
        _ => { None }
    }
}

/// This machine's name.
pub fn hostname() -> String {
    cfg_select! {
        unix => { rustix::system::uname().nodename().to_string_lossy().into_owned() }
        _ => { std::env::var("COMPUTERNAME").unwrap_or_default() }
    }
}
