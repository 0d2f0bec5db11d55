//! The path under which agents start hookgate. If that path goes away, every tool call is blocked,
//! so it has to be one that lasts.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hookgate::Store;
use hookgate_agents::Environment;
use hookgate_platform::admin::{create_public_dir, is_system_program};
use hookgate_platform::fs::{create_private_dir, resolve};
use hookgate_platform::posix::set_mode;

/// The hookgate executable that `setup` writes into the agents' settings.
pub struct Binary {
    /// The path to register.
    pub path: String,
    /// The running executable, if its location is unsuitable. `path` is then where to copy it.
    pub temporary: Option<PathBuf>,
    /// Whether it is registered for all users.
    pub is_shared: bool,
}

impl Binary {
    pub fn find(env: &Environment) -> Result<Self> {
        let lasts = |found: &Path| !may_vanish(found) || is_in_build_folder(found);
        Self::new(env, lasts, Store::in_home(&env.home).dir())
    }

    /// The executable to register for all users. It must be a system program: a user who could
    /// replace it could switch the organisation's policy off.
    pub fn for_all_users(env: &Environment) -> Result<Self> {
        let lasts = |found: &Path| is_system_program(found) && !may_vanish(found);
        Ok(Self {
            is_shared: true,
            ..Self::new(env, lasts, Store::in_home(&env.home).organisation())?
        })
    }

    /// Removes the copy that [`Binary::for_all_users`] may have had to make, and the folders that this
    /// leaves empty.
    pub fn remove_shared_copy(env: &Environment) {
        let copy = copy_in(Store::in_home(&env.home).organisation());
        _ = fs::remove_file(&copy);
        copy.ancestors().skip(1).take(2).for_each(|folder| _ = fs::remove_dir(folder));
    }

    /// Uses the running executable if `lasts` accepts its path, or else a copy under `folder`.
    fn new(env: &Environment, lasts: impl Fn(&Path) -> bool, folder: &Path) -> Result<Self> {
        let real =
            resolve(&std::env::current_exe().context("hookgate cannot find its own binary")?);
        // Prefer a symlink on `PATH`: it survives an upgrade, while its target may not.
        let found = env.programs("hookgate").find(|link| resolve(link) == real).unwrap_or(real);
        let (path, temporary) =
            if lasts(&found) { (found, None) } else { (copy_in(folder), Some(found)) };
        let text = path.to_str().map(String::from);
        let path = text
            .with_context(|| format!("{} is not UTF-8; move hookgate elsewhere", path.display()))?;
        Ok(Self { path, temporary, is_shared: false })
    }

    /// Makes sure that there is a binary at `path`, by copying this one if need be.
    pub fn install(&self) -> Result<()> {
        let Some(source) = &self.temporary else { return Ok(()) };
        let path = Path::new(&self.path);
        let copy = || {
            let folder = path.parent().unwrap_or(path);
            if self.is_shared { create_public_dir(folder) } else { create_private_dir(folder) }?;
            // Agents may be running an earlier copy, so it is replaced in one step.
            let fresh = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
            fs::copy(source, &fresh)?;
            set_mode(&fresh, 0o755)?;
            fresh.persist(path).map_err(|failure| failure.error)
        };
        copy().with_context(|| format!("hookgate could not copy itself to {}", self.path))
    }
}

fn copy_in(folder: &Path) -> PathBuf {
    folder.join("bin").join(format!("hookgate{}", std::env::consts::EXE_SUFFIX))
}

/// Whether `binary` is in Cargo's `debug` or `release` folder. It is then registered in place,
/// because a developer wants each new build to run, not a stale copy.
pub fn is_in_build_folder(binary: &Path) -> bool {
    binary.parent().is_some_and(|folder| folder.ends_with("debug") || folder.ends_with("release"))
}

/// Whether `binary` is in a folder that a package manager may delete at any time. uv and pipx mark
/// such folders with `CACHEDIR.TAG`. `npx` and similar tools install into a temporary project, so
/// any project's `node_modules` counts. A global `node_modules` does not: it has no `package.json`
/// beside it.
fn may_vanish(binary: &Path) -> bool {
    binary.ancestors().any(|folder| {
        folder.join("CACHEDIR.TAG").is_file()
            || (folder.ends_with("node_modules")
                && folder.with_file_name("package.json").is_file()
                && !is_dependency(folder))
    })
}

/// Whether this `node_modules` is nested inside another `node_modules`.
fn is_dependency(node_modules: &Path) -> bool {
    node_modules.ancestors().skip(1).any(|folder| folder.ends_with("node_modules"))
}
