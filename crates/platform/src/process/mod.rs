//! Running a command so that it cannot hang its caller.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod imp;
mod isolation;
#[cfg(unix)]
mod signals;

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

pub use isolation::{Isolation, Mount, isolated};

/// Whether [`shell`] is a POSIX shell. On Windows it is `cmd`.
pub const POSIX_SHELL: bool = cfg!(unix);

/// How long a command may run and how much it may print.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// After this long it is killed, with all that it started.
    pub time: Duration,
    /// It is also killed once it has printed more than this many bytes on either stream.
    pub output: usize,
}

/// A command that exited by itself.
#[derive(Debug, Default)]
pub struct Output {
    /// Its exit code.
    pub code: i32,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
}

/// Why a command did not run to a normal exit.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It never ran.
    #[error("it could not be started: {0}")]
    Start(io::Error),
    /// It ran past [`Limits::time`].
    #[error("it timed out")]
    Timeout,
    /// It printed more than [`Limits::output`].
    #[error("it printed too much output, more than {0} bytes")]
    TooMuchOutput(usize),
    /// Something else killed it.
    #[error("it was killed by signal {0}")]
    Signal(i32),
    /// Talking to it failed.
    #[error("its output could not be read: {0}")]
    Io(#[from] io::Error),
}

/// The system's shell, set to run `line`.
pub fn shell(line: &str) -> Command {
    imp::shell(line)
}

/// Runs `command` on `stdin`, which it need not read.
///
/// Input is fed and both outputs are drained at once. The wait is for the exit and not for the end
/// of the output, so a background child neither stalls the caller nor is killed.
pub fn run(command: Command, stdin: &[u8], limits: Limits) -> Result<Output, Error> {
    imp::run(command, stdin, limits)
}

/// Starts `command` on `stdin` and returns at once. Its standard error goes nowhere. On Unix it is
/// killed after `time`.
pub fn run_in_background(
    command: Command,
    stdin: &[u8],
    stdout: Stdio,
    time: Duration,
    isolation: Option<&Isolation>,
) -> io::Result<()> {
    let mut command = isolated(imp::in_background(command, time), isolation);
    command.stdout(stdout);
    imp::launch(command, input_file(stdin)?)
}

/// What git prints for `args` in `folder`, if it succeeds.
pub fn git(folder: &Path, args: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    // A repository's settings could name any program as `core.fsmonitor`, and git would run it.
    git.current_dir(folder).args(["-c", "core.fsmonitor=false", "--no-optional-locks"]).args(args);
    let limits = Limits { time: Duration::from_secs(10), output: 256 << 20 };
    run(git, b"", limits).ok().filter(|output| output.code == 0).map(|output| output.stdout)
}

/// `wrapper` with `command` as its last arguments, and with that one's variables and folder.
fn wrap(mut wrapper: Command, command: &Command) -> Command {
    wrapper.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => wrapper.env(name, value),
            None => wrapper.env_remove(name),
        };
    }
    if let Some(dir) = command.get_current_dir() {
        wrapper.current_dir(dir);
    }
    wrapper
}

/// Standard input for a command that may read it after this process has ended.
pub(crate) fn input_file(stdin: &[u8]) -> io::Result<File> {
    let mut input = tempfile::tempfile()?;
    input.write_all(stdin)?;
    input.rewind().map(|()| input)
}

/// From now on, a signal that ends this process also ends the commands that it is [`run`]ning.
/// For a program to call, not a library.
pub fn end_commands_on_signal() {
    #[cfg(unix)]
    signals::enable();
}

/// Ends the commands that are [`run`]ning now, for a program that has called
/// [`end_commands_on_signal`] and handles Ctrl-C itself. On Windows the console tells them.
pub fn end_commands() {
    #[cfg(unix)]
    signals::end_groups();
}
