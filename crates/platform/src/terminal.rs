//! Reaching the person who runs an agent that has no screen of its own, as under `claude -p`.

use std::fs::File;

use crate::daemon::Process;

/// The standard error of the program `name`, if that started this process as a hook. Where the system
/// does not give it, this is the terminal. `None` while a full-screen program has that terminal.
pub fn of_agent(name: &str) -> Option<File> {
    let agent = Process::agent_of(std::process::id()).filter(|it| it.name.starts_with(name))?;
    cfg_select! {
        unix => {
            use rustix::termios::{LocalModes, tcgetattr};
            let file = standard_error(agent.id).or_else(|| append("/dev/tty"))?;
            let is_raw = tcgetattr(&file).is_ok_and(|it| !it.local_modes.contains(LocalModes::ICANON));
            (!is_raw).then_some(file)
        }
        _ => { _ = agent; None }
    }
}

#[cfg(unix)]
fn standard_error(process: u32) -> Option<File> {
    cfg_select! {
        target_os = "linux" => {
            use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
            let handle = pidfd_open(Pid::from_raw(process.try_into().ok()?)?, PidfdFlags::empty());
            let shared = handle.and_then(|it| pidfd_getfd(it, 2, PidfdGetfdFlags::empty()));
            // Many systems forbid `pidfd_getfd`, so fall back to reopening it through `/proc`. Not
            // for a regular file: the agent has its own offset there, and would overwrite our text.
            let anew = || append(&format!("/proc/{process}/fd/2"));
            let is_stream = |file: &File| file.metadata().is_ok_and(|it| !it.is_file());
            shared.ok().map(File::from).or_else(|| anew().filter(is_stream))
        }
        _ => { _ = process; None }
    }
}

#[cfg(unix)]
fn append(path: &str) -> Option<File> {
    File::options().append(true).open(path).ok()
}
