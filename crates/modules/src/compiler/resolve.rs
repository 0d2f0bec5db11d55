//! What a specifier means, by the rules of Node and Bun.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};

use super::rewrite::How;
use super::transpile::is_importable;

/// The largest file that can be imported.
const MAX_BYTES: u64 = 16 << 20;

pub(super) const NOT_FOUND: &str = "it is not found";

/// The plain name of a built-in module, such as `node:fs` for `fs`.
pub(super) fn builtin(specifier: &str) -> Option<String> {
    let is_prefixed =
        specifier == "bun" || specifier.starts_with("bun:") || specifier.starts_with("node:");
    let is_bare = nodejs_built_in_modules::is_nodejs_builtin_module(specifier);
    (is_prefixed || is_bare)
        .then(|| if is_prefixed { specifier.into() } else { format!("node:{specifier}") })
}

/// The bytes of a regular file. A link to a device or a pipe would never end.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > MAX_BYTES => {
            Err(io::Error::other(format!("it is larger than {} MB", MAX_BYTES >> 20)))
        }
        _ => fs::read(path),
    }
}

pub(super) struct Resolver {
    import: ResolverGeneric<Disk>,
    require: ResolverGeneric<Disk>,
    disk: Disk,
}

impl Resolver {
    pub fn new() -> Self {
        let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        let options = |condition: &str| ResolveOptions {
            condition_names: words(&format!("node {condition}")),
            extensions: words(".ts .mts .js .mjs .cts .cjs .json"),
            extension_alias: [".js .ts", ".mjs .mts", ".cjs .cts"]
                .map(words)
                .map(|all| (all[0].clone(), all))
                .into(),
            main_fields: words("main module"),
            node_path: false,
            ..ResolveOptions::default()
        };
        let disk = Disk::new();
        let import = ResolverGeneric::new_with_file_system(disk.clone(), options("import"));
        Self { require: import.clone_with_options(options("require")), import, disk }
    }

    /// The real path of the file that `specifier` means in the file at `from`.
    pub fn resolve(&self, from: &Path, specifier: &str, how: How) -> Result<PathBuf, String> {
        let resolver = if how == How::Require { &self.require } else { &self.import };
        match resolver.resolve(from.parent().unwrap_or(from), specifier) {
            Ok(found) if is_importable(found.path()) => Ok(found.into_path_buf()),
            Ok(_) => Err("only TypeScript, JavaScript, JSON and text can be imported".into()),
            Err(ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..)) => {
                Err(NOT_FOUND.into())
            }
            Err(ResolveError::PackagePathNotExported { .. }) => {
                Err("its package does not export it".into())
            }
            Err(error) => Err(error.to_string()),
        }
    }

    /// The paths that were looked at since the last call, each with whether anything was there.
    pub fn take_consulted(&self) -> Vec<(PathBuf, bool)> {
        std::mem::take(&mut self.disk.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The file system, recording each path that the resolver looks at. Existing folders are left out: they
/// change all the time, and the files in them are recorded anyway.
#[derive(Clone)]
struct Disk(Arc<Mutex<Vec<(PathBuf, bool)>>>);

impl Disk {
    fn noted(&self, path: &Path, metadata: io::Result<fs::Metadata>) -> io::Result<FileMetadata> {
        if !metadata.as_ref().is_ok_and(fs::Metadata::is_dir) {
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((path.into(), metadata.is_ok()));
        }
        metadata.map(|it| FileMetadata::new(it.is_file(), it.is_dir(), it.is_symlink()))
    }
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.metadata(path).and_then(|_| read(path))
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(|_| ErrorKind::InvalidData.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.noted(path, fs::metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.noted(path, fs::symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(fs::read_link(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        hookgate_platform::fs::canonicalize(path)
    }
}
