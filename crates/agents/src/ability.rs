//! What some agents let a hook do and others do not. Every agent can block a call and a prompt.

use hookgate_core::EventKind;
use hookgate_core::event::Power;

/// One thing that an agent's own hooks can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ability {
    /// Ask the user before a call.
    Ask,
    /// Let a call skip the agent's permission prompt.
    Allow,
    /// Rewrite a call's `command`.
    RewriteCommand,
    /// Rewrite its other arguments.
    RewriteArguments,
    /// Replace the output of a tool.
    ReplaceOutput,
    /// Replace the output of a tool that the agent reports with an event for failures.
    ReplaceFailure,
    /// Replace the output of a tool of an MCP server.
    ReplaceMcpOutput,
    /// Replace the output of an MCP server's tool when it fails.
    ReplaceMcpFailure,
    /// Change a result's `details` and `isError`.
    ChangeDetails,
    /// Send the model a hook's objection to a result, and keep the result as it is.
    Feedback,
    /// Rewrite a prompt.
    RewritePrompt,
    /// Give the model text at this event.
    Context(EventKind),
    /// Show the user a message, in every mode of the agent.
    Message,
    /// Keep the agent going at a stop.
    KeepGoing,
    /// End the turn.
    EndTurn,
    /// Have an `allow` rule answer its permission request. Claude Code lacks this on purpose: there
    /// a rule approves before the tool, where the user's own ask rules still win.
    GrantByRule,
    /// Rewrite a call while granting its permission request.
    RewriteOnGrant,
    /// Carry out [the parts of a reply](hookgate_core::ClaudeOnly) that only Claude Code has.
    ClaudeOnlyFields,
    /// Keep the call from running until the hook answers, even if the hook times out.
    BlockWhenLate,
}

impl Ability {
    /// What an agent needs to carry out `power` at `event` just as the hook meant it. `None` if
    /// every agent can.
    pub fn needed_for(power: Power, event: EventKind) -> Option<Self> {
        match power {
            Power::Block | Power::ChangeSystemPrompt => None,
            Power::Ask => Some(Self::Ask),
            Power::Allow if event == EventKind::PermissionRequest => None,
            Power::Allow => Some(Self::Allow),
            Power::Modify if event == EventKind::PermissionRequest => Some(Self::RewriteOnGrant),
            Power::Modify if event.has_tool() => Some(Self::RewriteArguments),
            Power::Modify => Some(Self::RewritePrompt),
            Power::Withhold | Power::Rewrite => Some(Self::ReplaceFailure),
            Power::Object => Some(Self::Feedback),
            Power::AddContext => Some(Self::Context(event)),
            Power::KeepGoing => Some(Self::KeepGoing),
        }
    }
}
