//! Asking the kernel which paths have changed.
//!
//! A watcher is offered only where it reports every change made before it is asked. That holds for
//! local file systems on Linux, which queues an event before the call that caused it returns.
//! FSEvents and Windows deliver events later, so there the caller has to walk the tree.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

cfg_select! {
    target_os = "linux" => {
        use std::collections::HashMap;
        use std::ffi::OsStr;
        use std::mem::MaybeUninit;
        use std::os::fd::OwnedFd;
        use std::os::unix::ffi::OsStrExt;

        use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
        use rustix::io::Errno;

        /// The file systems that only this kernel writes to: ext4, XFS, Btrfs, tmpfs, overlayfs,
        /// F2FS, ZFS and bcachefs. On a network or a VM's shared folder, others do so unseen.
        const LOCAL: [u32; 8] = [
            0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0x794C_7630, 0xF2F5_2010, 0x2FC1_2FC1,
            0xCA45_1A4E,
        ];

        /// Watches single folders. It has no thread: events wait in the kernel until asked for.
        #[derive(Debug)]
        pub struct Watcher {
            inotify: OwnedFd,
            folders: HashMap<i32, PathBuf>,
        }

        impl Watcher {
            /// A watcher, if the system has one to give.
            pub fn new() -> Option<Self> {
                let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
                Some(Self { inotify, folders: HashMap::new() })
            }

            /// Watches what lies directly in `folder`. After an error, changes there go unseen.
            /// A folder that is gone or cannot be read is no error.
            pub fn add(&mut self, folder: &Path) -> io::Result<()> {
                let events = WatchFlags::ALL_EVENTS
                    - (WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE);
                let flags = events | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW;
                let added = rustix::fs::statfs(folder).and_then(|system| {
                    match LOCAL.contains(&(system.f_type as u32)) {
                        true => inotify::add_watch(&self.inotify, folder, flags),
                        false => Err(Errno::NOTSUP),
                    }
                });
                match added {
                    Ok(watch) => _ = self.folders.insert(watch, folder.into()),
                    Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
                    Err(error) => return Err(error.into()),
                }
                Ok(())
            }

            /// Stops watching the folders that `is_wanted` refuses.
            pub fn retain(&mut self, is_wanted: impl Fn(&Path) -> bool) {
                for (watch, _) in self.folders.extract_if(|_, folder| !is_wanted(folder)) {
                    _ = inotify::remove_watch(&self.inotify, watch);
                }
            }

            /// The paths that have changed since the last call, or `None` if some were missed.
            pub fn take_changes(&mut self) -> Option<BTreeSet<PathBuf>> {
                let mut buffer = [MaybeUninit::uninit(); 8192];
                let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
                let (mut paths, mut is_complete) = (BTreeSet::new(), true);
                loop {
                    let event = match events.next() {
                        Ok(event) => event,
                        Err(Errno::AGAIN) => return is_complete.then_some(paths),
                        Err(_) => return None,
                    };
                    is_complete &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
                    let Some(folder) = self.folders.get(&event.wd()) else { continue };
                    paths.insert(match event.file_name() {
                        Some(name) => folder.join(OsStr::from_bytes(name.to_bytes())),
                        None => folder.clone(),
                    });
                    if event.events().contains(ReadFlags::IGNORED) {
                        self.folders.remove(&event.wd());
                    }
                }
            }
        }
    }
    _ => {
        /// A placeholder for systems without a watcher: `new` always returns `None`.
        #[derive(Debug)]
        pub enum Watcher {}

        #[expect(missing_docs, reason = "the methods cannot be called here")]
        impl Watcher {
            pub fn new() -> Option<Self> {
                None
            }

            pub fn add(&mut self, _: &Path) -> io::Result<()> {
                match *self {}
            }

            pub fn retain(&mut self, _: impl Fn(&Path) -> bool) {}

            pub fn take_changes(&mut self) -> Option<BTreeSet<PathBuf>> {
                None
            }
        }
    }
}
