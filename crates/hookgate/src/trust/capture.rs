//! Finding what has to be pinned in a workspace, without running any of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_core::path::relative;
use hookgate_platform::fs::{canonicalize, has_run_bit, resolve};

use super::probe::Probe;
use super::version::{Pin, Version};
use crate::config::{AI4J_FILE, Config, Diagnostic, Entry, HOOKS_FILE};
use crate::error::At;
use crate::{Error, Source, command, digest};

/// A script in one of these is pinned along with the source files beside it.
const HOOK_FOLDERS: [&str; 4] = [".hookgate/", ".ai4j/", ".gjc/", ".claude/hooks/"];

/// The endings of files that an interpreter may load as code.
const SOURCE_EXTENSIONS: &str = "py pyw pyc pyd pth so dylib dll node wasm js mjs cjs jsx ts mts cts tsx \
    sh bash zsh ksh fish nu ps1 psm1 bat cmd rb pl pm php lua tcl awk jq sed r go rs java jar kts exs";

pub(crate) fn is_source(extension: &str) -> bool {
    SOURCE_EXTENSIONS.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether a path below a workspace's root is in a folder that is only for hooks.
pub(crate) fn is_in_hook_folder(path: &str) -> bool {
    let path = format!("/{path}");
    HOOK_FOLDERS.iter().any(|folder| path.contains(&format!("/{folder}")))
}

/// Whether `line` puts a folder that no script is in on Python's search path, as `-c` and `-m` do.
fn imports_from_workspace(line: &str) -> bool {
    line.contains("PYTHONPATH=") || command::python::is_started_bare(line)
}

/// A version with the bytes that it was made from, so that what is approved is what was shown.
#[derive(Debug)]
pub(crate) struct Capture {
    pub root: PathBuf,
    home: PathBuf,
    pub version: Version,
    pub contents: BTreeMap<String, Vec<u8>>,
    pub diagnostics: Vec<Diagnostic>,
    /// What commands run that cannot be pinned, in words for the review.
    pub unpinned: BTreeMap<String, BTreeSet<String>>,
    searched: BTreeSet<PathBuf>,
}

impl Capture {
    pub fn empty(root: &Path, home: &Path) -> Self {
        Self {
            root: root.into(),
            home: home.into(),
            version: Version::default(),
            contents: BTreeMap::new(),
            diagnostics: Vec::new(),
            unpinned: BTreeMap::new(),
            searched: BTreeSet::new(),
        }
    }

    /// All hook sources of the workspace at `root`, as they are now.
    pub fn all(probe: &mut Probe, root: &Path, home: &Path) -> Result<Self, Error> {
        let mut capture = Self::empty(root, home);
        capture.add_config(probe, Source::Claude, HOOKS_FILE)?;
        capture.add_config(probe, Source::Ai4j, AI4J_FILE)?;
        capture.add_modules(probe);
        Ok(capture)
    }

    /// Its `.ai4j` hooks alone.
    pub fn ai4j(probe: &mut Probe, root: &Path, home: &Path) -> Result<Self, Error> {
        let mut capture = Self::empty(root, home);
        capture.add_config(probe, Source::Ai4j, AI4J_FILE)?;
        Ok(capture)
    }

    /// Like [`Capture::all`], where the result is not to be remembered.
    pub fn now(root: &Path, home: &Path) -> Result<Self, Error> {
        Self::all(&mut Probe::new(), root, home)
    }

    fn add_config(&mut self, probe: &mut Probe, source: Source, file: &str) -> Result<(), Error> {
        let path = self.root.join(file);
        let Some((bytes, _)) = probe.read(&path)? else { return Ok(()) };
        let Config { entries, builtins, permissions, mut faults } =
            Config::parse(source, &path, &bytes)?;
        if source == Source::Claude {
            let (kept, refused) = builtins.for_workspace();
            faults.extend(refused.into_iter().chain(crate::plan::builtin_faults(&kept)));
            self.version.builtins = kept;
            self.version.permissions = permissions.into();
        }
        faults.extend(entries.iter().filter_map(Entry::fault));
        self.diagnostics.extend(faults.into_iter().map(|fault| Diagnostic::new(&path, fault)));
        entries.into_iter().try_for_each(|entry| self.add_entry(probe, Arc::new(entry)))
    }

    /// Adds a command hook and the workspace files that it runs.
    pub fn add_entry(&mut self, probe: &mut Probe, entry: Arc<Entry>) -> Result<(), Error> {
        let line = entry.line(&self.root);
        let executed = command::executed(&line, &self.root, &self.home);
        let mut unpinned: BTreeSet<_> = (executed.indirect.iter())
            .map(|command| format!("`{command}` runs project code that is not pinned"))
            .collect();
        unpinned.extend(imports_from_workspace(&line).then(|| {
            "Python may import files of the workspace here, which are not pinned".to_owned()
        }));
        for file in &executed.files {
            let remark = self.add_script(probe, &file.path)?;
            unpinned.extend(remark.filter(|_| !file.spelling.is_empty()));
        }
        self.unpinned.insert(entry.to_string(), unpinned);
        self.version.entries.push(entry);
        Ok(())
    }

    /// Pins a script if it is the workspace's, and tells what about it stays unpinned.
    fn add_script(&mut self, probe: &mut Probe, path: &Path) -> Result<Option<String>, Error> {
        let written = relative(&self.root, path);
        if written.is_none() && !resolve(path).starts_with(&self.root) {
            return Ok(None);
        }
        // `node guard` runs `guard.js`.
        let found = match probe.metadata(path)? {
            Some(_) => path.to_owned(),
            None => path.with_added_extension("js"),
        };
        if probe.metadata(&found)?.is_none() {
            return Ok(written.map(|name| format!("{name} does not exist")));
        }
        let real = canonicalize(&found).at(&found)?;
        let absolute = |path: &Path| path.to_string_lossy().into_owned();
        let Some(name) = relative(&self.root, &real) else {
            if real.starts_with(&self.root) {
                return Err(Error::unusable(
                    &real,
                    "its name is not Unicode, so it cannot be pinned",
                ));
            }
            let link = written.map(|link| (link, absolute(&real)));
            self.version.scripts.extend(link.clone());
            return Ok(link.map(|(link, to)| format!("{link} leads to {to}, which is not pinned")));
        };
        self.version.scripts.insert(written.unwrap_or_else(|| absolute(path)), name.clone());
        if real.is_dir() {
            // `python3 DIR` and `node DIR` choose a file in it.
            return self.add_sources(probe, &real).map(|()| None);
        }
        self.pin(probe, &real)?;
        match real.parent().filter(|_| is_in_hook_folder(&name)) {
            Some(folder) => self.add_sources(probe, folder).map(|()| None),
            None => Ok(Some(format!("{name} is pinned, but not the files that it loads"))),
        }
    }

    /// Pins all that a script in `folder` could import from there.
    fn add_sources(&mut self, probe: &mut Probe, folder: &Path) -> Result<(), Error> {
        if !self.searched.insert(folder.into()) {
            return Ok(());
        }
        for path in probe.list(folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let Some(metadata) = probe.metadata(&path)? else { continue };
            if metadata.is_dir() {
                let is_loop =
                    canonicalize(folder).at(folder)?.starts_with(canonicalize(&path).at(&path)?);
                if !(name.starts_with('.') || name == "__pycache__" || is_loop) {
                    self.add_sources(probe, &path)?;
                }
            } else if metadata.is_file() {
                let is_code = match path.extension() {
                    Some(extension) => {
                        is_source(&extension.to_string_lossy()) || name == "package.json"
                    }
                    None => has_run_bit(&metadata),
                };
                if is_code {
                    self.pin(probe, &path)?;
                }
            }
        }
        Ok(())
    }

    /// Pins the file at `path` below the root, and gives its name there.
    pub fn pin(&mut self, probe: &mut Probe, path: &Path) -> Result<String, Error> {
        let name = relative(&self.root, path).ok_or_else(|| {
            Error::unusable(path, "its name is not Unicode, so it cannot be pinned")
        })?;
        if !self.contents.contains_key(&name)
            && let Some((bytes, metadata)) = probe.read(path)?
        {
            let pin = Pin { sha256: digest::sha256(&bytes), executable: has_run_bit(&metadata) };
            self.version.files.insert(name.clone(), pin);
            self.contents.insert(name.clone(), bytes);
        }
        Ok(name)
    }
}
