//! Getting a session's steps to a recorder: the resident process's, or else one in this process.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hookgate_core::Context;
use hookgate_platform::daemon::{Address, Process, job};
use hookgate_platform::socket::Stream;

use crate::disk::git::is_linked_worktree;
use crate::limits::Limits;
use crate::record::{Recorder, Sender, Step};
use crate::resident::{Charter, JOB, Reply, Request};
use crate::store::{Place, Store};

/// The longest that an event waits, as for the first copy of a huge project.
const PATIENCE: Duration = Duration::from_secs(120);
/// A resident process that is silent for twice this long, and is not at work, is replaced.
const SILENCE: Duration = Duration::from_secs(2);
const ATTEMPTS: usize = 3;

/// Records one session of an agent.
#[derive(Debug)]
pub struct Client {
    store: Store,
    /// The project, and the worktree that the agent has moved to, if any.
    places: Vec<Place>,
    session: String,
    process_per_event: bool,
    deadline: Option<Instant>,
    recorders: Mutex<Vec<Recorder>>,
}

impl Client {
    /// The client for the session of `cx`, whose store is under `hookgate`, which is `~/.hookgate`.
    ///
    /// With a `process_per_event`, a resident process keeps the project's index. Otherwise this
    /// client does, and no process is started.
    pub fn new(hookgate: &Path, cx: &Context, process_per_event: bool) -> Self {
        let mut places = vec![Place::of(&cx.project, &cx.home)];
        let moved_to = (cx.cwd != cx.project).then(|| Place::of(&cx.cwd, &cx.home));
        places.extend(moved_to.filter(|it| *it != places[0] && is_linked_worktree(&it.root)));
        Self {
            store: Store::new(hookgate),
            places,
            session: format!("{} {}", cx.agent, cx.session),
            process_per_event,
            deadline: cx.deadline,
            recorders: Mutex::default(),
        }
    }

    /// Starts recording `step`. A resident process that is running gets it at once, so the caller
    /// can do other work until it [waits](Sent::wait).
    pub fn send(&self, step: Step, limits: Limits) -> Sent<'_> {
        let (session, client) = (self.session.clone(), std::process::id());
        let request = Request { step, session, client, limits };
        let deadline = self.deadline.into_iter().fold(Instant::now() + PATIENCE, Instant::min);
        let send_to = |place| {
            let stream = self.process_per_event.then(|| self.address(place).connect())??;
            Some(submit(stream, &request, deadline))
        };
        let streams = self.places.iter().map(send_to).collect();
        Sent { client: self, request, deadline, streams }
    }

    fn address(&self, place: &Place) -> Address {
        let identity = (&self.store.dir, &place.root, env!("CARGO_PKG_VERSION"));
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(identity);
        Address::new(&self.store.dir, &format!("{key:020x}"))
    }

    /// Connects to the resident process, and starts one if there is none or it `is_stuck`.
    fn connect_or_start(&self, place: &Place, step: &Step, is_stuck: bool) -> Option<Stream> {
        let address = self.address(place);
        let is_ending = matches!(step, Step::TurnEnded | Step::SessionEnded);
        let running = || if is_stuck { None } else { address.connect() };
        running().or_else(|| {
            let _lock = (!is_ending && job::are_served()).then(|| address.lock())??;
            running().or_else(|| self.start_resident(&address, place).ok())
        })
    }

    fn start_resident(&self, address: &Address, place: &Place) -> io::Result<Stream> {
        let started = address.start(|socket| {
            let hookgate = self.store.hookgate.as_path().into();
            let charter = Charter { socket: socket.into(), hookgate, place: place.clone() };
            let mut command = job::command(JOB)?;
            command.arg(serde_json::to_string(&charter)?).current_dir("/");
            Ok(command)
        });
        started.map(|(_child, stream)| stream)
    }

    fn record_here(&self, place: &Place, request: &Request) -> io::Result<Option<String>> {
        let Request { step, session, client, limits } = request;
        let opens_nothing =
            matches!(step, Step::After { .. } | Step::TurnEnded | Step::SessionEnded);
        if opens_nothing && self.store.project(&place.root).journal().last_written().is_none() {
            return Ok(None);
        }
        let mut recorders = self.recorders.lock().unwrap_or_else(|poisoned| {
            self.recorders.clear_poison();
            let mut recorders = PoisonError::into_inner(poisoned);
            recorders.clear();
            recorders
        });
        let at =
            recorders.iter().position(|recorder| recorder.place() == place).unwrap_or_else(|| {
                recorders.push(Recorder::new(&self.store, place, *limits, !self.process_per_event));
                recorders.len() - 1
            });
        let recorder = &mut recorders[at];
        recorder.limits = *limits;

        let find = if self.process_per_event { Process::agent_of } else { Process::find };
        let agent = matches!(step, Step::Before(_)).then(|| find(*client)).flatten();
        let agent = agent.map(|it| (it.id, it.started));
        let sender = Sender { session: session.clone(), agent };
        let notice = recorder.take(step, &sender)?;
        if step.starts_pause() {
            recorder.tidy()?;
        }
        Ok(notice)
    }
}

/// A step that is being recorded.
#[must_use]
pub struct Sent<'a> {
    client: &'a Client,
    request: Request,
    deadline: Instant,
    /// For each of the client's places, the stream on which a resident process will reply.
    streams: Vec<Option<io::Result<Stream>>>,
}

impl Sent<'_> {
    /// If the step begins a call, adds the `summary` that the history shows of it. It comes after
    /// the step because redacting it takes about as long as saving the call's files.
    pub fn describe(&mut self, summary: impl FnOnce() -> String) {
        if let Step::Before(call) = &mut self.request.step {
            call.label.summary = summary();
        }
    }

    /// Waits until the step is recorded, and gives notices for the user. A fault is a notice too,
    /// never an error.
    pub fn wait(mut self) -> Vec<String> {
        // All requests end before any reply is awaited, as one process may be waiting for another.
        let end = |sent: io::Result<Stream>| end_request(sent?, &self.request);
        let streams: Vec<_> = self.streams.drain(..).map(|sent| sent.map(end)).collect();
        let notice = |(place, stream)| {
            let reply = catch_unwind(AssertUnwindSafe(|| self.reply(place, stream)));
            reply.unwrap_or_else(|_| Err("it crashed".into())).unwrap_or_else(|cause| {
                Some(format!(
                    "hookgate: undo is not recording, so calls cannot be taken back: {cause}. \
                     `hookgate doctor` checks its store."
                ))
            })
        };
        self.client.places.iter().zip(streams).filter_map(notice).collect()
    }

    fn reply(&self, place: &Place, stream: Option<io::Result<Stream>>) -> Reply {
        let Self { client, request, .. } = self;
        let from_resident = client.process_per_event.then(|| self.resident_reply(place, stream));
        let here = || client.record_here(place, request).map_err(|error| error.to_string());
        from_resident.flatten().unwrap_or_else(here)
    }

    /// The resident process's reply, or `None` if there is to be no such process.
    fn resident_reply(&self, place: &Place, mut sent: Option<io::Result<Stream>>) -> Option<Reply> {
        let &Self { client, ref request, deadline, .. } = self;
        let lock = || client.store.project(&place.root).lock_if_free();
        let is_at_work = || lock().is_ok_and(|lock| lock.is_none());
        let mut is_stuck = false;
        for _ in 0..ATTEMPTS {
            let stream = sent.take().or_else(|| {
                let stream = client.connect_or_start(place, &request.step, is_stuck)?;
                Some(submit(stream, request, deadline).and_then(|it| end_request(it, request)))
            })?;
            match stream.and_then(|stream| receive(stream, deadline, is_at_work)) {
                Ok(reply) => return Some(reply),
                Err(_) if Instant::now() >= deadline => {
                    return Some(Err("it is still saving the project".into()));
                }
                Err(error) => is_stuck = is_timeout(&error),
            }
        }
        None
    }
}

/// Writes `request` to `stream`.
fn submit(mut stream: Stream, request: &Request, deadline: Instant) -> io::Result<Stream> {
    let time_left = deadline.saturating_duration_since(Instant::now());
    stream.set_write_timeout(Some(time_left.max(SILENCE)))?;
    stream.set_read_timeout(Some(SILENCE))?;
    let bytes = postcard::to_allocvec(request).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    stream.write_all(&[&length.to_le_bytes(), &bytes[..]].concat()).map(|()| stream)
}

/// Writes the request's summary to `stream`, which then has only the reply left to give.
fn end_request(mut stream: Stream, request: &Request) -> io::Result<Stream> {
    if let Step::Before(call) = &request.step {
        stream.write_all(call.label.summary.as_bytes())?;
    }
    // This may fail if the other side has replied and closed already.
    _ = stream.shutdown(Shutdown::Write);
    Ok(stream)
}

/// Waits for the reply for as long as the other side `is_at_work`.
fn receive(
    mut stream: Stream,
    deadline: Instant,
    is_at_work: impl Fn() -> bool,
) -> io::Result<Reply> {
    let (mut reply, mut idle_looks) = (Vec::with_capacity(256), 0);
    while let Err(error) = stream.read_to_end(&mut reply) {
        idle_looks = if is_at_work() { 0 } else { idle_looks + 1 };
        if !is_timeout(&error) || idle_looks == 2 || Instant::now() >= deadline {
            return Err(error);
        }
    }
    postcard::from_bytes(&reply).map_err(io::Error::other)
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
