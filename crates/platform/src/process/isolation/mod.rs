//! Changing which files a command can see, for that command alone and without privileges.
//!
//! | System | Shows other files | Refuses files |
//! |---|---|---|
//! | Linux | a mount namespace, where users may make one | Landlock, from 5.19 |
//! | macOS | no | `sandbox-exec` |
//! | others | no | no |

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "sandbox_exec.rs")]
mod imp;

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A bind mount: a file or folder shown at another path. The target must exist and be of the same
/// kind as the source.
#[derive(Debug, Clone)]
pub struct Mount {
    /// The file or folder to show.
    pub source: PathBuf,
    /// The path to show it at.
    pub target: PathBuf,
}

/// What a command, and all that it starts, sees differently from other processes.
#[derive(Debug)]
pub struct Isolation(imp::Isolation);

impl Isolation {
    /// Makes `mounts`, in their order.
    ///
    /// # Errors
    /// If this system does not let the user make them.
    pub fn mounting(mounts: &[Mount]) -> io::Result<Self> {
        Self(imp::Isolation::mounting(mounts)?).tried()
    }

    /// Refuses to read or run `paths`, which have their links resolved.
    ///
    /// On Linux this also refuses a file that is made later, directly in a folder above one of them.
    ///
    /// # Errors
    /// If this system cannot do that.
    pub fn refusing(paths: &[PathBuf]) -> io::Result<Self> {
        Self(imp::Isolation::refusing(paths)?).tried()
    }

    /// Tests the isolation on a trivial command. A security module, a container or an outer sandbox
    /// may forbid any step, and only trying shows that.
    fn tried(self) -> io::Result<Self> {
        let mut trial = super::shell("exit");
        trial.current_dir("/");
        let status = self.0.apply(trial).stdin(Stdio::null()).stderr(Stdio::null()).status()?;
        if status.success() { Ok(self) } else { Err(io::ErrorKind::Unsupported.into()) }
    }
}

/// `command`, set to run in `isolation` if there is one. Its streams have to be set afterwards.
pub fn isolated(command: Command, isolation: Option<&Isolation>) -> Command {
    match isolation {
        Some(isolation) => isolation.0.apply(command),
        None => command,
    }
}
