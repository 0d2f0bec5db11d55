//! The worker's main loop, which takes requests to the engine and runs its timers.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};

use hookgate_platform::socket::{self, Stream};

use super::calls::{Call, Owner, Relay, say};
use super::embedded::Embedded;
use super::engine::{Engine, Message};
use super::host::Host;
use super::outside::Outside;
use super::shared::Shared;
use super::system::{Report, Reporter};
use crate::protocol::{EngineKind, FAILED, INTERRUPTED, Request, Target};

pub(super) struct Server {
    shared: Arc<Shared>,
    /// The engine once it has been asked for, or why it could not be started.
    engine: Option<io::Result<Box<dyn Engine>>>,
    /// The event that the engine has parsed last.
    last_event: Weak<String>,
    clients: Vec<BufReader<Client>>,
    /// Has a byte whenever another thread has left something for the loop.
    wakeups: Stream,
    arrivals: mpsc::Receiver<Arc<Stream>>,
    reporter: Reporter,
    reports: mpsc::Receiver<(u32, Report)>,
}

/// One connection. It has at most one call under way.
struct Client(Arc<Stream>);

impl Read for Client {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Server {
    pub fn new(
        shared: Arc<Shared>,
        wakeups: Stream,
        arrivals: mpsc::Receiver<Arc<Stream>>,
    ) -> Self {
        let (reporter, reports) = Reporter::new(shared.clone());
        let (engine, last_event, clients) = (None, Weak::new(), Vec::new());
        Self { shared, engine, last_event, clients, wakeups, arrivals, reporter, reports }
    }

    pub fn serve(&mut self) -> io::Error {
        loop {
            if let Err(error) = self.turn() {
                return error;
            }
        }
    }

    fn turn(&mut self) -> io::Result<()> {
        let timer = self.engine().and_then(|engine| engine.next_timer());
        let clients = self.clients.iter().map(|client| &*client.get_ref().0);
        let streams: Vec<_> = clients.chain([&self.wakeups]).collect();
        let limit = timer.map(|due| due.saturating_duration_since(Instant::now()));
        let mut ready = socket::readable(&streams, limit)?;
        let is_woken = ready.pop() == Some(true);

        for (mut client, is_ready) in std::mem::take(&mut self.clients).into_iter().zip(ready) {
            if !is_ready || self.attend(&mut client).is_ok() {
                self.clients.push(client);
            } else {
                let calls = &mut self.shared.state().calls.all;
                calls.retain(|_, call| !Arc::ptr_eq(&call.client, &client.get_ref().0));
            }
        }
        if is_woken {
            _ = self.wakeups.read(&mut [0; 256])?;
            self.clients.extend(self.arrivals.try_iter().map(|it| BufReader::new(Client(it))));
        }
        if let Some(Ok(engine)) = &mut self.engine {
            // A child that never stops printing must not keep the loop here. Each report wakes it.
            for (child, report) in self.reports.try_iter().take(256) {
                engine.report(child, report);
            }
            engine.fire_timers();
        }
        let next_relay = |shared: &Shared| shared.state().relayed.pop();
        while let Some((client, relay)) = next_relay(&self.shared) {
            _ = self.call(&client, relay);
        }
        Ok(())
    }

    fn engine(&mut self) -> Option<&mut Box<dyn Engine>> {
        self.engine.as_mut()?.as_mut().ok()
    }

    /// Deals with the requests that have come from a client.
    fn attend(&mut self, client: &mut BufReader<Client>) -> io::Result<()> {
        loop {
            let request: Request = serde_json::from_str(&read_line(client)?)?;
            let body = read_line(client)?;
            self.handle(&client.get_ref().0, request, body)?;
            if client.buffer().is_empty() {
                return Ok(());
            }
        }
    }

    fn handle(&mut self, client: &Arc<Stream>, request: Request, body: String) -> io::Result<()> {
        match request {
            Request::Open { engine, reads_commands } if self.engine().is_none() => {
                self.shared.state().greeting_mut().reads_commands = reads_commands;
                self.engine = Some(self.start(&engine, &body));
            }
            Request::Open { .. } => {}
            Request::Load { module, timeout } => {
                if let Some(Err(error)) = &self.engine {
                    return say(client, FAILED, &error.to_string().replace('\n', " "));
                }
                let owner = self.add_call(client, module, timeout, Relay::default());
                self.deliver(Message { kind: "load", owner, handler: 0, body: &body });
            }
            Request::List { module, listing } => {
                self.shared.state().greeting_mut().modules.insert(module, listing);
            }
            Request::Describe => self.shared.greet(client)?,
            Request::Call(targets) => self.call(client, Relay { event: body.into(), targets })?,
            Request::Answer => {
                let state = self.shared.state();
                let asked = state.calls.all.iter().find(|(_, it)| Arc::ptr_eq(&it.client, client));
                let owner = asked.map(|(&call, it)| Owner { call, module: it.module });
                drop(state);
                if let Some(owner) = owner {
                    self.deliver(Message { kind: "answer", owner, handler: 0, body: &body });
                }
            }
            Request::Quit => self.shared.quit(),
        }
        Ok(())
    }

    fn start(&self, kind: &EngineKind, units: &str) -> io::Result<Box<dyn Engine>> {
        let host =
            Host { shared: self.shared.clone(), units: Arc::new(serde_json::from_str(units)?) };
        Ok(match kind {
            EngineKind::Sandbox => Box::new(Embedded::start(host, None)?),
            EngineKind::Embedded => Box::new(Embedded::start(host, Some(self.reporter.clone()))?),
            EngineKind::Node(program) => Box::new(Outside::start(host, program, false)?),
            EngineKind::Bun(program) => Box::new(Outside::start(host, program, true)?),
        })
    }

    /// Runs the relay's next handler.
    fn call(&mut self, client: &Arc<Stream>, mut relay: Relay) -> io::Result<()> {
        let Some(Target { module, handler, timeout }) = relay.targets.pop_front() else {
            return Ok(());
        };
        if !self.shared.state().is_loaded(module) {
            return say(client, INTERRUPTED, "its module was being restarted");
        }
        let event = relay.event.clone();
        let previous = std::mem::replace(&mut self.last_event, Arc::downgrade(&event));
        let body = if previous.ptr_eq(&self.last_event) { "" } else { &event };
        let owner = self.add_call(client, module, timeout, relay);
        self.deliver(Message { kind: "call", owner, handler, body });
        Ok(())
    }

    fn add_call(
        &self,
        client: &Arc<Stream>,
        module: usize,
        timeout: Duration,
        relay: Relay,
    ) -> Owner {
        let (client, used) = (client.clone(), Duration::ZERO);
        self.shared.state().calls.add(Call {
            client,
            module,
            timeout,
            used,
            is_timed: false,
            relay,
        })
    }

    fn deliver(&mut self, message: Message<'_>) {
        if let Some(engine) = self.engine() {
            engine.receive(message);
        }
    }
}

fn read_line(client: &mut BufReader<Client>) -> io::Result<String> {
    let mut line = String::new();
    client.read_line(&mut line)?;
    line.pop().filter(|&last| last == '\n').map(|_| line).ok_or(ErrorKind::UnexpectedEof.into())
}
