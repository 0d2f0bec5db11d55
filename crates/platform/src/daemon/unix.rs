//! The daemon leads a session and a process group, so one signal ends it with all that it started.

#![expect(unsafe_code, reason = "there is no safe way to act between fork and exec")]

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use super::Process;

/// Sets `command` to start a daemon: a process outside our terminal and process group that inherits
/// no descriptor. If it held one of the agent's pipes, the agent would wait for it to end.
pub(super) fn prepare(command: &mut Command) {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = names.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    let cut_loose = move || {
        for &descriptor in open.iter().filter(|&&descriptor| descriptor > 2) {
            // SAFETY: this closes nothing. It sets a flag in the child's own table of descriptors,
            // and fails for a number that is not open.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        rustix::process::setsid()?;
        Ok(())
    };
    // SAFETY: the closure allocates nothing, and both of its calls are async-signal-safe.
    unsafe { command.pre_exec(cut_loose) };
}

/// Kills a daemon with all that it started.
pub fn end_group(leader: u32) {
    if let Ok(leader @ 2..) = i32::try_from(leader) {
        _ = signal(-leader, libc::SIGKILL);
    }
}

/// Makes `command` start in a new process group, so that killing our group does not kill it.
pub fn own_group(command: &mut Command) {
    command.process_group(0);
}

/// Sends a signal to a process, or to a group if `id` is negative. Signal 0 only asks if it is there.
pub fn signal(id: i32, number: i32) -> io::Result<()> {
    // SAFETY: `kill` takes plain numbers.
    match unsafe { libc::kill(id, number) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A command that runs `program` with its standard input and output moved to the two returned
/// descriptors. The program's own reads get `/dev/null` and its prints go to standard error, so
/// they cannot disturb that channel.
pub fn with_channel(program: &Path) -> (Command, [u8; 2]) {
    let mut command = crate::process::shell(r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#);
    command.arg(program);
    (command, [3, 4])
}

#[cfg(not(target_os = "macos"))]
pub(super) fn find(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = rest.split(' ').collect();
    // Numbered as in proc_pid_stat(5).
    let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
    (!rest.starts_with(['Z', 'X'])).then_some(Process {
        id,
        started: number(22)?,
        memory: number(24)? * rustix::param::page_size() as u64,
        parent: number(4)?.try_into().ok()?,
        name: name.into(),
    })
}

#[cfg(target_os = "macos")]
pub(super) fn find(id: u32) -> Option<Process> {
    let mut info = std::mem::MaybeUninit::<libc::proc_taskallinfo>::zeroed();
    let (pid, size) = (id.try_into().ok()?, size_of_val(&info) as libc::c_int);
    // SAFETY: the buffer has the size given, and all zeroes are a valid value of its type.
    let (filled, info) = unsafe {
        let buffer = info.as_mut_ptr().cast();
        (libc::proc_pidinfo(pid, libc::PROC_PIDTASKALLINFO, 0, buffer, size), info.assume_init())
    };
    let name = info.pbsd.pbi_comm.iter().take_while(|&&byte| byte != 0);
    (filled == size && info.pbsd.pbi_status != libc::SZOMB).then(|| Process {
        id,
        started: info.pbsd.pbi_start_tvsec,
        memory: info.ptinfo.pti_resident_size,
        parent: info.pbsd.pbi_ppid,
        name: name.map(|&byte| char::from(byte as u8)).collect(),
    })
}
