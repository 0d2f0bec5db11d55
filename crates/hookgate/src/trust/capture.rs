//! Reading a workspace's hooks into a [`Version`], without running any of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_core::path::relative;
use hookgate_modules::Folders;
use hookgate_platform::fs::has_run_bit;

use super::installed::is_in_package_folder;
use super::probe::Probe;
use super::scripts::{Finder, Script, executed, is_sourced_by, name_of};
use super::version::{Pin, Version};
use crate::config::{AI4J_FILE, Config, Diagnostic, Entry, HOOKS_FILE, plugin_entries};
use crate::{Error, Source, python};

/// A version with the bytes that it was made from, so that what is approved is what was shown.
#[derive(Debug)]
pub(crate) struct Capture {
    pub root: PathBuf,
    home: PathBuf,
    pub version: Version,
    pub contents: BTreeMap<String, Vec<u8>>,
    pub diagnostics: Vec<Diagnostic>,
    /// For each command, what it runs that is not pinned, in words for the review.
    pub unpinned: BTreeMap<String, BTreeSet<String>>,
}

impl Capture {
    fn empty(root: &Path, home: &Path) -> Self {
        Self {
            root: root.into(),
            home: home.into(),
            version: Version::default(),
            contents: BTreeMap::new(),
            diagnostics: Vec::new(),
            unpinned: BTreeMap::new(),
        }
    }

    /// All hook sources of the workspace at `root`, as they are now.
    pub fn all(probe: &mut Probe, root: &Path, home: &Path) -> Result<Self, Error> {
        let (mut capture, mut finder) = (Self::empty(root, home), Finder::new(root, probe));
        capture.add_config(&mut finder, Source::Claude, HOOKS_FILE)?;
        capture.add_config(&mut finder, Source::Ai4j, AI4J_FILE)?;
        capture.add_plugin_commands(&mut finder)?;
        capture.add_modules(probe);
        Ok(capture)
    }

    /// Its `.ai4j` hooks alone.
    pub fn ai4j(probe: &mut Probe, root: &Path, home: &Path) -> Result<Self, Error> {
        let mut capture = Self::empty(root, home);
        capture.add_config(&mut Finder::new(root, probe), Source::Ai4j, AI4J_FILE)?;
        Ok(capture)
    }

    /// Like [`Capture::all`], where the result is not to be remembered.
    pub fn now(root: &Path, home: &Path) -> Result<Self, Error> {
        Self::all(&mut Probe::new(), root, home)
    }

    fn add_config(&mut self, finder: &mut Finder, source: Source, file: &str) -> Result<(), Error> {
        let path = self.root.join(file);
        let Some((bytes, _)) = finder.probe.read(&path)? else { return Ok(()) };
        let Config { entries, builtins, permissions, requires_trust, mut faults } =
            Config::parse(source, &path, &bytes)?;
        if source == Source::Claude {
            let (kept, refused) = builtins.for_workspace();
            faults.extend(refused.into_iter().chain(crate::plan::builtin_faults(&kept)));
            self.version.builtins = kept;
            self.version.permissions = permissions.into();
        }
        faults.extend(requires_trust.then(|| {
            "`requireTrust` is ignored in a workspace. Set it in ~/.hookgate/hooks.json".into()
        }));
        faults.extend(entries.iter().filter_map(Entry::fault));
        self.diagnostics.extend(faults.into_iter().map(|fault| Diagnostic::new(&path, fault)));
        entries.into_iter().try_for_each(|entry| self.add_entry(finder, entry))
    }

    /// Adds the command hooks of plugins. All of such a plugin's code is pinned, wherever it lies.
    fn add_plugin_commands(&mut self, finder: &mut Finder) -> Result<(), Error> {
        for entry in plugin_entries(finder.probe, &self.root, Folders::WORKSPACE)? {
            let folder = self.root.join(entry.plugin.as_deref().unwrap_or(&self.root));
            self.add_script(finder, &folder)?;
            self.add_entry(finder, entry)?;
        }
        Ok(())
    }

    /// Adds a command hook and the workspace files that it runs.
    fn add_entry(&mut self, finder: &mut Finder, entry: Entry) -> Result<(), Error> {
        let line = entry.line(&self.root);
        let executed = executed(&line, &self.root, &self.home);
        let mut unpinned: BTreeSet<_> = (executed.indirect.iter())
            .map(|command| format!("`{command}` runs project code that is not pinned"))
            .collect();
        if line.contains("PYTHONPATH=") || python::may_start_without_script(&line) {
            unpinned.insert(
                "Python may import files of the workspace here, which are not pinned".into(),
            );
        }
        for file in &executed.files {
            let remark = self.add_script(finder, &file.path)?;
            unpinned.extend(remark.filter(|_| !file.spelling.is_empty()));
        }
        for path in finder.scripts_among_arguments(&executed) {
            unpinned.extend(self.add_script(finder, &path)?);
            if finder.script(&path) == Script::Missing {
                self.version.missing_arguments.insert(name_of(&self.root, &path));
            }
        }
        self.pin_sourced(finder)?;
        unpinned.extend(finder.unclear.drain(..).map(|path| {
            let name = name_of(&self.root, &path);
            format!("{name} is not pinned. If it is code, give it an ending or a run bit")
        }));
        self.unpinned.insert(entry.to_string(), unpinned);
        self.version.entries.push(Arc::new(entry));
        Ok(())
    }

    /// Pins a script if it is the workspace's, and tells what about it stays unpinned.
    fn add_script(&mut self, finder: &mut Finder, path: &Path) -> Result<Option<String>, Error> {
        let written = name_of(&self.root, path);
        let real = match finder.script(path) {
            Script::At(real) => real,
            Script::Outside => return Ok(None),
            Script::Missing => return Ok(Some(format!("{written} does not exist"))),
            Script::Installed => {
                return Ok(Some(format!("{written} is an installed tool, which is not pinned")));
            }
            Script::LinkOut(real) => {
                let target = real.to_string_lossy();
                let remark = format!("{written} leads to {target}, which is not pinned");
                self.version.scripts.insert(written, target.into());
                return Ok(Some(remark));
            }
        };
        let name = self.name(&real)?;
        self.version.scripts.insert(written, name.clone());
        // `python3 DIR` and `node DIR` choose a file in that folder.
        if !real.is_dir() {
            self.pin(finder.probe, &real)?;
        }
        let Some(folder) = self.version.source_folder(&name) else {
            return Ok(Some(format!("{name} is pinned, but not the files that it loads")));
        };
        for source in finder.sources(&self.root.join(folder)) {
            self.pin(finder.probe, &source)?;
        }
        Ok(None)
    }

    /// Pins those files without an ending that a pinned shell script reads as code.
    fn pin_sourced(&mut self, finder: &mut Finder) -> Result<(), Error> {
        while let Some(at) = (finder.unclear.iter())
            .position(|path| self.contents.values().any(|script| is_sourced_by(script, path)))
        {
            self.pin(finder.probe, &finder.unclear.swap_remove(at))?;
        }
        Ok(())
    }

    fn pin(&mut self, probe: &mut Probe, path: &Path) -> Result<(), Error> {
        let name = self.name(path)?;
        if !self.contents.contains_key(&name)
            && let Some((bytes, metadata)) = probe.read(path)?
        {
            let pin = Pin {
                executable: has_run_bit(&metadata),
                tracked: is_in_package_folder(&name),
                ..Pin::of(&bytes)
            };
            self.version.files.insert(name.clone(), pin);
            self.contents.insert(name, bytes);
        }
        Ok(())
    }

    fn name(&self, path: &Path) -> Result<String, Error> {
        relative(&self.root, path)
            .ok_or_else(|| Error::unusable(path, "its name is not Unicode, so it cannot be pinned"))
    }
}
