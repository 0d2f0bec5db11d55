//! Each command has a process group of its own, which Ctrl-C and an agent's timeout do not reach.
//! So a signal handler here kills those groups before this process dies.

#![expect(unsafe_code, reason = "there is no safe way to handle a signal")]

use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use rustix::process::Pid;

static ENABLED: AtomicBool = AtomicBool::new(false);
static GROUPS: [AtomicI32; 256] = [const { AtomicI32::new(0) }; 256];

pub(super) fn enable() {
    ENABLED.store(true, SeqCst);
    // A write past `ulimit -f` is then an error, as on a full disk, and not the end of the process.
    // Unlike ignoring the signal, a handler is not passed on to commands.
    extern "C" fn go_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, go_on as *const () as libc::sighandler_t) };
}

/// Registers a process group to be killed if a signal ends this process. Dropping it unregisters.
pub(super) struct Running(&'static AtomicI32);

impl Running {
    pub fn register(group: Pid) -> Option<Self> {
        static HANDLERS: Once = Once::new();
        if !ENABLED.load(SeqCst) {
            return None;
        }
        HANDLERS.call_once(|| {
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                if is_fatal(signal) {
                    // SAFETY: the handler uses only atomics and async-signal-safe calls.
                    unsafe { libc::signal(signal, end_all as *const () as libc::sighandler_t) };
                }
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

/// Whether `signal` would end this process, which neither handles nor ignores it.
fn is_fatal(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_DFL
    }
}

pub(super) fn end_groups() {
    for group in GROUPS.iter().map(|slot| slot.load(SeqCst)).filter(|&group| group != 0) {
        // SAFETY: `killpg` takes plain numbers and is async-signal-safe.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}

extern "C" fn end_all(signal: libc::c_int) {
    end_groups();
    // SAFETY: both calls are async-signal-safe. The signal is delivered again on return.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
