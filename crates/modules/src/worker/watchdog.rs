//! The thread that enforces a worker's limits on time and memory, and ends it once the agent is gone.

use std::sync::Weak;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use hookgate_platform::daemon::Process;
use hookgate_platform::fs::remove_older_than;

use super::calls::{Activity, Fault, is_waiting};
use super::shared::{Shared, State};

const TICK: Duration = Duration::from_millis(250);
/// How many ticks code has to stop in, once it is interrupted. Some of QuickJS's own loops never do.
const TICKS_TO_STOP: u32 = 4;
/// The most memory that the worker, or the runtime under it, may hold.
const MAX_MEMORY: u64 = 512 << 20;
/// How long it stays after its last client once the agent is gone. An agent need not wait for its
/// last hook, which still wants the session's variables.
const LINGER: Duration = Duration::from_millis(500);
/// For a worker whose agent could not be told from a process that lives for ever.
const MAX_IDLE: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long the entries of a session, bytecode and the files of a killed worker are kept.
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

pub(super) fn watch(shared: &Shared) {
    thread::sleep(TICK);
    let launch = &shared.launch;
    let files = launch.journal.iter().chain([&launch.socket]);
    for dir in files.filter_map(|file| file.parent()).chain([launch.cache.as_path()]) {
        remove_older_than(dir, KEPT);
    }
    let (mut admitted, mut idle, mut interrupted) = (0, Duration::ZERO, None);
    loop {
        let mut state = shared.state();
        check_time(shared, &mut state, &mut interrupted);
        state.programs.forget_ended();
        let is_used = std::mem::replace(&mut admitted, state.admitted) != state.admitted
            || state.clients.iter().filter_map(Weak::upgrade).any(|client| is_waiting(&client));
        let runtime = state.programs.runtime;
        drop(state);

        let process = Process::find(runtime.unwrap_or_else(std::process::id));
        if process.is_some_and(|process| process.memory > MAX_MEMORY) {
            shared.end_for_running(format!(
                "more than {} MB of memory were in use",
                MAX_MEMORY >> 20
            ));
        }
        idle = if is_used { Duration::ZERO } else { idle + TICK };
        let is_orphaned = idle >= LINGER && !launch.agent.is_none_or(Process::is_running);
        if is_orphaned || idle > MAX_IDLE || !shared.socket_file.is_current() {
            shared.quit();
        }
        thread::sleep(TICK);
    }
}

/// `interrupted` is the fault of the code that was told to stop, and how many ticks ago that was.
fn check_time(shared: &Shared, state: &mut State, interrupted: &mut Option<(Fault, u32)>) {
    interrupted.take_if(|_| !shared.interrupt.load(Relaxed));
    if let Some((fault, ticks)) = interrupted {
        *ticks += 1;
        if *ticks >= TICKS_TO_STOP {
            shared.end(state, fault);
        }
    } else if state.calls.activity() == Activity::Idle {
        shared.switch(state, Activity::Idle);
    } else if let Some(fault) = state.calls.overrun() {
        // Bun and Node cannot be interrupted.
        if state.programs.runtime.is_some() {
            shared.end(state, &fault);
        }
        shared.contain(state, &fault);
        *interrupted = Some((fault, 0));
    }
}
