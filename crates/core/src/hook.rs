//! The three extension points, what they answer, and how one is wired into the chain.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::event::{Class, FailureEffect};
use crate::{
    EventKind, Lifecycle, Matcher, Moment, Prompt, Ruling, Run, Source, ToolCall, ToolResult,
};

/// What an intercepting hook says, or why it could not.
pub type Outcome<T> = Result<Answer<T>, Failure>;

/// A hook around tool calls. By default, each method passes with no opinion.
pub trait ToolInterceptor: Send + Sync {
    /// Which of the tool events it is to be wired to.
    fn events(&self) -> &'static [EventKind] {
        &[EventKind::PreToolUse, EventKind::PostToolUse]
    }

    /// Judges a call before it runs. A replacement is in the vocabulary of `call`.
    fn before(&self, _call: &ToolCall, _run: &mut Run<'_>) -> Outcome<ToolCall> {
        Ok(Answer::pass())
    }

    /// Judges a result before the model sees it. A block withholds it.
    fn after(
        &self,
        _call: &ToolCall,
        _result: &ToolResult,
        _run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        Ok(Answer::pass())
    }

    /// Answers the agent's permission prompt in the user's place. An ask leaves it to the user,
    /// whatever other hooks allow.
    fn permit(&self, _call: &ToolCall, _run: &mut Run<'_>) -> Outcome<ToolCall> {
        Ok(Answer::pass())
    }
}

/// A hook on the user's prompts.
pub trait PromptInterceptor: Send + Sync {
    /// Judges a prompt before it is sent.
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt>;
}

/// A hook that watches. It has no answer, so it cannot block, and its failure is only logged. It can
/// add [effects](Run::effects): at a stop, feedback sends the agent back to work.
pub trait LifecycleObserver: Send + Sync {
    /// Takes note of the event.
    fn observe(&self, event: &Lifecycle, run: &mut Run<'_>) -> Result<(), Failure>;
}

/// What one hook says about a call, a result or a prompt.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer<T> {
    /// Whether it may go ahead.
    pub ruling: Ruling,
    /// What should take its place.
    pub replacement: Option<T>,
}

impl<T> Answer<T> {
    /// No opinion.
    pub fn pass() -> Self {
        Ruling::Pass.into()
    }

    /// Stop it, for this reason.
    pub fn block(reason: impl Into<String>) -> Self {
        Ruling::Block(reason.into()).into()
    }

    /// Let the user decide, for this reason.
    pub fn ask(reason: impl Into<String>) -> Self {
        Ruling::Ask(reason.into()).into()
    }

    /// Go ahead with this instead.
    pub fn modify(replacement: T) -> Self {
        Self { ruling: Ruling::Pass, replacement: Some(replacement) }
    }
}

impl<T> From<Ruling> for Answer<T> {
    fn from(ruling: Ruling) -> Self {
        Self { ruling, replacement: None }
    }
}

/// Why a hook gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    /// What went wrong, as a clause: "it timed out after 5 s".
    pub cause: String,
    /// What the user can do, where that is more than fixing or disabling the hook.
    pub cure: Option<String>,
    /// Whether the hook only reported an error of its own, which by default does not block.
    pub soft: bool,
}

impl Failure {
    /// The hook is broken. By default that blocks an intercepted event.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: None, soft: false }
    }

    /// The hook reported an error. By default the chain goes on.
    pub fn soft(cause: impl Into<String>) -> Self {
        Self { soft: true, ..Self::new(cause) }
    }

    /// The hook did not answer within `limit`.
    pub fn timeout(limit: Duration) -> Self {
        Self::new(format!("it timed out after {} s", limit.as_millis() as f64 / 1000.0))
    }

    /// This failure with what the user can do about it, as a sentence.
    #[must_use]
    pub fn with_cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }
}

// A hook that could not be loaded still holds its place in the chain, and fails there.
impl ToolInterceptor for Failure {
    fn before(&self, _: &ToolCall, _: &mut Run<'_>) -> Outcome<ToolCall> {
        Err(self.clone())
    }

    fn after(&self, _: &ToolCall, _: &ToolResult, _: &mut Run<'_>) -> Outcome<ToolResult> {
        Err(self.clone())
    }

    fn permit(&self, _: &ToolCall, _: &mut Run<'_>) -> Outcome<ToolCall> {
        Err(self.clone())
    }
}

impl PromptInterceptor for Failure {
    fn submit(&self, _: &Prompt, _: &mut Run<'_>) -> Outcome<Prompt> {
        Err(self.clone())
    }
}

impl LifecycleObserver for Failure {
    fn observe(&self, _: &Lifecycle, _: &mut Run<'_>) -> Result<(), Failure> {
        Err(self.clone())
    }
}

/// What a failure of an intercepting hook does, where that is not the default.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    /// Every failure and every soft error blocks.
    Block,
    /// The hook is optional: a failure is reported and the chain goes on.
    Allow,
}

/// The code of a hook, tied to one event.
#[derive(Clone)]
#[non_exhaustive]
pub enum Handler {
    /// [`ToolInterceptor::before`].
    Before(Arc<dyn ToolInterceptor>),
    /// [`ToolInterceptor::after`].
    After(Arc<dyn ToolInterceptor>),
    /// [`ToolInterceptor::permit`].
    Permit(Arc<dyn ToolInterceptor>),
    /// [`PromptInterceptor::submit`].
    Prompt(Arc<dyn PromptInterceptor>),
    /// [`LifecycleObserver::observe`].
    Observe(Moment, Arc<dyn LifecycleObserver>),
}

impl Handler {
    /// Ties code that can serve any event to `event`.
    pub fn on<T>(event: EventKind, code: T) -> Self
    where
        T: ToolInterceptor + PromptInterceptor + LifecycleObserver + 'static,
    {
        match event.class() {
            Class::PreToolUse => Self::Before(Arc::new(code)),
            Class::PostToolUse => Self::After(Arc::new(code)),
            Class::UserPromptSubmit => Self::Prompt(Arc::new(code)),
            Class::PermissionRequest => Self::Permit(Arc::new(code)),
            Class::Observed(moment) => Self::Observe(moment, Arc::new(code)),
        }
    }

    /// The event that it is tied to.
    pub fn event(&self) -> EventKind {
        match self {
            Self::Before(_) => EventKind::PreToolUse,
            Self::After(_) => EventKind::PostToolUse,
            Self::Permit(_) => EventKind::PermissionRequest,
            Self::Prompt(_) => EventKind::UserPromptSubmit,
            Self::Observe(moment, _) => (*moment).into(),
        }
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.event().name())
    }
}

/// One link of the chain.
#[derive(Debug, Clone)]
pub struct Hook {
    /// What messages, the log and `hookgate disable` call it.
    pub name: String,
    /// The kind of place that it comes from.
    pub source: Source,
    /// Its code and its event.
    pub handler: Handler,
    /// Which events of that kind it wants.
    pub matcher: Matcher,
    /// How long it may take. The handler enforces this; see [`Run::timeout`].
    pub timeout: Duration,
    /// What its failure does, where that is not the default.
    pub on_failure: Option<OnFailure>,
    /// Neighbouring hooks with the same number start together. If two of them have the same name,
    /// only the first runs.
    pub batch: Option<usize>,
    /// Lets the previous hook's worker run this one too, without another round trip, if both live
    /// in that worker. See [`Run::relay`].
    pub relay: Option<usize>,
    /// Whether its rewrite of a result only saves space. Where the agent cannot apply such a
    /// rewrite, the model gets the original.
    pub only_shortens: bool,
    /// Whether it takes secrets out of results. While such a hook runs, they are also taken out of
    /// what other hooks say about a result.
    pub hides_secrets: bool,
    /// Whether it keeps the agent from changing hookgate itself. That protection stays on while the
    /// hook is disabled only temporarily.
    pub guards_hookgate: bool,
    /// Whether it is an administrator's, so that the user can neither fix nor disable it.
    pub is_enforced: bool,
}

impl Hook {
    /// A hook for every event of its handler's kind, with the default time and failure policy.
    pub fn new(name: impl Into<String>, source: Source, handler: Handler) -> Self {
        Self {
            name: name.into(),
            source,
            timeout: handler.event().row().timeout(source),
            handler,
            matcher: Matcher::default(),
            on_failure: None,
            batch: None,
            relay: None,
            only_shortens: false,
            hides_secrets: false,
            guards_hookgate: false,
            is_enforced: false,
        }
    }

    /// The event that it is for.
    pub fn event(&self) -> EventKind {
        self.handler.event()
    }

    /// Whether `failure` blocks the event.
    pub fn is_blocked_by(&self, failure: &Failure) -> bool {
        match (self.event().row().failure(self.source), self.on_failure) {
            (FailureEffect::Logged, _) => false,
            (_, Some(policy)) => policy == OnFailure::Block,
            (FailureEffect::Skipped | FailureEffect::Asks, None) => false,
            (FailureEffect::Blocks | FailureEffect::Withholds, None) => !failure.soft,
        }
    }
}
