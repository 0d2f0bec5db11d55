//! Bringing the worker up to date: starting it, compiling modules and loading them one by one.
//!
//! One by one, so that a module which hangs or crashes the worker while it loads is known by name. It
//! is then left out, and the others are loaded into a new worker.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use hookgate_core::{Failure, digest};
use hookgate_platform::fs::{remove_older_than, write_cache};
use serde::Deserialize;

use super::connection::{Connection, PATIENCE, parse};
use super::{Shelf, Worker, engine};
use crate::bundle::Bundle;
use crate::protocol::{Listing, ModuleId, Request};
use crate::{Declaration, job};

/// How long a module's top level and its default export may take.
const LOAD_TIMEOUT: Duration = Duration::from_secs(10);
const BUNDLES_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);

/// Modules that share a bundle and a global object: those of a shelf, or the hooks of one plugin.
pub(super) struct Group<'a> {
    key: String,
    shelf: &'a Shelf,
    members: Vec<&'a Declaration>,
}

/// A module that is loaded, or why it is not.
pub(super) type Loaded = Result<(ModuleId, Listing), Failure>;

impl<'a> Group<'a> {
    pub fn all(shelves: &'a [Shelf]) -> Vec<Self> {
        let plugin = |it: &'a Declaration| it.plugin.as_ref().map(|grant| &grant.plugin);
        let mut groups = Vec::new();
        for shelf in shelves {
            let loadable: Vec<_> = shelf.declarations.iter().filter(|it| it.file.is_ok()).collect();
            for members in loadable.chunk_by(|a, b| plugin(a) == plugin(b)) {
                let names = members.iter().map(|member| member.name.as_str());
                let root = shelf.root.to_string_lossy();
                let key = digest::key(
                    [&shelf.id, &*root].into_iter().chain(names).collect::<Vec<_>>().join("\0"),
                );
                groups.push(Self { key, shelf, members: members.into() });
            }
        }
        groups
    }

    fn modules(&self) -> impl Iterator<Item = ModuleId> {
        (0..self.members.len()).map(|index| (self.key.clone(), index))
    }

    fn bundle(&self, build: &str) -> Result<Bundle, Failure> {
        let dir = self.shelf.cache.join("bundles");
        let file = dir.join(format!("{}-{build}", self.key));
        let is_whole = |bundle: &Bundle| bundle.entries.len() == self.members.len();
        if let Some(bundle) = read_sealed(&file).and_then(Bundle::parse).filter(is_whole) {
            return Ok(bundle);
        }
        let entries: Vec<_> = self.members.iter().filter_map(|member| member.key()).collect();
        let bundle = Bundle::build(&self.shelf.root, &(self.shelf.capture)()?, &entries)?;
        remove_older_than(&dir, BUNDLES_KEPT);
        _ = write_cache(&file, [&bundle.text, &*digest::sha256(&bundle.text)].concat().as_bytes());
        Ok(bundle)
    }
}

/// What a file holds before the SHA-256 that ends it. Damaged code might still run, and not guard.
fn read_sealed(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(file).ok()?;
    let seal = bytes.split_off(bytes.len().checked_sub(64)?);
    (seal == digest::sha256(&bytes).as_bytes()).then_some(bytes)
}

/// A connection to a worker that has `groups`, and what became of each of their members.
pub(super) fn load(worker: &Worker, groups: &[Group<'_>]) -> (Option<Connection>, Vec<Loaded>) {
    let mut loader = Loader { worker, groups, fatal: BTreeMap::new(), passing: BTreeMap::new() };
    let mut connection = (!groups.is_empty()).then(|| loader.connect());
    let outcome = |module: ModuleId| {
        let connection =
            connection.as_mut().expect("there is a group").as_mut().map_err(|it| it.clone())?;
        match connection
            .greeting
            .groups
            .get_mut(&module.0)
            .and_then(|group| group.remove(&module.1))
        {
            Some(Ok(listing)) => Ok((module, listing)),
            Some(Err(cause)) => Err(failure(&cause)),
            None => {
                Err(loader.passing.remove(&module).unwrap_or_else(|| failure("it was unloaded")))
            }
        }
    };
    let loaded = groups.iter().flat_map(Group::modules).map(outcome).collect();
    (connection.and_then(Result::ok), loaded)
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
            if missing.is_empty() {
                continue;
            }
            match group.bundle(self.worker.build()) {
                Ok(bundle) => self.load_group(connection, group, &bundle, missing)?,
                Err(failure) => {
                    self.passing.extend(missing.into_iter().map(|it| (it, failure.clone())))
                }
            }
        }
        connection.refresh(self.worker.build())
    }

    fn load_group(
        &mut self,
        connection: &mut Connection,
        group: &Group<'_>,
        bundle: &Bundle,
        modules: Vec<ModuleId>,
    ) -> Result<(), Failure> {
        let plugin = group.members[0].is_plugin();
        let open = Request::Open { group: group.key.clone(), plugin };
        connection.send(&open, bundle.units().as_bytes(), PATIENCE)?;
        for module in modules {
            let cause = match (&bundle.entries[module.1], self.fatal.get(&module)) {
                (_, Some(cause)) => Some(cause.clone()),
                (Err(cause), _) => {
                    Some(format!("{}{cause}", if plugin { "invalid_hook: " } else { "" }))
                }
                (Ok(entry), _) => {
                    match engine::choose(
                        group.members[module.1],
                        entry,
                        &group.shelf.root,
                        &self.worker.cx,
                    ) {
                        Ok(engine) => {
                            let load = Request::Load {
                                module: module.clone(),
                                engine,
                                timeout: LOAD_TIMEOUT,
                            };
                            self.run(connection, &module, &load, &entry.unit)?
                        }
                        Err(failure) => self.passing.insert(module.clone(), failure).and(None),
                    }
                }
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
        module: &ModuleId,
        load: &Request,
        unit: &str,
    ) -> Result<Option<String>, Failure> {
        let sent = connection.send(load, unit.as_bytes(), LOAD_TIMEOUT);
        let reply = sent.and_then(|()| connection.reply(LOAD_TIMEOUT, |_| Vec::new())).flatten();
        reply.and_then(|reply| parse(&reply)).map(|reply: Reply| reply.error).inspect_err(
            |failure| {
                self.fatal.insert(module.clone(), failure.cause.clone());
            },
        )
    }
}
