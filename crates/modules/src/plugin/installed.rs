//! A plugin in a plugins folder, held against the record of its installation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookgate_core::{EventKind, digest};
use hookgate_platform::fs::resolve;
use serde::{Deserialize, Serialize};

use super::{COMMANDS_FILE, Error, Manifest, PluginHook, RECORD, manifest};
use crate::catalog::{key_of, package_of};
use crate::{Capture, Declaration, Folders, Reader};

pub(super) const FORMAT: u32 = 1;

/// What was installed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub format: u32,
    pub sandboxed: bool,
    pub manifest: Manifest,
    /// The SHA-256 of each file.
    pub files: BTreeMap<String, String>,
}

/// A plugin that is in a plugins folder.
#[derive(Debug)]
pub struct Installed {
    /// The name of its folder.
    pub name: String,
    /// Its manifest as it was installed, unless that cannot be read.
    pub manifest: Option<Manifest>,
    /// Whether it runs in the sandbox.
    pub sandboxed: bool,
    /// For a plugin of Claude Code's, its hooks as the text of a `hooks.json`.
    pub commands: Option<String>,
    /// Why its hooks fail, if that shows without running them.
    pub problem: Option<Error>,
    /// Its folder, from the root.
    folder: String,
    /// The SHA-256 of each installed file. None for a folder that was put there by hand.
    hashes: Option<BTreeMap<String, String>>,
}

/// The plugins under `root`, by name.
pub fn installed(reader: &mut dyn Reader, root: &Path, folders: Folders) -> Vec<Installed> {
    let paths = match reader.list(&root.join(folders.plugins)) {
        Ok(paths) => paths,
        Err(problem) => {
            let problem = Some(Error::new("missing_file", problem));
            return vec![Installed { problem, ..Installed::at("plugins", folders.plugins.into()) }];
        }
    };
    let open = |path: &Path| {
        let name = path.file_name()?.to_string_lossy();
        let is_file = reader.metadata(path).is_ok_and(|found| found.is_some_and(|it| it.is_file()));
        (!name.starts_with('.') && !is_file)
            .then(|| Installed::open(reader, root, &name, format!("{}/{name}", folders.plugins)))
    };
    paths.iter().map(AsRef::as_ref).filter_map(open).collect()
}

/// For each plugin under `root` that has command hooks, its folder from the root and the
/// `hooks.json` that declares them.
pub fn command_files(
    reader: &mut dyn Reader,
    root: &Path,
    folders: Folders,
) -> Vec<(String, PathBuf)> {
    let plugins = folders.plugins;
    let paths = reader.list(&root.join(plugins)).unwrap_or_default();
    let files = |path: PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
        let file = path.join(COMMANDS_FILE);
        reader.metadata(&file).ok()?.map(|_| (format!("{plugins}/{name}"), file))
    };
    paths.into_iter().filter_map(files).collect()
}

impl Installed {
    fn at(name: &str, folder: String) -> Self {
        Self {
            name: name.into(),
            manifest: None,
            sandboxed: true,
            commands: None,
            problem: None,
            folder,
            hashes: None,
        }
    }

    pub(super) fn open(reader: &mut dyn Reader, root: &Path, name: &str, folder: String) -> Self {
        let mut plugin = Self::at(name, folder);
        plugin.problem = plugin.read(reader, &root.join(&plugin.folder)).err();
        plugin
    }

    fn read(&mut self, reader: &mut dyn Reader, dir: &Path) -> Result<(), Error> {
        let mut read = |file: &str| {
            reader.read(&dir.join(file)).map_err(|problem| Error::new("missing_file", problem))
        };
        let missing = |file: &str| Error::new("missing_file", format!("there is no {file}"));
        let manifest = match read(RECORD)? {
            None => {
                Manifest::parse(&read(manifest::FILE)?.ok_or_else(|| missing(manifest::FILE))?)?
            }
            Some(bytes) => {
                let record = serde_json::from_slice(&bytes).ok();
                let record: Record = record
                    .filter(|it: &Record| it.format == FORMAT)
                    .ok_or_else(|| mismatch(RECORD))?;
                record.manifest.check()?;
                (self.sandboxed, self.hashes) = (record.sandboxed, Some(record.files));
                record.manifest
            }
        };
        let manifest = self.manifest.insert(manifest);

        // Commands may keep their state in the plugin's folder. In a workspace, trust pins them.
        if manifest.hooks.is_empty() {
            self.commands = read(COMMANDS_FILE)?.and_then(|bytes| String::from_utf8(bytes).ok());
            return Ok(());
        }
        // Checking all files of its npm packages would slow each event. `confine` checks those it imports.
        for (file, hash) in
            self.hashes.iter().flatten().filter(|(file, _)| package_of(file).is_none())
        {
            read(file)?
                .filter(|bytes| digest::sha256(bytes) == *hash)
                .ok_or_else(|| mismatch(file))?;
        }
        for hook in &manifest.hooks {
            let actual = digest::sha256(read(&hook.file()?)?.ok_or_else(|| missing(&hook.path))?);
            if hook.sha256.as_ref().is_some_and(|declared| !declared.eq_ignore_ascii_case(&actual))
            {
                let message =
                    format!("the SHA-256 of {} is {actual}, not the declared one", hook.path);
                return Err(Error::new("hash_mismatch", message));
            }
        }
        Ok(())
    }

    /// Its hooks. Each one's `file` is its path until a [`Capture`] reads it.
    pub(crate) fn declarations(&self) -> Vec<Declaration> {
        let declare = |name, path: String, event, tool, registers: &str| Declaration {
            file: self.problem.as_ref().map_or_else(|| Ok(path.clone()), |it| Err(it.to_string())),
            plugin: Some(PluginHook {
                plugin: self.name.clone(),
                registers: registers.into(),
                sandboxed: self.sandboxed,
            }),
            name,
            path,
            event,
            tool,
        };
        let Some(manifest) = &self.manifest else {
            // The manifest may have declared a guard, so the plugin fails as one.
            return vec![declare(
                self.name.clone(),
                self.folder.clone(),
                EventKind::PreToolUse,
                None,
                "",
            )];
        };
        (manifest.hooks.iter())
            .filter_map(|hook| {
                let name = format!("{}/{}", self.name, hook.name);
                let path = format!("{}/{}", self.folder, hook.file().ok()?);
                Some(declare(name, path, hook.fires_on().ok()??, hook.target.clone(), &hook.event))
            })
            .collect()
    }

    /// Fails each of its hooks that imports anything but the files that were installed.
    pub(crate) fn confine(&self, root: &Path, capture: &mut Capture) {
        let folder = key_of(root, &resolve(&root.join(&self.folder))).unwrap_or_default() + "/";
        let check = |key: &str| {
            let file = key.strip_prefix(&folder).ok_or_else(|| {
                Error::new("security_policy", "it imports a file outside the plugin's folder")
            })?;
            let actual = capture.contents.get(key).map(digest::sha256);
            let differs =
                self.hashes.as_ref().is_some_and(|hashes| hashes.get(file) != actual.as_ref());
            if differs { Err(mismatch(file)) } else { Ok(()) }
        };
        let problem_of = |hook: &Declaration| {
            hook.plugin_name().filter(|&plugin| plugin == self.name)?;
            capture.catalog.reached_from(&[hook.key()?]).into_iter().try_for_each(check).err()
        };
        let problems: Vec<_> = capture.catalog.declarations.iter().map(problem_of).collect();
        for (hook, problem) in capture.catalog.declarations.iter_mut().zip(problems) {
            if let Some(problem) = problem {
                hook.file = Err(problem.to_string());
            }
        }
    }
}

fn mismatch(file: &str) -> Error {
    Error::new(
        "runtime_mismatch",
        format!("{file} is not as it was installed; install the plugin again"),
    )
}
