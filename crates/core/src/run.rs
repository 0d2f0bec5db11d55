//! What a hook is handed while it runs.

use std::time::{Duration, Instant};

use crate::{Context, Effects};

/// One run of one hook.
pub struct Run<'a> {
    /// Where and for whom the event happens.
    pub cx: &'a Context,
    /// What the hook adds to the event.
    pub effects: Effects,
    /// What the hook printed for people, which `try` and the log show.
    pub stderr: String,
    /// The id of the rule that decided, for a hook that has several.
    pub rule: Option<String>,
    /// Whether the user may overrule the hook's block for this one call, with `hookgate allow`.
    pub waivable: bool,
    timeout: Duration,
    pub(crate) relay: Relay<'a>,
}

/// Works out [`Run::relay`].
pub(crate) type Relay<'a> = &'a (dyn Fn() -> Vec<usize> + Sync);

impl std::fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run")
            .field("cx", self.cx)
            .field("effects", &self.effects)
            .finish_non_exhaustive()
    }
}

impl<'a> Run<'a> {
    /// A run that may take `timeout`, or what is left of the chain's time if that is less.
    pub fn new(cx: &'a Context, timeout: Duration) -> Self {
        let left = cx.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = left.map_or(timeout, |left| left.min(timeout));
        Self {
            cx,
            effects: Effects::default(),
            stderr: String::new(),
            rule: None,
            waivable: false,
            timeout,
            relay: &Vec::new,
        }
    }

    /// How long the hook may take.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The [`relay`](crate::Hook::relay) ids of the hooks that the chain will ask next, with the
    /// same input, as long as each has no opinion. A worker uses them to run several hooks in one
    /// request.
    pub fn relay(&self) -> Vec<usize> {
        (self.relay)()
    }

    /// Gives the model some text.
    pub fn add_context(&mut self, text: impl Into<String>) {
        self.effects.context.push(text.into());
    }

    /// Tells the user something.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.effects.notices.push(text.into());
    }
}
