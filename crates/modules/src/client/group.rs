//! Modules that share a worker, and one event's connection to it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hookgate_core::{Failure, Run, Ui, digest};

use super::bundled::Bundled;
use super::connection::{Connection, Error};
use super::load::{Loader, Outcomes};
use super::workers::{ID_DIGITS, Workers};
use super::{ModuleSet, messages};
use crate::Declaration;
use crate::bundle::Placement;
use crate::protocol::{Listing, Request, Target};

pub(super) struct Group {
    /// The id of its worker. It stays the same when the modules change, so that the new worker takes
    /// the place of the old.
    pub id: String,
    pub ui: Option<Arc<dyn Ui>>,
    workers: Arc<Workers>,
    bundled: Arc<Bundled>,
    /// The numbers of its modules.
    members: Vec<usize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// None before the first use, and after a call has failed.
    connection: Option<Connection>,
    /// Empty before the first use.
    outcomes: Outcomes,
    /// Its handlers, by the id that each one's hook has as its [`relay`](hookgate_core::Hook::relay).
    relays: BTreeMap<usize, Target>,
}

impl Group {
    /// The groups of all of the set's modules that have a file.
    pub fn all(
        workers: &Arc<Workers>,
        set: &Arc<ModuleSet>,
        ui: Option<&Arc<dyn Ui>>,
    ) -> Vec<Arc<Self>> {
        let mut groups = Vec::new();
        for bundled in Bundled::all(set).into_iter().map(Arc::new) {
            let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (module, placement) in bundled.placements().into_iter().enumerate() {
                let name = match placement {
                    Placement::Together => "",
                    Placement::Runtime => "runtime",
                    Placement::Alone => &bundled.declaration(module).path,
                };
                by_name.entry(name).or_default().push(module);
            }
            let plugin = bundled.declaration(0).plugin_name().unwrap_or_default();
            groups.extend(by_name.into_iter().map(|(name, members)| {
                let id = digest::key([&set.root.to_string_lossy(), plugin, name].join("\0"));
                Arc::new(Self {
                    id: id[..ID_DIGITS].into(),
                    ui: ui.cloned(),
                    workers: workers.clone(),
                    bundled: bundled.clone(),
                    members,
                    state: Mutex::default(),
                })
            }));
        }
        groups
    }

    /// The number of the module whose declaration has this position in its set, if it is a member.
    pub fn number_of(&self, position: usize) -> Option<usize> {
        self.members.iter().copied().find(|&module| self.bundled.positions[module] == position)
    }

    pub fn declaration(&self, module: usize) -> &Declaration {
        self.bundled.declaration(module)
    }

    /// What a member has registered. The first use has the worker load what it has not.
    pub fn listing(&self, module: usize) -> Result<Listing, Failure> {
        let mut state = self.state();
        if state.outcomes.is_empty() {
            self.connect(&mut state);
        }
        state.outcomes[&module].clone()
    }

    /// Lets the worker go on to `target` by itself, after the handler before it.
    pub fn add_relay(&self, id: usize, target: Target) {
        self.state().relays.insert(id, target);
    }

    /// Runs a handler, and gives its reply. One that another's fault has cut off is run once more.
    ///
    /// `event` is told whether to include the call's analysis, and `meanwhile` runs once the event is
    /// sent. Neither is used where the worker has gone on to this handler by itself.
    pub fn call(
        &self,
        (target, relay_id): (Target, Option<usize>),
        run: &Run<'_>,
        event: impl Fn(bool) -> Vec<u8>,
        meanwhile: impl Fn(),
    ) -> Result<Vec<u8>, Failure> {
        let state = &mut *self.state();
        let mut attempt = || {
            if state.connection.is_none() {
                self.connect(state);
            }
            state.outcomes[&target.module].as_ref().map_err(|it| Error::Failed(it.clone()))?;
            let mut connection = state.connection.take().expect("a loaded module has a worker");
            match connection.relayed.pop_front() {
                Some(next) if Some(next) == relay_id => {}
                Some(_) => {
                    return Err(Error::Failed(Failure::new("its worker ran another handler")));
                }
                None => {
                    let ids = run.relay().into_iter();
                    connection.relayed =
                        ids.take_while(|id| state.relays.contains_key(id)).collect();
                    let next = connection.relayed.iter().map(|id| state.relays[id]);
                    let request = Request::Call([target].into_iter().chain(next).collect());
                    let greeting = connection.greeting.as_ref();
                    connection
                        .send(&request, &event(greeting.is_some_and(|it| it.reads_commands)))?;
                    meanwhile();
                }
            }
            let answer = |question: &[u8]| messages::answer(self.ui.as_deref(), question);
            let reply = connection.reply(|question| answer(question).to_string().into_bytes())?;
            state.connection = Some(connection);
            Ok(reply)
        };
        match attempt() {
            Err(Error::Interrupted(_)) => Ok(attempt()?),
            outcome => Ok(outcome?),
        }
    }

    fn connect(&self, state: &mut State) {
        let loader = Loader::new(&self.workers, &self.bundled, &self.id, &self.members);
        (state.connection, state.outcomes) = loader.load();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
