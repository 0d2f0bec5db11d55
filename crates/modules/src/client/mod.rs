//! The side that runs in the process of the event.
//!
//! It is on the path of every event, so where the worker is up and has the modules, all it does is
//! connect, read the greeting and send the event.

mod connection;
mod engine;
mod group;
mod handler;
mod load;
mod messages;
mod start;
mod wire;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hookgate_core::{Context, Effects, EventKind, Failure, Run, Ui};

pub use start::Worker;
pub use wire::{Remark, Wired};

use crate::protocol::{Mail, Request, Target};
use crate::{Capture, Declaration};
use connection::Connection;
use group::Group;

/// The modules and plugin hooks of one root that may run.
pub struct Shelf {
    /// Changes whenever any of their files does.
    pub id: String,
    /// The folder that their paths start from.
    pub root: PathBuf,
    /// A folder for what can be made again.
    pub cache: PathBuf,
    /// The modules and hooks, in a [`Catalog`](crate::Catalog)'s order.
    pub declarations: Vec<Declaration>,
    /// Reads their approved files. It is called only when they have to be compiled.
    pub capture: Box<dyn Fn() -> Result<Capture, Failure> + Send + Sync>,
}

/// One event's connection to the worker.
pub struct Visit {
    worker: Arc<Worker>,
    shelves: Vec<Shelf>,
    ui: Option<Arc<dyn Ui>>,
    /// None after the worker was lost. The next hook then starts another.
    connection: Mutex<Option<Connection>>,
    /// Each handler, by the id that its hook has as its [`relay`](hookgate_core::Hook::relay).
    targets: OnceLock<Vec<Target>>,
}

impl Visit {
    /// Has the worker load what it has not, and gives the hooks of each declaration, in order.
    pub fn begin(
        worker: Arc<Worker>,
        shelves: Vec<Shelf>,
        ui: Option<Arc<dyn Ui>>,
    ) -> (Arc<Self>, Vec<Wired>) {
        let visit = Arc::new(Self {
            worker,
            shelves,
            ui,
            connection: Mutex::default(),
            targets: OnceLock::new(),
        });
        let groups = Group::all(&visit.shelves);
        let (connection, loaded) = load::load(&visit.worker, &groups);
        let (mut loaded, mut targets) = (loaded.into_iter(), Vec::new());
        let declarations = visit.shelves.iter().flat_map(|shelf| &shelf.declarations);
        let wired = declarations
            .map(|declaration| {
                let outcome = match &declaration.file {
                    Ok(_) => loaded.next().expect("each file has an outcome"),
                    Err(problem) => Err(load::failure(problem)),
                };
                Wired::new(&visit, declaration, outcome, &mut targets)
            })
            .collect();
        *visit.connection.lock().unwrap_or_else(PoisonError::into_inner) = connection;
        _ = visit.targets.set(targets);
        (visit, wired)
    }

    /// Adds what modules have said since the last event, as far as this one can carry it.
    pub fn collect(&self, event: EventKind, cx: &Context, goes_ahead: bool, effects: &mut Effects) {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(connection) = connection.as_mut() else { return };
        let reaches_model = matches!(event, EventKind::UserPromptSubmit | EventKind::PostToolUse);
        let notices = connection.greeting.has_notices && !cx.unheard;
        let context = connection.greeting.has_context && reaches_model && goes_ahead;
        if (notices || context)
            && let Ok(mail) = connection.ask::<Mail>(&Request::Collect { notices, context })
        {
            effects.notices.splice(..0, mail.notices);
            effects.context.splice(..0, mail.context);
        }
    }

    /// Runs the handler with this `id`, and gives its reply. `event` is not needed where the worker has
    /// gone on to that handler by itself.
    fn call(
        &self,
        id: usize,
        run: &Run<'_>,
        event: impl FnOnce() -> Vec<u8>,
    ) -> Result<Vec<u8>, Failure> {
        let targets = self.targets.get().map_or(&[][..], Vec::as_slice);
        let answer = |question: &[u8]| {
            messages::answer(self.ui.as_deref(), question).to_string().into_bytes()
        };
        self.talk(|connection| {
            if !connection.expects(id)? {
                connection.relayed = run.relay().into();
                let all = [&id].into_iter().chain(&connection.relayed);
                let request = Request::Call(all.map(|&id| targets[id].clone()).collect());
                connection.send(&request, &event(), run.timeout())?;
            }
            connection.reply(run.timeout(), answer)
        })?
    }

    /// Runs `talk` on the connection. If that fails, the worker is past talking to and is killed.
    fn talk<T>(
        &self,
        talk: impl FnOnce(&mut Connection) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let connection =
            slot.take().or_else(|| load::load(&self.worker, &Group::all(&self.shelves)).0);
        let mut connection = connection
            .ok_or_else(|| Failure::new("the module worker could not be started again"))?;
        let outcome = talk(&mut connection);
        match outcome {
            Ok(_) => *slot = Some(connection),
            Err(_) => connection.kill(),
        }
        outcome
    }
}

impl std::fmt::Debug for Visit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Visit").field("worker", &self.worker).finish_non_exhaustive()
    }
}
