//! Each command has a process group of its own, which Ctrl-C and an agent's timeout do not reach.
//! This passes them on.

#![expect(unsafe_code, reason = "there is no safe way to handle a signal")]

use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use rustix::process::Pid;

static ENABLED: AtomicBool = AtomicBool::new(false);
static GROUPS: [AtomicI32; 256] = [const { AtomicI32::new(0) }; 256];

pub(super) fn enable() {
    ENABLED.store(true, SeqCst);
}

/// A process group that is killed if a signal ends this process before this is dropped.
pub(super) struct Running(&'static AtomicI32);

impl Running {
    pub fn register(group: Pid) -> Option<Self> {
        static HANDLERS: Once = Once::new();
        if !ENABLED.load(SeqCst) {
            return None;
        }
        HANDLERS.call_once(|| {
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                // SAFETY: the handler uses only atomics and async-signal-safe calls.
                unsafe { libc::signal(signal, end_all as *const () as libc::sighandler_t) };
            }
        });
        let id = group.as_raw_nonzero().get();
        GROUPS.iter().find(|slot| slot.compare_exchange(0, id, SeqCst, SeqCst).is_ok()).map(Self)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.store(0, SeqCst);
    }
}

extern "C" fn end_all(signal: libc::c_int) {
    for group in GROUPS.iter().map(|slot| slot.load(SeqCst)).filter(|&group| group != 0) {
        // SAFETY: `killpg` takes plain numbers and is async-signal-safe.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
    // SAFETY: as above. The signal is delivered again once this handler returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
