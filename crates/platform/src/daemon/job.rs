//! Starting this program again, to do a job in a process of its own.
//!
//! hookgate may be a library in someone else's program. A program that does not check its arguments
//! for a job must never be started this way: it would do its usual work, and start itself again.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static ARE_SERVED: AtomicBool = AtomicBool::new(false);

/// A job that this process was started for.
#[derive(Debug)]
pub struct Asked {
    /// The first argument. The name of every job starts with `--hookgate-`.
    pub name: String,
    /// The second one, which may be empty.
    pub argument: OsString,
}

/// The job that this process's arguments ask for, if any. A program calls this at its start, which
/// also records that it handles jobs and so enables [`command`].
pub fn asked() -> Option<Asked> {
    ARE_SERVED.store(true, Relaxed);
    let mut args = std::env::args_os().skip(1);
    let name = args.next()?.into_string().ok().filter(|name| name.starts_with("--hookgate-"))?;
    Some(Asked { name, argument: args.next().unwrap_or_default() })
}

/// Whether this program has called [`asked`].
pub fn are_served() -> bool {
    ARE_SERVED.load(Relaxed)
}

/// A command that starts this program again to do the job `name`. It fails unless [`asked`] has
/// been called.
pub fn command(name: &str) -> io::Result<Command> {
    if !are_served() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(name);
    Ok(command)
}

/// Ends the process that did a job.
pub fn exit(outcome: io::Result<()>) -> ! {
    if let Err(error) = &outcome {
        _ = writeln!(io::stderr(), "{error}");
    }
    std::process::exit(outcome.is_err().into())
}
