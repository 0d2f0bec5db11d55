//! What some agents let a hook do and others do not. Every agent can block a call and a prompt.

use hookgate_core::EventKind;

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
    /// Change a result's `details` and `isError`.
    ChangeDetails,
    /// Object to a result in so many words, and keep it.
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
}
