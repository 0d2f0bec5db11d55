//! What is stored of a trusted workspace: which versions are approved, and a copy of each.
//!
//! An approval writes the copy, then the record, then the line in the list; a revocation goes the
//! other way. So one that is cut short has not happened.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::{if_present, resolve};
use serde::{Deserialize, Serialize};

use super::list::{List, line_for};
use super::stored::{StoredVersion, replace_dir};
use super::{Capture, Place};
use crate::error::At;
use crate::store::{self, Format};
use crate::{Error, Store};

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

    /// Its versions, the latest last.
    fn versions(&self, store: &Store) -> impl Iterator<Item = StoredVersion> {
        let pins = store.pins(&self.workspace);
        self.approved.iter().map(move |id| StoredVersion::new(&pins, id))
    }

    /// Makes `capture` the latest approved version of its workspace. The caller holds the lock.
    pub fn approve(
        store: &Store,
        place: &Place,
        capture: &Capture,
        by_ai4j: bool,
    ) -> Result<(), Error> {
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
        let shared = History::of(store, place).map(|it| it.versions).unwrap_or_default();
        let write = |dir: &Path| {
            StoredVersion::new(dir, &id).write(capture, &shared)?;
            store::save(&dir.join("record.json"), &record)
        };
        if pins.is_dir() { write(&pins) } else { replace_dir(&pins, write) }?;
        list.map_or(Ok(()), |list| list.add(root))
    }
}

/// All that was ever approved for a checkout.
#[derive(Debug, Default)]
pub(super) struct History {
    /// The versions in the order of their approval. Only the last one runs.
    pub versions: Vec<StoredVersion>,
    /// Whether the checkout is a worktree without an approval of its own.
    pub is_inherited: bool,
}

impl History {
    /// A worktree's own versions come after those of its main checkout.
    pub fn of(store: &Store, place: &Place) -> Result<Self, Error> {
        let own = Record::load(store, &place.root)?;
        let inherited = match place.main.as_deref().map(|it| Record::load(store, it)).transpose() {
            Err(_) if own.is_some() => None,
            inherited => inherited?.flatten(),
        };
        let versions = inherited.iter().chain(&own).flat_map(|it| it.versions(store)).collect();
        Ok(Self { versions, is_inherited: inherited.is_some() && own.is_none() })
    }
}

/// A folder in one of the two trust lists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
