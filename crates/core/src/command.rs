//! Hooks that are commands. A [`Format`] writes the payload and reads the answer.
//!
//! Starting the process is a [`Runner`]'s job, so all of this is tested without one.

use std::time::Duration;

use crate::exit::Finished;
pub use crate::exit::{Exit, find_reply};
use crate::format::Format;
use crate::{
    Failure, Lifecycle, LifecycleObserver, Outcome, Prompt, PromptInterceptor, Ruling, Run,
    ToolCall, ToolInterceptor, ToolResult,
};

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
        self.runner.run(payload, run.timeout())?.finish(&mut run.stderr)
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

    fn permit(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        self.hardened(self.format.permit(call, run, &|payload, run| self.exchange(payload, run)))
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
