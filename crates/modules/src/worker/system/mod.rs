//! All that JavaScript on QuickJS can ask of the world: `system` in `runtime/native.ts`.
//!
//! The requests are in two types. [`Pure`] ones only compute. A sandbox gets no other, so nothing that
//! a plugin does to the shims can give it more.

mod children;
mod files;
mod urls;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use hookgate_platform::{daemon, posix};
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) use children::Report;

use super::Reporter;
use super::engine::Site;
use crate::compiler::runtime_unit;
use children::{Child, Limits, Signal, Spawn};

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
    Run {
        spawn: Spawn,
        limits: Limits,
    },
    #[serde(untagged)]
    File(files::Request),
}

pub(super) struct System {
    site: Site,
    /// None in a sandbox.
    reporter: Option<Reporter>,
    timers: BTreeSet<(Instant, u32)>,
    due: BTreeMap<u32, Instant>,
    children: BTreeMap<u32, Child>,
}

impl System {
    pub fn new(site: Site, reporter: Option<Reporter>) -> Self {
        Self {
            site,
            reporter,
            timers: BTreeSet::new(),
            due: BTreeMap::new(),
            children: BTreeMap::new(),
        }
    }

    pub fn perform(&mut self, request: &str, data: Vec<u8>) -> io::Result<Answer> {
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
                json!(self.set_timer(id, Some(Duration::from_millis(ms.into()))))
            }
            Pure::ClearTimer { id } => json!(self.set_timer(id, None)),
            Pure::Encode => return Answer::Bytes(data),
            Pure::Decode => return Answer::Text(text().into()),
            Pure::Analyze => return Answer::Text(super::analyze(&text())),
            Pure::IsBuiltin { name } => self.site.units.contains_key(&runtime_unit(&name)).into(),
            Pure::Separator => std::path::MAIN_SEPARATOR_STR.into(),
            Pure::Cwd => env::current_dir()
                .as_ref()
                .unwrap_or(&self.site.board.charter.project)
                .to_string_lossy()
                .into(),
            Pure::Url { request } => request.answer(),
        })
    }

    fn act(&mut self, request: Impure, data: Vec<u8>, reporter: Reporter) -> io::Result<Answer> {
        Ok(Answer::from(match request {
            Impure::Process => process(),
            Impure::Hostname => posix::hostname().into(),
            Impure::Home => self.site.board.charter.home.to_string_lossy().into(),
            Impure::Signals => Value::from_iter(posix::signals()),
            Impure::Chdir { path } => env::set_current_dir(path)?.into(),
            Impure::Kill { pid, signal } => daemon::signal(pid, signal.number()?)?.into(),
            Impure::Spawn { id, spawn } => {
                let engine = self.site.id;
                let child = spawn.start(move |report| reporter.send(engine, id, report))?;
                self.children.entry(id).or_insert(child).pid.into()
            }
            Impure::Feed { id } => json!(self.children.get(&id).map(|child| child.feed(data))),
            Impure::CloseInput { id } => json!(self.children.get_mut(&id).map(Child::close_input)),
            Impure::Run { spawn, limits } => spawn.run(data, &limits)?,
            Impure::File(request) => return request.perform(&data),
        }))
    }

    fn set_timer(&mut self, id: u32, delay: Option<Duration>) {
        if let Some(old) = self.due.remove(&id) {
            self.timers.remove(&(old, id));
        }
        if let Some(due) = delay.map(|delay| Instant::now() + delay) {
            self.due.insert(id, due);
            self.timers.insert((due, id));
        }
    }

    pub fn clear_timers(&mut self) {
        self.timers.clear();
    }

    pub fn next_timer(&self) -> Option<Instant> {
        self.timers.first().map(|&(due, _)| due)
    }

    /// The first timer that was due by `now`.
    pub fn take_timer(&mut self, now: Instant) -> Option<u32> {
        let &(_, id) = self.timers.first().filter(|&&(due, _)| due <= now)?;
        self.set_timer(id, None);
        Some(id)
    }

    /// A child's report as a `Signal` and its data.
    pub fn translate(&mut self, child: u32, report: Report) -> (&'static str, Option<Answer>) {
        match report {
            Report::Output(stream, bytes) => {
                (["stdout", "stderr"][stream], bytes.map(Answer::Bytes))
            }
            Report::Exit(status) => {
                self.children.remove(&child);
                ("exit", Some(children::exit(status).into()))
            }
        }
    }
}

/// The modules are being unloaded, and what they started goes with them.
impl Drop for System {
    fn drop(&mut self) {
        self.children.values().for_each(Child::abandon);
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
