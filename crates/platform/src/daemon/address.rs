//! The path of a daemon's socket: connecting to the daemon, and starting one that listens there.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io, thread};

use super::imp::{end_group, prepare};
use crate::fs::{Lock, create_private_dir};
use crate::socket::{self, Listener, Stream};

/// How long a new daemon may take until it listens.
const START_TIME: Duration = Duration::from_secs(30);

/// The candidate paths for one socket, in order of preference. The fallbacks are for a home folder
/// that cannot be written, or whose path is too long for a socket.
#[derive(Debug)]
pub struct Address {
    run: PathBuf,
    name: String,
}

impl Address {
    /// The address for `key`, which is a hash in hexadecimal, in the folder `run` under `store`.
    pub fn new(store: &Path, key: &str) -> Self {
        Self { run: store.join("run"), name: format!("{}.sock", &key[..20]) }
    }

    /// Connects to the daemon, if one listens.
    pub fn connect(&self) -> Option<Stream> {
        self.sockets().find_map(|socket| Stream::connect(socket).ok())
    }

    /// The places where the socket may be now: those whose folder exists and is private.
    pub fn sockets(&self) -> impl Iterator<Item = PathBuf> {
        self.dirs().filter(|dir| socket::is_private_dir(dir)).map(|dir| dir.join(&self.name))
    }

    /// Waits for the lock that keeps two processes from both starting a daemon here.
    pub fn lock(&self) -> Option<Lock> {
        self.usable().find_map(|socket| Lock::acquire(&socket.with_extension("lock")).ok())
    }

    /// Starts a daemon and connects to it. `command` is given the path at which it has to listen.
    /// The caller must hold the [lock](Self::lock), and have checked that no daemon is listening.
    pub fn start(
        &self,
        command: impl Fn(&Path) -> io::Result<Command>,
    ) -> io::Result<(Child, Stream)> {
        let mut outcome = Err(io::Error::other("there is no private folder for its socket"));
        for socket in self.usable() {
            outcome = start_at(&socket, command(&socket)?);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// The places where the socket can be made, each with its folder ready.
    fn usable(&self) -> impl Iterator<Item = PathBuf> {
        self.dirs()
            .filter(|dir| create_private_dir(dir).is_ok() && socket::is_private_dir(dir))
            .map(|dir| dir.join(&self.name))
    }

    fn dirs(&self) -> impl Iterator<Item = PathBuf> {
        let spare = std::iter::once_with(socket::spare_dirs).flatten();
        let fits = |dir: &PathBuf| dir.as_os_str().len() + self.name.len() < socket::MAX_PATH;
        std::iter::once(self.run.clone()).chain(spare).filter(fits)
    }
}

fn start_at(socket: &Path, mut command: Command) -> io::Result<(Child, Stream)> {
    _ = fs::remove_file(socket);
    prepare(&mut command);
    let mut child = command.spawn()?;
    let started = Instant::now();
    while started.elapsed() < START_TIME {
        if let Ok(stream) = Stream::connect(socket) {
            return Ok((child, stream));
        }
        if let Some(status) = child.try_wait()? {
            return Err(io::Error::other(status.to_string()));
        }
        thread::sleep(Duration::from_micros(50).max(started.elapsed() / 16));
    }
    stop(child);
    Err(io::Error::other("it did not listen in time"))
}

/// Kills a daemon that this process started, with all that it started, and waits for it.
pub fn stop(mut child: Child) {
    if child.try_wait().is_ok_and(|status| status.is_none()) {
        end_group(child.id());
        _ = child.kill();
        _ = child.wait();
    }
}

/// The file of the socket at which this process listens.
#[derive(Debug)]
pub struct SocketFile {
    path: PathBuf,
    /// When it was made, which tells it from a later daemon's file at the same path.
    made: Option<SystemTime>,
}

impl SocketFile {
    /// Listens at `path`, which must be free.
    pub fn listen(path: &Path) -> io::Result<(Self, Listener)> {
        let listener = Listener::bind(path)?;
        crate::posix::set_mode(path, 0o600)?;
        Ok((Self { path: path.into(), made: made(path) }, listener))
    }

    /// Whether clients still find this process at the path.
    pub fn is_current(&self) -> bool {
        made(&self.path) == self.made
    }

    /// Removes the file and the address's lock, unless another daemon has taken the path.
    pub fn remove(&self) {
        if self.is_current() {
            _ = fs::remove_file(&self.path);
            _ = fs::remove_file(self.path.with_extension("lock"));
        }
    }
}

fn made(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().and_then(|metadata| metadata.modified()).ok()
}
