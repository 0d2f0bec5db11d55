//! What is stored of a trusted workspace: which versions are approved, and a copy of each.
//!
//! An approval writes the copy, then the record, then the line in the list; a revocation goes the
//! other way. So one that is cut short has not happened.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::{create_private_dir, if_present, resolve, set_run_bit};
use serde::{Deserialize, Serialize};

use super::list::{List, line_for};
use super::probe::Probe;
use super::{Capture, Version};
use crate::error::At;
use crate::store::{self, Format};
use crate::{Error, Store, digest};

/// `record.json`.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    format: Format,
    workspace: PathBuf,
    /// Whether it holds only while AI4J's list has the folder, and not ours.
    by_ai4j: bool,
    /// The ids of the approved versions, the latest last.
    approved: Vec<String>,
}

impl Record {
    /// The record of `root`, if it has one and is still listed.
    pub fn load(store: &Store, root: &Path) -> Result<Option<Self>, Error> {
        let pins = store.pins(root);
        if if_present(fs::metadata(&pins)).at(&pins)?.is_none() {
            return Ok(None);
        }
        let path = pins.join("record.json");
        let record = match store::load::<Self>(&path) {
            Ok(Some(record)) if record.workspace == root && !record.approved.is_empty() => {
                Ok(record)
            }
            Ok(_) => Err(Error::unusable(&path, "it is missing or incomplete")),
            Err(error) => Err(error),
        };
        let listed = |path| List::read(path)?.still_contains(root);
        let is_listed = match &record {
            Ok(Self { by_ai4j: true, .. }) => listed(store.ai4j_trust_list())?,
            Ok(_) => listed(store.trust_list())?,
            Err(_) => listed(store.trust_list())? || listed(store.ai4j_trust_list())?,
        };
        is_listed.then_some(record).transpose()
    }

    /// The copies of its versions, the latest last.
    pub fn copies(&self, store: &Store) -> Vec<Copy> {
        let pins = store.pins(&self.workspace);
        self.approved.iter().map(|id| Copy { dir: pins.join(id), id: id.clone() }).collect()
    }

    /// Makes `capture` the latest approved version of its workspace. The caller holds the lock.
    pub fn approve(store: &Store, capture: &Capture, by_ai4j: bool) -> Result<(), Error> {
        let root = &capture.root;
        line_for(root)?;
        let list = (!by_ai4j).then(|| List::read(store.trust_list())).transpose()?;
        let earlier = Self::load(store, root).ok().flatten();
        let mut approved = earlier.map(|record| record.approved).unwrap_or_default();

        let id = capture.version.id();
        approved.retain(|other| *other != id);
        approved.push(id.clone());
        let record = Self { format: Format, workspace: root.clone(), by_ai4j, approved };

        // A first approval is put together aside, since pins without a record count as damaged.
        let pins = store.pins(root);
        let write = |dir: &Path| {
            Copy { dir: dir.join(&id), id: id.clone() }.write(capture)?;
            store::save(&dir.join("record.json"), &record)
        };
        if pins.is_dir() { write(&pins) } else { replace_dir(&pins, write) }?;
        list.map_or(Ok(()), |list| list.add(root))
    }
}

/// Has `fill` make a folder, which then takes the place of `dir`.
fn replace_dir(dir: &Path, fill: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
    let draft = dir.with_extension("draft");
    if_present(fs::remove_dir_all(&draft)).and_then(|_| create_private_dir(&draft)).at(&draft)?;
    fill(&draft)?;
    // Damage may have left a file in its place.
    _ = fs::remove_file(dir);
    if_present(fs::remove_dir_all(dir)).and_then(|_| fs::rename(&draft, dir)).at(dir)
}

/// The stored copy of one approved version.
#[derive(Debug, Clone)]
pub(super) struct Copy {
    pub id: String,
    dir: PathBuf,
}

impl Copy {
    /// The folder that stands for the workspace's root.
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
    pub fn read(&self, probe: &mut Probe, version: &Version, name: &str) -> Result<Vec<u8>, Error> {
        let path = self.files().join(name);
        let is_pinned = |bytes: &Vec<u8>| {
            version.files.get(name).is_some_and(|pin| pin.sha256 == digest::sha256(bytes))
        };
        let bytes = probe.read(&path)?.map(|(bytes, _)| bytes).filter(is_pinned);
        bytes.ok_or_else(|| Error::unusable(&path, "it is not what was approved"))
    }

    /// Checks every file against its pin.
    pub fn verify(&self, probe: &mut Probe, version: &Version) -> Result<(), Error> {
        version.files.keys().try_for_each(|name| self.read(probe, version, name).map(drop))
    }

    fn write(&self, capture: &Capture) -> Result<(), Error> {
        if self.version().and_then(|version| self.verify(&mut Probe::new(), &version)).is_ok() {
            return Ok(());
        }
        let put = |path: &Path, bytes: &[u8]| {
            path.parent().map_or(Ok(()), create_private_dir)?;
            let mut file = File::create(path)?;
            file.write_all(bytes).and_then(|()| file.sync_data())
        };
        replace_dir(&self.dir, |draft| {
            for (name, bytes) in &capture.contents {
                let path = draft.join("files").join(name);
                put(&path, bytes).at(&path)?;
                if capture.version.files[name].executable {
                    set_run_bit(&path).at(&path)?;
                }
            }
            put(&draft.join("manifest.json"), &capture.version.manifest()).at(draft)
        })
    }
}

/// A folder in one of the two trust lists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Listed {
    /// The folder, as the list has it.
    pub path: PathBuf,
    /// Whether only AI4J's list has it, which trusts it for its `.ai4j` hooks alone.
    pub by_ai4j: bool,
    /// Whether a version of it is approved.
    pub pinned: bool,
}

/// The folders in our list and in AI4J's.
///
/// # Errors
/// If a list cannot be read.
pub fn list(store: &Store) -> Result<Vec<Listed>, Error> {
    let mut seen = std::collections::HashSet::new();
    let mut all = Vec::new();
    for (file, by_ai4j) in [(store.trust_list(), false), (store.ai4j_trust_list(), true)] {
        for path in List::read(file)?.folders() {
            let root = resolve(path);
            let pinned = store.pins(&root).exists();
            all.extend(seen.insert(root).then(|| Listed { path: path.into(), by_ai4j, pinned }));
        }
    }
    Ok(all)
}

/// Takes `dir`, which need not exist any more, off both lists and forgets every version of it.
/// Tells whether it was listed.
///
/// # Errors
/// If the store cannot be written.
pub fn revoke(store: &Store, dir: &Path) -> Result<bool, Error> {
    let root = resolve(&std::path::absolute(dir).at(dir)?);
    let _lock = store.lock()?;
    let by_ai4j = List::read(store.ai4j_trust_list())?.remove(&root)?;
    let by_us = List::read(store.trust_list())?.remove(&root)?;
    // Events in flight may still write to both folders, so only the record has to go.
    let (pins, record) = (store.pins(&root), store.pins(&root).join("record.json"));
    if_present(fs::remove_file(&record)).at(&record)?;
    for dir in [pins, store.cache(&root)] {
        _ = fs::remove_dir_all(dir);
    }
    Ok(by_ai4j || by_us)
}
