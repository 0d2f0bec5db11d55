//! The path under which agents start hookgate. If that path goes away, every tool call is blocked,
//! so it has to be one that lasts.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hookgate_agents::Environment;
use hookgate_platform::fs::{create_private_dir, resolve};

/// This program, as it is to be registered.
pub struct Binary {
    /// The path to register.
    pub path: String,
    /// Where it runs from now, if that place may vanish. `path` then names a copy.
    pub temporary: Option<PathBuf>,
}

impl Binary {
    pub fn find(env: &Environment) -> Result<Self> {
        let real =
            resolve(&std::env::current_exe().context("hookgate cannot find its own binary")?);
        // A link on `PATH` outlasts an upgrade, where its target may not.
        let found = env.programs("hookgate").find(|link| resolve(link) == real).unwrap_or(real);
        let (path, temporary) = match may_vanish(&found) && !is_in_build_folder(&found) {
            true => {
                let name = format!("hookgate{}", std::env::consts::EXE_SUFFIX);
                (env.home.join(".hookgate").join("bin").join(name), Some(found))
            }
            false => (found, None),
        };
        let text = path.to_str().map(String::from);
        let path = text
            .with_context(|| format!("{} is not UTF-8; move hookgate elsewhere", path.display()))?;
        Ok(Self { path, temporary })
    }

    /// Makes sure that there is a binary at `path`, by copying this one if need be.
    pub fn install(&self) -> Result<()> {
        let Some(source) = &self.temporary else { return Ok(()) };
        let path = Path::new(&self.path);
        let copy = || {
            let folder = path.parent().unwrap_or(path);
            create_private_dir(folder)?;
            // Agents may be running an earlier copy, so it is replaced in one step.
            let fresh = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
            fs::copy(source, &fresh)?;
            fresh.persist(path).map_err(|failure| failure.error)
        };
        copy().with_context(|| format!("hookgate could not copy itself to {}", self.path))
    }
}

/// Whether Cargo has just built `binary`. Its author wants each new build to run, not a copy.
pub fn is_in_build_folder(binary: &Path) -> bool {
    binary.parent().is_some_and(|folder| folder.ends_with("debug") || folder.ends_with("release"))
}

/// Whether `binary` is in a folder that a package manager deletes as it sees fit. uv and pipx tag
/// theirs as caches. `npx` and its like install into a project of their own, and no project's
/// `node_modules` lasts; a global one has no `package.json` beside it.
fn may_vanish(binary: &Path) -> bool {
    binary.ancestors().any(|folder| {
        folder.join("CACHEDIR.TAG").is_file()
            || (folder.ends_with("node_modules")
                && folder.with_file_name("package.json").is_file()
                && !is_dependency(folder))
    })
}

/// Whether this `node_modules` belongs to a package that is itself in one.
fn is_dependency(node_modules: &Path) -> bool {
    node_modules.ancestors().skip(1).any(|folder| folder.ends_with("node_modules"))
}
