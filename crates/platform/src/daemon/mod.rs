//! Daemons, which outlive the process that started them: detaching, finding and killing them.

mod address;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod imp;
pub mod job;

use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

pub use address::{Address, SocketFile, stop};
pub use imp::{end_group, own_group, signal, with_channel};

/// How much stack the main thread has, unless the user has lowered that.
pub const MAIN_STACK: usize = if cfg!(windows) { 1 << 20 } else { 8 << 20 };

/// Programs that only start others, and so are never the agent.
const GO_BETWEENS: &str = "sh bash dash ash zsh ksh mksh fish csh tcsh nu busybox pwsh powershell \
    cmd env timeout time nohup nice sudo xargs";

/// Starts `command` with `stdin` as its input, detached so that killing this process or its group
/// does not kill it. Waits for it no longer than `patience`. Its output is discarded.
pub fn run_detached(mut command: Command, stdin: &[u8], patience: Duration) -> io::Result<()> {
    imp::prepare(&mut command);
    let mut child = command.stdin(crate::process::input_file(stdin)?).spawn()?;
    let (exit, exited) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || exit.send(child.wait()));
    _ = exited.recv_timeout(patience);
    Ok(())
}

/// A living process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    /// Its id.
    pub id: u32,
    /// When it started, in the system's own unit. This tells it from a later one of the same id.
    pub started: u64,
    /// The bytes of memory that it holds.
    pub memory: u64,
    parent: u32,
    /// The name of its program.
    pub name: String,
}

impl Process {
    /// The process with this id, unless it has ended.
    pub fn find(id: u32) -> Option<Self> {
        imp::find(id)
    }

    /// Whether the process with this id and [start](Self::started) still runs.
    pub fn is_running((id, started): (u32, u64)) -> bool {
        Self::find(id).is_some_and(|process| process.started == started)
    }

    /// The agent that ran the process `hook`: its nearest ancestor that is no shell.
    pub fn agent_of(hook: u32) -> Option<Self> {
        let parent = |process: &Self| Self::find(process.parent).filter(|it| it.id != process.id);
        let ancestors = std::iter::successors(Self::find(hook), parent).skip(1);
        ancestors.take(64).find(|process| !process.is_go_between())
    }

    fn is_go_between(&self) -> bool {
        // A script's process is named after the script, so check its executable, the shell, too.
        let program = std::fs::read_link(format!("/proc/{}/exe", self.id)).unwrap_or_default();
        let names = [std::path::Path::new(&self.name), &program].map(|path| path.file_stem());
        let is = |known: &str| names.iter().flatten().any(|name| name.eq_ignore_ascii_case(known));
        GO_BETWEENS.split(' ').any(is)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_found_until_it_ends() {
        let mut child = crate::process::shell("exit 0").spawn().unwrap();
        child.wait().unwrap();
        assert_eq!(Process::find(child.id()), None);

        let [first, second] = [(); 2].map(|()| Process::find(std::process::id()).unwrap());
        assert_eq!(first.started, second.started);
        assert!(first.memory > 100_000);
    }
}
