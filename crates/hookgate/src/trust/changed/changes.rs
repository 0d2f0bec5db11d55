//! What differs between an approved version and the files in place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookgate_modules::path_of;
use hookgate_platform::fs::{has_run_bit, resolve};
use serde::{Deserialize, Serialize};

use crate::trust::Version;
use crate::trust::installed::is_in_package_folder;
use crate::trust::probe::Probe;
use crate::trust::scripts::{Finder, Script, executed, name_of};

/// The paths that are not as they were approved, in full.
pub(in crate::trust) type Changes = BTreeMap<PathBuf, Change>;

/// What was approved at a path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::trust) enum Change {
    /// The pinned file of this name. It has been edited, replaced or deleted.
    File(String),
    /// A link to this path. It leads elsewhere now, or is gone.
    Link(PathBuf),
    /// Nothing. What has come since is code that a hook could load.
    New,
}

impl Version {
    /// How the checkout at `root` differs from this version, as far as commands are concerned.
    pub(in crate::trust) fn changes(&self, probe: &mut Probe, root: &Path, home: &Path) -> Changes {
        let mut comparison = Comparison {
            version: self,
            root,
            finder: Finder::new(root, probe),
            found: <_>::default(),
        };
        comparison.compare_files();
        comparison.compare_scripts();
        comparison.find_new_scripts(home);
        comparison.found
    }
}

struct Comparison<'a> {
    version: &'a Version,
    root: &'a Path,
    finder: Finder<'a>,
    found: Changes,
}

impl Comparison<'_> {
    fn compare_files(&mut self) {
        let of_modules = self.version.modules.files();
        for (name, pin) in &self.version.files {
            let path = path_of(self.root, name);
            if self.is_installed(name) {
                continue;
            }
            // A module's pin has no run bit.
            let ignores_run_bit = !pin.executable && of_modules.contains(name.as_str());
            let found = self.finder.probe.read(&path).ok().flatten();
            if !found.is_some_and(|(bytes, metadata)| {
                pin.matches(&bytes) && (ignores_run_bit || pin.executable == has_run_bit(&metadata))
            }) {
                self.found.insert(path, Change::File(name.clone()));
            }
        }
    }

    /// Checks where each script's path leads, and what has come beside it.
    fn compare_scripts(&mut self) {
        let (version, root) = (self.version, self.root);
        for (written, name) in &version.scripts {
            let (path, target) = (root.join(written), root.join(name));
            let is_pinned = Path::new(name).is_relative() && !self.is_installed(name);
            if !is_pinned && (written == name || self.is_installed(written)) {
                continue;
            }
            let leads_there = matches!(
                self.finder.script(&path),
                Script::At(real) | Script::LinkOut(real) if real == target
            );
            if !leads_there && written != name && path.starts_with(root) {
                self.found.entry(path).or_insert(Change::Link(target.clone()));
            }
            // Through a link, the same bytes would load the helpers of another folder.
            if version.files.contains_key(name) && is_pinned && resolve(&target) != target {
                self.found.insert(target, Change::File(name.clone()));
            }
            let folder = version.source_folder(name).filter(|_| is_pinned);
            for source in folder.map(|it| self.finder.sources(&root.join(it))).unwrap_or_default() {
                self.add_if_new(source);
            }
        }
    }

    /// Finds the scripts that commands name, and that did not exist when they were approved.
    fn find_new_scripts(&mut self, home: &Path) {
        let (version, root) = (self.version, self.root);
        let lines = version.entries.iter().map(|entry| entry.line(root));
        let run = lines.flat_map(|line| executed(&line, root, home).files).map(|file| file.path);
        for path in run.chain(version.missing_arguments.iter().map(|name| root.join(name))) {
            if !version.scripts.contains_key(&name_of(root, &path))
                && let Script::At(real) | Script::LinkOut(real) = self.finder.script(&path)
            {
                let is_itself = path.starts_with(root) && path.symlink_metadata().is_ok();
                self.add_if_new(if is_itself { path } else { real });
            }
        }
    }

    fn add_if_new(&mut self, path: PathBuf) {
        if !self.version.files.contains_key(&name_of(self.root, &path)) {
            self.found.entry(path).or_insert(Change::New);
        }
    }

    /// Whether `name` is an installed file, which commands get as it is. A manifest has one if a
    /// module imports it, or if release 0.1 wrote it.
    fn is_installed(&mut self, name: &str) -> bool {
        is_in_package_folder(name)
            && !self.version.files.get(name).is_some_and(|pin| pin.tracked)
            && self.finder.installed.contains(&self.root.join(name))
    }
}
