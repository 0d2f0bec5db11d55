//! File helpers: atomic writes, private files and folders, locks, and decoding text.

use std::borrow::Cow;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub use dunce::canonicalize;

/// `None` in place of the error that there is no such file.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// The text of a file that a person saved: UTF-8, or whatever its byte-order mark says.
pub fn decode(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    match decode_lossy(bytes) {
        (text, false) => Ok(text),
        _ => Err(io::Error::new(ErrorKind::InvalidData, "it is not UTF-8 text; save it as UTF-8")),
    }
}

/// Like [`decode`], but it never fails. The flag is true if there were invalid or NUL characters.
pub fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let garbled = malformed || text.contains('\0');
    (text, garbled)
}

/// The [`decode`]d text of a file, or `None` if there is no such file.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    if_present(fs::read(path))?.map(|bytes| decode(&bytes).map(Cow::into_owned)).transpose()
}

/// `path` with its links resolved as far as it exists, and the rest appended.
pub fn resolve(path: &Path) -> PathBuf {
    if is_free_of_links(path) {
        return path.components().collect();
    }
    canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        (Some(parent), None) if path.ends_with("..") => {
            let parent = resolve(parent);
            parent.parent().map_or_else(|| parent.clone(), Path::to_owned)
        }
        _ => path.to_owned(),
    })
}

/// Whether `path` is known to be absolute and to have no link and no `..`. Linux tells that in one
/// call, where the C library makes one for each name.
fn is_free_of_links(path: &Path) -> bool {
    cfg_select! {
        target_os = "linux" => {
            use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
            let flags = OFlags::PATH | OFlags::CLOEXEC;
            let open = || openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS);
            path.is_absolute()
                && !path.iter().any(|name| name == "..")
                && matches!(open(), Ok(_) | Err(rustix::io::Errno::NOENT))
        }
        _ => { _ = path; false }
    }
}

/// The root of the git repository that `folder` is in.
pub fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Creates a folder and its parents, such that only the user can enter the new ones.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file that, if it is new, only the user can read. Missing folders are created.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.open(path).or_else(|error| match (error.kind(), path.parent()) {
        (ErrorKind::NotFound, Some(dir)) => {
            create_private_dir(dir).and_then(|()| options.open(path))
        }
        _ => Err(error),
    })
}

/// Creates an empty marker file at `path`. Returns false only if it already existed, so any other
/// error counts as true.
pub fn mark(path: &Path) -> bool {
    let created = open_private(path, OpenOptions::new().write(true).create_new(true));
    !created.is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
}

/// Replaces a file in one step: whatever happens, it is the old one or the new one. A link is
/// followed and the file's mode is kept; a new file is private. Missing folders are created.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(&resolve(path), bytes, File::sync_all)
}

/// Like [`write_atomic`], without waiting for the disk. For files that can be made again.
pub fn write_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, |_| Ok(()))
}

fn replace(path: &Path, bytes: &[u8], flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let dir = path.parent().ok_or(ErrorKind::InvalidInput)?;
    create_private_dir(dir)?;
    let mut draft = tempfile::Builder::new().prefix(".hookgate-").tempfile_in(dir)?;
    draft.write_all(bytes)?;
    if let Some(old) = if_present(fs::metadata(path))? {
        draft.as_file().set_permissions(old.permissions())?;
    }
    flush(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

/// Removes what has not been changed in `dir` for longer than `age`, as far as it can.
pub fn remove_older_than(dir: &Path, age: std::time::Duration) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age)) {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// A lock between processes, held until it is dropped or its holder dies.
#[derive(Debug)]
#[must_use]
pub struct Lock(#[expect(dead_code, reason = "closing the file unlocks it")] File);

impl Lock {
    /// Waits for the lock on `path`, a file that serves no other purpose.
    pub fn acquire(path: &Path) -> io::Result<Self> {
        let file = Self::open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// Like [`Lock::acquire`], but others may hold it in the same way at the same time.
    pub fn acquire_shared(path: &Path) -> io::Result<Self> {
        let file = Self::open(path)?;
        file.lock_shared()?;
        Ok(Self(file))
    }

    /// Like [`Lock::acquire`], but `None` instead of waiting.
    pub fn if_free(path: &Path) -> io::Result<Option<Self>> {
        let file = Self::open(path)?;
        Ok(file.try_lock().ok().map(|()| Self(file)))
    }

    fn open(path: &Path) -> io::Result<File> {
        open_private(path, OpenOptions::new().create(true).append(true).read(true))
    }
}

/// Whether a file has an execute permission bit. Always false on Windows, which has none.
pub fn has_run_bit(metadata: &Metadata) -> bool {
    cfg_select! {
        unix => { std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0 }
        _ => { _ = metadata; false }
    }
}

/// Lets the file's owner run it.
pub fn set_run_bit(path: &Path) -> io::Result<()> {
    cfg_select! {
        unix => {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(path)?.permissions().mode();
            fs::set_permissions(path, fs::Permissions::from_mode(mode | 0o100))
        }
        _ => { fs::metadata(path).map(drop) }
    }
}
