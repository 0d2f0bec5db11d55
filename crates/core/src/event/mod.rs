//! The events that hooks see, and the context in which they happen.

mod analyzer;
mod row;
mod table;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use analyzer::Analyzer;
pub use row::{Contract, FailureEffect, MatchedOn, Power, Row};
pub(crate) use table::Class;
pub use table::{EventKind, Moment};

use crate::json::Object;
use crate::{Source, ToolCall, ToolResult};

/// One thing that happened in an agent.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A tool is about to run.
    PreToolUse(ToolCall),
    /// A tool has run, and the model has not seen its result yet.
    PostToolUse(ToolCall, ToolResult),
    /// The user's prompt is about to be sent.
    UserPromptSubmit(Prompt),
    /// The agent is about to ask the user whether a tool may run.
    PermissionRequest(ToolCall),
    /// Something that hooks can only observe.
    Lifecycle(Lifecycle),
}

impl Event {
    /// Which kind of event this is.
    pub fn kind(&self) -> EventKind {
        EventRef::from(self).kind()
    }

    /// The tool call, if the event is about one.
    pub fn call(&self) -> Option<&ToolCall> {
        EventRef::from(self).call()
    }
}

/// An [`Event`] whose parts are borrowed, so that a large result is never copied to make one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum EventRef<'a> {
    /// See [`Event::PreToolUse`].
    PreToolUse(&'a ToolCall),
    /// See [`Event::PostToolUse`].
    PostToolUse(&'a ToolCall, &'a ToolResult),
    /// See [`Event::UserPromptSubmit`].
    UserPromptSubmit(&'a Prompt),
    /// See [`Event::PermissionRequest`].
    PermissionRequest(&'a ToolCall),
    /// See [`Event::Lifecycle`].
    Lifecycle(&'a Lifecycle),
}

impl<'a> From<&'a Event> for EventRef<'a> {
    fn from(event: &'a Event) -> Self {
        match event {
            Event::PreToolUse(call) => Self::PreToolUse(call),
            Event::PostToolUse(call, result) => Self::PostToolUse(call, result),
            Event::UserPromptSubmit(prompt) => Self::UserPromptSubmit(prompt),
            Event::PermissionRequest(call) => Self::PermissionRequest(call),
            Event::Lifecycle(event) => Self::Lifecycle(event),
        }
    }
}

impl<'a> EventRef<'a> {
    /// Which kind of event this is.
    pub fn kind(self) -> EventKind {
        match self {
            Self::PreToolUse(_) => EventKind::PreToolUse,
            Self::PostToolUse(..) => EventKind::PostToolUse,
            Self::UserPromptSubmit(_) => EventKind::UserPromptSubmit,
            Self::PermissionRequest(_) => EventKind::PermissionRequest,
            Self::Lifecycle(lifecycle) => lifecycle.moment.into(),
        }
    }

    /// The tool call, if the event is about one.
    pub fn call(self) -> Option<&'a ToolCall> {
        match self {
            Self::PreToolUse(call) | Self::PostToolUse(call, _) | Self::PermissionRequest(call) => {
                Some(call)
            }
            Self::UserPromptSubmit(_) | Self::Lifecycle(_) => None,
        }
    }
}

impl EventKind {
    /// hookgate's own name for the event.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The events that hooks from `source` can use, as pairs of name and kind. An event with
    /// several names in that format appears once for each.
    pub fn named_in(source: Source) -> impl Iterator<Item = (&'static str, Self)> + Clone {
        Self::ALL.iter().flat_map(move |&kind| {
            let names = kind.row().contract(source).map_or(&[][..], |contract| contract.names);
            names.iter().map(move |&name| (name, kind))
        })
    }

    /// The moment, if hooks can only observe this event.
    pub fn moment(self) -> Option<Moment> {
        match self.class() {
            Class::Observed(moment) => Some(moment),
            _ => None,
        }
    }

    /// Whether hooks can block this event.
    pub fn intercepts(self) -> bool {
        self.moment().is_none()
    }

    /// Whether a failure stops the event. At a permission request it does not: the user is asked.
    pub fn fails_closed(self) -> bool {
        matches!(self.row().failure, FailureEffect::Blocks | FailureEffect::Withholds)
    }

    /// Whether the event is about a tool call.
    pub fn has_tool(self) -> bool {
        self.row().matched_on == MatchedOn::Tool
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Moment {
    /// The field of Claude Code's payload that holds this event's cause, if it has one.
    pub fn cause_field(self) -> Option<&'static str> {
        match EventKind::from(self).row().matched_on {
            MatchedOn::Cause { field, .. } => Some(field),
            MatchedOn::Nothing | MatchedOn::Tool => None,
        }
    }
}

/// An observed event.
#[derive(Debug, Clone, PartialEq)]
pub struct Lifecycle {
    /// Which one.
    pub moment: Moment,
    /// What matchers test, in Claude Code's words: why it happened (`resume`, `manual`), the type
    /// of a subagent or a notification, or the kind of an error.
    pub cause: Option<String>,
    /// At a stop, the model's last message.
    pub last_message: Option<String>,
    /// At a stop, whether a hook has already sent the agent back to work (`stop_hook_active`).
    pub continued: bool,
}

impl From<Moment> for Lifecycle {
    fn from(moment: Moment) -> Self {
        Self { moment, cause: None, last_message: None, continued: false }
    }
}

impl Lifecycle {
    /// The cause, or the usual one where the agent gave none.
    pub fn cause(&self) -> &str {
        self.cause.as_deref().unwrap_or(match EventKind::from(self.moment).row().matched_on {
            MatchedOn::Cause { usual, .. } => usual,
            MatchedOn::Nothing | MatchedOn::Tool => "completed",
        })
    }
}

/// What is about to be sent to the model.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prompt {
    /// What the user wrote.
    pub text: String,
    /// The parts of the system prompt. Empty where the agent does not reveal it.
    pub system: Vec<String>,
}

impl Prompt {
    /// A prompt whose system prompt is not known.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), system: Vec::new() }
    }
}

/// Where and for whom an event happens.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// The agent's name, such as `claude`.
    pub agent: String,
    /// The agent's id for its session. Empty outside of one.
    pub session: String,
    /// The agent's fixed project folder.
    pub project: PathBuf,
    /// The folder that the agent's tools work in now.
    pub cwd: PathBuf,
    /// The user's home folder.
    pub home: PathBuf,
    /// The payload's other fields, such as `transcript_path`, under Claude Code's names.
    pub extra: Object,
    /// When the whole chain must have answered.
    pub deadline: Option<Instant>,
    /// Whether a notice given now would reach nobody, so that it has to wait for a later event.
    pub cannot_deliver_notices: bool,
    /// Whether the agent has no way to ask the user to confirm a call.
    pub cannot_ask: bool,
    /// Whether the agent shows the model a tool's output as it is, whatever hooks make of it.
    pub cannot_replace_output: bool,
    /// Where [`Context::analysis`] keeps its result.
    #[doc(hidden)]
    pub analyzer: Analyzer,
}

impl Context {
    /// The folder that `call` works in.
    pub fn cwd_of(&self, call: &ToolCall) -> PathBuf {
        call.cwd().map_or_else(|| self.cwd.clone(), |dir| self.resolve(dir))
    }

    /// The absolute form of a path in a tool call, with `~`, `.` and `..` folded away.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let path = Path::new(path);
        crate::path::fold(&match path.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => self.cwd.join(path),
        })
    }
}
