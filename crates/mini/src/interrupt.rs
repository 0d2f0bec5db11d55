//! Ctrl-C. The first press cancels the turn, and one more before that is done ends the program.
//!
//! A press sets a flag, and kills running commands and command hooks. Every wait for the model or
//! the keyboard goes through [`race`], which returns early once the flag is set. Between steps, the
//! turn calls [`check`].

use std::sync::LazyLock;
use std::time::Duration;

use futures::FutureExt;
use hookgate_platform::process::{end_commands, end_commands_on_signal};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

use crate::halt::Halt;
use crate::terminal;

/// What shells report for a program that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

/// How often commands are killed after a press, and after how many rounds the user is told that a
/// hook is still busy.
const ROUND: Duration = Duration::from_millis(20);
const PATIENCE: u32 = 50;

static PRESSED: LazyLock<watch::Sender<bool>> = LazyLock::new(|| watch::Sender::new(false));
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a thread starts")
});

/// Installs the Ctrl-C handler.
pub fn listen() {
    let mut listener = Box::pin(async {
        while tokio::signal::ctrl_c().await.is_ok() {
            if PRESSED.send_replace(true) {
                end_commands();
                std::process::exit(EXIT_CODE.into());
            }
            tokio::spawn(kill_while_pressed());
        }
    });
    // The first poll installs the handler, which must be there before any command runs.
    RUNTIME.block_on(async { _ = (&mut listener).now_or_never() });
    RUNTIME.spawn(listener);
    end_commands_on_signal();
}

/// Kills commands repeatedly until the press is cleared, since one may be just about to start.
async fn kill_while_pressed() {
    let mut rounds = 0;
    // The borrow blocks `clear` during the kill, so a command started after `clear` is never
    // killed.
    while PRESSED.borrow().then(end_commands).is_some() {
        rounds += 1;
        if rounds == PATIENCE {
            terminal::note("A hook is still busy. Press Ctrl-C again to quit.");
        }
        tokio::time::sleep(ROUND).await;
    }
}

/// Waits for `work`, or drops it at Ctrl-C.
pub fn race<T>(work: impl Future<Output = T>) -> Result<T, Halt> {
    let mut pressed = PRESSED.subscribe();
    RUNTIME.block_on(async {
        tokio::select! {
            biased;
            _ = pressed.wait_for(|&pressed| pressed) => Err(Halt::Cancelled),
            done = work => Ok(done),
        }
    })
}

/// Fails if Ctrl-C has been pressed.
pub fn check() -> Result<(), Halt> {
    if *PRESSED.borrow() { Err(Halt::Cancelled) } else { Ok(()) }
}

/// Forgets a press that has been dealt with.
pub fn clear() {
    PRESSED.send_replace(false);
}
