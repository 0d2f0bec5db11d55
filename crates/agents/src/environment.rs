//! This process's home folder, working directory and variables, as a value that tests can fake.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, io};

/// The folders and variables that adapters read.
#[derive(Debug, Clone)]
pub struct Environment {
    /// The user's home folder.
    pub home: PathBuf,
    /// The folder that this process was started in.
    pub cwd: PathBuf,
    /// Looks up a variable.
    pub variable: fn(&str) -> Option<OsString>,
}

impl Environment {
    /// The environment of this process.
    pub fn current() -> io::Result<Self> {
        let home = env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
            io::Error::other("the home folder is not known; set HOME to its absolute path")
        })?;
        // An agent can delete the folder that it starts hooks in.
        let cwd = env::current_dir().unwrap_or_else(|_| home.clone());
        Ok(Self { home, cwd, variable: |name| env::var_os(name) })
    }

    /// The files on `PATH` that a shell would find under `name`.
    pub fn programs(&self, name: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let folders: Vec<_> =
            env::split_paths(&(self.variable)("PATH").unwrap_or_default()).collect();
        let name = format!("{name}{}", env::consts::EXE_SUFFIX);
        let files = folders.into_iter().filter(|it| it.is_absolute()).map(move |it| it.join(&name));
        files.filter(|file| file.is_file())
    }

    /// The folder that a variable names.
    pub(crate) fn folder(&self, variable: &str) -> Option<PathBuf> {
        let path = PathBuf::from((self.variable)(variable).filter(|value| !value.is_empty())?);
        Some(match path.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => self.cwd.join(path),
        })
    }

    /// The path of `name` in `~/.hookgate`.
    pub(crate) fn store(&self, name: &str) -> PathBuf {
        self.home.join(".hookgate").join(name)
    }
}
