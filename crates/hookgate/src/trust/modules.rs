//! Pinning modules and plugins, and handing the approved ones to the worker.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_modules::{self as modules, Declaration, Folders, ModuleSet, Reader};

use super::probe::{Probe, remembered};
use super::version::Pin;
use super::{Approved, Capture};
use crate::{Failure, Store};

impl Reader for Probe {
    fn metadata(&mut self, path: &Path) -> Result<Option<Metadata>, String> {
        Probe::metadata(self, path).map_err(|error| error.to_string())
    }

    fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>, String> {
        let found = Probe::read(self, path).map_err(|error| error.to_string())?;
        Ok(found.map(|(bytes, _)| bytes))
    }

    fn list(&mut self, path: &Path) -> Result<Vec<PathBuf>, String> {
        Probe::list(self, path).map_err(|error| error.to_string())
    }

    fn doubt(&mut self) {
        self.unsettle();
    }
}

impl Capture {
    /// Adds the workspace's modules and plugins, with all that they import.
    pub(super) fn add_modules(&mut self, probe: &mut Probe) {
        let found = modules::Capture::of(probe, &self.root, Folders::WORKSPACE);
        self.version.modules = found.catalog;
        for (name, bytes) in found.contents {
            // A file that a command runs too is pinned already, with its run bit.
            let bytes = self.contents.entry(name.clone()).or_insert(bytes);
            self.version.files.entry(name).or_insert_with(|| Pin::of(bytes));
        }
    }
}

impl Approved {
    /// Its modules and plugins. They are compiled from bytes that match their pins, wherever those
    /// are found, and never from a path.
    pub fn module_set(self: &Arc<Self>, store: &Store) -> ModuleSet {
        let approved = self.clone();
        ModuleSet {
            id: self.id.clone(),
            root: self.root().into(),
            cache: store.cache(self.root()),
            declarations: self.version.modules.declarations.clone(),
            capture: Box::new(move || approved.read_modules()),
        }
    }

    fn read_modules(&self) -> Result<modules::Capture, Failure> {
        let (catalog, mut probe) = (&self.version.modules, Probe::new());
        let read = |name: &str| {
            let pin = self.version.files.get(name);
            let bytes = [self.files.join(name), modules::path_of(self.root(), name)]
                .into_iter()
                .filter_map(|path| probe.read(&path).ok().flatten())
                .find(|(bytes, _)| pin.is_some_and(|pin| pin.matches(bytes)));
            let lost = || self.failure(format!("the approved copy of {name} is damaged"));
            bytes.map(|(bytes, _)| (name.into(), bytes)).ok_or_else(lost)
        };
        let contents = catalog.files().into_iter().map(read).collect::<Result<_, _>>()?;
        Ok(modules::Capture { catalog: catalog.clone(), contents })
    }
}

/// The modules and plugins below `root` that need no approval, and the files outside of the folder
/// `own` that they import.
pub(crate) fn own_modules(
    root: &Path,
    folders: Folders,
    own: &Path,
    cache: impl FnOnce() -> PathBuf,
) -> Option<(ModuleSet, Vec<PathBuf>)> {
    let cache = folders.may_be_in(root).then(cache)?;
    let (id, declarations, imports): (String, Vec<Declaration>, _) =
        remembered(&cache.join("modules"), |probe| {
            let capture = modules::Capture::of(probe, root, folders);
            let keys = capture.catalog.files().into_iter();
            let imports: Vec<_> = keys
                .filter(|key| capture.catalog.declarations.iter().all(|it| it.path != *key))
                .map(|key| modules::path_of(root, key))
                .filter(|path| !path.starts_with(own))
                .collect();
            (capture.id(), capture.catalog.declarations, imports)
        });
    let (expected, folder) = (id.clone(), root.to_owned());
    let capture = move || {
        let capture = modules::Capture::of(&mut Probe::new(), &folder, folders);
        let changed =
            || Failure::new("it was being edited").with_cure("The same call may work now.");
        (capture.id() == expected).then_some(capture).ok_or_else(changed)
    };
    Some((
        ModuleSet { id, root: root.into(), cache, declarations, capture: Box::new(capture) },
        imports,
    ))
}
