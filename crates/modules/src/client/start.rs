//! Finding the worker of a session, starting one, and ending it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use hookgate_core::{Context, Failure, digest};
use hookgate_platform::daemon::{self, Address, Process};

use super::connection::Connection;
use crate::job::{Job, ensure_available};
use crate::protocol::Charter;

/// The worker of one session, which need not be running.
#[derive(Debug)]
pub struct Worker {
    pub(super) address: Address,
    pub(super) cx: Context,
    cache: PathBuf,
    journal: Option<PathBuf>,
    is_shared: bool,
    build: OnceLock<String>,
    child: Mutex<Option<Child>>,
}

impl Worker {
    /// The worker for the session of `cx`, which keeps its files under `store`.
    ///
    /// A shared one serves every process of the agent's session, and lasts as long as the agent.
    /// Any other, and any of a session without an id, ends when this is dropped.
    pub fn new(store: &Path, cx: &Context, shared: bool) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let is_shared = shared && !cx.session.is_empty();
        let session =
            format!("{}\0{}\0{}\0{}", cx.agent, cx.session, cx.project.display(), store.display());
        let session = digest::key(session);
        let private = || {
            let (pid, count) = (std::process::id(), COUNT.fetch_add(1, Relaxed));
            digest::key(format!("{pid} {count} {:?}", SystemTime::now()))
        };
        Self {
            address: Address::new(store, &if is_shared { session.clone() } else { private() }),
            cache: store.join("cache/bytecode"),
            journal: (!cx.session.is_empty())
                .then(|| store.join(format!("sessions/{session}.jsonl"))),
            cx: Context {
                session: cx.session.clone(),
                project: cx.project.clone(),
                home: cx.home.clone(),
                ..Context::default()
            },
            is_shared,
            build: OnceLock::new(),
            child: Mutex::default(),
        }
    }

    /// Ends it, if it is running.
    pub fn end(&self) {
        if let Some(connection) = self.connect() {
            connection.quit();
        }
        self.reap();
    }

    /// Tells this program from another release of it, and from what took its place on disk.
    pub(super) fn build(&self) -> &str {
        self.build.get_or_init(|| {
            let file = std::env::current_exe().and_then(fs::metadata).ok();
            let age = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).ok();
            let changed = file.as_ref().and_then(|file| age(file.modified().ok()?));
            format!(
                "{:x}-{:x}",
                file.map_or(0, |file| file.len()),
                changed.unwrap_or_default().as_nanos()
            )
        })
    }

    pub(super) fn connect(&self) -> Option<Connection> {
        if !self.is_shared && self.child.lock().unwrap_or_else(PoisonError::into_inner).is_none() {
            return None;
        }
        Connection::open(self.address.connect()?, self.build())
    }

    /// Starts it. The caller holds the address's lock, and has found nobody there.
    pub(super) fn start(&self) -> Result<Connection, Failure> {
        self.reap();
        let own_id = std::process::id();
        let agent = if self.is_shared { Process::agent_of(own_id) } else { Process::find(own_id) };
        let command = |socket: &Path| {
            let charter = Charter {
                socket: socket.into(),
                build: self.build().into(),
                agent: agent.as_ref().map(|agent| (agent.id, agent.started)),
                session: self.cx.session.clone(),
                project: self.cx.project.clone(),
                home: self.cx.home.clone(),
                cache: self.cache.clone(),
                journal: self.journal.clone(),
            };
            let mut command = daemon::job::command(Job::WORK.0)?;
            command.arg(serde_json::to_string(&charter)?);
            Ok(command)
        };
        ensure_available()?;
        let (child, stream) = self.address.start(command).map_err(unstarted)?;
        *self.child.lock().unwrap_or_else(PoisonError::into_inner) = Some(child);
        Connection::open(stream, self.build()).ok_or_else(|| unstarted("it did not greet"))
    }

    /// Kills the last worker that this process started, if it still runs, and waits for it.
    fn reap(&self) {
        let child = self.child.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(child) = child {
            daemon::stop(child);
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if !self.is_shared {
            self.end();
        }
    }
}

fn unstarted(cause: impl std::fmt::Display) -> Failure {
    Failure::new(format!("the module worker could not be started: {cause}"))
}
