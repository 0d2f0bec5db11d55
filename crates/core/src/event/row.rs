//! The columns of the [table of events](super::table).

use std::fmt;
use std::time::Duration;

use crate::Source;

/// All that hookgate knows about one kind of event.
#[derive(Debug)]
pub struct Row {
    /// hookgate's own name for it.
    pub name: &'static str,
    /// What a hook's matcher is tested against.
    pub matched_on: MatchedOn,
    /// How many seconds a hook may take, unless its contract or its declaration says otherwise.
    pub(super) seconds: u64,
    /// What a hook's failure does, unless its contract or its declaration says otherwise.
    pub(super) failure: FailureEffect,
    /// One for each kind of hook that has this event.
    pub contracts: &'static [Contract],
}

/// What a hook's matcher is tested against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatchedOn {
    /// Nothing: every hook gets every event.
    Nothing,
    /// The tool's name.
    Tool,
    /// The event's [cause](crate::Lifecycle::cause).
    Cause {
        /// The field of Claude Code's payload that holds it.
        field: &'static str,
        /// The cause to assume if the agent gives none.
        usual: &'static str,
    },
}

/// The terms for one kind of hook at one event: its names for the event, what it may do, and any
/// default time limit or failure policy of its own.
#[derive(Debug)]
pub struct Contract {
    /// The kind of hook.
    pub source: Source,
    /// What such hooks call the event, the usual name first.
    pub names: &'static [&'static str],
    /// What they may do, besides watching.
    pub powers: &'static [Power],
    seconds: Option<u64>,
    is_optional: bool,
}

/// Something that a hook may do about an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Power {
    /// Stop a call or a prompt.
    Block,
    /// Have the user confirm a call.
    Ask,
    /// Let a call skip the agent's permission prompt.
    Allow,
    /// Replace a call or a prompt.
    Modify,
    /// Keep a result from the model.
    Withhold,
    /// Tell the model what is wrong with a result, which it still gets.
    Object,
    /// Replace a result.
    Rewrite,
    /// Give the model some text.
    AddContext,
    /// Add to the system prompt.
    ChangeSystemPrompt,
    /// Send the agent back to work when it wants to stop, by giving it
    /// [feedback](crate::Effects::feedback).
    KeepGoing,
}

/// What happens to an event when one of its hooks fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureEffect {
    /// The call or the prompt is blocked.
    Blocks,
    /// The result is kept from the model.
    Withholds,
    /// No hook can grant the permission, so the user is asked.
    Asks,
    /// The user is told, and the other hooks decide.
    Skipped,
    /// Only the log tells of it.
    Logged,
}

impl Row {
    /// The contract of hooks from `source`, if their format has this event.
    pub fn contract(&self, source: Source) -> Option<&'static Contract> {
        self.contracts.iter().find(|contract| contract.source == source)
    }

    /// What hooks from `source` call this event, if their format has it.
    pub fn name_in(&self, source: Source) -> Option<&'static str> {
        self.contract(source)?.names.first().copied()
    }

    /// Whether any kind of hook has `power` at this event.
    pub fn grants(&self, power: Power) -> bool {
        self.contracts.iter().any(|contract| contract.powers.contains(&power))
    }

    /// How long a hook from `source` may take by default.
    pub fn timeout(&self, source: Source) -> Duration {
        let own = self.contract(source).and_then(|contract| contract.seconds);
        Duration::from_secs(own.unwrap_or(self.seconds))
    }

    /// What the failure of a hook from `source` does by default.
    pub fn failure(&self, source: Source) -> FailureEffect {
        match self.contract(source) {
            Some(Contract { is_optional: true, .. }) => FailureEffect::Skipped,
            _ => self.failure,
        }
    }
}

impl Contract {
    pub(super) const fn new(
        source: Source,
        names: &'static [&'static str],
        powers: &'static [Power],
    ) -> Self {
        Self { source, names, powers, seconds: None, is_optional: false }
    }

    /// This contract with a default time limit of its own.
    pub(super) const fn within(self, seconds: u64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// This contract for hooks that are skipped when they fail.
    pub(super) const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

impl fmt::Display for Power {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Block => "block",
            Self::Ask => "ask",
            Self::Allow => "allow",
            Self::Modify => "modify",
            Self::Withhold => "withhold",
            Self::Object => "object",
            Self::Rewrite => "rewrite",
            Self::AddContext => "add context",
            Self::ChangeSystemPrompt => "change the system prompt",
            Self::KeepGoing => "keep the agent going",
        })
    }
}

impl fmt::Display for FailureEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Blocks => "blocks",
            Self::Withholds => "withholds",
            Self::Asks => "asks the user",
            Self::Skipped => "is skipped",
            Self::Logged => "is logged",
        })
    }
}
