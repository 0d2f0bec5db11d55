//! Where hookgate keeps things: the one place that knows the layout of `~/.hookgate`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_platform::admin::for_this_system;
use hookgate_platform::fs::{Lock, if_present, resolve, write_atomic, write_cache};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::{Error, digest};

/// The version of every JSON format that users store.
pub(crate) const FORMAT: u32 = 1;

/// The organisation's config folder on Linux, macOS and Windows. No environment variable overrides
/// it, since a user could set one. Windows uses `Program Files` because any user can create a
/// folder in `ProgramData`.
const ORGANISATION: [&str; 3] =
    ["/etc/hookgate", "/Library/Application Support/hookgate", r"C:\Program Files\hookgate"];

/// In a workspace's cache, the file that names the workspace.
const CACHE_LABEL: &str = "folder";

/// A user's hooks, trust records and audit log.
#[derive(Debug, Clone)]
pub struct Store {
    home: Arc<Path>,
    dir: Arc<Path>,
    pub(crate) organisation: Arc<Path>,
}

impl Store {
    /// The store in the current user's home folder.
    ///
    /// # Errors
    /// If that folder is not known. It need not exist.
    pub fn of_user() -> Result<Self, Error> {
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        home.map(Self::in_home).ok_or(Error::NoHome)
    }

    /// The store in `home`.
    pub fn in_home(home: impl AsRef<Path>) -> Self {
        let home = resolve(home.as_ref());
        let organisation = for_this_system(ORGANISATION).into();
        Self { dir: home.join(".hookgate").into(), home: home.into(), organisation }
    }

    /// The home folder, with its links resolved.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// `~/.hookgate`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder of the organisation's layer, `/etc/hookgate` on Linux. It need not exist.
    pub fn organisation(&self) -> &Path {
        &self.organisation
    }

    /// The user-level `hooks.json`.
    pub fn hooks_file(&self) -> PathBuf {
        self.dir.join("hooks.json")
    }

    /// The folder of the audit log.
    pub fn log(&self) -> PathBuf {
        self.dir.join("log")
    }

    pub(crate) fn trust_list(&self) -> PathBuf {
        self.dir.join("trusted-dirs.txt")
    }

    pub(crate) fn ai4j_trust_list(&self) -> PathBuf {
        self.home.join(".ai4j/trusted-dirs.txt")
    }

    /// The trust record and approved copies of the workspace at `root`.
    pub(crate) fn pins(&self, root: &Path) -> PathBuf {
        self.dir.join("trust").join(key_of(root))
    }

    /// Whether any workspace may have a trust record.
    pub(crate) fn may_have_pins(&self) -> bool {
        self.dir.join("trust").try_exists().unwrap_or(true)
    }

    /// The cache folder of the workspace at `root`. It is safe to delete.
    pub(crate) fn cache(&self, root: &Path) -> PathBuf {
        self.dir.join("cache").join(key_of(root))
    }

    /// Writes `root` into its cache, so that [`Store::sweep_caches`] keeps the cache while `root`
    /// exists.
    pub(crate) fn label_cache(&self, root: &Path) {
        let label = self.cache(root).join(CACHE_LABEL);
        if !label.exists() {
            _ = write_cache(&label, root.to_string_lossy().as_bytes());
        }
    }

    /// Removes the caches of workspaces whose folders are gone.
    pub(crate) fn sweep_caches(&self) {
        let of_user = self.cache(&self.home);
        for entry in fs::read_dir(self.dir.join("cache")).into_iter().flatten().flatten() {
            let (cache, name) = (entry.path(), entry.file_name());
            let is_key =
                name.len() == 32 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
            let root = || fs::read_to_string(cache.join(CACHE_LABEL));
            if is_key && cache != of_user && !root().is_ok_and(|root| Path::new(&root).exists()) {
                _ = fs::remove_dir_all(cache);
            }
        }
    }

    pub(crate) fn notices(&self) -> PathBuf {
        self.dir.join("cache/notices")
    }

    /// The replies of `async` hooks that no event has picked up yet.
    pub(crate) fn late_replies(&self) -> PathBuf {
        self.dir.join("cache/replies")
    }

    pub(crate) fn python_startup(&self) -> PathBuf {
        self.dir.join("cache/python")
    }

    pub(crate) fn disabled(&self) -> PathBuf {
        self.dir.join("disabled.json")
    }

    /// The folder of what `hookgate allow` has granted.
    pub(crate) fn waivers(&self) -> PathBuf {
        self.dir.join("waivers")
    }

    /// Takes the lock for changing trust records or the disabled hooks. Readers do not need it.
    pub fn lock(&self) -> Result<Lock, Error> {
        let path = self.dir.join("lock");
        Lock::acquire(&path).at(&path)
    }
}

fn key_of(root: &Path) -> String {
    digest::key(root.as_os_str().as_encoded_bytes())
}

/// The `format` field of a stored file. Reading any other version than today's is an error.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(format: u32) -> Result<Self, String> {
        let newer = || format!("its format {format} is from a newer hookgate; upgrade this one");
        (format == FORMAT).then_some(Self).ok_or_else(newer)
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        FORMAT
    }
}

/// Reads one of our own JSON files, or `None` if it is not there.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    let parse =
        |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|e| Error::unusable(path, e));
    if_present(fs::read(path)).at(path)?.map(parse).transpose()
}

/// Replaces one of our own JSON files.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(value).map_err(|e| Error::unusable(path, e))?;
    write_atomic(path, (json + "\n").as_bytes()).at(path)
}
