//! hookgate for any agent that is built on [rig](https://docs.rs/rig-agent), in one line.
//!
//! ```
//! use hookgate::Session;
//! use hookgate::rig::Hooks;
//! use rig_agent::{Agent, AgentBuilder};
//!
//! fn guarded(agent: AgentBuilder) -> Result<Agent, hookgate::Error> {
//!     Ok(agent.add_hook(Hooks::new(Session::builder(".").build()?)).build())
//! }
//! ```
//!
//! rig has three limits. It cannot change a call's tool, so a hook that does so blocks the call. It
//! does not expose the system prompt, so a hook's system prompt is sent as context. And it has no
//! compaction, so that event never fires.

mod convert;

use std::sync::{Arc, OnceLock};

use rig_agent::agent::hook::{
    AgentHook, DispatchAction, DispatchEvent, HookContext, ModelTurnAction, ModelTurnFinished,
    OutcomeAction, OutcomeEvent, RunSettled, RunStart, RunStartAction, SettledOutcome,
};
use rig_agent::core::effect::{EffectKind, Outcome};
use rig_agent::core::message::{AssistantContent, CallId, Message};
use serde_json::Value;

use crate::{Effects, Lifecycle, Moment, Session, ToolCall, Vocabulary};
use hookgate_core::format::gajae;

type Confirm = dyn Fn(&str, Option<&ToolCall>) -> bool + Send + Sync;
type Notify = dyn Fn(&str) + Send + Sync;

/// A [`Session`] as one of rig's hooks. Add it last, so that it judges the call that will run.
///
/// `session_start` fires before the first run, and `session_shutdown` when this is dropped. Hooks
/// run on threads of their own, so they stall no async runtime.
pub struct Hooks {
    session: Arc<Session>,
    vocabulary: &'static Vocabulary,
    confirm: Arc<Confirm>,
    notify: Box<Notify>,
    /// What hooks added at the start of the session, once it has begun.
    started: Arc<OnceLock<Effects>>,
}

/// What is kept between the events of one run.
#[derive(Clone, Default)]
struct Loop {
    /// Whether the run has started and its `Stop` event has not been sent yet.
    running: bool,
    /// Whether a `Stop` hook's feedback has made the run continue.
    continued: bool,
    /// What hooks said before a call, which the model gets with the result.
    context: Vec<String>,
}

impl Hooks {
    /// The hooks of `session`, for tools that are named as in [`ToolCall::new`].
    pub fn new(session: impl Into<Arc<Session>>) -> Self {
        Self {
            session: session.into(),
            vocabulary: &gajae::VOCABULARY,
            confirm: Arc::new(|_, _| false),
            notify: Box::new(|notice| tracing::warn!("{}", hookgate_core::text::inert(notice))),
            started: Arc::default(),
        }
    }

    /// What the agent's tools are called. A guard knows a shell tool only by its name.
    #[must_use]
    pub fn vocabulary(mut self, vocabulary: &'static Vocabulary) -> Self {
        self.vocabulary = vocabulary;
        self
    }

    /// Sets the callback that asks the user when a hook answers with an ask. It gets the reason,
    /// and the call unless the ask is about a prompt. It may block its thread. Without it, an ask
    /// counts as a block.
    #[must_use]
    pub fn confirm(
        mut self,
        confirm: impl Fn(&str, Option<&ToolCall>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.confirm = Arc::new(confirm);
        self
    }

    /// How to show the user notices and the reasons of blocks. Without it, they are warnings in
    /// `tracing`, like rig's own.
    #[must_use]
    pub fn notify(mut self, notify: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.notify = Box::new(notify);
        self
    }

    /// Runs `judge` on another thread, then shows the user its notices and the reason for any
    /// block.
    async fn consult<T: Send + 'static>(
        &self,
        judge: impl FnOnce(&Session, &Confirm) -> (Result<T, String>, Effects) + Send + 'static,
    ) -> (Result<T, String>, Effects) {
        let (session, confirm) = (self.session.clone(), self.confirm.clone());
        let (settled, effects) = blocking::unblock(move || judge(&session, &*confirm)).await;
        effects.notices.iter().chain(settled.as_ref().err()).for_each(|text| (self.notify)(text));
        (settled, effects)
    }

    /// Fires `SessionStart` on the first call only. Every call returns the context that its hooks
    /// added.
    async fn start(&self) -> Vec<String> {
        let started = self.started.clone();
        let start = move |session: &Session, _: &Confirm| {
            let mut fresh = Effects::default();
            let all = started.get_or_init(|| {
                fresh = session.observe(Moment::SessionStart);
                fresh.clone()
            });
            (Ok(all.context.clone()), fresh)
        };
        self.consult(start).await.0.unwrap_or_default()
    }

    async fn stop(&self, cx: &HookContext, cause: &str, last_message: Option<String>) -> Effects {
        let continued = cx.scratchpad().update(|run: &mut Loop| run.continued);
        let stop =
            Lifecycle { moment: Moment::Stop, cause: Some(cause.into()), last_message, continued };
        self.consult(|session, _| (Ok(()), session.observe(stop))).await.1
    }

    fn call(&self, effect: &EffectKind, id: Option<&CallId>) -> Option<ToolCall> {
        let EffectKind::ToolCall { name, args } = effect else { return None };
        let input = args.parse().unwrap_or_else(|_| Value::from(args.as_str()));
        let id = id.map(CallId::wire).unwrap_or_default();
        Some(ToolCall::spelled(self.vocabulary, name, input).with_id(id))
    }
}

impl AgentHook for Hooks {
    async fn on_run_start(&self, cx: &HookContext, event: RunStart<'_>) -> RunStartAction {
        let mut added = self.start().await;
        // Send the `SessionStart` context only with the first prompt of a conversation.
        added.retain(|_| event.history.is_empty());
        let Message::User { content } = event.prompt else { return RunStartAction::Continue };
        let prompt = convert::prompt(content);
        let (settled, effects) = self
            .consult(move |session, confirm| {
                let verdict = session.user_prompt_submit(&prompt);
                (verdict.settle(&prompt, |why, _| confirm(why, None)).cloned(), verdict.effects)
            })
            .await;
        let prompt = match effects.end_turn.clone().map_or(settled, Err) {
            Ok(prompt) => prompt,
            Err(reason) => return RunStartAction::stop(reason),
        };
        cx.scratchpad().update(|run: &mut Loop| run.running = true);
        added.extend(prompt.system.iter().cloned().chain(effects.for_model().map(String::from)));
        RunStartAction::rewrite(convert::message(content, prompt, added))
    }

    async fn on_dispatch(&self, cx: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        let Some(call) = self.call(event.kind, event.call_id) else {
            return DispatchAction::Proceed;
        };
        let (settled, effects) = self
            .consult(move |session, confirm| {
                let mut verdict = session.pre_tool_use(&call);
                if let Some(other) = verdict.replacement.take_if(|new| new.name != call.name) {
                    let (name, input) = (other.name, Value::from(other.input));
                    verdict.block(format!("A hook wants this call instead: {name} {input}"));
                }
                let settled = verdict.settle(&call, |why, call| confirm(why, Some(call))).map(drop);
                (settled.map(|()| verdict.replacement), verdict.effects)
            })
            .await;
        let context = effects.for_model().map(String::from);
        cx.scratchpad().update(|run: &mut Loop| run.context.extend(context));
        match (effects.end_turn, settled) {
            (Some(reason), _) => DispatchAction::stop(reason),
            (None, Err(reason)) => DispatchAction::skip(reason),
            (None, Ok(Some(new))) => DispatchAction::rewrite_tool_args(event.kind, new.input),
            (None, Ok(None)) => DispatchAction::Proceed,
        }
    }

    async fn on_outcome(&self, cx: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let (Some(call), Some(mut shown)) =
            (self.call(event.kind, event.call_id), convert::outcome(event.outcome))
        else {
            return OutcomeAction::Proceed;
        };
        let mut added = cx.scratchpad().update(|run: &mut Loop| std::mem::take(&mut run.context));
        if !shown.is_skipped() {
            let result = convert::result(&shown);
            let (settled, effects) = self
                .consult(move |session, _| {
                    let verdict = session.post_tool_use(&call, &result);
                    let settled = verdict.settle(&result, |_, _| false).map(drop);
                    (settled.map(|()| verdict.replacement), verdict.effects)
                })
                .await;
            added.extend(effects.for_model().map(String::from));
            shown = match (effects.end_turn, settled) {
                (Some(reason), _) => return OutcomeAction::stop(reason),
                (None, Err(reason)) => convert::withheld(reason),
                (None, Ok(Some(new))) => convert::rewritten(shown, new),
                (None, Ok(None)) => shown,
            };
        }
        OutcomeAction::replace(Ok(Outcome::ToolResult { result: convert::extended(shown, added) }))
    }

    async fn on_model_turn_finished(
        &self,
        cx: &HookContext,
        event: ModelTurnFinished<'_>,
    ) -> ModelTurnAction {
        let mut said = String::new();
        for part in event.content {
            match part {
                AssistantContent::ToolCall(_) => return ModelTurnAction::Continue,
                AssistantContent::Text(text) => said += text.text(),
                _ => {}
            }
        }
        let feedback = self.stop(cx, "completed", Some(said)).await.feedback;
        let goes_on = !feedback.is_empty();
        cx.scratchpad().update(|run: &mut Loop| (run.running, run.continued) = (goes_on, goes_on));
        match goes_on {
            true => ModelTurnAction::retry_with_feedback(feedback.join("\n\n")),
            false => ModelTurnAction::Continue,
        }
    }

    /// Fires `Stop` for a run that `on_model_turn_finished` did not end, as after an error.
    async fn on_run_settled(&self, cx: &HookContext, event: RunSettled<'_>) {
        if cx.scratchpad().update(|run: &mut Loop| run.running) {
            match event.outcome {
                SettledOutcome::Response(last) => self.stop(cx, "completed", Some(last.output())),
                SettledOutcome::Error(_) => self.stop(cx, "error", None),
            }
            .await;
        }
    }
}

impl Drop for Hooks {
    fn drop(&mut self) {
        if self.started.get().is_some() {
            let effects = self.session.observe(Moment::SessionShutdown);
            effects.notices.iter().for_each(|notice| (self.notify)(notice));
        }
    }
}
