//! The worker: the process in which modules live for the length of an agent session.
//!
//! All JavaScript runs on its main thread, in one loop that also reads the clients' requests. That
//! thread can be stuck for any time, so two others do what must always work: the *door* greets new
//! clients, and the *watchdog* ends the process when that is due.

mod analyze;
mod board;
mod embedded;
mod engine;
mod groups;
mod loader;
mod outside;
mod system;
mod watchdog;

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use hookgate_platform::daemon::SocketFile;
use hookgate_platform::socket::{self, Listener, Stream};

pub(crate) use analyze::analyze;

use crate::protocol::{Charter, Request};
use board::Board;
use groups::Groups;
use system::Report;

/// How long a client may stall in the middle of a line.
const STALL: Duration = Duration::from_secs(10);

/// Serves the session of `charter`, in JSON. It returns only if it cannot.
pub(crate) fn work(charter: OsString) -> io::Result<()> {
    let charter: Charter = serde_json::from_str(&charter.to_string_lossy())?;
    let (socket_file, listener) = SocketFile::listen(&charter.socket)?;
    _ = std::env::set_current_dir(&charter.project);
    let (bell, ringer) = Stream::pair()?;
    ringer.set_nonblocking(true)?;
    let board = Arc::new(Board::new(charter, socket_file, ringer));

    let (admit, arrivals) = mpsc::channel();
    let (report, reports) = mpsc::sync_channel(64);
    let (announced, watched) = (board.clone(), board.clone());
    thread::Builder::new().spawn(move || keep_door(&listener, &announced, &admit))?;
    thread::Builder::new().spawn(move || watchdog::watch(&watched))?;

    let groups = Groups::new(board.clone(), Reporter { report, board: board.clone() });
    let mut server =
        Server { board: board.clone(), groups, clients: Vec::new(), bell, arrivals, reports };
    let served = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| server.serve()));
    let cause = served.map_or_else(|_| "it panicked".into(), |error| error.to_string());
    board.end(&format!("the module worker broke down: {cause}"))
}

fn keep_door(listener: &Listener, board: &Board, admit: &mpsc::Sender<Client>) {
    for (id, stream) in (0..).zip(listener.incoming()) {
        let Ok(stream) = stream else { board.end("the module worker ran out of descriptors") };
        let stream = Arc::new(stream);
        board.admit(&stream);
        if board.greet(&stream).is_ok() {
            _ = stream.set_read_timeout(Some(STALL)).and(stream.set_write_timeout(Some(STALL)));
            _ = admit.send(Client { id, stream });
            board.ring();
        }
    }
}

/// The way from other threads into the loop. It holds back a child that prints faster than
/// JavaScript reads.
#[derive(Clone)]
struct Reporter {
    report: mpsc::SyncSender<(u32, u32, Report)>,
    board: Arc<Board>,
}

impl Reporter {
    fn send(&self, engine: u32, child: u32, report: Report) {
        _ = self.report.send((engine, child, report));
        self.board.ring();
    }
}

/// One connection. It has at most one call under way, which goes by its id.
#[derive(Clone)]
struct Client {
    id: u32,
    stream: Arc<Stream>,
}

impl Read for Client {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.stream).read(buffer)
    }
}

struct Server {
    board: Arc<Board>,
    groups: Groups,
    clients: Vec<BufReader<Client>>,
    /// Rings when another thread has left something for the loop.
    bell: Stream,
    arrivals: mpsc::Receiver<Client>,
    reports: mpsc::Receiver<(u32, u32, Report)>,
}

impl Server {
    fn serve(&mut self) -> io::Error {
        loop {
            if let Err(error) = self.turn() {
                return error;
            }
        }
    }

    fn turn(&mut self) -> io::Result<()> {
        let clients = self.clients.iter().map(|client| &*client.get_ref().stream);
        let streams: Vec<_> = clients.chain([&self.bell]).collect();
        let limit =
            self.groups.next_timer().map(|due| due.saturating_duration_since(Instant::now()));
        self.board.set_busy(false);
        let mut ready = socket::readable(&streams, limit)?;
        self.board.set_busy(true);

        let rang = ready.pop() == Some(true);
        let mut ready = ready.into_iter();
        self.clients.retain_mut(|client| {
            let is_open = ready.next() != Some(true) || attend(&mut self.groups, client).is_ok();
            if !is_open {
                self.board.forget(client.get_ref().id);
            }
            is_open
        });
        if rang {
            _ = self.bell.read(&mut [0; 256])?;
            self.clients.extend(self.arrivals.try_iter().map(BufReader::new));
            // A child that never stops printing must not keep the loop here. Each report has rung.
            for (engine, child, report) in self.reports.try_iter().take(256) {
                self.groups.report(engine, child, report);
            }
        }
        self.groups.fire_timers();
        self.groups.advance();
        Ok(())
    }
}

/// Deals with the requests that have come from a client.
fn attend(groups: &mut Groups, client: &mut BufReader<Client>) -> io::Result<()> {
    loop {
        let request: Request = serde_json::from_str(&read_line(client)?)?;
        let body = read_line(client)?;
        groups.handle(client.get_ref(), request, body)?;
        if client.buffer().is_empty() {
            return Ok(());
        }
    }
}

fn read_line(client: &mut BufReader<Client>) -> io::Result<String> {
    let mut line = String::new();
    client.read_line(&mut line)?;
    line.pop().filter(|&last| last == '\n').map(|_| line).ok_or(ErrorKind::UnexpectedEof.into())
}
