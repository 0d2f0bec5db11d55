//! Where the socket of a session is.

use std::path::{Path, PathBuf};

use hookgate_platform::fs::{Lock, create_private_dir};
use hookgate_platform::socket::{self, Stream};

/// The places for one socket, the best first. The spare ones serve where the home folder cannot be
/// written, or lies too deep for the path of a socket.
#[derive(Debug)]
pub(super) struct Address {
    run: PathBuf,
    name: String,
}

impl Address {
    pub fn new(store: &Path, key: &str) -> Self {
        Self { run: store.join("run"), name: format!("{}.sock", &key[..20]) }
    }

    pub fn connect(&self) -> Option<Stream> {
        self.dirs()
            .filter(|dir| socket::is_private_dir(dir))
            .find_map(|dir| Stream::connect(dir.join(&self.name)).ok())
    }

    /// The places where the socket can be made, each with its folder ready.
    pub fn usable(&self) -> impl Iterator<Item = PathBuf> {
        self.dirs()
            .filter(|dir| create_private_dir(dir).is_ok() && socket::is_private_dir(dir))
            .map(|dir| dir.join(&self.name))
    }

    /// Held while the worker is started and its modules are loaded.
    pub fn lock(&self) -> Option<Lock> {
        self.usable().find_map(|socket| Lock::acquire(&socket.with_extension("lock")).ok())
    }

    fn dirs(&self) -> impl Iterator<Item = PathBuf> {
        let spare = std::iter::once_with(socket::spare_dirs).flatten();
        let fits = |dir: &PathBuf| dir.as_os_str().len() + self.name.len() < socket::MAX_PATH;
        std::iter::once(self.run.clone()).chain(spare).filter(fits)
    }
}
