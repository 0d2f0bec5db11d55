//! Reading modules with all that they import, without running any of it.
//!
//! Whatever goes wrong becomes the failure of the modules that it concerns, and of no other hook.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hookgate_core::digest;
use hookgate_platform::fs::{canonicalize, decode};

use super::{Catalog, Declaration, Folders, Package, discover, key_of, package_of, path_of};
use crate::bundle::{Links, Scan};
use crate::{job, plugin};

/// Access to files. The caller provides it, so that it can record which files a result depends on.
/// Errors are given as their message.
pub trait Reader {
    /// The metadata of `path`, following links.
    fn metadata(&mut self, path: &Path) -> Result<Option<Metadata>, String>;
    /// The bytes of the regular file at `path`, if there is one.
    fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>, String>;
    /// The entries of the folder at `path`, sorted by name. It is empty if there is no folder.
    fn list(&mut self, path: &Path) -> Result<Vec<PathBuf>, String>;
    /// Notes that the result must not be cached, as the same files may give another next time.
    fn doubt(&mut self);
}

/// A catalog with the bytes of its files.
#[derive(Debug, Default)]
pub struct Capture {
    /// The catalog.
    pub catalog: Catalog,
    /// The bytes of each file, by its key.
    pub contents: BTreeMap<String, Vec<u8>>,
}

impl Capture {
    /// The modules and plugins in the `folders` of `root`, which has to be a real path.
    pub fn of(reader: &mut dyn Reader, root: &Path, folders: Folders) -> Self {
        let installed = plugin::installed(reader, root, folders);
        let mut declarations = discover::modules(reader, root, folders);
        declarations.extend(installed.iter().flat_map(plugin::Installed::declarations));
        let mut capture = Self::declared(reader, root, declarations);
        installed.iter().for_each(|plugin| plugin.confine(root, &mut capture));
        capture.finish(reader, root)
    }

    /// A digest of the catalog and of every file.
    pub fn id(&self) -> String {
        let hashes: Vec<_> = self.contents.values().map(digest::sha256).collect();
        digest::key(serde_json::json!([self.catalog, hashes]).to_string())
    }

    /// Reads the files of `declarations` with all that they import, and replaces the path in each
    /// declaration's `file` by the key.
    pub(crate) fn declared(
        reader: &mut dyn Reader,
        root: &Path,
        mut declarations: Vec<Declaration>,
    ) -> Self {
        let mut capture = Self::default();
        for declaration in declarations.iter_mut().filter(|it| it.file.is_ok()) {
            declaration.file = capture.add_entry(reader, root, &declaration.path);
        }
        let keys: Vec<_> = declarations.iter().filter_map(Declaration::key).collect();
        let begun = Instant::now();
        // Without a compiler every module fails when it is loaded, and says why.
        let is_due = !keys.is_empty() && job::is_available();
        if is_due && capture.follow(reader, root, &keys, begun).is_err() {
            // Scan the modules one by one, so that only those at fault fail.
            reader.doubt();
            for declaration in &mut declarations {
                let followed =
                    declaration.key().map(|key| capture.follow(reader, root, &[key], begun));
                if let Some(Err(problem)) = followed {
                    declaration.file = Err(problem);
                }
            }
        }
        capture.catalog.declarations = declarations;
        capture
    }

    fn add_entry(
        &mut self,
        reader: &mut dyn Reader,
        root: &Path,
        path: &str,
    ) -> Result<String, String> {
        let bytes = reader.read(&root.join(path))?.ok_or("its file is missing")?;
        decode(&bytes).map_err(|error| error.to_string())?;
        let real = canonicalize(root.join(path)).map_err(|error| error.to_string())?;
        let key = key(root, &real)?;
        self.contents.insert(key.clone(), bytes);
        Ok(key)
    }

    /// Adds all that the files with these keys import.
    fn follow(
        &mut self,
        reader: &mut dyn Reader,
        root: &Path,
        keys: &[&str],
        begun: Instant,
    ) -> Result<(), String> {
        let paths: Vec<_> = keys.iter().map(|key| path_of(root, key)).collect();
        let scan = Scan::of(&paths, begun).map_err(|failure| failure.cause)?;
        for path in &scan.consulted {
            reader.metadata(path)?;
        }
        for (path, (sha256, links)) in scan.files {
            let Ok(from) = key(root, &path) else { continue };
            let bytes = reader.read(&path)?.filter(|bytes| digest::sha256(bytes) == sha256);
            let bytes = bytes.ok_or_else(|| format!("{from} changed while it was read"))?;
            let keyed = |(specifier, link): (_, Result<PathBuf, _>)| {
                (specifier, link.and_then(|path| key(root, &path)))
            };
            let links: Links<_> = links.into_iter().map(keyed).collect();
            if !links.is_empty() {
                self.catalog.links.insert(from.clone(), links);
            }
            self.contents.insert(from, bytes);
        }
        Ok(())
    }

    /// Drops the modules that links have doubled, the folders that are other modules' helpers, and the
    /// files that no module reaches any more. Then names the packages.
    fn finish(mut self, reader: &mut dyn Reader, root: &Path) -> Self {
        let catalog = &self.catalog;
        let is_imported = |key| {
            let others = catalog.declarations.iter().filter(|it| it.key() != Some(key));
            let others: Vec<_> = others.filter_map(Declaration::key).collect();
            catalog.reached_from(&others).contains(key)
        };
        let folders = catalog.declarations.iter().filter(|it| it.is_folder());
        let helpers: Vec<_> =
            folders.filter(|it| it.key().is_some_and(is_imported)).cloned().collect();
        self.catalog.declarations.retain(|it| !helpers.contains(it));

        let mut seen = BTreeSet::new();
        self.catalog.declarations.retain(|it| {
            it.is_plugin()
                || it.file.is_err()
                || seen.insert((it.file.clone(), it.tool.clone(), it.event))
        });
        let files = self.catalog.files();
        self.contents.retain(|key, _| files.contains(key.as_str()));
        self.catalog.links.retain(|key, _| self.contents.contains_key(key));

        let mut listings: BTreeMap<_, String> = BTreeMap::new();
        for key in self.catalog.packaged_files() {
            let Some(package @ (folder, _)) = package_of(key) else { continue };
            let hash = digest::sha256(&self.contents[key]);
            let links = serde_json::json!(self.catalog.links.get(key));
            let line = format!("{hash} {} {links}\n", &key[folder.len()..]);
            *listings.entry(package).or_default() += &line;
        }
        let package = |((folder, name), listing): ((&str, &str), String)| {
            let manifest = reader.read(&path_of(root, folder).join("package.json"));
            let manifest = hookgate_core::json::parse(&manifest.ok().flatten().unwrap_or_default());
            let manifest: serde_json::Value = manifest.unwrap_or_default();
            let version = manifest["version"].as_str().unwrap_or("(no version)").into();
            (folder.into(), Package { name: name.into(), version, sha256: digest::sha256(listing) })
        };
        self.catalog.packages = listings.into_iter().map(package).collect();
        self
    }
}

fn key(root: &Path, path: &Path) -> Result<String, String> {
    key_of(root, path).ok_or_else(|| format!("{} cannot be pinned under that path", path.display()))
}
