//! The process that keeps one project's index in memory and its folders watched.
//!
//! An agent starts hookgate anew for each event, and reading the index each time would cost more
//! than all else. So the first event starts this process, which serves every session in the project
//! and ends with the last of them.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use hookgate_platform::daemon::{Process, SocketFile, job};
use hookgate_platform::socket::Stream;
use serde::{Deserialize, Serialize};

use crate::any_path::AnyPath;
use crate::limits::Limits;
use crate::record::{Recorder, Sender, Step};
use crate::store::{Place, Store};

/// The first argument that makes this program the resident process. A [`Charter`] follows, in JSON.
pub(crate) const JOB: &str = "--hookgate-undo";

/// How often it looks whether its agents still run.
const TICK: Duration = Duration::from_secs(1);
/// How long a client may take to send its request.
const STALL: Duration = Duration::from_secs(10);
/// For an agent that could not be told from a process that lives for ever.
const MAX_IDLE: Duration = Duration::from_hours(24);

/// What the process is started with.
#[derive(Serialize, Deserialize)]
pub(crate) struct Charter {
    pub socket: AnyPath,
    pub hookgate: AnyPath,
    pub place: Place,
}

/// What a client sends first, after its length in four bytes. For a call that begins, the summary
/// follows as text. Then the client shuts its side of the connection. The reply does not wait for
/// the summary, so it is usually there by the time the client has redacted that.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub step: Step,
    pub session: String,
    /// The client's process, among whose ancestors is the agent.
    pub client: u32,
    pub limits: Limits,
}

/// A notice for the user, or why the step was not recorded.
pub(crate) type Reply = Result<Option<String>, String>;

/// If this process is `asked` to be the resident one, does that and never returns.
pub fn serve(asked: &job::Asked) {
    if asked.name == JOB {
        job::exit(listen(&asked.argument.to_string_lossy()));
    }
}

fn listen(charter: &str) -> io::Result<()> {
    let Charter { socket, hookgate, place } = serde_json::from_str(charter)?;
    let (socket, listener) = SocketFile::listen(&socket)?;
    let store = Store::new(&hookgate);
    let recorder = Recorder::new(&store, &place, Limits::default(), true);
    let (agents, last_used) = (HashMap::new(), Instant::now());
    let resident = Arc::new(Mutex::new(Resident { socket, store, recorder, agents, last_used }));

    let watched = Arc::clone(&resident);
    thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(TICK);
            let mut resident = watched.lock().unwrap_or_else(PoisonError::into_inner);
            resident.look_after_agents();
            _ = resident.recorder.look_while_waiting();
        }
    })?;
    for stream in listener.incoming() {
        let stream = stream?;
        if let Ok(request) = read_request(&stream) {
            resident.lock().unwrap_or_else(PoisonError::into_inner).answer(request, stream);
        }
    }
    Ok(())
}

fn read_request(mut stream: &Stream) -> io::Result<Request> {
    let mut length = [0; 4];
    stream.set_read_timeout(Some(STALL))?;
    stream.read_exact(&mut length)?;
    let mut bytes = Vec::with_capacity(1024);
    stream.take(u32::from_le_bytes(length).into()).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

struct Resident {
    socket: SocketFile,
    store: Store,
    recorder: Recorder,
    /// The agent's process for each session that has not ended.
    agents: HashMap<String, Option<(u32, u64)>>,
    last_used: Instant,
}

impl Resident {
    fn answer(&mut self, Request { step, session, client, limits }: Request, mut stream: Stream) {
        // A client that tired of waiting has started another process, and told that one instead.
        if !self.socket.is_current() {
            self.exit();
        }
        (self.recorder.limits, self.last_used) = (limits, Instant::now());
        if matches!(step, Step::SessionStarted) {
            self.agents.remove(&session);
        }
        let find = || Process::agent_of(client).map(|agent| (agent.id, agent.started));
        let agent = *self.agents.entry(session.clone()).or_insert_with(find);
        let sender = Sender { session: session.clone(), agent };

        let reply: Reply = self.recorder.take(&step, &sender).map_err(|error| error.to_string());
        let is_heard = stream.write_all(&postcard::to_allocvec(&reply).unwrap_or_default()).is_ok();
        _ = stream.shutdown(Shutdown::Write);
        match step {
            // The call has gone ahead without us, so what was saved may be from its middle.
            Step::Before(call) if !is_heard => _ = self.recorder.work(|work| work.cancel(&call)),
            Step::Before(call) => {
                let summary = io::read_to_string(stream).unwrap_or_default();
                _ = self.recorder.work(|work| work.describe(&call, summary));
            }
            Step::SessionEnded => {
                self.agents.remove(&session);
                if self.agents.is_empty() {
                    self.exit();
                }
            }
            // A failure here comes up again at the next call, where the user is told.
            _ if step.starts_pause() => _ = self.recorder.tidy().and(self.recorder.save_ahead()),
            _ => {}
        }
    }

    /// Gives up the calls of agents that were killed, and ends this process if nobody needs it.
    fn look_after_agents(&mut self) {
        if !self.socket.is_current() || !self.store.dir.exists() {
            self.exit();
        }
        let sessions = self.agents.len();
        self.agents.retain(|_, agent| agent.is_none_or(Process::is_running));
        if self.agents.len() < sessions && self.recorder.state().has_running_call() {
            _ = self.recorder.work(|work| work.give_up_orphans());
        }
        if self.agents.is_empty() || self.last_used.elapsed() > MAX_IDLE {
            self.exit();
        }
    }

    fn exit(&self) -> ! {
        self.socket.remove();
        job::exit(Ok(()))
    }
}
