//! Talking to a worker.
//!
//! The worker enforces each handler's time, since only it knows how much of that went on waiting for
//! another. So a client waits for as long as the worker is alive and the event has time left.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use hookgate_core::{Failure, json};
use hookgate_platform::daemon;
use hookgate_platform::socket::{self, Stream};
use serde::de::DeserializeOwned;

use crate::protocol::{FAILED, Greeting, HELLO, INTERRUPTED, QUESTION, QUIET, REPLY, Request};

/// How often a client that waits checks the deadline and the worker.
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// How long a worker may take to greet.
const GREETING_TIME: Duration = Duration::from_secs(30);

/// Why a request got no reply. The connection is of no more use.
#[derive(Debug)]
pub(super) enum Error {
    /// The request has failed.
    Failed(Failure),
    /// The worker or the module went away under it, so it may work on a new connection.
    Interrupted(Failure),
}

impl From<Error> for Failure {
    fn from((Error::Failed(failure) | Error::Interrupted(failure)): Error) -> Self {
        failure
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut => {
                Self::Failed(Failure::new("it timed out: the agent would wait no longer"))
            }
            _ => Self::interrupted("the module worker ended before it answered"),
        }
    }
}

impl Error {
    fn interrupted(cause: &str) -> Self {
        let cure = "The module is started again for the next event, so the same call may work now.";
        Self::Interrupted(Failure::new(cause).with_cure(cure))
    }
}

#[derive(Debug)]
pub(super) struct Connection {
    stream: BufReader<PatientStream>,
    pid: u32,
    /// What the worker has loaded. None if it is not of the version that is wanted.
    pub greeting: Option<Greeting>,
    /// The relay ids of the handlers that the worker goes on to, as long as the replies are quiet.
    pub relayed: VecDeque<usize>,
}

impl Connection {
    /// Reads the greeting. A worker that is on its way out gives none.
    pub fn open(stream: Stream, version: &str, deadline: Option<Instant>) -> Result<Self, Error> {
        stream.set_read_timeout(Some(CHECK_EVERY))?;
        stream.set_write_timeout(Some(CHECK_EVERY))?;
        let stream = BufReader::new(PatientStream { stream, deadline });
        let mut connection = Self { stream, pid: 0, greeting: None, relayed: VecDeque::new() };
        connection.read_greeting(version).map(|()| connection)
    }

    fn read_greeting(&mut self, version: &str) -> Result<(), Error> {
        let line = self.receive()?;
        let mut words = str::from_utf8(&line).unwrap_or_default().splitn(4, ' ');
        let pid = words.next().filter(|&word| word == HELLO).and(words.next());
        self.pid = pid.and_then(|pid| pid.parse().ok()).ok_or(io::Error::other("no greeting"))?;
        let greeting = words.next().filter(|&its| its == version).and(words.next());
        self.greeting = greeting.and_then(|json| serde_json::from_str(json).ok());
        Ok(())
    }

    /// Has the worker say again what it has loaded.
    pub fn refresh(&mut self, version: &str) -> Result<(), Error> {
        self.send(&Request::Describe, b"")?;
        self.read_greeting(version)
    }

    /// The next reply. `answer` deals with the questions before it.
    pub fn reply(&mut self, answer: impl Fn(&[u8]) -> Vec<u8>) -> Result<Vec<u8>, Error> {
        loop {
            let mut line = self.receive()?;
            let after = |word: &str| line.strip_prefix(word.as_bytes()).map(<[u8]>::trim_ascii);
            if let Some(question) = after(QUESTION) {
                self.send(&Request::Answer, &answer(question))?;
            } else if let Some(cause) = after(FAILED) {
                return Err(Error::Failed(Failure::new(String::from_utf8_lossy(cause))));
            } else if let Some(reply) = after(REPLY) {
                if reply != QUIET.as_bytes() {
                    self.relayed.clear();
                }
                // The reply may be huge, and JSON can start with spaces.
                line[..REPLY.len()].fill(b' ');
                return Ok(line);
            } else {
                let cause =
                    after(INTERRUPTED).unwrap_or(b"the module worker's answer made no sense");
                return Err(Error::interrupted(&String::from_utf8_lossy(cause)));
            }
        }
    }

    pub fn send(&mut self, request: &Request, body: &[u8]) -> io::Result<()> {
        let mut out = BufWriter::new(self.stream.get_mut());
        serde_json::to_writer(&mut out, request)?;
        [b"\n", body, b"\n"].iter().try_for_each(|bytes| out.write_all(bytes))?;
        out.flush()
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        self.stream.read_until(b'\n', &mut line)?;
        line.pop_if(|last| *last == b'\n').map(|_| line).ok_or(ErrorKind::UnexpectedEof.into())
    }

    /// Has the worker end, and waits until it has.
    pub fn quit(mut self) {
        const GRACE: Duration = Duration::from_millis(500);
        _ = self.send(&Request::Quit, b"");
        let stream = self.stream.get_ref();
        let ends_in = |time| socket::readable(&[&stream.stream], Some(time)).is_ok_and(|it| it[0]);
        if ends_in(GRACE) {
            return;
        }
        // Its main thread is stuck. Its watchdog ends it once the socket is gone.
        _ = stream.socket().map(fs::remove_file);
        if !ends_in(2 * GRACE) {
            daemon::end_group(self.pid);
        }
    }
}

/// A stream whose reads and writes go on waiting while there is reason to.
#[derive(Debug)]
struct PatientStream {
    stream: Stream,
    deadline: Option<Instant>,
}

impl PatientStream {
    fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Stream) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&mut self.stream) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    self.check()?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Fails if the event's time is up, or if the worker no longer greets new clients.
    fn check(&self) -> io::Result<()> {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        let limit = self.deadline.map_or(GREETING_TIME, left).min(GREETING_TIME);
        let probe = Stream::connect(self.socket()?)?;
        let greets = socket::readable(&[&probe], Some(limit))?[0];
        match self.deadline.is_some_and(|deadline| left(deadline).is_zero()) {
            true => Err(ErrorKind::TimedOut.into()),
            false if greets => Ok(()),
            false => Err(ErrorKind::ConnectionAborted.into()),
        }
    }

    fn socket(&self) -> io::Result<PathBuf> {
        let address = self.stream.peer_addr()?;
        address.as_pathname().map(Into::into).ok_or(ErrorKind::NotFound.into())
    }
}

impl Read for PatientStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|stream| stream.read(buffer))
    }
}

impl Write for PatientStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn parse<T: DeserializeOwned>(reply: &[u8]) -> Result<T, Failure> {
    json::parse(reply).map_err(|error| Failure::new(format!("its answer is not valid: {error}")))
}
