//! Ending the worker when nobody else will.
//!
//! A client kills a worker that overruns its call. This is for the rest: the agent is gone, memory
//! runs away, or JavaScript is stuck where no client waits for it, as in a timer.

use std::sync::Weak;
use std::thread;
use std::time::{Duration, Instant};

use hookgate_platform::daemon::Process;
use hookgate_platform::fs::remove_older_than;
use hookgate_platform::socket::{self, Stream};

use super::board::{Board, Pending, State};

const TICK: Duration = Duration::from_millis(250);
/// How long JavaScript may run without a break when no call is under way.
const UNATTENDED: Duration = Duration::from_secs(10);
/// The most memory that the worker, or a runtime under it, may hold.
const MAX_MEMORY: u64 = 512 << 20;
/// How long it stays after its last client once the agent is gone. An agent need not wait for its
/// last hook, which still wants the session's variables.
const LINGER: Duration = Duration::from_millis(500);
/// For a worker whose agent could not be told from a process that lives for ever.
const MAX_IDLE: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long the entries of a session, bytecode and the files of a killed worker are kept.
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

pub(super) fn watch(board: &Board) {
    thread::sleep(TICK);
    let charter = &board.charter;
    let files = charter.journal.iter().chain([&charter.socket]);
    for dir in files.filter_map(|file| file.parent()).chain([charter.cache.as_path()]) {
        remove_older_than(dir, KEPT);
    }
    let (mut admitted, mut idle) = (0, Duration::ZERO);
    loop {
        let state = board.state();
        let is_used = std::mem::replace(&mut admitted, state.admitted) != state.admitted
            || state.clients.iter().filter_map(Weak::upgrade).any(|client| is_waiting(&client));
        let excess = excess(&state);
        drop(state);

        if let Some(cause) = excess {
            board.end(&cause);
        }
        idle = if is_used { Duration::ZERO } else { idle + TICK };
        let is_orphaned = idle >= LINGER && !charter.agent.is_none_or(Process::is_running);
        if is_orphaned || idle > MAX_IDLE || !board.socket_file.is_current() {
            board.end("the session has ended");
        }
        thread::sleep(TICK);
    }
}

/// What the modules do too much of, if anything.
fn excess(state: &State) -> Option<String> {
    let is_stuck = |since: Instant| {
        since.elapsed() > UNATTENDED && !state.calls.values().any(|call| excuses(call, since))
    };
    state.busy.iter().find_map(|(&id, since)| {
        let process = Process::find(if id == 0 { std::process::id() } else { id });
        if process.is_some_and(|process| process.memory > MAX_MEMORY) {
            return Some(format!("the modules took more than {} MB of memory", MAX_MEMORY >> 20));
        }
        let seconds = UNATTENDED.as_secs();
        since
            .is_some_and(is_stuck)
            .then(|| format!("a module was busy for {seconds} s outside of any handler"))
    })
}

/// Whether `call` may be what has kept JavaScript busy, and its client still waits.
fn excuses(call: &Pending, busy_since: Instant) -> bool {
    let is_due = Instant::now() < call.deadline + UNATTENDED;
    call.started <= busy_since && is_due && is_waiting(&call.client.stream)
}

/// A client that waits is silent. The loop may be too stuck to notice one that has hung up.
fn is_waiting(client: &Stream) -> bool {
    socket::readable(&[client], Some(Duration::ZERO)).is_ok_and(|ready| !ready[0])
}
