//! The way of an event.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use hookgate_core::Chain;
use hookgate_core::guarded::Guarded;
use hookgate_modules::Worker;

use crate::audit::{Record, Writer};
use crate::notices::{self, Told};
use crate::plan::Purpose;
use crate::trust::{State, Workspace};
use crate::{
    Builder, Change, Context, EventKind, EventRef, Hook, Lifecycle, Plan, Prompt, Ruling, Store,
    ToolCall, ToolResult, Ui, Verdict,
};

/// What a session was built with.
pub(crate) struct Setup {
    pub cx: Context,
    pub store: Store,
    /// The embedding program's own hooks.
    pub hooks: Vec<Hook>,
    #[cfg_attr(not(feature = "builtins"), expect(dead_code, reason = "it is for `protect`"))]
    pub guarded: Vec<Arc<dyn Fn() -> Guarded + Send + Sync>>,
    pub unreviewed: bool,
    pub ui: Option<Arc<dyn Ui>>,
    pub process_per_event: bool,
    pub worker: OnceLock<Arc<Worker>>,
}

impl Setup {
    /// The session's module worker, which need not be running.
    pub fn worker(&self) -> &Arc<Worker> {
        let worker = || Arc::new(Worker::new(self.store.dir(), &self.cx, self.process_per_event));
        self.worker.get_or_init(worker)
    }
}

/// The hooks of one agent session, with one call per event.
///
/// Trust is checked on every event, so a script that changes in the middle of a session does not
/// run, and an approval or a revocation takes effect at once. A session that began with no hook
/// files at all does not look for them again.
pub struct Session {
    setup: Setup,
    /// The plan, if it came from no file and so cannot go out of date.
    fixed_plan: OnceLock<Arc<Plan>>,
    told: Told,
    log: Writer,
}

impl Session {
    /// Starts building a session for the agent's project folder.
    pub fn builder<'a>(project: impl AsRef<Path>) -> Builder<'a> {
        Builder::new(Context { project: project.as_ref().into(), ..Context::default() })
    }

    pub(crate) fn new(setup: Setup) -> Self {
        Self { setup, fixed_plan: OnceLock::new(), told: Told::default(), log: Writer::default() }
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
        self.dispatch_fitted(event.into(), |verdict| verdict)
    }

    /// Like [`Session::dispatch`], for an agent that cannot carry out every verdict. `fit` makes
    /// one that it can, and that is the one in the audit log.
    pub fn dispatch_fitted(
        &self,
        event: EventRef<'_>,
        fit: impl FnOnce(Verdict) -> Verdict,
    ) -> Verdict {
        let plan = self.running_plan(event);
        let mut verdict = fit(self.judge(&plan, event));
        _ = self.log.append(self.store(), &Record::new(self.context(), &plan, event, &verdict));
        verdict.effects.notices.extend(self.news(&plan, event.kind()));
        verdict
    }

    /// Logs that an event was blocked before any hook saw it, as when it could not be read.
    pub fn log_refusal(&self, event: EventKind, reason: &str) {
        let verdict = Ruling::Block(reason.into()).into();
        _ = self.log.append(self.store(), &Record::bare(self.context(), event, &verdict));
    }

    /// Sends an event through the hooks for a user who is trying them. It is not logged, and uses
    /// up no notice. The plan is that of [`Session::plan`], and tells which hook each step is.
    pub fn rehearse<'e>(&self, event: impl Into<EventRef<'e>>) -> (Plan, Verdict) {
        let plan = self.plan();
        let verdict = self.judge(&plan, event.into());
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
    /// them. They cannot block, so all there is to act on is what they add.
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

    /// What the trust gate finds now. Of several workspaces, the state that needs the user most.
    pub fn trust(&self) -> State {
        let workspaces = Workspace::find(self.store(), &self.context().project);
        workspaces.iter().map(Workspace::state).max().unwrap_or(State::NoHooks)
    }

    /// Every hook that applies here, for showing to the user.
    ///
    /// ```
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// let builder = hookgate::Session::builder(&project)
    /// #   .home(&home)
    ///     .lifecycle_hook("mine", |_: &hookgate::Lifecycle| ());
    /// assert!(builder.build()?.plan().running().any(|planned| planned.hook.name == "mine"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan(&self) -> Plan {
        Plan::make(&self.setup, Purpose::Listing)
    }

    /// Where and for whom its events happen.
    pub fn context(&self) -> &Context {
        &self.setup.cx
    }

    /// The user's store.
    pub fn store(&self) -> &Store {
        &self.setup.store
    }

    fn judge(&self, plan: &Plan, event: EventRef<'_>) -> Verdict {
        let hooks: Vec<&Hook> = plan.running().map(|planned| &planned.hook).collect();
        let mut verdict = Chain::new(&hooks, self.context()).dispatch(event);
        self.tend_worker(plan, event.kind(), &mut verdict);
        #[cfg(feature = "builtins")]
        redact_remarks(plan, event.kind(), &mut verdict);
        verdict
    }

    fn running_plan(&self, event: EventRef<'_>) -> Arc<Plan> {
        self.fixed_plan.get().cloned().unwrap_or_else(|| {
            let plan = Arc::new(Plan::make(&self.setup, Purpose::Running(event)));
            if !plan.is_from_files {
                _ = self.fixed_plan.set(plan.clone());
            }
            plan
        })
    }

    /// Takes what modules have left for this event, and ends a worker that has had its day.
    fn tend_worker(&self, plan: &Plan, event: EventKind, verdict: &mut Verdict) {
        if let Some(visit) = &plan.visit {
            visit.collect(event, self.context(), !verdict.ruling.is_block(), &mut verdict.effects);
        }
        // The last module may have gone. Unless it was revoked, looking can wait for an event that is
        // not on the way of every tool.
        let can_wait = event.has_tool() && !plan.workspaces.iter().any(Workspace::needs_review);
        let may_be_orphaned = plan.visit.is_none() && !can_wait;
        if may_be_orphaned || event == EventKind::SessionShutdown {
            self.setup.worker().end();
        }
    }

    /// What the user has not heard yet, if this event can carry it.
    fn news(&self, plan: &Plan, event: EventKind) -> Vec<String> {
        let (store, cx) = (self.store(), self.context());
        if event == EventKind::SessionStart {
            notices::sweep(store);
        }
        if cx.unheard || !(event.intercepts() || event == EventKind::SessionStart) {
            return Vec::new();
        }
        let mut news = plan.notices();
        news.retain(|notice| self.told.is_first(store, cx, notice));
        news.extend(plan.workspaces.iter().filter_map(Workspace::take_switch_notice));
        news
    }
}

/// `redact` sees a result, and not what hooks say beside it. But a hook that has read a result often
/// quotes it, and a failure quotes what the hook printed, which nobody chose to tell the model.
#[cfg(feature = "builtins")]
fn redact_remarks(plan: &Plan, event: EventKind, verdict: &mut Verdict) {
    let redact = |text: &mut String| *text = hookgate_builtins::redact_text(text).into_owned();
    let is_redact =
        |it: &crate::Planned| it.scope == crate::Scope::Builtin && it.hook.name == "redact";
    let follows_result = event == EventKind::PostToolUse && plan.running().any(is_redact);
    let Verdict { ruling, effects, trace, .. } = verdict;
    if follows_result {
        effects.context.iter_mut().chain(&mut effects.feedback).for_each(redact);
    }
    if follows_result || trace.iter().any(|step| step.error.is_some()) {
        effects.notices.iter_mut().for_each(redact);
        if let crate::Ruling::Block(reason) = ruling {
            redact(reason);
        }
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("context", self.context()).finish_non_exhaustive()
    }
}
