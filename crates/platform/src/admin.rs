//! Files that an administrator keeps for all of a machine's users.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use crate::posix::set_mode;

/// Picks this system's path from those for Linux, macOS and Windows.
pub fn for_this_system([linux, macos, windows]: [&str; 3]) -> &Path {
    let unix = if cfg!(target_os = "macos") { macos } else { linux };
    Path::new(if cfg!(windows) { windows } else { unix })
}

/// Creates a folder and its parents, such that everyone can read the new ones whatever the umask.
pub fn create_public_dir(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    missing
        .into_iter()
        .rev()
        .try_for_each(|it| fs::create_dir(it).and_then(|()| set_mode(it, 0o755)))
}

/// Whether every user can run the program at `path`, and only an administrator can replace it.
pub fn is_system_program(path: &Path) -> bool {
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            let is_safe = |it: fs::Metadata| it.uid() == 0 && it.mode() & 0o023 == 0o001;
            let real = crate::fs::resolve(path);
            path.ancestors().chain(real.ancestors()).all(|it| fs::metadata(it).is_ok_and(is_safe))
        }
        _ => { path.starts_with(r"C:\Program Files") }
    }
}

/// Removes the environment variables that could make `command` load the user's code, such as
/// `LD_PRELOAD`. On Unix, it also puts the system's folders first in `PATH`.
pub fn ignore_users_variables(command: &mut Command) {
    const LOAD_CODE: &str = "BASH_ENV ENV SHELLOPTS LD_PRELOAD LD_LIBRARY_PATH NODE_OPTIONS NODE_PATH \
        BUN_OPTIONS PERL5LIB PERL5OPT PYTHONHOME PYTHONPATH RUBYLIB RUBYOPT";
    for name in LOAD_CODE.split_ascii_whitespace() {
        command.env_remove(name);
    }
    command.env("PYTHONNOUSERSITE", "1");
    if cfg!(unix)
        && let Some(own) = env::var_os("PATH")
    {
        command.env("PATH", OsString::from_iter(["/usr/local/bin:/usr/bin:/bin:".into(), own]));
    }
}
