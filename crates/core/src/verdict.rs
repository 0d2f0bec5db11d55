//! What the chain decided, and how it got there.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Effects, Prompt, Source, ToolCall, ToolResult};

/// Whether something may go ahead.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Ruling {
    /// No opinion: the agent's own permission check decides.
    #[default]
    Pass,
    /// It may, without the agent's permission prompt.
    Allow,
    /// Only if the user agrees.
    Ask(String),
    /// It may not.
    Block(String),
}

impl Ruling {
    /// Why it blocks or asks.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Ask(reason) | Self::Block(reason) => Some(reason),
            Self::Pass | Self::Allow => None,
        }
    }

    /// The stronger of the two: a block beats an ask, and an ask an allow. A tie goes to `self`.
    #[must_use]
    pub fn or_stronger(self, other: Self) -> Self {
        let rank = |ruling: &Self| match ruling {
            Self::Pass => 0,
            Self::Allow => 1,
            Self::Ask(_) => 2,
            Self::Block(_) => 3,
        };
        if rank(&other) > rank(&self) { other } else { self }
    }

    /// Whether it blocks.
    pub fn is_block(&self) -> bool {
        matches!(self, Self::Block(_))
    }
}

/// The answer of the whole chain. `T` is what hooks can replace.
#[derive(Debug, Clone, PartialEq)]
#[must_use = "a verdict that is dropped blocks nothing"]
#[non_exhaustive]
pub struct Verdict<T = Change> {
    /// Whether the event may go ahead. After a tool, a block withholds the result.
    pub ruling: Ruling,
    /// What takes the place of the call, the result or the prompt. A block has none.
    pub replacement: Option<T>,
    /// What hooks added, for the model and for the user.
    pub effects: Effects,
    /// What each hook that ran said, in order.
    pub trace: Vec<Step>,
    /// Set if hooks withheld or rewrote a result, and the agent showed it to the model all the same.
    /// It says why.
    pub unenforced: Option<String>,
}

/// The replacement in a verdict on an event of any kind.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// Another call, in the vocabulary of the original.
    Call(ToolCall),
    /// Another result.
    Result(ToolResult),
    /// Another prompt or system prompt.
    Prompt(Prompt),
}

impl<T> Default for Verdict<T> {
    fn default() -> Self {
        Ruling::Pass.into()
    }
}

impl<T> From<Ruling> for Verdict<T> {
    fn from(ruling: Ruling) -> Self {
        Self {
            ruling,
            replacement: None,
            effects: Effects::default(),
            trace: Vec::new(),
            unenforced: None,
        }
    }
}

impl<T> Verdict<T> {
    /// The verdict in one word: `allow` (no objection), `block`, `ask` or `modify`.
    pub fn said(&self) -> Said {
        Said::of(&self.ruling, self.replacement.is_some())
    }

    /// Whether the call may skip the agent's permission prompt. `allow` alone does not mean that.
    pub fn is_approved(&self) -> bool {
        self.ruling == Ruling::Allow
    }

    /// What to go ahead with: the replacement, or else `original`. On an ask, `confirm` gets the
    /// reason and that same thing, to put to the user.
    ///
    /// ```
    /// # use hookgate_core::{Ruling, ToolCall, Verdict};
    /// let call = ToolCall::shell("git push");
    /// let verdict = Verdict::from(Ruling::Ask("This is public.".into()));
    /// assert_eq!(verdict.settle(&call, |_reason, _call| true), Ok(&call));
    /// assert!(verdict.settle(&call, |_reason, _call| false).is_err());
    /// ```
    ///
    /// # Errors
    /// Why nothing may go ahead, in words for the model and the user.
    pub fn settle<'a>(
        &'a self,
        original: &'a T,
        confirm: impl FnOnce(&str, &T) -> bool,
    ) -> Result<&'a T, String> {
        let subject = self.replacement.as_ref().unwrap_or(original);
        match &self.ruling {
            Ruling::Block(reason) => Err(reason.clone()),
            Ruling::Ask(reason) if !confirm(reason, subject) => {
                Err(format!("A hook asked the user, who did not confirm: {reason}"))
            }
            Ruling::Pass | Ruling::Allow | Ruling::Ask(_) => Ok(subject),
        }
    }

    /// Turns this verdict into a block.
    pub fn block(&mut self, reason: impl Into<String>) {
        self.ruling = Ruling::Block(reason.into());
        self.replacement = None;
    }

    /// This verdict with its replacement converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> Option<U>) -> Verdict<U> {
        let Self { ruling, replacement, effects, trace, unenforced } = self;
        Verdict { ruling, replacement: replacement.and_then(convert), effects, trace, unenforced }
    }
}

/// An answer in one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Said {
    /// No objection.
    Allow,
    /// Stop it.
    Block,
    /// Let the user decide.
    Ask,
    /// Go ahead with something else.
    Modify,
}

impl Said {
    pub(crate) fn of(ruling: &Ruling, modified: bool) -> Self {
        match ruling {
            Ruling::Block(_) => Self::Block,
            Ruling::Ask(_) => Self::Ask,
            Ruling::Pass | Ruling::Allow if modified => Self::Modify,
            Ruling::Pass | Ruling::Allow => Self::Allow,
        }
    }
}

impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Allow => "allow",
            Self::Block => "block",
            Self::Ask => "ask",
            Self::Modify => "modify",
        })
    }
}

/// What one hook said, once.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its position among the hooks that the chain was given.
    pub index: usize,
    /// The hook's name. For the hook that applies `permissions`, that of the rule that decided.
    pub hook: String,
    /// The kind of place that it comes from.
    pub source: Source,
    /// Its answer in one word. For a hook that failed, the answer that its failure policy gave.
    pub said: Said,
    /// Whether it said that the call may skip the agent's permission prompt.
    pub approved: bool,
    /// Whether its rewrite [only saves space](crate::Hook::only_shortens).
    pub only_shortens: bool,
    /// Why it blocked or asked.
    pub reason: Option<String>,
    /// The id of the rule that decided.
    pub rule: Option<String>,
    /// Whether the user may overrule its block or answer its ask with `hookgate allow`.
    pub waivable: bool,
    /// Why it failed, or why its answer was dropped.
    pub error: Option<String>,
    /// What it printed for people.
    pub stderr: String,
    /// Whether it was asked once more, because another hook modified what it had seen.
    pub again: bool,
    /// How long it took.
    pub elapsed: Duration,
}

impl Step {
    /// How long it took, in milliseconds with three decimals.
    pub fn ms(&self) -> f64 {
        self.elapsed.as_micros() as f64 / 1000.0
    }
}
