//! Getting a session's steps to a recorder: the resident process's, or else one in this process.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hookgate_core::{Context, digest};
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

    /// Records `step`, and gives notices for the user. A fault is a notice too, never an error.
    pub fn record(&self, step: Step, limits: Limits) -> Vec<String> {
        let (session, client) = (self.session.clone(), std::process::id());
        let request = Request { step, session, client, limits };
        let notice = |place| {
            let reply = catch_unwind(AssertUnwindSafe(|| self.send(place, &request)));
            reply.unwrap_or_else(|_| Err("it crashed".into())).unwrap_or_else(|cause| {
                Some(format!(
                    "hookgate: undo is not recording, so calls cannot be taken back: {cause}. \
                     `hookgate doctor` checks its store."
                ))
            })
        };
        self.places.iter().filter_map(notice).collect()
    }

    fn send(&self, place: &Place, request: &Request) -> Reply {
        let from_resident = self.process_per_event.then(|| self.ask_resident(place, request));
        let here = || self.record_here(place, request).map_err(|error| error.to_string());
        from_resident.flatten().unwrap_or_else(here)
    }

    /// The resident process's reply, or `None` if there is to be no such process.
    fn ask_resident(&self, place: &Place, request: &Request) -> Option<Reply> {
        let project = self.store.project(&place.root);
        let key =
            [project.dir.as_os_str().as_encoded_bytes(), env!("CARGO_PKG_VERSION").as_bytes()];
        let address = Address::new(&self.store.dir, &digest::key(key.concat()));
        let deadline = self.deadline.into_iter().fold(Instant::now() + PATIENCE, Instant::min);
        let is_at_work = || project.lock_if_free().is_ok_and(|lock| lock.is_none());
        let is_ending = matches!(request.step, Step::TurnEnded | Step::SessionEnded);

        let mut is_stuck = false;
        for _ in 0..ATTEMPTS {
            let running = || if is_stuck { None } else { address.connect() };
            let stream = running().or_else(|| {
                let _lock = (!is_ending && job::are_served()).then(|| address.lock())??;
                running().or_else(|| self.start_resident(&address, place).ok())
            })?;
            match exchange(stream, request, deadline, is_at_work) {
                Ok(reply) => return Some(reply),
                Err(_) if Instant::now() >= deadline => {
                    return Some(Err("it is still saving the project".into()));
                }
                Err(error) => is_stuck = is_timeout(&error),
            }
        }
        None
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
        let sender =
            Sender { session: session.clone(), agent: agent.map(|it| (it.id, it.started)) };
        let notice = recorder.take(step, &sender)?;
        if step.starts_pause() {
            recorder.tidy()?;
        }
        Ok(notice)
    }
}

/// Sends `request`, and waits for the reply for as long as the other side `is_at_work`.
fn exchange(
    mut stream: Stream,
    request: &Request,
    deadline: Instant,
    is_at_work: impl Fn() -> bool,
) -> io::Result<Reply> {
    stream.set_read_timeout(Some(SILENCE))?;
    stream
        .set_write_timeout(Some(deadline.saturating_duration_since(Instant::now()).max(SILENCE)))?;
    stream.write_all(&postcard::to_allocvec(request).map_err(io::Error::other)?)?;
    stream.shutdown(Shutdown::Write)?;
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
