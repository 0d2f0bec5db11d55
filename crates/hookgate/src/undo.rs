//! What tool calls did to files, and taking it back.
//!
//! A session records its calls by itself, as long as it is told of each before and after it runs.
//! [`Session::history`](crate::Session::history) gives the record:
//!
//! ```
//! use hookgate::undo::Selection;
//! use hookgate::{Session, ToolCall, ToolResult};
//! # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let notes = project.path().join("notes.md");
//! # std::fs::write(&notes, "mine")?;
//! # let session = Session::builder(&project).home(&home).build()?;
//!
//! let call = ToolCall::shell("make tidy");
//! assert!(!session.pre_tool_use(&call).ruling.is_block());
//! std::fs::remove_file(&notes)?;
//! _ = session.post_tool_use(&call, &ToolResult::new(""));
//!
//! let history = session.history();
//! history.undo(history.plan(&Selection::Newest, &[])?, false, "my-agent")?;
//! assert!(notes.exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::num::{NonZeroU32, NonZeroU64};
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use hookgate_core::settings;
use hookgate_core::text::shorten;
use hookgate_undo::{Call, CallKey, Client, Limits, Sent, Step};
pub use hookgate_undo::{
    Change, ChangeKind, Coverage, Entry, Error, History, Label, Left, Listed, Outcome, Revert,
    Rollback, Selection, Shortfall, Unsaved, Version,
};

use crate::audit::Record;
use crate::setup::Setup;
use crate::{Context, EventKind, EventRef, Plan, Source, ToolCall, Verdict};

/// The most bytes that an entry keeps of its call.
const SUMMARY: usize = 300;

/// Forwards a session's events to undo.
#[derive(Debug, Default)]
pub(crate) struct Recording(OnceLock<Client>);

impl Recording {
    /// Starts recording the end of a call before the chain runs, if no hook could change a file
    /// meanwhile. Undo then compares files while the built-ins read the result. `id` is that of
    /// the event's record.
    pub fn send_early(
        &self,
        setup: &Setup,
        plan: &Plan,
        event: EventRef<'_>,
        id: &str,
    ) -> Option<Sent<'_>> {
        let EventRef::PostToolUse(call, _) = event else { return None };
        let mut hooks = plan.running().filter(|it| it.hook.event() == EventKind::PostToolUse);
        if hooks.any(|it| it.hook.source != Source::Builtin) {
            return None;
        }
        self.send_step(setup, plan, || after(call, id, &setup.cx, Duration::ZERO))
    }

    /// Starts recording an event whose verdict is final. `id` is that of its record.
    pub fn send(
        &self,
        setup: &Setup,
        plan: &Plan,
        event: EventRef<'_>,
        verdict: &Verdict,
        id: &str,
    ) -> Option<Sent<'_>> {
        self.send_step(setup, plan, || step_of(event, verdict, id, &setup.cx))
    }

    /// Starts recording the `step`, if undo is on and there is one.
    fn send_step(
        &self,
        Setup { cx, store, process_per_event, .. }: &Setup,
        plan: &Plan,
        step: impl FnOnce() -> Option<Step>,
    ) -> Option<Sent<'_>> {
        let undo = plan.undo.as_ref().filter(|undo| undo.is_active())?;
        let step = step()?;
        let client = self.0.get_or_init(|| Client::new(store.dir(), cx, *process_per_event));
        Some(client.send(step, limits(&undo.limits)))
    }
}

/// The undo step that an event corresponds to, if any.
fn step_of(event: EventRef<'_>, verdict: &Verdict, id: &str, cx: &Context) -> Option<Step> {
    match (event, event.kind()) {
        (EventRef::PostToolUse(call, _), _) => {
            after(call, id, cx, verdict.trace.iter().map(|step| step.elapsed).sum())
        }
        (_, EventKind::SessionStart) => Some(Step::SessionStarted),
        (_, EventKind::Stop) => Some(Step::TurnEnded),
        (_, EventKind::SessionShutdown) => Some(Step::SessionEnded),
        _ if verdict.ruling.is_block() => None,
        (_, EventKind::UserPromptSubmit) => Some(Step::Prompted),
        (_, EventKind::PermissionRequest) => Some(Step::Asked),
        (EventRef::Lifecycle(notice), EventKind::Notification) => {
            (notice.cause.as_deref() == Some("permission_prompt")).then_some(Step::Asked)
        }
        (EventRef::PreToolUse(asked), _) => {
            let mut call = Call::new(rewritten(verdict).unwrap_or(asked), cx, id)?;
            call.is_asked = matches!(verdict.ruling, crate::Ruling::Ask(_));
            Some(Step::Before(call))
        }
        _ => None,
    }
}

/// The call that will run in place of the one that the model asked for, if there is one.
fn rewritten(verdict: &Verdict) -> Option<&ToolCall> {
    match &verdict.replacement {
        Some(crate::Change::Call(call)) => Some(call),
        _ => None,
    }
}

/// The undo step for a call that has run. Hooks have taken `hooks_time` since it ended.
fn after(call: &ToolCall, result_id: &str, cx: &Context, hooks_time: Duration) -> Option<Step> {
    let run_time =
        cx.extra.get("duration_ms").and_then(|it| it.as_u64()).map(Duration::from_millis);
    let started = run_time.and_then(|time| SystemTime::now().checked_sub(time + hooks_time));
    Some(Step::After { key: CallKey::of(call)?, result_id: result_id.into(), started })
}

fn limits(written: &settings::Undo) -> Limits {
    let Limits { max_bytes, max_age } = Limits::default();
    let days = |count: NonZeroU32| Duration::from_hours(24 * u64::from(count.get()));
    Limits {
        max_bytes: written.max_bytes.map_or(max_bytes, NonZeroU64::get),
        max_age: written.days.map_or(max_age, days),
    }
}

/// The summary of the call that is about to run. It is made from the audit `record` of the call that
/// was `asked` for, in which secrets are already redacted.
pub(crate) fn summary(
    asked: &ToolCall,
    verdict: &Verdict,
    record: &Record<'_>,
    cx: &Context,
    plan: &Plan,
) -> String {
    let logged =
        |call| Record::new(&record.id, cx, plan, EventRef::PreToolUse(call), verdict).input;
    let (call, input) = match rewritten(verdict) {
        Some(call) => (call, logged(call)),
        None => (asked, record.input.clone()),
    };
    in_short(&ToolCall::spelled(call.vocabulary, &call.name, input), cx)
}

/// A call's shell line, its files, or else its arguments.
fn in_short(logged: &ToolCall, cx: &Context) -> String {
    let in_project =
        |path: &Path| path.strip_prefix(&cx.project).unwrap_or(path).to_string_lossy().into_owned();
    let files = || {
        let analysis = cx.analysis(logged).ok()?;
        let mut files: Vec<_> = analysis.accesses.iter().filter_map(|it| it.path.exact()).collect();
        files.dedup();
        (!files.is_empty()).then(|| files.into_iter().map(in_project).collect::<Vec<_>>().join(" "))
    };
    let arguments = || serde_json::Value::from(logged.input.clone()).to_string();
    let text = logged.command().map(String::from).or_else(files).unwrap_or_else(arguments);
    shorten(&text, SUMMARY).into()
}
