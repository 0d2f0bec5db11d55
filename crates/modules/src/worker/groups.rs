//! The loaded modules, and each request's way to the engine that runs them.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::board::{Board, Relay, say};
use super::embedded::Embedded;
use super::engine::{Engine, Message, Site};
use super::outside::Outside;
use super::system::Report;
use super::{Client, Reporter};
use crate::compiler::Units;
use crate::protocol::{EngineKind, FAILED, ModuleId, REPLY, Request, Target};

const UNLOADED: &str = "the hooks were reloaded while it was to run";

pub(super) struct Groups {
    board: Arc<Board>,
    reporter: Reporter,
    groups: BTreeMap<String, Group>,
    engines: BTreeMap<u32, Running>,
    last_engine: u32,
}

struct Group {
    units: Arc<Units>,
    is_plugin: bool,
    /// The engine of each module.
    modules: BTreeMap<usize, u32>,
}

struct Running {
    group: String,
    kind: EngineKind,
    engine: Box<dyn Engine>,
    /// The event that it has parsed last.
    event: Weak<String>,
}

impl Groups {
    pub fn new(board: Arc<Board>, reporter: Reporter) -> Self {
        Self { board, reporter, groups: BTreeMap::new(), engines: BTreeMap::new(), last_engine: 0 }
    }

    pub fn handle(&mut self, client: &Client, request: Request, body: String) -> io::Result<()> {
        match request {
            Request::Keep(keys) => self.keep(&keys),
            Request::Open { group, plugin } if !self.groups.contains_key(&group) => {
                let units = Arc::new(serde_json::from_str(&body)?);
                self.board.open(&group);
                self.groups
                    .insert(group, Group { units, is_plugin: plugin, modules: BTreeMap::new() });
            }
            Request::Open { .. } => {}
            Request::Load { module, engine, timeout } => match self.engine_for(&module, engine) {
                Ok(engine) => {
                    self.board.expect(client.clone(), engine, timeout, Relay::default());
                    self.deliver(engine, Message("load", client.id, module.1, 0, &body));
                }
                Err(error) => say(&client.stream, FAILED, &error.to_string().replace('\n', " "))?,
            },
            Request::Refuse { module, cause } => self.board.refuse(&module, cause),
            Request::Describe => self.board.greet(&client.stream)?,
            Request::Call(targets) => self.call(client, Relay { event: body.into(), targets })?,
            Request::Answer { timeout } => {
                let engine = self.board.state().calls.get_mut(&client.id).map(|call| {
                    call.deadline = Instant::now() + timeout;
                    call.engine
                });
                if let Some(engine) = engine {
                    self.deliver(engine, Message("answer", client.id, 0, 0, &body));
                }
            }
            Request::Collect { notices, context } => {
                say(
                    &client.stream,
                    REPLY,
                    &serde_json::to_string(&self.board.collect(notices, context))?,
                )?;
            }
            Request::Quit => self.board.end("the session has ended"),
        }
        Ok(())
    }

    /// Runs the relay's next handler.
    fn call(&mut self, client: &Client, mut relay: Relay) -> io::Result<()> {
        let Some(Target((group, index), handler, timeout)) = relay.targets.pop_front() else {
            return Ok(());
        };
        let engine = self.groups.get(&group).and_then(|group| group.modules.get(&index));
        let Some((&id, running)) = engine.and_then(|id| Some((id, self.engines.get_mut(id)?)))
        else {
            return say(&client.stream, FAILED, UNLOADED);
        };
        let event = relay.event.clone();
        let is_known =
            std::mem::replace(&mut running.event, Arc::downgrade(&event)).ptr_eq(&running.event);
        self.board.expect(client.clone(), id, timeout, relay);
        self.deliver(
            id,
            Message("call", client.id, index, handler, if is_known { "" } else { &event }),
        );
        Ok(())
    }

    /// Goes on with each relay whose last handler was quiet, and drops the retired groups.
    pub fn advance(&mut self) {
        let next = |board: &Board| board.state().relayed.pop();
        while let Some((client, relay)) = next(&self.board) {
            _ = self.call(&client, relay);
        }
        let retired = std::mem::take(&mut self.board.state().retired);
        if !retired.is_empty() {
            self.keep(
                &self
                    .groups
                    .keys()
                    .filter(|key| !retired.contains(key))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
    }

    fn keep(&mut self, keys: &[String]) {
        self.board.keep(keys);
        self.groups.retain(|key, _| keys.contains(key));
        for (id, _) in self.engines.extract_if(.., |_, running| !keys.contains(&running.group)) {
            self.board.fail(Some(id), UNLOADED);
        }
    }

    /// The engine of this kind for the module's group, started if need be.
    fn engine_for(&mut self, (key, index): &ModuleId, kind: EngineKind) -> io::Result<u32> {
        let group = self.groups.get_mut(key).ok_or_else(|| io::Error::other(UNLOADED))?;
        let found =
            self.engines.iter().find(|(_, running)| running.group == *key && running.kind == kind);
        let id = found.map_or(self.last_engine + 1, |(&id, _)| id);
        if found.is_none() {
            self.last_engine = id;
            let (board, units) = (self.board.clone(), group.units.clone());
            let site = Site { id, group: key.clone(), is_plugin: group.is_plugin, board, units };
            let engine: Box<dyn Engine> = match &kind {
                EngineKind::Sandbox => Box::new(Embedded::start(site, None)?),
                EngineKind::Embedded => {
                    Box::new(Embedded::start(site, Some(self.reporter.clone()))?)
                }
                EngineKind::Node(program) => Box::new(Outside::start(site, program, false)?),
                EngineKind::Bun(program) => Box::new(Outside::start(site, program, true)?),
            };
            self.engines
                .insert(id, Running { group: key.clone(), kind, engine, event: Weak::new() });
        }
        group.modules.insert(*index, id);
        Ok(id)
    }

    fn deliver(&mut self, engine: u32, message: Message<'_>) {
        // From now on the call excuses the time that JavaScript takes.
        self.board.set_busy(true);
        if let Some(running) = self.engines.get_mut(&engine) {
            running.engine.receive(message);
        }
    }

    pub fn report(&mut self, engine: u32, child: u32, report: Report) {
        if let Some(running) = self.engines.get_mut(&engine) {
            running.engine.report(child, report);
        }
    }

    pub fn next_timer(&self) -> Option<Instant> {
        self.engines.values().filter_map(|running| running.engine.next_timer()).min()
    }

    pub fn fire_timers(&mut self) {
        self.engines.values_mut().for_each(|running| running.engine.fire_timers());
    }
}
