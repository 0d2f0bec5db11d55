//! All that JavaScript on QuickJS can ask of the world: `system` in `runtime/native.ts`.
//!
//! The requests are in two types. [`Pure`] ones only compute. A sandbox gets no other, so nothing that
//! a plugin does to the shims can give it more.

mod children;
mod files;
mod timers;
mod urls;

use std::collections::BTreeMap;
use std::env;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hookgate_platform::{daemon, posix};
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) use children::Report;

use super::calls::Owner;
use super::host::Host;
use super::shared::Shared;
use crate::analysis;
use crate::compiler::runtime_unit;
use children::{Child, Limits, Signal, Spawn};
use timers::Timers;

pub(super) enum Answer {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self::Text(value.to_string())
    }
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
enum Pure {
    SetTimer { id: u32, ms: u32 },
    ClearTimer { id: u32 },
    Encode,
    Decode,
    Analyze,
    IsBuiltin { name: String },
    Separator,
    Cwd,
    Url { request: urls::Request },
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
enum Impure {
    Process,
    Hostname,
    Home,
    Signals,
    Chdir {
        path: PathBuf,
    },
    Kill {
        pid: i32,
        signal: Signal,
    },
    Spawn {
        id: u32,
        spawn: Spawn,
    },
    Feed {
        id: u32,
    },
    CloseInput {
        id: u32,
    },
    Unref {
        pid: u32,
    },
    Run {
        spawn: Spawn,
        limits: Limits,
    },
    #[serde(untagged)]
    File(files::Request),
}

/// The way from the threads that tend children into the loop. It holds back a child that prints
/// faster than JavaScript reads.
#[derive(Clone)]
pub(super) struct Reporter {
    sender: mpsc::SyncSender<(u32, Report)>,
    shared: Arc<Shared>,
}

impl Reporter {
    pub fn new(shared: Arc<Shared>) -> (Self, mpsc::Receiver<(u32, Report)>) {
        let (sender, reports) = mpsc::sync_channel(64);
        (Self { sender, shared }, reports)
    }

    fn send(&self, child: u32, report: Report) {
        _ = self.sender.send((child, report));
        self.shared.wake();
    }
}

pub(super) struct System {
    host: Host,
    /// None in a sandbox.
    reporter: Option<Reporter>,
    /// Whose code is running. It owns the timers and children that are made meanwhile.
    pub owner: Owner,
    pub timers: Timers,
    children: BTreeMap<u32, (Child, Owner)>,
}

impl System {
    pub fn new(host: Host, reporter: Option<Reporter>) -> Self {
        let owner = Owner { call: 0, module: 0 };
        Self { host, reporter, owner, timers: Timers::default(), children: BTreeMap::new() }
    }

    pub fn perform(&mut self, request: &str, data: Vec<u8>) -> io::Result<Answer> {
        // QuickJS takes a moment to notice an interrupt.
        if self.host.shared.interrupt.load(Relaxed) {
            return Err(ErrorKind::Interrupted.into());
        }
        let request: Value = hookgate_core::json::parse(request.as_bytes())?;
        match (Pure::deserialize(&request), self.reporter.clone()) {
            (Ok(request), _) => Ok(self.compute(request, data)),
            (Err(_), Some(reporter)) => self.act(Impure::deserialize(&request)?, data, reporter),
            (Err(_), None) => Err(io::Error::new(
                ErrorKind::PermissionDenied,
                "security_policy: not in the sandbox",
            )),
        }
    }

    fn compute(&mut self, request: Pure, data: Vec<u8>) -> Answer {
        let text = || String::from_utf8_lossy(&data);
        Answer::from(match request {
            Pure::SetTimer { id, ms } => {
                let due = Instant::now() + Duration::from_millis(ms.into());
                json!(self.timers.set(id, due, self.owner))
            }
            Pure::ClearTimer { id } => self.timers.clear(id).is_some().into(),
            Pure::Encode => return Answer::Bytes(data),
            Pure::Decode => return Answer::Text(text().into()),
            Pure::Analyze => return Answer::Text(analysis::of_json(&text())),
            Pure::IsBuiltin { name } => self.host.units.contains_key(&runtime_unit(&name)).into(),
            Pure::Separator => std::path::MAIN_SEPARATOR_STR.into(),
            Pure::Cwd => env::current_dir()
                .as_ref()
                .unwrap_or(&self.host.shared.launch.project)
                .to_string_lossy()
                .into(),
            Pure::Url { request } => request.answer(),
        })
    }

    fn act(&mut self, request: Impure, data: Vec<u8>, reporter: Reporter) -> io::Result<Answer> {
        Ok(Answer::from(match request {
            Impure::Process => process(),
            Impure::Hostname => posix::hostname().into(),
            Impure::Home => self.host.shared.launch.home.to_string_lossy().into(),
            Impure::Signals => Value::from_iter(posix::signals()),
            Impure::Chdir { path } => env::set_current_dir(path)?.into(),
            Impure::Kill { pid, signal } => daemon::signal(pid, signal.number()?)?.into(),
            Impure::Spawn { id, spawn } => {
                let child = spawn.start(|pid| self.adopt(pid), move |it| reporter.send(id, it))?;
                self.children.entry(id).or_insert((child, self.owner)).0.pid.into()
            }
            Impure::Feed { id } => json!(self.children.get(&id).map(|(child, _)| child.feed(data))),
            Impure::CloseInput { id } => {
                json!(self.children.get_mut(&id).map(|(child, _)| child.close_input()))
            }
            Impure::Unref { pid } => json!(self.host.shared.state().programs.release(pid)),
            Impure::Run { spawn, limits } => spawn.run(|pid| self.adopt(pid), data, &limits)?,
            Impure::File(request) => return request.perform(&data),
        }))
    }

    /// Has a new program end with the module that is running.
    fn adopt(&self, pid: u32) {
        self.host.shared.state().programs.add(pid, self.owner.module);
    }

    pub fn drop_module(&mut self, module: usize) {
        self.timers.clear_those_of(module);
        self.children.retain(|_, (_, owner)| owner.module != module);
    }

    /// A child's report as a `Signal` and its data, with the child's owner.
    pub fn translate(
        &mut self,
        id: u32,
        report: Report,
    ) -> Option<(Owner, &'static str, Option<Answer>)> {
        let (child, owner) = self.children.get_mut(&id)?;
        let owner = *owner;
        if child.note(&report) {
            self.children.remove(&id);
        }
        Some(match report {
            Report::Output(stream, bytes) => {
                (owner, ["stdout", "stderr"][stream], bytes.map(Answer::Bytes))
            }
            Report::Exit(status) => (owner, "exit", Some(children::exit(status).into())),
        })
    }
}

fn process() -> Value {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let renamed = |name: &'static str| match name {
        "macos" => "darwin",
        "windows" => "win32",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    json!({
        "env": Value::from_iter(env::vars_os().map(|(name, value)| (text(name), text(value)))),
        "ids": posix::user_ids().map_or(json!([-1, -1]), |ids| json!(ids)),
        "pid": std::process::id(),
        "platform": renamed(env::consts::OS),
        "arch": renamed(env::consts::ARCH),
        "execPath": text(env::current_exe().unwrap_or_default().into()),
    })
}
