//! Hooks that are commands. A [`Format`] writes the payload and reads the answer.
//!
//! Starting the process is a [`Runner`]'s job, so all of this is tested without one.

use crate::exit::Finished;
pub use crate::exit::{Exit, files_in_crash_report, find_reply};
use crate::format::Format;
use crate::{
    Answer, Context, Failure, Lifecycle, LifecycleObserver, Outcome, Prompt, PromptInterceptor,
    Ruling, Run, ToolCall, ToolInterceptor, ToolResult,
};

/// Runs one command.
pub trait Runner: Send + Sync {
    /// Feeds the command `stdin` and waits for it to exit. Not starting, a signal, a timeout and too
    /// much output are failures.
    fn run(&self, stdin: &[u8], run: &Run<'_>) -> Result<Exit, Failure>;

    /// Adds to `failure` what the runner knows about its cause and how to fix it.
    fn explain(&self, failure: Failure) -> Failure {
        failure
    }

    /// Whether `call` only repairs this hook's command. The hook's failure does not block such a
    /// call.
    fn is_repaired_by(&self, _call: &ToolCall, _cx: &Context) -> bool {
        false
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
        self.runner.run(payload, run)?.finish(&mut run.stderr)
    }

    fn explained<T>(&self, outcome: Result<T, Failure>) -> Result<T, Failure> {
        outcome.map_err(|failure| self.runner.explain(failure))
    }
}

impl<R: Runner> ToolInterceptor for CommandHook<R> {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let outcome = self.format.before(call, run, &|payload, run| self.exchange(payload, run));
        if outcome.is_err() && self.runner.is_repaired_by(call, run.cx) {
            return Ok(Answer::pass());
        }
        let mut answer = self.explained(outcome)?;
        if answer.ruling == Ruling::Allow && !self.may_allow {
            answer.ruling = Ruling::Pass;
        }
        Ok(answer)
    }

    fn permit(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        self.explained(self.format.permit(call, run, &|payload, run| self.exchange(payload, run)))
    }

    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        self.explained(
            self.format.after(call, result, run, &|payload, run| self.exchange(payload, run)),
        )
    }
}

impl<R: Runner> PromptInterceptor for CommandHook<R> {
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt> {
        self.explained(self.format.submit(prompt, run, &|payload, run| self.exchange(payload, run)))
    }
}

impl<R: Runner> LifecycleObserver for CommandHook<R> {
    fn observe(&self, event: &Lifecycle, run: &mut Run<'_>) -> Result<(), Failure> {
        self.format.observe(event, run, &|payload, run| self.exchange(payload, run))
    }
}
