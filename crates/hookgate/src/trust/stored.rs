//! The stored copy of one approved version: its manifest, and the files that it pins.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hookgate_platform::fs::{create_private_dir, if_present, set_run_bit};

use super::probe::Probe;
use super::version::Pin;
use super::{Capture, Version};
use crate::error::At;
use crate::{Error, digest};

/// Where one approved version is stored.
#[derive(Debug, Clone)]
pub(super) struct StoredVersion {
    pub id: String,
    dir: PathBuf,
}

impl StoredVersion {
    /// The version `id` in a workspace's folder of the store.
    pub fn new(pins: &Path, id: &str) -> Self {
        Self { id: id.into(), dir: pins.join(id) }
    }

    /// The folder with its files, laid out as they are below the workspace's root.
    pub fn files(&self) -> PathBuf {
        self.dir.join("files")
    }

    pub fn version(&self) -> Result<Version, Error> {
        let path = self.dir.join("manifest.json");
        let manifest = fs::read(&path).at(&path)?;
        if digest::key(&manifest) != self.id {
            return Err(Error::unusable(&path, "it is not what was approved"));
        }
        serde_json::from_slice(&manifest).map_err(|error| Error::unusable(&path, error))
    }

    /// The bytes of a pinned file, checked against its pin.
    pub fn read(&self, probe: &mut Probe, name: &str, pin: &Pin) -> Result<Vec<u8>, Error> {
        let path = self.files().join(name);
        let bytes = probe.read(&path)?.map(|(bytes, _)| bytes).filter(|bytes| pin.matches(bytes));
        bytes.ok_or_else(|| Error::unusable(&path, "it is not what was approved"))
    }

    /// Checks every file against its pin.
    pub fn verify(&self, probe: &mut Probe, version: &Version) -> Result<(), Error> {
        version.files.iter().try_for_each(|(name, pin)| self.read(probe, name, pin).map(drop))
    }

    /// Stores `capture`. A file that one of the `earlier` versions has too is a hard link to that.
    pub fn write(&self, capture: &Capture, earlier: &[Self]) -> Result<(), Error> {
        if self.version().and_then(|version| self.verify(&mut Probe::new(), &version)).is_ok() {
            return Ok(());
        }
        let earlier: Vec<_> =
            earlier.iter().rev().filter_map(|it| Some((it, it.version().ok()?))).collect();
        replace_dir(&self.dir, |draft| {
            for (name, pin) in &capture.version.files {
                let shared = earlier.iter().find(|(stored, version)| {
                    version.files.get(name) == Some(pin)
                        && stored.read(&mut Probe::new(), name, pin).is_ok()
                });
                let path = draft.join("files").join(name);
                path.parent().map_or(Ok(()), create_private_dir).at(&path)?;
                if shared.is_none_or(|(it, _)| fs::hard_link(it.files().join(name), &path).is_err())
                {
                    create(&path, &capture.contents[name], pin.executable).at(&path)?;
                }
            }
            create(&draft.join("manifest.json"), &capture.version.manifest(), false).at(draft)
        })
    }
}

fn create(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes).and_then(|()| file.sync_data())?;
    if executable { set_run_bit(path) } else { Ok(()) }
}

/// Has `fill` make a folder, which then takes the place of `dir`.
pub(super) fn replace_dir(
    dir: &Path,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let draft = dir.with_extension("draft");
    if_present(fs::remove_dir_all(&draft)).and_then(|_| create_private_dir(&draft)).at(&draft)?;
    fill(&draft)?;
    // Damage may have left a file in its place.
    _ = fs::remove_file(dir);
    if_present(fs::remove_dir_all(dir)).and_then(|_| fs::rename(&draft, dir)).at(dir)
}
