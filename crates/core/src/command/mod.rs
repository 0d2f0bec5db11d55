//! Hooks that are commands: what an exit code and some output mean.
//!
//! The process itself is somebody else's job, a [`Runner`]'s, so all of this is tested without one.

mod crash;
mod quote;
mod reply;

use std::time::Duration;

pub use reply::find_reply;

use crate::format::Format;
use crate::json::{self, Object};
use crate::{
    Failure, Lifecycle, LifecycleObserver, Outcome, Prompt, PromptInterceptor, Ruling, Run,
    ToolCall, ToolInterceptor, ToolResult,
};

/// How much of a command's standard error a message quotes.
const QUOTED_BYTES: usize = 2000;
/// How much of it the trace keeps, and how long a reason may be.
const KEPT_BYTES: usize = 32 * 1024;

/// Runs one command.
pub trait Runner: Send + Sync {
    /// Feeds the command `stdin` and waits for it to exit. Not starting, a signal, a timeout and too
    /// much output are failures.
    fn run(&self, stdin: &[u8], timeout: Duration) -> Result<Exit, Failure>;

    /// Why a plain error exit of this command is a failure too, if it is.
    fn strictness(&self) -> Option<Failure> {
        None
    }
}

/// How a process ended by itself.
#[derive(Debug, Clone, Default)]
pub struct Exit {
    /// Its exit code.
    pub code: i32,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
}

/// What an exit code says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// 0: the reply, if any, decides.
    Success,
    /// 2: block.
    Block,
    /// A soft error.
    Other(i32),
}

/// A command that answered, as opposed to one that failed.
#[derive(Debug)]
pub struct Finished {
    /// What its exit code says.
    pub status: Status,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Its JSON reply: an object with one of `keys`.
    pub fn reply(&self, keys: &[&str]) -> Result<Option<Object>, Failure> {
        find_reply(&self.stdout, keys)
    }

    /// Its standard error, else its standard output.
    pub fn message(&self) -> &str {
        let message = [&self.stderr, &self.stdout].map(|text| text.trim());
        let message = message.into_iter().find(|text| !text.is_empty()).unwrap_or_default();
        &message[..message.floor_char_boundary(KEPT_BYTES)]
    }

    /// Its exit as a soft error.
    pub fn soft_error(&self) -> Failure {
        let code = match self.status {
            Status::Success => 0,
            Status::Block => 2,
            Status::Other(code) => code,
        };
        Failure::soft(quoting(&format!("it exited with code {code}"), self.message()))
    }
}

fn quoting(cause: &str, output: &str) -> String {
    match quote::end(output.trim(), QUOTED_BYTES) {
        "" => cause.into(),
        output => format!("{cause}: {output}"),
    }
}

/// A command in one of the hook formats. It serves any event.
pub struct CommandHook<R> {
    /// What it reads and how it answers.
    pub format: &'static dyn Format,
    /// What runs it.
    pub runner: R,
    /// Whether its `allow` skips the agent's permission prompt. If not, it is no opinion.
    pub may_allow: bool,
}

impl<R: Runner> CommandHook<R> {
    fn exchange(&self, payload: &[u8], run: &mut Run<'_>) -> Result<Finished, Failure> {
        let exit = self.runner.run(payload, run.timeout())?;
        let stderr = String::from_utf8_lossy(&exit.stderr).into_owned();
        run.stderr.push_str(&quote::start(&stderr, KEPT_BYTES));
        if let Some(cause) = crash::cause(exit.code, &stderr) {
            return Err(Failure::new(quoting(&cause, &stderr)));
        }
        let status = match exit.code {
            0 => Status::Success,
            2 => Status::Block,
            code => Status::Other(code),
        };
        Ok(Finished { status, stdout: json::well_formed(&exit.stdout), stderr })
    }

    fn hardened<T>(&self, outcome: Result<T, Failure>) -> Result<T, Failure> {
        outcome.map_err(|failure| match self.runner.strictness() {
            Some(why) => Failure { cause: format!("{failure} ({why})"), ..why },
            None => failure,
        })
    }
}

impl<R: Runner> ToolInterceptor for CommandHook<R> {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let outcome = self.format.before(call, run, &|payload, run| self.exchange(payload, run));
        let mut answer = self.hardened(outcome)?;
        if answer.ruling == Ruling::Allow && !self.may_allow {
            answer.ruling = Ruling::Pass;
        }
        Ok(answer)
    }

    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        self.hardened(
            self.format.after(call, result, run, &|payload, run| self.exchange(payload, run)),
        )
    }
}

impl<R: Runner> PromptInterceptor for CommandHook<R> {
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt> {
        self.hardened(self.format.submit(prompt, run, &|payload, run| self.exchange(payload, run)))
    }
}

impl<R: Runner> LifecycleObserver for CommandHook<R> {
    fn observe(&self, event: &Lifecycle, run: &mut Run<'_>) -> Result<(), Failure> {
        self.format.observe(event, run, &|payload, run| self.exchange(payload, run))
    }
}
