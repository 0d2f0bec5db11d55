//! The steps that an event takes inside the library: plan, chain, and what follows the verdict.
//!
//! [`Session::dispatch`](crate::Session::dispatch) takes them one after another. The `hook` command
//! also fits the verdict to its agent, between the chain and the finish.

#[cfg(feature = "builtins")]
use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use hookgate_core::{Chain, id};

use crate::audit::{Record, Writer};
use crate::command::late_reply;
use crate::notices::{self, ShownNotices};
use crate::plan::Purpose;
use crate::setup::Setup;
use crate::{EventKind, EventRef, Hook, Plan, Planned, Ruling, Verdict, Waiver, waiver};

/// An event that is being handled, with the hooks that apply to it.
#[must_use]
pub struct Dispatch<'a> {
    dispatcher: &'a Dispatcher,
    event: EventRef<'a>,
    plan: Arc<Plan>,
    /// Whether the user has let this call through with `hookgate allow`.
    is_waived: bool,
    /// The id of its record in the log.
    id: String,
    /// The end of a call, if undo is already recording it.
    #[cfg(feature = "builtins")]
    sent_early: Cell<Option<hookgate_undo::Sent<'a>>>,
}

impl Dispatch<'_> {
    /// Runs the hooks, and adds the notices that this session has not shown yet.
    pub fn run_chain(&self) -> Verdict {
        let mut verdict = self.dispatcher.judge(&self.plan, self.event, self.is_waived);
        verdict.effects.notices.extend(self.dispatcher.new_notices(&self.plan, self.event.kind()));
        verdict
    }

    /// Saves files for undo, and logs the final verdict. A step here may add a notice or say how to
    /// overrule a block, and changes nothing else. The agent has to carry the verdict out as it is
    /// returned.
    pub fn finish(self, mut verdict: Verdict) -> Verdict {
        let waiver = self.offer_waiver(&mut verdict);
        let Dispatcher { setup, log, .. } = self.dispatcher;
        let make_record = || Record {
            waiver,
            waived: self.is_waived,
            ..Record::new(&self.id, &setup.cx, &self.plan, self.event, &verdict)
        };
        let (record, notices) = self.save_for_undo(&verdict, make_record);
        _ = log.append(&setup.store, &record);
        verdict.effects.notices.extend(notices);
        verdict
    }

    /// Passes the event to undo, and makes its record while undo is at work. Returns that, and
    /// those of undo's notices that have not been shown yet.
    #[cfg(feature = "builtins")]
    fn save_for_undo<'r>(
        &self,
        verdict: &Verdict,
        make_record: impl FnOnce() -> Record<'r>,
    ) -> (Record<'r>, Vec<String>) {
        let Dispatcher { setup, told, undo, .. } = self.dispatcher;
        let send = || undo.send(setup, &self.plan, self.event, verdict, &self.id);
        let mut sent = self.sent_early.take().or_else(send);
        let record = make_record();
        if let (Some(sent), Some(call)) = (&mut sent, self.event.call()) {
            sent.describe(|| crate::undo::summary(call, verdict, &record, &setup.cx, &self.plan));
        }
        let mut notices = sent.map(|sent| sent.wait()).unwrap_or_default();
        notices.retain(|notice| {
            // Compare only the start of a notice, since the error text after it may differ each
            // time.
            let topic = hookgate_core::text::shorten(notice, 40);
            self.dispatcher.can_tell(record.event) && told.is_first(&setup.store, &setup.cx, &topic)
        });
        (record, notices)
    }

    #[cfg(not(feature = "builtins"))]
    fn save_for_undo<'r>(
        &self,
        _: &Verdict,
        make_record: impl FnOnce() -> Record<'r>,
    ) -> (Record<'r>, Vec<String>) {
        (make_record(), Vec::new())
    }

    /// Returns the call's waiver if `hookgate allow` could let it through. For a block, it also
    /// adds that command to the reason and the notices.
    fn offer_waiver(&self, verdict: &mut Verdict) -> Option<Waiver> {
        let EventRef::PreToolUse(call) = self.event else { return None };
        if !waiver::would_help(&self.plan, verdict) {
            return None;
        }
        if let Ruling::Block(reason) = &mut verdict.ruling {
            let id = &self.id;
            *reason = waiver::with_offer(reason, id);
            // Claude Code shows the user only the start of a reason.
            let notice = format!("hookgate: if this block is wrong, run `hookgate allow {id}`.");
            verdict.effects.notices.push(notice);
        }
        Some(Waiver::for_call(&self.dispatcher.setup.cx, call))
    }
}

/// What a session keeps from one event to the next.
pub(crate) struct Dispatcher {
    pub setup: Setup,
    /// The plan, cached if no file went into it, since it then cannot go out of date.
    fixed_plan: OnceLock<Arc<Plan>>,
    told: ShownNotices,
    log: Writer,
    #[cfg(feature = "builtins")]
    undo: crate::undo::Recording,
}

impl Dispatcher {
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            fixed_plan: OnceLock::new(),
            told: ShownNotices::default(),
            log: Writer::default(),
            #[cfg(feature = "builtins")]
            undo: Default::default(),
        }
    }

    /// Finds the hooks that apply to `event`.
    pub fn plan<'a>(&'a self, event: EventRef<'a>) -> Dispatch<'a> {
        self.setup.cx.analyzer.forget();
        let plan = self.fixed_plan.get().cloned().unwrap_or_else(|| {
            let plan = Arc::new(Plan::make(&self.setup, Purpose::Running(event)));
            if !plan.is_from_files {
                _ = self.fixed_plan.set(plan.clone());
            }
            plan
        });
        let Setup { cx, store, .. } = &self.setup;
        let is_waived =
            matches!(event, EventRef::PreToolUse(call) if waiver::take_for(call, cx, store));
        let id = id::random();
        Dispatch {
            #[cfg(feature = "builtins")]
            sent_early: self.undo.send_early(&self.setup, &plan, event, &id).into(),
            dispatcher: self,
            event,
            plan,
            is_waived,
            id,
        }
    }

    /// Runs the hooks of `plan` on `event`. With `is_waived`, the user has run `hookgate allow`, so
    /// the objections that they may overrule are dropped.
    pub fn judge(&self, plan: &Plan, event: EventRef<'_>, is_waived: bool) -> Verdict {
        let overruled = |it: &Planned| match it.scope.user_can_override() {
            true => waiver::overruled(&it.hook),
            false => it.hook.clone(),
        };
        let overruled: Option<Vec<_>> = is_waived.then(|| plan.running().map(overruled).collect());
        let hooks: Vec<&Hook> = match &overruled {
            Some(hooks) => hooks.iter().collect(),
            None => plan.running().map(|planned| &planned.hook).collect(),
        };
        let mut verdict = Chain::new(&hooks, &self.setup.cx).dispatch(event);
        plan.tend_workers(&self.setup, event.kind(), &mut verdict);
        if plan.is_from_files && event.kind().fails_closed() && !verdict.ruling.is_block() {
            late_reply::collect(&self.setup.store, &self.setup.cx, &mut verdict.effects);
        }
        #[cfg(feature = "builtins")]
        redact_remarks(plan, &self.setup.cx, event, &mut verdict);
        verdict
    }

    /// Logs a block that no hook made. Returns its reason, with how to grant `waiver` if there is one.
    pub fn log_refusal(&self, event: EventKind, reason: &str, waiver: Option<Waiver>) -> String {
        let id = id::random();
        let reason = if waiver.is_some() { waiver::with_offer(reason, &id) } else { reason.into() };
        let verdict = Ruling::Block(reason.clone()).into();
        let record = Record { waiver, ..Record::bare(&id, &self.setup.cx, event, &verdict) };
        _ = self.log.append(&self.setup.store, &record);
        reason
    }

    /// Whether a notice at this event would reach the user.
    fn can_tell(&self, event: EventKind) -> bool {
        !self.setup.cx.cannot_deliver_notices
            && (event.intercepts() || event == EventKind::SessionStart)
    }

    /// The notices not yet shown in this session, if this event can show any. At the start of a
    /// session it also deletes stale cache files.
    fn new_notices(&self, plan: &Plan, event: EventKind) -> Vec<String> {
        let Setup { store, cx, .. } = &self.setup;
        if event == EventKind::SessionStart {
            notices::sweep(store);
            late_reply::sweep(store);
            store.sweep_caches();
        }
        if !self.can_tell(event) {
            return Vec::new();
        }
        let mut notices = plan.notices();
        notices.retain(|notice| self.told.is_first(store, cx, notice));
        notices
    }
}

/// Takes secrets out of what hooks said. A hook that has read a result often quotes it, and a
/// failure's message quotes whatever the hook printed.
#[cfg(feature = "builtins")]
fn redact_remarks(plan: &Plan, cx: &crate::Context, event: EventRef<'_>, verdict: &mut Verdict) {
    let redactor = std::cell::LazyCell::new(|| {
        hookgate_builtins::Redactor::new(&plan.redact, cx, event.call())
    });
    let redact = |text: &mut String| *text = redactor.text(text).into_owned();
    let follows_result =
        event.kind() == EventKind::PostToolUse && plan.running().any(|it| it.hook.hides_secrets);
    let Verdict { ruling, effects, trace, .. } = verdict;
    if follows_result {
        effects.context.iter_mut().chain(&mut effects.feedback).for_each(redact);
    }
    if follows_result || trace.iter().any(|step| step.error.is_some()) {
        effects.notices.iter_mut().for_each(redact);
        if let Ruling::Block(reason) = ruling {
            redact(reason);
        }
    }
}
