//! Bringing a worker up to date: starting it, compiling its modules and loading them one by one.
//!
//! One by one, so that a module which hangs or crashes the worker while it loads is known by name. It
//! is then left out, and the others are loaded into a new worker.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hookgate_core::Failure;
use serde::Deserialize;
use serde_json::json;

use super::bundled::Bundled;
use super::connection::{Connection, Error, parse};
use super::engine;
use super::workers::{Task, Workers};
use crate::bundle::{Bundle, Entry};
use crate::job;
use crate::mailbox::{self, Message, Reader};
use crate::protocol::{Listing, Request};

/// How long a module's top level and its default export may take.
const LOAD_TIMEOUT: Duration = Duration::from_secs(10);

/// For each module of a group, what it has registered or why it is not loaded.
pub(super) type Outcomes = BTreeMap<usize, Result<Listing, Failure>>;

pub(super) fn failure(cause: &str) -> Failure {
    Failure::new(format!("it cannot be loaded: {cause}"))
}

pub(super) struct Loader<'a> {
    workers: &'a Workers,
    bundled: &'a Bundled,
    id: &'a str,
    members: &'a [usize],
    version: String,
    /// The modules that overran or took a worker down while they were loaded, and how.
    fatal: BTreeMap<usize, String>,
    /// The modules whose loading was cut off once, which need not have been their fault.
    retried: BTreeSet<usize>,
    /// Failures that may be over by the next event, so that the worker is not told of them.
    transient: BTreeMap<usize, Failure>,
}

#[derive(Deserialize)]
struct Reply {
    error: Option<String>,
}

impl<'a> Loader<'a> {
    pub fn new(
        workers: &'a Workers,
        bundled: &'a Bundled,
        id: &'a str,
        members: &'a [usize],
    ) -> Self {
        let version = format!("{}-{}", bundled.key, members.len());
        let (fatal, retried, transient) = <_>::default();
        Self { workers, bundled, id, members, version, fatal, retried, transient }
    }

    /// A connection to a worker that has the modules, and what became of each.
    pub fn load(mut self) -> (Option<Connection>, Outcomes) {
        let members = self.members.iter().copied();
        let mut connection = match self.connect() {
            Ok(connection) => connection,
            Err(failure) => return (None, members.map(|it| (it, Err(failure.clone()))).collect()),
        };
        let mut listed = connection.greeting.as_mut().map(|greeting| &mut greeting.modules);
        let mut outcome = |module| match listed.as_mut().and_then(|all| all.remove(&module)) {
            Some(listing) => listing.map_err(|cause| failure(&cause)),
            None => Err(self.transient.remove(&module).unwrap_or(failure("it was unloaded"))),
        };
        let outcomes = members.map(|module| (module, outcome(module))).collect();
        (Some(connection), outcomes)
    }

    fn connect(&mut self) -> Result<Connection, Failure> {
        job::ensure_available()?;
        let running = self.workers.connect(self.id, &self.version);
        if let Some(connection) = running.filter(|it| self.missing(it).is_empty()) {
            return Ok(connection);
        }
        let bundle = self.bundled.bundle()?;
        let _lock = self.workers.address(self.id).lock();
        loop {
            let mut connection = self.workers.connect_or_start(&self.task())?;
            let setbacks = self.fatal.len() + self.retried.len();
            match self.update(&mut connection, &bundle) {
                Ok(()) => return Ok(connection),
                Err(_) if self.fatal.len() + self.retried.len() > setbacks => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn task(&self) -> Task<'_> {
        let named = |&module: &usize| (module, self.bundled.declaration(module).name.clone());
        Task {
            id: self.id,
            version: &self.version,
            names: self.members.iter().map(named).collect(),
            is_plugin: self.bundled.declaration(0).is_plugin(),
        }
    }

    /// The members that the worker has not tried to load.
    fn missing(&self, connection: &Connection) -> Vec<usize> {
        let listed = connection.greeting.as_ref().map(|greeting| &greeting.modules);
        let is_missing = |module: &usize| listed.is_none_or(|all| !all.contains_key(module));
        self.members.iter().copied().filter(is_missing).collect()
    }

    fn update(&mut self, connection: &mut Connection, bundle: &Bundle) -> Result<(), Error> {
        let mut entries = self.members.iter().flat_map(|&module| &bundle.entries[module]);
        let reads_commands = entries.any(|entry| entry.reads_commands);
        let (root, mut is_open) = (&self.bundled.set.root, false);
        for module in self.missing(connection) {
            let declaration = self.bundled.declaration(module);
            let listing = match &bundle.entries[module] {
                Err(cause) if declaration.is_plugin() => Err(format!("invalid_hook: {cause}")),
                Err(cause) => Err(cause.clone()),
                // It is a folder of helpers.
                Ok(entry) if declaration.is_folder() && !entry.has_default => {
                    Ok(Listing::default())
                }
                Ok(entry @ Entry { missing_package: Some(cause), .. }) => {
                    self.unloadable(module, entry, cause.clone())
                }
                Ok(entry) => match engine::choose(declaration, entry, root, &self.workers.cx) {
                    Err(failure) if !entry.guards_nothing => {
                        self.transient.insert(module, failure);
                        continue;
                    }
                    Err(failure) => self.unloadable(module, entry, failure.cause),
                    Ok(engine) => {
                        if !std::mem::replace(&mut is_open, true) {
                            let open = Request::Open { engine, reads_commands };
                            connection.send(&open, bundle.units().as_bytes())?;
                        }
                        let Some(cause) = self.run(connection, module, entry)? else { continue };
                        self.unloadable(module, entry, cause)
                    }
                },
            };
            connection.send(&Request::List { module, listing }, b"")?;
        }
        connection.refresh(&self.version)
    }

    /// Runs a module's top level and its default export, and tells why they failed, if they did.
    fn run(
        &mut self,
        connection: &mut Connection,
        module: usize,
        entry: &Entry,
    ) -> Result<Option<String>, Error> {
        if let Some(cause) = self.fatal.get(&module) {
            return Ok(Some(cause.clone()));
        }
        let body = json!({ "unit": entry.unit, "envFrom": entry.env_from }).to_string();
        let mut load = || {
            connection.send(&Request::Load { module, timeout: LOAD_TIMEOUT }, body.as_bytes())?;
            let reply = connection.reply(|_| b"null".into())?;
            Ok(parse::<Reply>(&reply).map_err(Error::Failed)?.error)
        };
        load().inspect_err(|error| match error {
            Error::Interrupted(_) if self.retried.insert(module) => {}
            Error::Interrupted(failure) | Error::Failed(failure) => {
                self.fatal.insert(module, failure.cause.clone());
            }
        })
    }

    /// The listing of a module that cannot be loaded. If it guards nothing, it need not block
    /// anything, and the user is told once.
    fn unloadable(&self, module: usize, entry: &Entry, cause: String) -> Result<Listing, String> {
        let declaration = self.bundled.declaration(module);
        if !entry.guards_nothing || declaration.is_plugin() {
            return Err(cause);
        }
        let (sender, cause) = (declaration.name.clone(), failure(&cause).cause);
        let text = format!("hookgate: the hook `{sender}` was skipped: {cause}");
        mailbox::post(&self.workers.mailbox(), Message { sender, reader: Reader::User, text });
        Ok(Listing { skipped: Some(cause), ..Listing::default() })
    }
}
