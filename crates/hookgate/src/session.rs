//! One agent session, with a call for each kind of event.

use crate::dispatch::{Dispatch, Dispatcher};
use crate::plan::Purpose;
use crate::setup::Setup;
use crate::trust::{State, Workspace};
use crate::{
    Change, Context, EventKind, EventRef, Lifecycle, Plan, Prompt, Store, ToolCall, ToolResult,
    Verdict, Waiver,
};

/// The hooks of one agent session, with one call per event.
///
/// Trust is checked on every event, so a script that changes in the middle of a session does not
/// run, and an approval or a revocation takes effect at once. A session that began with no hook
/// files at all does not look for them again.
pub struct Session {
    dispatcher: Dispatcher,
}

impl Session {
    pub(crate) fn new(setup: Setup) -> Self {
        Self { dispatcher: Dispatcher::new(setup) }
    }

    /// Sends an event of any kind through the hooks.
    ///
    /// ```
    /// use hookgate::{Event, Said, ToolCall};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let session = hookgate::Session::builder(&project).home(&home).build()?;
    ///
    /// let event = Event::PreToolUse(ToolCall::shell("ls"));
    /// assert_eq!(session.dispatch(&event).said(), Said::Allow);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn dispatch<'e>(&self, event: impl Into<EventRef<'e>>) -> Verdict {
        let dispatch = self.plan_event(event.into());
        let verdict = dispatch.run_chain();
        dispatch.finish(verdict)
    }

    /// The first step of [`Session::dispatch`], for a caller that has to adjust the verdict before
    /// it is final.
    #[doc(hidden)]
    pub fn plan_event<'a>(&'a self, event: impl Into<EventRef<'a>>) -> Dispatch<'a> {
        self.dispatcher.plan(event.into())
    }

    /// Logs that an event was blocked before any hook saw it, as when it could not be read.
    #[doc(hidden)]
    pub fn log_refusal(&self, event: EventKind, reason: &str) {
        self.dispatcher.log_refusal(event, reason, None);
    }

    /// Like [`Session::log_refusal`], for a block that lasts until the user grants `waiver`.
    /// Returns the reason to show, which ends with the `hookgate allow` command that grants it.
    #[doc(hidden)]
    pub fn log_waivable_refusal(&self, event: EventKind, reason: &str, waiver: Waiver) -> String {
        self.dispatcher.log_refusal(event, reason, Some(waiver))
    }

    /// A dry run for `hookgate try` and `test`: the event is not logged, and no notice is marked as
    /// shown. It also returns the [`Session::plan`] used, to match the verdict's steps to hooks.
    #[doc(hidden)]
    pub fn rehearse<'e>(&self, event: impl Into<EventRef<'e>>) -> (Plan, Verdict) {
        let plan = self.plan();
        let verdict = self.dispatcher.judge(&plan, event.into(), false);
        (plan, verdict)
    }

    /// Judges a call before it runs. Run the replacement if there is one, and nothing on a block.
    ///
    /// ```
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let session = hookgate::Session::builder(&project).home(&home).build()?;
    /// # let ask_user = |_: &str, _: &hookgate::ToolCall| false;
    /// let call = hookgate::ToolCall::shell("cargo test");
    /// let verdict = session.pre_tool_use(&call);
    /// let to_run = verdict.settle(&call, ask_user)?;
    /// assert_eq!(to_run.command(), Some("cargo test"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pre_tool_use(&self, call: &ToolCall) -> Verdict<ToolCall> {
        self.dispatch(EventRef::PreToolUse(call)).map(|change| match change {
            Change::Call(call) => Some(call),
            _ => None,
        })
    }

    /// Judges a result before the model sees it. On a block, give the model only the reason.
    ///
    /// ```
    /// use hookgate::{ToolCall, ToolResult};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let session = hookgate::Session::builder(&project).home(&home).build()?;
    ///
    /// let result = ToolResult::new("postgres://app:t7Kq2mVx9Lp4@db.internal/app");
    /// let verdict = session.post_tool_use(&ToolCall::read(".env"), &result);
    /// let for_model = verdict.settle(&result, |_, _| false)?.text();
    /// # #[cfg(feature = "builtins")]
    /// assert!(for_model.starts_with("postgres://app:[REDACTED"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn post_tool_use(&self, call: &ToolCall, result: &ToolResult) -> Verdict<ToolResult> {
        self.dispatch(EventRef::PostToolUse(call, result)).map(|change| match change {
            Change::Result(result) => Some(result),
            _ => None,
        })
    }

    /// Judges a prompt before it is sent.
    ///
    /// ```
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let session = hookgate::Session::builder(&project).home(&home).build()?;
    /// let prompt = hookgate::Prompt { text: "Fix it.".into(), system: vec!["Be brief.".into()] };
    /// let verdict = session.user_prompt_submit(&prompt);
    /// assert_eq!(verdict.settle(&prompt, |_, _| false)?, &prompt);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn user_prompt_submit(&self, prompt: &Prompt) -> Verdict<Prompt> {
        self.dispatch(EventRef::UserPromptSubmit(prompt)).map(|change| match change {
            Change::Prompt(prompt) => Some(prompt),
            _ => None,
        })
    }

    /// Tells the observers of a [`Moment`](crate::Moment) or a [`Lifecycle`] event, and waits for
    /// them. They cannot block. What they add is returned: at a stop, feedback means that the
    /// agent should go on working.
    ///
    /// ```
    /// use hookgate::{Lifecycle, Moment};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let session = hookgate::Session::builder(&project).home(&home).build()?;
    ///
    /// let stop = Lifecycle { last_message: Some("Done.".into()), ..Moment::Stop.into() };
    /// let goes_on = !session.observe(stop).feedback.is_empty();
    /// assert!(!goes_on);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn observe(&self, event: impl Into<Lifecycle>) -> crate::Effects {
        self.dispatch(EventRef::Lifecycle(&event.into())).effects
    }

    /// Whether the hooks here are approved now. With several workspaces, this is the worst of their
    /// states.
    pub fn trust(&self) -> State {
        let workspaces = Workspace::find(self.store(), &self.context().project);
        workspaces.iter().map(Workspace::state).max().unwrap_or(State::NoHooks)
    }

    /// Every hook that applies here, for showing to the user.
    #[doc(hidden)]
    pub fn plan(&self) -> Plan {
        Plan::make(&self.dispatcher.setup, Purpose::Listing)
    }

    /// What calls have done to this project's files, in any session, and the way to undo it.
    #[cfg(feature = "builtins")]
    pub fn history(&self) -> crate::undo::History {
        crate::undo::History::of(self.store().dir(), self.store().home(), &self.context().project)
    }

    /// The context of its events: the agent, the session id and the folders.
    pub fn context(&self) -> &Context {
        &self.dispatcher.setup.cx
    }

    /// The user's store.
    pub fn store(&self) -> &Store {
        &self.dispatcher.setup.store
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("context", self.context()).finish_non_exhaustive()
    }
}
