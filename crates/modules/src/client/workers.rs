//! The workers of one session: finding them, starting them, ending them, and reading their mail.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use hookgate_core::{Context, Effects, EventKind, Failure, digest};
use hookgate_platform::daemon::{self, Address, Process};

use super::WorkersInUse;
use super::connection::Connection;
use crate::job::Job;
use crate::mailbox::{self, Message, Reader};
use crate::protocol::Launch;

/// A socket's name is the session's key and then the worker's id, cut to these lengths.
const SESSION_DIGITS: usize = 12;
pub(super) const ID_DIGITS: usize = 8;

/// The workers of one session. None of them need be running.
#[derive(Debug)]
pub struct Workers {
    pub(super) cx: Context,
    store: PathBuf,
    /// How the names of their sockets begin.
    prefix: String,
    journal: Option<PathBuf>,
    is_shared: bool,
    /// Those that this process has started, by id.
    children: Mutex<BTreeMap<String, Child>>,
}

/// What a worker is started for.
pub(super) struct Task<'a> {
    pub id: &'a str,
    /// See [`Launch::version`].
    pub version: &'a str,
    /// See [`Launch::names`].
    pub names: BTreeMap<usize, String>,
    pub is_plugin: bool,
}

impl Workers {
    /// The workers for the session of `cx`, which keep their files under `store`.
    ///
    /// Shared ones serve every process of the agent's session, and last as long as the agent. Any
    /// others, and those of a session without an id, end when this is dropped.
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
            prefix: if is_shared { session.clone() } else { private() }[..SESSION_DIGITS].into(),
            journal: (!cx.session.is_empty())
                .then(|| store.join(format!("sessions/{session}.jsonl"))),
            cx: Context {
                session: cx.session.clone(),
                project: cx.project.clone(),
                home: cx.home.clone(),
                deadline: cx.deadline,
                ..Context::default()
            },
            store: store.into(),
            is_shared,
            children: Mutex::default(),
        }
    }

    /// Adds the messages that have waited for an event, as far as this one can carry them.
    pub fn add_mail(&self, event: EventKind, cx: &Context, goes_ahead: bool, to: &mut Effects) {
        let can_reach = |reader| match reader {
            Reader::User => !cx.cannot_deliver_notices,
            Reader::Model => {
                goes_ahead && matches!(event, EventKind::UserPromptSubmit | EventKind::PostToolUse)
            }
        };
        let mail: Vec<_> = self.mailboxes().flat_map(|it| mailbox::take(&it, can_reach)).collect();
        for Message { reader, text, .. } in mail.into_iter().rev() {
            match reader {
                Reader::User => to.notices.insert(0, text),
                Reader::Model => to.context.insert(0, text),
            }
        }
    }

    /// Ends every worker that is not `in_use`. With none in use, the session's mail goes too.
    pub fn stop_all_but(&self, in_use: &WorkersInUse) {
        if !self.may_be_running() {
            return;
        }
        let folders = self.mailboxes().filter_map(|file| fs::read_dir(file.parent()?).ok());
        for name in folders.flatten().flatten().filter_map(|it| it.file_name().into_string().ok()) {
            let id = name.strip_prefix(&self.prefix).and_then(|rest| rest.strip_suffix(".sock"));
            if let Some(id) = id.filter(|id| id.len() == ID_DIGITS)
                && !in_use.0.iter().any(|kept| kept == id)
            {
                self.connect(id, "").into_iter().for_each(Connection::quit);
                self.children().remove(id).into_iter().for_each(daemon::stop);
            }
        }
        if in_use.is_empty() {
            self.mailboxes().for_each(|file| _ = fs::remove_file(file));
        }
    }

    pub(super) fn address(&self, id: &str) -> Address {
        Address::new(&self.store, &format!("{}{id:0<ID_DIGITS$}", self.prefix))
    }

    pub(super) fn connect(&self, id: &str, version: &str) -> Option<Connection> {
        let stream = self.may_be_running().then(|| self.address(id).connect())??;
        Connection::open(stream, version, self.cx.deadline).ok()
    }

    /// Connects to the worker for `task`. If there is none, or one of another version, it starts one.
    /// The caller holds the lock of its address.
    pub(super) fn connect_or_start(&self, task: &Task<'_>) -> Result<Connection, Failure> {
        let address = self.address(task.id);
        match self.connect(task.id, task.version) {
            Some(current) if current.greeting.is_some() => return Ok(current),
            Some(outdated) => outdated.quit(),
            // A worker that ends by itself takes its socket along, and says why it ends.
            None if address.sockets().any(|socket| socket.exists()) => {
                let names = task.names.values().map(String::as_str);
                mailbox::post_restart(&self.mailbox(), "a module worker ended unexpectedly", names);
            }
            None => {}
        }
        self.children().remove(task.id).into_iter().for_each(daemon::stop);
        let command = |socket: &Path| {
            let mut command = daemon::job::command(Job::WORK.0)?;
            command.arg(serde_json::to_string(&self.launch(task, socket))?);
            Ok(command)
        };
        let (child, stream) = address.start(command).map_err(unstarted)?;
        self.children().insert(task.id.into(), child);
        Connection::open(stream, task.version, self.cx.deadline)
            .map_err(|_| unstarted("it did not greet"))
    }

    fn launch(&self, task: &Task<'_>, socket: &Path) -> Launch {
        let own_id = std::process::id();
        let agent = if self.is_shared { Process::agent_of(own_id) } else { Process::find(own_id) };
        let mailbox = self.mailboxes().find(|file| file.parent() == socket.parent());
        Launch {
            socket: socket.into(),
            build: hookgate_platform::build_id().into(),
            version: task.version.into(),
            names: task.names.clone(),
            is_plugin: task.is_plugin,
            agent: agent.map(|agent| (agent.id, agent.started)),
            session: self.cx.session.clone(),
            project: self.cx.project.clone(),
            home: self.cx.home.clone(),
            cache: self.store.join("cache/bytecode"),
            journal: self.journal.clone(),
            mailbox: mailbox.unwrap_or_default(),
        }
    }

    /// The mailbox that this process writes to.
    pub(super) fn mailbox(&self) -> PathBuf {
        self.mailboxes().next().unwrap_or_default()
    }

    /// The mailbox in each folder where the sockets may be.
    fn mailboxes(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let files: Vec<_> =
            self.address("").sockets().map(|it| it.with_extension("mail")).collect();
        files.into_iter()
    }

    fn may_be_running(&self) -> bool {
        self.is_shared || !self.children().is_empty()
    }

    fn children(&self) -> MutexGuard<'_, BTreeMap<String, Child>> {
        self.children.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        if !self.is_shared {
            self.stop_all_but(&WorkersInUse::default());
            std::mem::take(&mut *self.children()).into_values().for_each(daemon::stop);
        }
    }
}

fn unstarted(cause: impl std::fmt::Display) -> Failure {
    Failure::new(format!("the module worker could not be started: {cause}"))
}
