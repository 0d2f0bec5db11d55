//! The calls under way, and the time that each has left.
//!
//! A worker's modules take turns on one thread. A call is charged for the time in which its own code
//! runs or nothing does, and never for the time in which it waits for another's code.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hookgate_core::Failure;
use hookgate_platform::socket::{self, Stream};

use crate::protocol::Target;

/// How long code may run without a break when no client waits for it, as in a timer.
const UNATTENDED: Duration = Duration::from_secs(10);

/// Whose code it is: a call's, even where it runs in a timer that the call has left behind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Owner {
    pub call: u32,
    pub module: usize,
}

/// What the engine is doing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Activity {
    Idle,
    Running(Owner),
    /// Bun and Node do not tell what runs after an `await`, only that they are not stuck.
    Unknown,
}

/// A load or a call of a handler, which a client waits for.
pub(super) struct Call {
    pub client: Arc<Stream>,
    pub module: usize,
    pub timeout: Duration,
    pub used: Duration,
    /// False until its code starts, and while the user answers a question of its.
    pub is_timed: bool,
    pub relay: Relay,
}

/// An event, and the handlers that have yet to get it.
#[derive(Default)]
pub(super) struct Relay {
    pub event: Arc<String>,
    pub targets: VecDeque<Target>,
}

/// A limit that was passed, or another reason why modules have to be restarted.
pub(super) struct Fault {
    /// Whose fault it is, if that is known.
    pub owner: Option<Owner>,
    pub cause: String,
}

impl Fault {
    pub fn of_nobody(cause: String) -> Self {
        Self { owner: None, cause }
    }
}

pub(super) struct Calls {
    pub all: BTreeMap<u32, Call>,
    last_id: u32,
    activity: Activity,
    since: Instant,
    /// How long the engine can be silent without being busy. It is zero for QuickJS.
    pub max_silence: Duration,
    /// How long any code may run without a break.
    pub max_stretch: Duration,
}

impl Default for Calls {
    fn default() -> Self {
        Self {
            all: BTreeMap::new(),
            last_id: 0,
            activity: Activity::Idle,
            since: Instant::now(),
            max_silence: Duration::ZERO,
            max_stretch: Duration::MAX,
        }
    }
}

impl Calls {
    pub fn add(&mut self, call: Call) -> Owner {
        self.last_id += 1;
        let owner = Owner { call: self.last_id, module: call.module };
        self.all.insert(owner.call, call);
        owner
    }

    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whose code is running, if any is and that is known.
    pub fn running(&self) -> Option<Owner> {
        match self.activity {
            Activity::Running(owner) => Some(owner),
            Activity::Idle => None,
            Activity::Unknown => {
                let mut timed = self.all.iter().filter(|(_, call)| call.is_timed);
                let (&id, call) = timed.next().filter(|_| timed.next().is_none())?;
                Some(Owner { call: id, module: call.module })
            }
        }
    }

    /// Charges the time of the last activity, and begins the `next`. Gives the calls whose time is up.
    pub fn switch(&mut self, next: Activity) -> Vec<Fault> {
        let now = Instant::now();
        let (elapsed, running) = (now - self.since, self.running().map(|owner| owner.call));
        let was_free = match self.activity {
            Activity::Idle => true,
            Activity::Running(_) => false,
            Activity::Unknown => elapsed <= self.max_silence,
        };
        (self.activity, self.since) = (next, now);

        let mut overdue = Vec::new();
        for (&id, call) in self.all.iter_mut().filter(|(_, call)| call.is_timed) {
            if was_free || running == Some(id) {
                call.used += elapsed;
            }
            if call.used >= call.timeout {
                let owner = Some(Owner { call: id, module: call.module });
                overdue.push(Fault { owner, cause: Failure::timeout(call.timeout).cause });
            }
        }
        overdue
    }

    /// The fault of the code that is running, if it has run for longer than it may.
    pub fn overrun(&self) -> Option<Fault> {
        let (elapsed, owner) = (self.since.elapsed(), self.running());
        if self.activity == Activity::Idle || elapsed <= self.max_silence {
            return None;
        }
        // Where it may be the code of any of several calls, it has the time of the most patient.
        let suspects = self.all.iter().filter(|&(&id, call)| {
            call.is_timed && owner.is_none_or(|it| it.call == id) && is_waiting(&call.client)
        });
        let left = |call: &Call| call.timeout.saturating_sub(call.used);
        let cause = match suspects.map(|(_, call)| call).max_by_key(|call| left(call)) {
            _ if elapsed > self.max_stretch => Failure::timeout(self.max_stretch).cause,
            Some(call) if elapsed > left(call) => Failure::timeout(call.timeout).cause,
            None if elapsed > UNATTENDED => {
                format!("it was busy for {} s outside of any handler", UNATTENDED.as_secs())
            }
            _ => return None,
        };
        Some(Fault { owner, cause })
    }
}

/// A client that waits is silent. The loop may be too stuck to notice one that has hung up.
pub(super) fn is_waiting(client: &Stream) -> bool {
    socket::readable(&[client], Some(Duration::ZERO)).is_ok_and(|ready| !ready[0])
}

/// Sends one line to a client.
pub(super) fn say(client: &Stream, word: &str, text: &str) -> io::Result<()> {
    let mut out = BufWriter::new(client);
    [word, " ", text, "\n"].iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
    out.flush()
}
