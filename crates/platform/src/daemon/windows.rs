//! Windows has no groups or signals, so a process is ended with its tree of children.

#![expect(unsafe_code, reason = "there is no safe way to keep a handle from children")]

use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::Process;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
const HANDLE_FLAG_INHERIT: u32 = 1;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
}

/// Sets `command` to start a daemon. A child would inherit our standard streams even where it has
/// others, and the agent would wait for them to close.
pub(super) fn prepare(command: &mut Command) {
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in streams {
        // SAFETY: this only changes a flag, and fails for a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// Kills a process with all that it started.
pub fn end_group(leader: u32) {
    let mut command = Command::new("taskkill");
    command.args(["/f", "/t", "/pid", &leader.to_string()]);
    _ = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
}

/// Has `command` start a group of its own, which Ctrl-C does not reach.
pub fn own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Kills a process, whatever the signal. Signal 0 only asks if it is there.
pub fn signal(id: i32, number: i32) -> io::Result<()> {
    let process = find(id.unsigned_abs()).ok_or(ErrorKind::NotFound)?;
    if number != 0 {
        end_group(process.id);
    }
    Ok(())
}

/// A command for `program`, and the descriptors of its standard input and output.
pub fn with_channel(program: &Path) -> (Command, [u8; 2]) {
    (Command::new(program), [0, 1])
}

pub(super) fn find(id: u32) -> Option<Process> {
    let (pid, mut system) = (Pid::from_u32(id), System::new());
    let wanted = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    system.process(pid).map(|process| Process {
        id,
        started: process.start_time(),
        memory: process.memory(),
        parent: process.parent().map_or(id, Pid::as_u32),
        name: process.name().to_string_lossy().into_owned(),
    })
}
