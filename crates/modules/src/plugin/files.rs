//! A plugin's files, read from a folder or from git.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use hookgate_platform::fs::{canonicalize, has_run_bit, set_run_bit};
use hookgate_platform::process::{self, Limits};

use super::{COMMANDS_FILE, Error, RECORD};

const MAX_PATHS: usize = 10_000;
const MAX_BYTES: u64 = 64 << 20;
const CLONE: Limits = Limits { time: Duration::from_secs(300), output: 1 << 20 };
/// What is not copied. A plugin must not bring along the files that say what it is allowed.
const LEFT_OUT: [&str; 3] = [".git", RECORD, COMMANDS_FILE];

/// The files of a bundle, by their path in it. A link inside it becomes a copy.
#[derive(Debug)]
pub(super) struct Files(pub BTreeMap<String, File>);

#[derive(Debug)]
pub(super) struct File {
    pub bytes: Vec<u8>,
    executable: bool,
}

impl Files {
    pub fn read(dir: &Path) -> Result<Self, Error> {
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
                    if !LEFT_OUT.iter().any(|it| entry.file_name().eq_ignore_ascii_case(it)) {
                        waiting.push((entry.path(), inner.trim_start_matches('/').into()));
                    }
                }
            }
        }
        Ok(Self(files))
    }

    pub fn write(&self, dir: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|(name, file)| {
            let path = dir.join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, &file.bytes)?;
            if file.executable { set_run_bit(&path) } else { Ok(()) }
        })
    }
}

pub(super) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new("missing_file", format!("{}: {error}", path.display()))
}

/// Clones the git URL `source` into a folder below `scratch`.
pub(super) fn clone(source: &str, scratch: &Path) -> Result<PathBuf, Error> {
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
