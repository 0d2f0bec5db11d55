//! Checking a bundle and copying it into a plugins folder. None of its code runs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hookgate_core::digest;
use hookgate_platform::fs::{canonicalize, if_present};

use super::files::{Files, clone, unreadable};
use super::installed::{FORMAT, Record};
use super::{COMMANDS_FILE, Error, Installed, Manifest, RECORD, claude, manifest};
use crate::bundle::{Bundle, Entry};
use crate::{Capture, Folders, Reader};

/// A plugin that can be installed. It holds its files, so what was checked is what is installed.
#[derive(Debug)]
pub struct Candidate {
    /// Its manifest.
    pub manifest: Manifest,
    /// What it uses and the sandbox lacks, as a list for a message.
    pub needs: Option<String>,
    /// For a plugin of Claude Code's, its hooks as the text of a `hooks.json`.
    pub commands: Option<String>,
    files: Files,
}

impl Candidate {
    /// Reads and checks the plugin in a folder, or at a git URL with an optional `#branch-or-tag`.
    ///
    /// # Errors
    /// If it cannot be fetched, breaks a rule for plugins, or has a hook that cannot be compiled.
    pub fn fetch(reader: &mut dyn Reader, source: &str) -> Result<Self, Error> {
        let scratch = tempfile::tempdir().map_err(unreadable(Path::new("a temporary folder")))?;
        let root = canonicalize(&scratch).map_err(unreadable(scratch.path()))?;
        let is_git = source.contains("://") || source.contains('@') || source.ends_with(".git");
        let is_gajae = |dir: &Path| dir.join(manifest::FILE).exists();
        let dir = match Path::new(source) {
            dir if is_gajae(dir) || claude::is_in(dir) || !is_git => dir.into(),
            _ => clone(source, &root)?,
        };
        if !is_gajae(&dir) && claude::is_in(&dir) {
            let files = Files::read(&dir)?;
            let (manifest, commands) = claude::read(&files, source)?;
            let needs = Some("a shell for its commands".into());
            return Ok(Self { manifest, needs, commands: Some(commands), files });
        }
        if !is_gajae(&dir) {
            let message = format!("{source} has no {} and no {}", manifest::FILE, claude::HOOKS);
            return Err(Error::new("missing_file", message));
        }
        let files = Files::read(&dir)?;
        // A copy is checked, so that imports can find nothing but the plugin's own files.
        files.write(&root.join("plugin")).map_err(unreadable(&root))?;
        let plugin = Installed::open(reader, &root, "plugin", "plugin".into());
        let needs = compile(reader, &root, &plugin)?;
        let manifest = plugin.manifest.ok_or_else(|| Error::new("missing_file", manifest::FILE))?;
        Ok(Self { manifest, needs, commands: None, files })
    }

    /// Copies it into the plugins folder of `root`, and gives its folder there.
    ///
    /// # Errors
    /// If another plugin of that name is there, or the folder cannot be written.
    pub fn install(&self, root: &Path, sandboxed: bool) -> Result<PathBuf, Error> {
        let plugins = root.join(Folders::WORKSPACE.plugins);
        let target = plugins.join(&self.manifest.name);
        let hashes =
            self.files.0.iter().map(|(name, file)| (name.clone(), digest::sha256(&file.bytes)));
        let record = Record {
            format: FORMAT,
            sandboxed,
            manifest: self.manifest.clone(),
            files: hashes.collect(),
        };

        // The same bundle again only repairs the copy. Nothing else is ever replaced.
        let old =
            fs::read(target.join(RECORD)).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let is_same = old.is_some_and(|old: Record| old.files == record.files);
        if target.symlink_metadata().is_ok() && !is_same {
            let name = &self.manifest.name;
            let message = format!(
                "another `{name}` is installed; `hookgate plugin remove {name}` removes it"
            );
            return Err(Error::new("install_conflict", message));
        }
        let put = || {
            fs::create_dir_all(&plugins)?;
            let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(&plugins)?;
            let (new, old) = (draft.path().join("new"), draft.path().join("old"));
            self.files.write(&new)?;
            fs::write(new.join(RECORD), serde_json::to_string_pretty(&record)? + "\n")?;
            if let Some(commands) = self.commands.as_ref().filter(|_| !sandboxed) {
                fs::write(new.join(COMMANDS_FILE), commands)?;
            }
            if_present(fs::rename(&target, old))?;
            fs::rename(new, &target)
        };
        put().map_err(unwritable(&target)).map(|()| target)
    }
}

/// Removes a plugin from the plugins folder of `root`, and tells whether it was there.
///
/// # Errors
/// If `name` is not a plugin's name, or the folder cannot be written.
pub fn remove(root: &Path, name: &str) -> Result<bool, Error> {
    manifest::check_name("name", name)?;
    let plugins = root.join(Folders::WORKSPACE.plugins);
    let target = plugins.join(name);
    if target.symlink_metadata().is_err() {
        return Ok(false);
    }
    // It is moved away in one step, since a half-deleted plugin would be a guard that fails.
    let bin = tempfile::Builder::new().prefix(".removed").tempdir_in(&plugins);
    bin.and_then(|bin| fs::rename(&target, bin.path().join(name))).map_err(unwritable(&target))?;
    Ok(true)
}

/// Compiles the plugin's hooks, and tells what they need that the sandbox lacks.
fn compile(
    reader: &mut dyn Reader,
    root: &Path,
    plugin: &Installed,
) -> Result<Option<String>, Error> {
    plugin.problem.clone().map_or(Ok(()), Err)?;
    let mut capture = Capture::declared(reader, root, plugin.declarations());
    plugin.confine(root, &mut capture);
    let invalid = |problem: &str| {
        Error::new("invalid_hook", problem.replace(&*root.join("plugin/").to_string_lossy(), ""))
    };
    let keys = capture.catalog.declarations.iter().map(|hook| hook.file.as_deref());
    let keys: Vec<_> = keys.collect::<Result<_, _>>().map_err(|problem| invalid(problem))?;
    let bundle = Bundle::build(root, &capture, &keys).map_err(|failure| invalid(&failure.cause))?;
    let whole = |entry: Entry| entry.missing_package.clone().map_or(Ok(entry), Err);
    let entries = bundle
        .entries
        .into_iter()
        .map(|entry| entry.and_then(whole))
        .collect::<Result<Vec<_>, _>>();
    let all = entries.map_err(|problem| invalid(&problem))?.into_iter().reduce(|mut all, entry| {
        all.needs.extend(entry.needs);
        all.needs.sort();
        all.needs.dedup();
        all
    });
    Ok(all.and_then(|all| all.missing_above(None)))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new("install_failed", format!("{}: {error}", path.display()))
}
