//! Checking a bundle and copying it into a plugins folder. None of its code runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use hookgate_core::digest;
use hookgate_platform::fs::{canonicalize, has_run_bit, if_present, set_run_bit};
use hookgate_platform::process::{self, Limits};

use super::installed::{FORMAT, RECORD, Record};
use super::{Error, Installed, Manifest, manifest};
use crate::bundle::Bundle;
use crate::{Capture, Folders, Reader};

const MAX_PATHS: usize = 10_000;
const MAX_BYTES: u64 = 64 << 20;
const CLONE: Limits = Limits { time: Duration::from_secs(300), output: 1 << 20 };

/// A plugin that can be installed. It holds its files, so what was checked is what is installed.
#[derive(Debug)]
pub struct Candidate {
    /// Its manifest.
    pub manifest: Manifest,
    /// What it uses and the sandbox lacks, as a list for a message.
    pub needs: Option<String>,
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
        let files = match Path::new(source) {
            dir if dir.join(manifest::FILE).exists() || !is_git => Files::read(dir)?,
            _ => Files::read(&clone(source, &root)?)?,
        };
        // The check is of a copy, where nothing but the plugin's own files can be found.
        files.write(&root.join("plugin")).map_err(unreadable(&root))?;
        let plugin = Installed::open(reader, &root, "plugin", "plugin".into());
        let needs = compile(reader, &root, &plugin)?;
        let manifest = plugin.manifest.ok_or_else(|| Error::new("missing_file", manifest::FILE))?;
        Ok(Self { manifest, needs, files })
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
    // Half a plugin would be a guard that fails.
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
    let entries = bundle.entries.into_iter().collect::<Result<Vec<_>, _>>();
    let all = entries.map_err(|problem| invalid(&problem))?.into_iter().reduce(|mut all, entry| {
        all.needs.extend(entry.needs);
        all.needs.sort();
        all.needs.dedup();
        all
    });
    Ok(all.and_then(|all| all.lacks(None)))
}

fn clone(source: &str, scratch: &Path) -> Result<PathBuf, Error> {
    let (url, branch) = source.split_once('#').map_or((source, None), |(url, it)| (url, Some(it)));
    let dir = scratch.join("clone");
    let mut git = Command::new("git");
    git.args(["-c", "protocol.ext.allow=never", "clone", "--quiet", "--depth=1", "--template="]);
    git.args(branch.map(|branch| format!("--branch={branch}"))).arg("--").arg(url).arg(&dir);
    git.env("GIT_TERMINAL_PROMPT", "0");
    let cause = match process::run(git, b"", CLONE) {
        Ok(output) if output.code == 0 => return Ok(dir),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().into(),
        Err(error) => error.to_string(),
    };
    Err(Error::new("missing_file", format!("`git clone` failed: {cause}")))
}

/// The files of a bundle, by their path in it. A link inside it becomes a copy.
#[derive(Debug)]
struct Files(BTreeMap<String, File>);

#[derive(Debug)]
struct File {
    bytes: Vec<u8>,
    executable: bool,
}

impl Files {
    fn read(dir: &Path) -> Result<Self, Error> {
        fs::metadata(dir.join(manifest::FILE)).map_err(unreadable(&dir.join(manifest::FILE)))?;
        let root = canonicalize(dir).map_err(unreadable(dir))?;
        let (mut files, mut waiting) = (BTreeMap::new(), vec![(root.clone(), String::new())]);
        let (mut paths, mut size) = (0, 0);
        while let Some((path, name)) = waiting.pop() {
            let real = canonicalize(&path).map_err(unreadable(&path))?;
            if !real.starts_with(&root) {
                return Err(Error::new(
                    "security_policy",
                    format!("{name} is a link out of the plugin's folder"),
                ));
            }
            let metadata = fs::metadata(&real).map_err(unreadable(&path))?;
            (paths, size) = (paths + 1, size + metadata.len());
            if paths > MAX_PATHS || size > MAX_BYTES {
                let limits = format!("{MAX_PATHS} files and {} MB", MAX_BYTES >> 20);
                return Err(Error::new(
                    "invalid_manifest",
                    format!("a plugin may have at most {limits}"),
                ));
            }
            if metadata.is_file() {
                let bytes = fs::read(&real).map_err(unreadable(&path))?;
                files.insert(name, File { bytes, executable: has_run_bit(&metadata) });
            } else if metadata.is_dir() {
                for entry in fs::read_dir(&real).map_err(unreadable(&path))? {
                    let entry = entry.map_err(unreadable(&path))?;
                    let inner = format!("{name}/{}", entry.file_name().to_string_lossy());
                    if entry.file_name() != ".git" && entry.file_name() != RECORD {
                        waiting.push((entry.path(), inner.trim_start_matches('/').into()));
                    }
                }
            }
        }
        Ok(Self(files))
    }

    fn write(&self, dir: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|(name, file)| {
            let path = dir.join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, &file.bytes)?;
            if file.executable { set_run_bit(&path) } else { Ok(()) }
        })
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new("missing_file", format!("{}: {error}", path.display()))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new("install_failed", format!("{}: {error}", path.display()))
}
