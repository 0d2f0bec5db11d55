//! Child processes, for `runtime/child/spawn.ts`.
//!
//! A thread tends each pipe and the exit, and reports what happens as it does. That is what Node's API
//! shows, and what the runner of command hooks hides.

use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use hookgate_platform::{daemon, posix, process};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub(super) struct Spawn {
    program: String,
    args: Vec<String>,
    /// Whether `program` is a line for the system's shell.
    shell: bool,
    cwd: Option<PathBuf>,
    env: Vec<(String, String)>,
    piped: [bool; 3],
    detached: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Limits {
    timeout: Option<u64>,
    kill_signal: Signal,
    max_buffer: usize,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Signal {
    Number(i32),
    Name(String),
}

pub(in crate::worker) enum Report {
    /// Bytes from standard output (0) or error (1), or the end of them.
    Output(usize, Option<Vec<u8>>),
    Exit(Option<ExitStatus>),
}

pub(super) struct Child {
    pub pid: i32,
    input: Option<Sender<Vec<u8>>>,
    /// How many of its two outputs and its exit have yet to end.
    open: usize,
}

impl Spawn {
    /// Starts it. Unless it is detached, `adopt` is given its process id.
    pub fn start(
        self,
        adopt: impl FnOnce(u32),
        tell: impl Fn(Report) + Clone + Send + 'static,
    ) -> io::Result<Child> {
        let mut command =
            if self.shell { process::shell(&self.program) } else { Command::new(&self.program) };
        let [stdin, stdout, stderr] =
            self.piped.map(|piped| if piped { Stdio::piped() } else { Stdio::null() });
        command
            .args(self.args)
            .env_clear()
            .envs(self.env)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr);
        if let Some(cwd) = self.cwd.filter(|cwd| !cwd.as_os_str().is_empty()) {
            command.current_dir(cwd);
        }
        daemon::own_group(&mut command);
        let mut child = command.spawn()?;
        if !self.detached {
            adopt(child.id());
        }
        let pid = child.id() as i32;

        let (input, chunks) = mpsc::channel::<Vec<u8>>();
        if let Some(mut pipe) = child.stdin.take() {
            tend(move || _ = chunks.iter().try_for_each(|chunk| pipe.write_all(&chunk)))?;
        }
        child.stdout.take().map(|pipe| drain(pipe, 0, tell.clone())).transpose()?;
        child.stderr.take().map(|pipe| drain(pipe, 1, tell.clone())).transpose()?;
        tend(move || tell(Report::Exit(child.wait().ok())))?;
        let open = 1 + self.piped[1..].iter().filter(|&&piped| piped).count();
        Ok(Child { pid, input: Some(input), open })
    }

    /// Runs it until it exits or passes one of its `limits`.
    pub fn run(
        self,
        adopt: impl FnOnce(u32),
        input: Vec<u8>,
        limits: &Limits,
    ) -> io::Result<Value> {
        let signal = limits.kill_signal.number()?;
        let (tell, reports) = mpsc::sync_channel(16);
        let mut child = self.start(adopt, move |report| _ = tell.send(report))?;
        child.feed(input);
        child.close_input();

        let deadline =
            limits.timeout.and_then(|ms| Instant::now().checked_add(Duration::from_millis(ms)));
        let (mut outputs, mut exited, mut stopped) = ([Vec::new(), Vec::new()], None, None);
        while exited.is_none() || (child.open > 0 && stopped.is_none()) {
            let left = deadline
                .filter(|_| stopped.is_none())
                .map(|it| it.saturating_duration_since(Instant::now()));
            let mut stop = None;
            let report = reports.recv_timeout(left.unwrap_or(Duration::MAX));
            match report.inspect(|report| _ = child.note(report)) {
                Ok(Report::Output(stream, Some(bytes))) if stopped.is_none() => {
                    outputs[stream].extend(bytes);
                    stop = (outputs[stream].len() > limits.max_buffer).then_some("ENOBUFS");
                }
                Ok(Report::Output(..)) => {}
                Ok(Report::Exit(status)) => exited = Some(status),
                Err(RecvTimeoutError::Timeout) => stop = Some("ETIMEDOUT"),
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if stop.is_some() && exited.is_none() {
                _ = daemon::signal(child.pid, signal);
            }
            stopped = stopped.or(stop);
        }
        let mut ran = exit(exited.flatten());
        ran["pid"] = child.pid.into();
        ran["stopped"] = stopped.into();
        ran["outputs"] = outputs.iter().map(|bytes| BASE64_STANDARD.encode(bytes)).collect();
        Ok(ran)
    }
}

impl Child {
    pub fn feed(&self, bytes: Vec<u8>) {
        _ = self.input.as_ref().map(|input| input.send(bytes));
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Takes note of a report, and tells whether it was the last.
    pub fn note(&mut self, report: &Report) -> bool {
        self.open -= usize::from(!matches!(report, Report::Output(_, Some(_))));
        self.open == 0
    }
}

impl Signal {
    pub fn number(&self) -> io::Result<i32> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Name(name) => (posix::signals().into_iter().find(|(known, _)| known == name))
                .map(|(_, number)| number)
                .ok_or_else(|| {
                    io::Error::new(ErrorKind::InvalidInput, format!("unknown signal {name}"))
                }),
        }
    }
}

/// `Exit` in `runtime/child/spawn.ts`.
pub(super) fn exit(status: Option<ExitStatus>) -> Value {
    let code = status.and_then(|status| status.code());
    let named = |number| posix::signals().into_iter().find(|&(_, known)| known == number);
    let signal = status.and_then(posix::signal_of).and_then(named).map(|(name, _)| name);
    json!({ "status": code, "signal": signal.or(code.is_none().then_some("SIGKILL")) })
}

fn drain(
    mut pipe: impl Read + Send + 'static,
    stream: usize,
    tell: impl Fn(Report) + Send + 'static,
) -> io::Result<()> {
    tend(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            tell(Report::Output(stream, Some(buffer[..length].into())));
        }
        tell(Report::Output(stream, None));
    })
}

fn tend(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().stack_size(128 << 10).spawn(work).map(drop)
}
