//! Ending the worker when nobody else will.
//!
//! A client kills a worker that overruns its call. This is for the rest: the agent is gone, memory
//! runs away, or JavaScript is stuck where no client waits for it, as in a timer.

use std::thread;
use std::time::{Duration, Instant};

use hookgate_platform::daemon::Process;
use hookgate_platform::fs::remove_older_than;
use hookgate_platform::socket;

use super::board::{Board, Pending};

const TICK: Duration = Duration::from_millis(250);
/// How long JavaScript may run without a break when no call is under way.
const UNATTENDED: Duration = Duration::from_secs(10);
/// The most memory that the worker, or a runtime under it, may hold.
const MAX_MEMORY: u64 = 512 << 20;
/// For a worker whose agent could not be told from a process that lives for ever.
const MAX_IDLE: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long the entries of a session, and the files of a worker that was killed, are kept.
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

pub(super) fn watch(board: &Board) {
    thread::sleep(TICK);
    let charter = &board.charter;
    for dir in charter.journal.iter().chain([&charter.socket]).filter_map(|file| file.parent()) {
        remove_older_than(dir, KEPT);
    }
    loop {
        if let Some(cause) = reason_to_end(board) {
            board.end(&cause);
        }
        thread::sleep(TICK);
    }
}

fn reason_to_end(board: &Board) -> Option<String> {
    let is_gone = |(id, started)| Process::find(id).is_none_or(|agent| agent.started != started);
    if board.charter.agent.is_some_and(is_gone) || !board.owns_socket() {
        return Some("the session has ended".into());
    }
    let state = board.state();
    for (&id, since) in &state.busy {
        let process = Process::find(if id == 0 { std::process::id() } else { id });
        if process.is_some_and(|process| process.memory > MAX_MEMORY) {
            return Some(format!("the modules took more than {} MB of memory", MAX_MEMORY >> 20));
        }
        if since.is_some_and(|since| {
            since.elapsed() > UNATTENDED && !state.calls.values().any(|call| excuses(call, since))
        }) {
            return Some(format!(
                "a module was busy for {} s outside of any handler",
                UNATTENDED.as_secs()
            ));
        }
    }
    state
        .last_greeted
        .filter(|last| last.elapsed() > MAX_IDLE)
        .map(|_| "the session has ended".into())
}

/// Whether `call` may be what has kept JavaScript busy, and its client still waits.
fn excuses(call: &Pending, busy_since: Instant) -> bool {
    let has_hung_up =
        || socket::readable(&[&call.stream], Some(Duration::ZERO)).is_ok_and(|ready| ready[0]);
    call.started <= busy_since && Instant::now() < call.deadline + UNATTENDED && !has_hung_up()
}
