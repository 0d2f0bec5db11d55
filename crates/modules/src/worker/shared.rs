//! What a worker's threads share, and what is done about a module's fault.
//!
//! A fault costs as little as it can. On QuickJS, a module with neighbours is interrupted and unloaded
//! alone. Only where that is impossible does the worker end, and then the handlers that were cut off
//! for no fault of theirs are run again in the next.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hookgate_core::json;
use hookgate_platform::daemon::SocketFile;
use hookgate_platform::socket::Stream;

use super::calls::{Activity, Call, Calls, Fault, Owner, Relay, say};
use super::programs::Programs;
use crate::mailbox::{self, Message, Reader};
use crate::protocol::{FAILED, Greeting, HELLO, INTERRUPTED, Launch, QUESTION, QUIET, REPLY};

pub(super) struct Shared {
    pub launch: Launch,
    pub socket_file: SocketFile,
    /// Whether the code that QuickJS is running has to stop.
    pub interrupt: AtomicBool,
    state: Mutex<State>,
    waker: Stream,
}

#[derive(Default)]
pub(super) struct State {
    greeting: Greeting,
    /// The text of the greeting, until that changes.
    greeting_text: Option<String>,
    pub calls: Calls,
    pub programs: Programs,
    /// The clients whose next handler is due.
    pub relayed: Vec<(Arc<Stream>, Relay)>,
    /// The modules that the engine has yet to unload.
    pub unloaded: Vec<usize>,
    pub clients: Vec<Weak<Stream>>,
    /// How many clients there have been.
    pub admitted: u64,
}

impl State {
    pub fn is_loaded(&self, module: usize) -> bool {
        self.greeting.modules.contains_key(&module)
    }

    pub fn greeting_mut(&mut self) -> &mut Greeting {
        self.greeting_text = None;
        &mut self.greeting
    }

    /// Ends the calls that `is_ended` picks. The one at fault fails, and the others can be repeated.
    fn end_calls(&mut self, fault: &Fault, is_ended: impl Fn(u32, &Call) -> bool) {
        for (id, call) in self.calls.all.extract_if(.., |&id, call| is_ended(id, call)) {
            let is_at_fault = fault.owner.is_some_and(|owner| owner.call == id);
            let word = if is_at_fault { FAILED } else { INTERRUPTED };
            _ = say(&call.client, word, &fault.cause.replace('\n', " "));
        }
    }
}

impl Shared {
    pub fn new(launch: Launch, socket_file: SocketFile, waker: Stream) -> Self {
        Self { launch, socket_file, interrupt: false.into(), state: Mutex::default(), waker }
    }

    /// Has the loop look at what other threads have left for it.
    pub fn wake(&self) {
        _ = (&self.waker).write(&[0]);
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn admit(&self, client: &Arc<Stream>) {
        let mut state = self.state();
        state.clients.retain(|client| client.strong_count() > 0);
        state.clients.push(Arc::downgrade(client));
        state.admitted += 1;
    }

    pub fn greet(&self, client: &Stream) -> io::Result<()> {
        let mut state = self.state();
        let State { greeting, greeting_text, .. } = &mut *state;
        let text = greeting_text.get_or_insert_with(|| {
            let json = serde_json::to_string(greeting).unwrap_or_default();
            format!("{} {} {json}", std::process::id(), self.launch.version)
        });
        let text = text.clone();
        drop(state);
        say(client, HELLO, &text)
    }

    /// Notes that the engine starts or resumes a call, whose time runs from now on.
    pub fn begin(&self, owner: Owner) {
        let mut state = self.state();
        self.switch(&mut state, Activity::Running(owner));
        if let Some(call) = state.calls.all.get_mut(&owner.call) {
            call.is_timed = true;
        }
    }

    /// Notes what the engine does next, and fails the calls whose time is up.
    pub fn switch(&self, state: &mut State, next: Activity) {
        for fault in state.calls.switch(next) {
            self.contain(state, &fault);
        }
        if next == Activity::Idle {
            self.interrupt.store(false, Relaxed);
        }
    }

    /// Acts on what the engine says: see `Engine.post` in `runtime/api/engine.ts`. A plugin can
    /// reach behind the API, so nothing here relies on it.
    pub fn post(&self, kind: &str, id: u32, text: &str) {
        match kind {
            REPLY | QUESTION if !text.contains('\n') => self.pass_on(id, kind, text),
            "listing" if !self.interrupt.load(Relaxed) => {
                let listing = json::parse(text.as_bytes()).map_err(|error| error.to_string());
                self.state().greeting_mut().modules.insert(id as usize, listing);
            }
            "mail" => {
                if let Ok((reader, text)) = json::parse(text.as_bytes())
                    && let Some(sender) = self.launch.names.get(&(id as usize)).cloned()
                    && (reader == Reader::User || !self.launch.is_plugin)
                {
                    mailbox::post(&self.launch.mailbox, Message { sender, reader, text });
                }
            }
            "exhausted" => self.end_for_running("it ran out of memory".into()),
            _ => {}
        }
    }

    fn pass_on(&self, id: u32, kind: &str, text: &str) {
        let mut state = self.state();
        let activity = state.calls.activity();
        self.switch(&mut state, activity);
        let Some(call) = state.calls.all.get_mut(&id) else { return };
        call.is_timed = false;
        let client = call.client.clone();
        let done = if kind == REPLY { state.calls.all.remove(&id) } else { None };
        drop(state);
        if say(&client, kind, text).is_ok()
            && let Some(Call { relay, .. }) = done.filter(|_| text == QUIET)
        {
            self.state().relayed.push((client, relay));
        }
    }

    /// Deals with a module that has overrun its time, sparing its neighbours if it has any.
    pub fn contain(&self, state: &mut State, fault: &Fault) {
        let has_neighbours = self.launch.names.len() > 1 && !self.launch.is_plugin;
        let Some(owner) = fault.owner.filter(|_| has_neighbours) else { self.end(state, fault) };
        if state.programs.runtime.is_some() {
            // Bun and Node cannot stop a handler, so it goes on and its answer is dropped.
            return state.end_calls(fault, |id, _| id == owner.call);
        }
        if state.calls.running().is_some_and(|running| running.module == owner.module) {
            self.interrupt.store(true, Relaxed);
        }
        state.programs.kill_those_of(owner.module);
        state.unloaded.push(owner.module);
        if state.greeting_mut().modules.remove(&owner.module).is_some() {
            self.tell_of_restart(&[owner.module], fault);
        }
        state.end_calls(fault, |_, call| call.module == owner.module);
        self.wake();
    }

    /// Ends the worker for a fault of the code that is running.
    pub fn end_for_running(&self, cause: String) -> ! {
        let mut state = self.state();
        let owner = state.calls.running();
        self.end(&mut state, &Fault { owner, cause })
    }

    pub fn end_for(&self, fault: &Fault) -> ! {
        self.end(&mut self.state(), fault)
    }

    /// Ends the worker for a fault, and tells the user which modules that costs their variables.
    pub fn end(&self, state: &mut State, fault: &Fault) -> ! {
        let loaded = state.greeting.modules.iter().filter(|(_, listing)| listing.is_ok());
        self.tell_of_restart(&loaded.map(|(&module, _)| module).collect::<Vec<_>>(), fault);
        self.clean_up(state);
        state.end_calls(fault, |_, _| true);
        std::process::exit(1)
    }

    /// Ends a worker that is no longer wanted.
    pub fn quit(&self) -> ! {
        let mut state = self.state();
        self.clean_up(&mut state);
        for call in state.calls.all.values() {
            _ = say(&call.client, FAILED, "the hooks were unloaded while it ran");
        }
        std::process::exit(0)
    }

    fn clean_up(&self, state: &mut State) {
        // First, so that a client who is told finds no dying worker here.
        self.socket_file.remove();
        state.programs.kill_all();
        _ = fs::remove_dir_all(self.scratch());
    }

    fn tell_of_restart(&self, modules: &[usize], Fault { owner, cause }: &Fault) {
        let name = |module: &usize| self.launch.names.get(module).map(String::as_str);
        let why = match owner.and_then(|owner| name(&owner.module)) {
            Some(culprit) => format!("`{culprit}` was stopped: {cause}"),
            None => cause.clone(),
        };
        mailbox::post_restart(&self.launch.mailbox, &why, modules.iter().filter_map(name));
    }

    /// The folder for the files of Bun and Node.
    pub fn scratch(&self) -> PathBuf {
        self.launch.socket.with_extension(format!("{}.d", std::process::id()))
    }
}
