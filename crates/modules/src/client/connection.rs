//! Talking to the worker, never for longer than allowed.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::time::{Duration, Instant};

use hookgate_core::{Failure, json};
use hookgate_platform::daemon;
use hookgate_platform::socket::Stream;
use serde::de::DeserializeOwned;

use crate::protocol::{FAILED, Greeting, HELLO, QUESTION, QUIET, REPLY, Request};

/// How long the worker may take over what runs no module.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(super) struct Connection {
    stream: BufReader<Stream>,
    pid: u32,
    pub greeting: Greeting,
    /// The time limit that the socket has now.
    limit: Duration,
    /// The ids of the handlers that the worker goes on to, as long as the replies are quiet.
    pub relayed: VecDeque<usize>,
}

impl Connection {
    /// Reads the greeting. A worker that is on its way out gives none, and one of another build of
    /// this program is ended.
    pub fn open(stream: Stream, build: &str) -> Option<Self> {
        let (stream, greeting) = (BufReader::new(stream), Greeting::default());
        let mut connection =
            Self { stream, pid: 0, greeting, limit: Duration::ZERO, relayed: VecDeque::new() };
        match connection.hear_greeting(build) {
            Some(()) => Some(connection),
            None => {
                connection.kill();
                None
            }
        }
    }

    fn hear_greeting(&mut self, build: &str) -> Option<()> {
        let line = String::from_utf8(self.receive(PATIENCE).ok()?).ok()?;
        let mut words = line.strip_prefix(HELLO)?.trim_start().splitn(3, ' ');
        self.pid = words.next()?.parse().ok()?;
        words.next().filter(|&its_build| its_build == build)?;
        self.greeting = serde_json::from_str(words.next()?).ok()?;
        Some(())
    }

    /// Has the worker say again what it has loaded.
    pub fn refresh(&mut self, build: &str) -> Result<(), Failure> {
        self.send(&Request::Describe, b"", PATIENCE)?;
        self.hear_greeting(build).ok_or_else(ended)
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, Failure> {
        self.send(request, b"", PATIENCE)?;
        parse(&self.reply(PATIENCE, |_| Vec::new())??)
    }

    /// Whether the worker has gone on to the handler with this `id` by itself.
    pub fn expects(&mut self, id: usize) -> Result<bool, Failure> {
        match self.relayed.pop_front() {
            Some(next) if next != id => Err(Failure::new("the module worker ran another handler")),
            next => Ok(next.is_some()),
        }
    }

    /// The next reply. After the outer error the worker is of no more use; the inner is only
    /// this request's. Time stands still while `answer` deals with a question.
    pub fn reply(
        &mut self,
        limit: Duration,
        answer: impl Fn(&[u8]) -> Vec<u8>,
    ) -> Result<Result<Vec<u8>, Failure>, Failure> {
        let mut left = limit;
        loop {
            let started = Instant::now();
            let mut line = self.receive(left).map_err(|error| lost(&error, limit))?;
            left = left.saturating_sub(started.elapsed());
            if let Some(question) = line.strip_prefix(QUESTION.as_bytes()) {
                if left.is_zero() {
                    return Err(Failure::timeout(limit));
                }
                self.send(&Request::Answer { timeout: left }, &answer(question), limit)?;
            } else if let Some(cause) = line.strip_prefix(FAILED.as_bytes()) {
                self.relayed.clear();
                return Ok(Err(Failure::new(String::from_utf8_lossy(cause).trim())));
            } else if line.starts_with(REPLY.as_bytes()) {
                line[..REPLY.len()].fill(b' ');
                if line.trim_ascii_start() != QUIET.as_bytes() {
                    self.relayed.clear();
                }
                return Ok(Ok(line));
            } else {
                return Err(ended());
            }
        }
    }

    pub fn send(&mut self, request: &Request, body: &[u8], limit: Duration) -> Result<(), Failure> {
        let mut write = || {
            self.set_limit(limit)?;
            let mut out = BufWriter::new(self.stream.get_ref());
            serde_json::to_writer(&mut out, request)?;
            [b"\n", body, b"\n"].iter().try_for_each(|bytes| out.write_all(bytes))?;
            out.flush()
        };
        write().map_err(|error| lost(&error, limit))
    }

    fn receive(&mut self, limit: Duration) -> io::Result<Vec<u8>> {
        self.set_limit(limit)?;
        let mut line = Vec::new();
        self.stream.read_until(b'\n', &mut line)?;
        line.pop_if(|last| *last == b'\n').map(|_| line).ok_or(ErrorKind::UnexpectedEof.into())
    }

    fn set_limit(&mut self, limit: Duration) -> io::Result<()> {
        let limit = limit.max(Duration::from_millis(1));
        if std::mem::replace(&mut self.limit, limit) != limit {
            self.stream.get_ref().set_read_timeout(Some(limit))?;
            self.stream.get_ref().set_write_timeout(Some(limit))?;
        }
        Ok(())
    }

    /// Asks the worker to end, and waits until it has.
    pub fn quit(mut self) {
        const GRACE: Duration = Duration::from_secs(1);
        _ = self.send(&Request::Quit, b"", GRACE).map(|()| self.receive(GRACE));
        self.kill();
    }

    /// Kills the worker with all that it has started.
    pub fn kill(self) {
        if self.pid != 0 {
            daemon::end_group(self.pid);
        }
    }
}

pub(super) fn parse<T: DeserializeOwned>(reply: &[u8]) -> Result<T, Failure> {
    json::parse(reply).map_err(|error| Failure::new(format!("its answer is not valid: {error}")))
}

fn lost(error: &io::Error, limit: Duration) -> Failure {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => Failure::timeout(limit),
        _ => ended(),
    }
}

fn ended() -> Failure {
    Failure::new("the module worker ended before it answered")
        .with_cure("Another worker starts with the next event, so the same call may work now.")
}
