//! A worker: the process in which one group of modules lives for the length of an agent session.
//!
//! All JavaScript on QuickJS runs on its main thread, in the [loop](server) that also reads the
//! clients' requests. That thread can be stuck for any time, so two others do what must always work:
//! one greets new clients, and the [watchdog] enforces the limits.

mod calls;
mod embedded;
mod engine;
mod host;
mod loader;
mod outside;
mod programs;
mod server;
mod shared;
mod system;
mod watchdog;

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use hookgate_platform::daemon::SocketFile;
use hookgate_platform::socket::{Listener, Stream};

use crate::protocol::Launch;
use calls::Fault;
use server::Server;
use shared::Shared;

/// How long a client may stall in the middle of a line.
const STALL: Duration = Duration::from_secs(10);

/// Serves the modules of a [`Launch`], given in JSON. It returns only if it cannot.
pub(crate) fn work(launch: OsString) -> io::Result<()> {
    let launch: Launch = serde_json::from_str(&launch.to_string_lossy())?;
    let (socket_file, listener) = SocketFile::listen(&launch.socket)?;
    _ = std::env::set_current_dir(&launch.project);
    let (wakeups, waker) = Stream::pair()?;
    waker.set_nonblocking(true)?;
    let shared = Arc::new(Shared::new(launch, socket_file, waker));

    let (admit, arrivals) = mpsc::channel();
    let (greeter, watched) = (shared.clone(), shared.clone());
    thread::Builder::new().spawn(move || accept(&listener, &greeter, &admit))?;
    thread::Builder::new().spawn(move || watchdog::watch(&watched))?;

    let mut server = Server::new(shared.clone(), wakeups, arrivals);
    let served = catch_unwind(AssertUnwindSafe(|| server.serve()));
    let cause = served.map_or_else(|_| "it panicked".into(), |error| error.to_string());
    shared.end_for(&Fault::of_nobody(format!("the module worker broke down: {cause}")))
}

/// Greets each new client, and hands it to the loop.
fn accept(listener: &Listener, shared: &Shared, admit: &mpsc::Sender<Arc<Stream>>) {
    for stream in listener.incoming() {
        let stream = stream.map(Arc::new).unwrap_or_else(|error| {
            shared.end_for(&Fault::of_nobody(format!("the module worker broke down: {error}")))
        });
        shared.admit(&stream);
        if shared.greet(&stream).is_ok() {
            _ = stream.set_read_timeout(Some(STALL)).and(stream.set_write_timeout(Some(STALL)));
            _ = admit.send(stream);
            shared.wake();
        }
    }
}
