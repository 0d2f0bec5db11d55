//! Bringing the worker up to date: starting it, compiling modules and loading them one by one.
//!
//! One by one, so that a module which hangs or crashes the worker while it loads is known by name. It
//! is then left out, and the others are loaded into a new worker.

use std::collections::BTreeMap;
use std::time::Duration;

use hookgate_core::Failure;
use serde::Deserialize;

use super::connection::{Connection, PATIENCE, parse};
use super::group::Group;
use super::{Worker, engine};
use crate::bundle::Entry;
use crate::job;
use crate::protocol::{Listing, ModuleId, Request};

/// How long a module's top level and its default export may take.
const LOAD_TIMEOUT: Duration = Duration::from_secs(10);

/// A module that is loaded, or why it is not.
pub(super) type Loaded = Result<(ModuleId, Listing), Failure>;

/// A connection to a worker that has `groups`, and what became of each of their members.
pub(super) fn load(worker: &Worker, groups: &[Group<'_>]) -> (Option<Connection>, Vec<Loaded>) {
    let mut loader = Loader { worker, groups, fatal: BTreeMap::new(), passing: BTreeMap::new() };
    let modules = groups.iter().flat_map(Group::modules);
    let mut connection = match (!groups.is_empty()).then(|| loader.connect()) {
        None => return (None, Vec::new()),
        Some(Err(failure)) => return (None, modules.map(|_| Err(failure.clone())).collect()),
        Some(Ok(connection)) => connection,
    };
    let mut present = std::mem::take(&mut connection.greeting.groups);
    let outcome = |module: ModuleId| match present
        .get_mut(&module.0)
        .and_then(|group| group.remove(&module.1))
    {
        Some(Ok(listing)) => Ok((module, listing)),
        Some(Err(cause)) => Err(failure(&cause)),
        None => Err(loader.passing.remove(&module).unwrap_or(failure("it was unloaded"))),
    };
    (Some(connection), modules.map(outcome).collect())
}

pub(super) fn failure(cause: &str) -> Failure {
    Failure::new(format!("it cannot be loaded: {cause}"))
}

struct Loader<'a> {
    worker: &'a Worker,
    groups: &'a [Group<'a>],
    /// The modules that took a worker down, and how.
    fatal: BTreeMap<ModuleId, String>,
    /// Failures that may be over by the next event, so that the worker is not told of them.
    passing: BTreeMap<ModuleId, Failure>,
}

#[derive(Deserialize)]
struct Reply {
    error: Option<String>,
}

impl Loader<'_> {
    fn connect(&mut self) -> Result<Connection, Failure> {
        job::ensure_available()?;
        if let Some(connection) = self.worker.connect().filter(|it| self.is_current(it)) {
            return Ok(connection);
        }
        let _lock = self.worker.address.lock();
        loop {
            let mut connection = self.worker.connect().map_or_else(|| self.worker.start(), Ok)?;
            let known = self.fatal.len();
            match self.update(&mut connection) {
                Ok(()) => return Ok(connection),
                Err(failure) => {
                    connection.kill();
                    if self.fatal.len() == known {
                        return Err(failure);
                    }
                }
            }
        }
    }

    fn is_current(&self, connection: &Connection) -> bool {
        let present = &connection.greeting.groups;
        let has = |group: &Group<'_>| {
            present.get(&group.key).is_some_and(|it| it.len() == group.members.len())
        };
        present.len() == self.groups.len() && self.groups.iter().all(has)
    }

    fn update(&mut self, connection: &mut Connection) -> Result<(), Failure> {
        let keys = self.groups.iter().map(|group| group.key.clone()).collect();
        connection.send(&Request::Keep(keys), b"", PATIENCE)?;
        for group in self.groups {
            let present = connection.greeting.groups.remove(&group.key).unwrap_or_default();
            let missing: Vec<_> =
                group.modules().filter(|it| !present.contains_key(&it.1)).collect();
            if !missing.is_empty() {
                self.load_group(connection, group, missing)?;
            }
        }
        connection.refresh(self.worker.build())
    }

    fn load_group(
        &mut self,
        connection: &mut Connection,
        group: &Group<'_>,
        modules: Vec<ModuleId>,
    ) -> Result<(), Failure> {
        let bundle = match group.bundle(self.worker.build()) {
            Ok(bundle) => bundle,
            Err(failure) => {
                self.passing.extend(modules.into_iter().map(|module| (module, failure.clone())));
                return Ok(());
            }
        };
        let plugin = group.members[0].is_plugin();
        let open = Request::Open { group: group.key.clone(), plugin };
        connection.send(&open, bundle.units().as_bytes(), PATIENCE)?;
        for module in modules {
            let cause = match (self.fatal.get(&module), &bundle.entries[module.1]) {
                (Some(cause), _) => Some(cause.clone()),
                (None, Err(cause)) if plugin => Some(format!("invalid_hook: {cause}")),
                (None, Err(cause)) => Some(cause.clone()),
                (None, Ok(entry)) => self.run(connection, group, &module, entry)?,
            };
            if let Some(cause) = cause {
                connection.send(&Request::Refuse { module, cause }, b"", PATIENCE)?;
            }
        }
        Ok(())
    }

    /// Runs a module's top level and its default export, and tells what they threw.
    fn run(
        &mut self,
        connection: &mut Connection,
        group: &Group<'_>,
        module: &ModuleId,
        entry: &Entry,
    ) -> Result<Option<String>, Failure> {
        let (declaration, root) = (group.members[module.1], &group.shelf.root);
        let engine = match engine::choose(declaration, entry, root, &self.worker.cx) {
            Ok(engine) => engine,
            Err(failure) => {
                self.passing.insert(module.clone(), failure);
                return Ok(None);
            }
        };
        let load = Request::Load { module: module.clone(), engine, timeout: LOAD_TIMEOUT };
        let mut run = || {
            connection.send(&load, entry.unit.as_bytes(), LOAD_TIMEOUT)?;
            Ok(parse::<Reply>(&connection.reply(LOAD_TIMEOUT, |_| Vec::new())??)?.error)
        };
        run().inspect_err(|failure: &Failure| {
            _ = self.fatal.insert(module.clone(), failure.cause.clone())
        })
    }
}
