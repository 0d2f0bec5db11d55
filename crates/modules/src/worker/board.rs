//! What the worker's threads share: what is loaded, who waits for an answer, and what is undelivered.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use hookgate_core::json;
use hookgate_platform::daemon::{self, SocketFile};
use hookgate_platform::socket::Stream;

use super::Client;
use super::engine::Site;
use crate::protocol::{
    Charter, FAILED, Greeting, HELLO, Listing, Mail, ModuleId, QUESTION, QUIET, REPLY, Target,
};

/// The most notices, and the most messages for the model, that wait for an event. The oldest go first.
const MAX_MAIL: usize = 100;

pub(super) struct Board {
    pub charter: Charter,
    pub socket_file: SocketFile,
    state: Mutex<State>,
    /// Wakes the loop.
    bell: Stream,
}

#[derive(Default)]
pub(super) struct State {
    greeting: Greeting,
    /// The greeting in JSON, until it changes.
    spelled: Option<String>,
    mail: Mail,
    /// The groups that are to be dropped.
    pub retired: Vec<String>,
    pub calls: BTreeMap<u32, Pending>,
    /// The clients whose next handler is due.
    pub relayed: Vec<(Client, Relay)>,
    /// Since when JavaScript has not been seen to be free: the worker's own under 0, and that of Bun or
    /// Node under its process id.
    pub busy: BTreeMap<u32, Option<Instant>>,
    pub clients: Vec<Weak<Stream>>,
    /// How many clients there have been.
    pub admitted: u64,
}

/// A load or a call that a client waits for.
pub(super) struct Pending {
    pub client: Client,
    /// The only engine that may answer.
    pub engine: u32,
    pub started: Instant,
    pub deadline: Instant,
    pub relay: Relay,
}

/// An event, and the handlers that have yet to get it.
#[derive(Default)]
pub(super) struct Relay {
    pub event: Arc<String>,
    pub targets: VecDeque<Target>,
}

impl Board {
    pub fn new(charter: Charter, socket_file: SocketFile, bell: Stream) -> Self {
        Self { charter, socket_file, state: Mutex::default(), bell }
    }

    /// Has the loop look at what other threads have left for it.
    pub fn ring(&self) {
        _ = (&self.bell).write(&[0]);
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn admit(&self, stream: &Arc<Stream>) {
        let mut state = self.state();
        state.clients.retain(|client| client.strong_count() > 0);
        state.clients.push(Arc::downgrade(stream));
        state.admitted += 1;
    }

    pub fn greet(&self, stream: &Stream) -> io::Result<()> {
        let mut state = self.state();
        let State { greeting, spelled, mail, .. } = &mut *state;
        let text = spelled.get_or_insert_with(|| {
            (greeting.has_notices, greeting.has_context) =
                (!mail.notices.is_empty(), !mail.context.is_empty());
            let json = serde_json::to_string(greeting).unwrap_or_default();
            format!("{} {} {json}", std::process::id(), self.charter.build)
        });
        let text = text.clone();
        drop(state);
        say(stream, HELLO, &text)
    }

    /// Changes what the greeting tells of.
    fn change<T>(&self, change: impl FnOnce(&mut Greeting, &mut Mail) -> T) -> T {
        let state = &mut *self.state();
        state.spelled = None;
        change(&mut state.greeting, &mut state.mail)
    }

    pub fn open(&self, group: &str) {
        self.change(|greeting, _| _ = greeting.groups.entry(group.into()).or_default());
    }

    pub fn keep(&self, groups: &[String]) {
        self.change(|greeting, _| greeting.groups.retain(|key, _| groups.contains(key)));
    }

    pub fn list(&self, (group, index): (&str, usize), listing: Result<Listing, String>) {
        self.change(|greeting, _| {
            greeting.groups.get_mut(group).map(|it| it.insert(index, listing))
        });
    }

    pub fn refuse(&self, (group, index): &ModuleId, cause: String) {
        self.list((group, *index), Err(cause));
    }

    pub fn collect(&self, notices: bool, context: bool) -> Mail {
        let take = |texts: &mut Vec<String>, wanted| {
            if wanted { std::mem::take(texts) } else { Vec::new() }
        };
        self.change(|_, mail| Mail {
            notices: take(&mut mail.notices, notices),
            context: take(&mut mail.context, context),
        })
    }

    pub fn expect(&self, client: Client, engine: u32, timeout: Duration, relay: Relay) {
        let started = Instant::now();
        let deadline = started + timeout;
        self.state().calls.insert(client.id, Pending { client, engine, started, deadline, relay });
    }

    pub fn forget(&self, client: u32) {
        self.state().calls.remove(&client);
    }

    pub fn set_busy(&self, busy: bool) {
        self.state().busy.insert(0, busy.then(Instant::now));
    }

    /// Acts on what an engine says: see `Engine.post` in `runtime/api/engine.ts`. An engine is not
    /// trusted to speak of another's calls or modules, nor a plugin's to keep to the API.
    pub fn post(&self, site: &Site, kind: &str, id: u32, text: &str) {
        match kind {
            REPLY | QUESTION if !text.contains('\n') => self.pass_on(site.id, id, kind, text),
            "listing" => self.list(
                (&site.group, id as usize),
                json::parse(text.as_bytes()).map_err(|it| it.to_string()),
            ),
            "mail" => {
                let mut new: Mail = json::parse(text.as_bytes()).unwrap_or_default();
                new.context.retain(|_| !site.is_plugin);
                self.change(|_, mail| {
                    for (all, new) in
                        [(&mut mail.notices, new.notices), (&mut mail.context, new.context)]
                    {
                        all.extend(new);
                        all.drain(..all.len().saturating_sub(MAX_MAIL));
                    }
                });
            }
            "exhausted" => self.retire(site, "it ran out of memory"),
            _ => {}
        }
    }

    fn pass_on(&self, engine: u32, id: u32, kind: &str, text: &str) {
        let mut state = self.state();
        let call = state.calls.get(&id).filter(|call| call.engine == engine);
        let Some(client) = call.map(|call| call.client.clone()) else { return };
        let done = if kind == REPLY { state.calls.remove(&id) } else { None };
        drop(state);
        if say(&client.stream, kind, text).is_ok()
            && let Some(Pending { relay, .. }) = done.filter(|_| text == QUIET)
        {
            self.state().relayed.push((client, relay));
        }
    }

    /// Gives up on an engine and its group, which the next event loads again. The rest goes on.
    pub fn retire(&self, site: &Site, cause: &str) {
        self.change(|greeting, _| greeting.groups.remove(&site.group));
        self.state().retired.push(site.group.clone());
        self.fail(Some(site.id), cause);
    }

    /// Fails the calls that `engine` owes, or those of every engine.
    pub fn fail(&self, engine: Option<u32>, cause: &str) {
        let is_owed =
            |_: &u32, call: &mut Pending| engine.is_none_or(|engine| engine == call.engine);
        for (_, call) in self.state().calls.extract_if(.., is_owed) {
            _ = say(&call.client.stream, FAILED, &cause.replace('\n', " "));
        }
    }

    /// The folder for the files of Bun and Node.
    pub fn scratch(&self) -> PathBuf {
        self.charter.socket.with_extension(format!("{}.d", std::process::id()))
    }

    /// Ends this process and all that it started. Whoever still waits is told `cause`.
    pub fn end(&self, cause: &str) -> ! {
        // First, so that a client who is told finds no dying worker here.
        self.socket_file.remove();
        _ = fs::remove_dir_all(self.scratch());
        self.fail(None, cause);
        daemon::end_group(std::process::id());
        std::process::exit(1)
    }
}

pub(super) fn say(stream: &Stream, word: &str, text: &str) -> io::Result<()> {
    let mut out = BufWriter::new(stream);
    [word, " ", text, "\n"].iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
    out.flush()
}
