//! One `poll` loop over the three pipes and the exit. No thread is started.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

use super::signals::Running;
use super::{Error, Limits, Output};

/// How often to poll for the child's exit where there is no pidfd to wait on.
const TICK: Duration = Duration::from_millis(1);

pub(super) fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

pub(super) fn run(mut command: Command, stdin: &[u8], limits: Limits) -> Result<Output, Error> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn().map_err(Error::Start)?;
    let group = Pid::from_child(&child);
    let _running = Running::register(group);
    let output = converse(&mut child, stdin, limits);
    if output.is_err() {
        _ = kill_process_group(group, Signal::KILL);
        // It may have left its group.
        _ = child.kill();
        _ = child.wait();
    }
    output
}

fn converse(child: &mut Child, mut input: &[u8], limits: Limits) -> Result<Output, Error> {
    let started = Instant::now();
    let mut stdin = nonblocking(child.stdin.take())?;
    let mut streams = [Stream::new(child.stdout.take())?, Stream::new(child.stderr.take())?];
    let exit = exit_notice(child);

    let status = loop {
        match stdin.as_mut().map(|pipe| pipe.write(input)) {
            Some(Ok(written)) => input = &input[written..],
            Some(Err(error)) if !is_transient(&error) => input = &[],
            _ => {}
        }
        stdin.take_if(|_| input.is_empty());

        let left = limits.time.checked_sub(started.elapsed()).ok_or(Error::Timeout)?;
        let wait = left.min(if exit.is_some() { Duration::from_secs(3600) } else { TICK });
        let mut waiting: Vec<_> = (streams.iter().filter_map(|stream| stream.pipe.as_ref()))
            .map(|pipe| PollFd::new(pipe, PollFlags::IN))
            .chain(exit.iter().map(|exit| PollFd::new(exit, PollFlags::IN)))
            .chain(stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT)))
            .collect();
        rustix::io::retry_on_intr(|| poll(&mut waiting, Timespec::try_from(wait).ok().as_ref()))
            .map_err(io::Error::from)?;

        // Check for the exit before reading, so that nothing written before the exit is missed.
        let status = child.try_wait()?;
        streams.iter_mut().try_for_each(|stream| stream.drain(limits.output))?;
        if let Some(status) = status {
            break status;
        }
    };
    let code = status.code().ok_or(Error::Signal(status.signal().unwrap_or_default()))?;
    let [stdout, stderr] = streams.map(Stream::finish);
    Ok(Output { code, stdout, stderr })
}

/// A descriptor that becomes readable when `child` exits.
fn exit_notice(child: &Child) -> Option<OwnedFd> {
    cfg_select! {
        target_os = "linux" => {
            use rustix::process::{PidfdFlags, pidfd_open};
            pidfd_open(Pid::from_child(child), PidfdFlags::empty()).ok()
        }
        _ => { _ = child; None }
    }
}

fn nonblocking(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let pipe = pipe.map(|pipe| File::from(pipe.into()));
    pipe.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
    Ok(pipe)
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// One output of the command, open until its end is read.
struct Stream {
    pipe: Option<File>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Self> {
        Ok(Self { pipe: nonblocking(pipe)?, bytes: Vec::new() })
    }

    fn drain(&mut self, limit: usize) -> Result<(), Error> {
        let Some(pipe) = &self.pipe else { return Ok(()) };
        let room = (limit - self.bytes.len()) as u64;
        match pipe.take(room.saturating_add(1)).read_to_end(&mut self.bytes) {
            _ if self.bytes.len() > limit => return Err(Error::TooMuchOutput(limit)),
            Ok(_) => self.pipe = None,
            Err(error) if is_transient(&error) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Returns what was read. If the pipe is still open, a background child has it, and would get
    /// `SIGPIPE` on its next write if we closed it. So a `cat` drains it for as long as that lives.
    fn finish(self) -> Vec<u8> {
        if let Some(pipe) = self.pipe.filter(|pipe| rustix::io::ioctl_fionbio(pipe, false).is_ok())
        {
            _ = launch(shell("exec 3<&0; cat <&3 &"), pipe);
        }
        self.bytes
    }
}

/// A shell that starts `command` with a timer, and exits.
pub(super) fn in_background(command: Command, time: Duration) -> Command {
    // If the command finishes first, it kills the timer. Otherwise the whole group is killed.
    let mut watched = shell(
        r#"exec 3<&0; { sleep "$0" & timer=$!; { "$@" <&3; kill $timer; } & wait $timer && kill -9 0; } &"#,
    );
    watched.arg(time.as_secs_f64().ceil().to_string());
    super::wrap(watched, &command)
}

/// Runs a shell that leaves something running and exits, so that there is no child to reap later.
pub(super) fn launch(mut shell: Command, stdin: File) -> io::Result<()> {
    shell.stdin(stdin).stderr(Stdio::null()).process_group(0);
    shell.status().map(drop)
}
