//! The table of events. All that hookgate knows about a kind of event is in its row.
//!
//! Configs, the hook formats, default time limits, `hookgate list --contracts` and the manual's
//! table all read it. To add an event that hooks observe, add a row here, and one to each adapter
//! whose agent has the event.

use serde::{Deserialize, Serialize};

use super::row::FailureEffect::*;
use super::row::MatchedOn::{Cause, Nothing, Tool};
use super::row::Power::*;
use super::row::{Contract, Row};
use crate::Source::{Ai4j, Builtin, Claude, Module, Plugin};

/// Declares [`EventKind`], [`Moment`] and each event's [`Row`] from one list.
macro_rules! events {
    (
        intercepted { $($(#[$intercepted_doc:meta])+ $intercepted:ident: $intercepted_row:expr,)+ }
        observed { $($(#[$observed_doc:meta])+ $observed:ident: $observed_row:expr,)+ }
    ) => {
        /// A kind of event, without its data.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum EventKind {
            $($(#[$intercepted_doc])+ $intercepted,)+
            $($(#[$observed_doc])+ $observed,)+
        }

        /// The events that hooks can only observe.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Moment {
            $($(#[$observed_doc])+ $observed,)+
        }

        /// An [`EventKind`] with all observed events folded into one variant. A `match` on it must
        /// name each intercepted event, so adding one is a compile error until it is handled.
        pub(crate) enum Class {
            $($intercepted,)+
            Observed(Moment),
        }

        impl EventKind {
            /// Every event, the intercepted ones first.
            pub const ALL: &[Self] = &[$(Self::$intercepted,)+ $(Self::$observed,)+];

            /// Its row in the table of events.
            pub fn row(self) -> &'static Row {
                match self {
                    $(Self::$intercepted => const { &$intercepted_row },)+
                    $(Self::$observed => const { &$observed_row },)+
                }
            }

            pub(crate) fn class(self) -> Class {
                match self {
                    $(Self::$intercepted => Class::$intercepted,)+
                    $(Self::$observed => Class::Observed(Moment::$observed),)+
                }
            }
        }

        impl Moment {
            /// Every observed event.
            pub const ALL: &[Self] = &[$(Self::$observed,)+];
        }

        impl From<Moment> for EventKind {
            fn from(moment: Moment) -> Self {
                match moment {
                    $(Moment::$observed => Self::$observed,)+
                }
            }
        }
    };
}

/// A plugin's time limit in seconds. It is short, as the sandbox leaves it nothing to wait for.
const SANDBOX: u64 = 10;
/// Claude Code's time limit for a hook, in seconds. Hooks in its format expect that much.
const CLAUDE: u64 = 600;

events! {
    intercepted {
        /// A tool is about to run.
        PreToolUse: Row {
            name: "pre_tool_use",
            matched_on: Tool,
            seconds: 600,
            failure: Blocks,
            contracts: &[
                Contract::new(Claude, &["PreToolUse"], &[Block, Ask, Allow, Modify, AddContext]),
                Contract::new(Ai4j, &["preToolUse"], &[Block, Modify]),
                Contract::new(Module, &["tool_call"], &[Block, Ask, Modify, AddContext]),
                Contract::new(Plugin, &["tool_call"], &[Block, Ask, Modify]).within(SANDBOX),
                Contract::new(Builtin, &[], &[Block, Ask]),
            ],
        },
        /// A tool has run, and the model has not seen its result yet.
        PostToolUse: Row {
            name: "post_tool_use",
            matched_on: Tool,
            seconds: 600,
            failure: Withholds,
            contracts: &[
                Contract::new(Claude, &["PostToolUse", "PostToolUseFailure"], &[Object, Rewrite, AddContext]),
                Contract::new(Ai4j, &["postToolUse"], &[Withhold]),
                Contract::new(Module, &["tool_result"], &[Withhold, Rewrite, AddContext]).within(30).optional(),
                Contract::new(Plugin, &["tool_result"], &[Rewrite]).within(SANDBOX).optional(),
                Contract::new(Builtin, &[], &[Rewrite]),
            ],
        },
        /// The user's prompt is about to be sent.
        UserPromptSubmit: Row {
            name: "user_prompt_submit",
            matched_on: Nothing,
            seconds: 600,
            failure: Blocks,
            contracts: &[
                Contract::new(Claude, &["UserPromptSubmit"], &[Block, AddContext]),
                Contract::new(Ai4j, &["userPromptSubmit"], &[Block, Modify]),
                Contract::new(Module, &["before_agent_start"], &[Block, Modify, AddContext, ChangeSystemPrompt]).within(30).optional(),
            ],
        },
        /// The agent is about to ask the user whether a tool may run.
        PermissionRequest: Row {
            name: "permission_request",
            matched_on: Tool,
            seconds: 600,
            failure: Asks,
            contracts: &[
                Contract::new(Claude, &["PermissionRequest"], &[Block, Allow, Modify]),
                Contract::new(Module, &["permission_request"], &[]).within(30).optional(),
            ],
        },
    }
    observed {
        /// The agent's loop has ended: once for each prompt, however many tools it called.
        Stop: Row {
            name: "stop",
            matched_on: Nothing,
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["Stop"], &[KeepGoing]).within(CLAUDE),
                Contract::new(Ai4j, &["stop"], &[]),
                Contract::new(Module, &["agent_end"], &[]),
            ],
        },
        /// The conversation is about to be compacted.
        PreCompact: Row {
            name: "pre_compact",
            matched_on: Cause { field: "trigger", usual: "auto" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["PreCompact"], &[]).within(CLAUDE),
                Contract::new(Ai4j, &["preCompact"], &[]),
                Contract::new(Module, &["session_before_compact"], &[]),
            ],
        },
        /// A session has begun.
        SessionStart: Row {
            name: "session_start",
            matched_on: Cause { field: "source", usual: "startup" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["SessionStart"], &[AddContext]).within(CLAUDE),
                Contract::new(Ai4j, &["sessionStart"], &[]),
                Contract::new(Module, &["session_start"], &[]),
                Contract::new(Plugin, &["session_start"], &[]).within(SANDBOX),
            ],
        },
        /// A session is ending.
        SessionShutdown: Row {
            name: "session_shutdown",
            matched_on: Cause { field: "reason", usual: "other" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["SessionEnd"], &[]),
                Contract::new(Ai4j, &["sessionEnd"], &[]),
                Contract::new(Module, &["session_shutdown"], &[]),
                Contract::new(Plugin, &["session_shutdown"], &[]).within(SANDBOX),
            ],
        },
        /// The conversation has been compacted.
        PostCompact: Row {
            name: "post_compact",
            matched_on: Cause { field: "trigger", usual: "auto" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["PostCompact"], &[]).within(CLAUDE),
                Contract::new(Module, &["session_compact"], &[]),
            ],
        },
        /// The agent's loop has ended with an error, such as a rate limit, in place of a stop.
        StopFailure: Row {
            name: "stop_failure",
            matched_on: Cause { field: "error", usual: "unknown" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["StopFailure"], &[]).within(CLAUDE),
                Contract::new(Module, &["stop_failure"], &[]),
            ],
        },
        /// A subagent is starting.
        SubagentStart: Row {
            name: "subagent_start",
            matched_on: Cause { field: "agent_type", usual: "general-purpose" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["SubagentStart"], &[AddContext]).within(CLAUDE),
                Contract::new(Module, &["subagent_start"], &[]),
            ],
        },
        /// A subagent's loop has ended.
        SubagentStop: Row {
            name: "subagent_stop",
            matched_on: Cause { field: "agent_type", usual: "general-purpose" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["SubagentStop"], &[KeepGoing]).within(CLAUDE),
                Contract::new(Module, &["subagent_stop"], &[]),
            ],
        },
        /// The agent wants the user's attention.
        Notification: Row {
            name: "notification",
            matched_on: Cause { field: "notification_type", usual: "idle_prompt" },
            seconds: 30,
            failure: Logged,
            contracts: &[
                Contract::new(Claude, &["Notification"], &[]).within(CLAUDE),
                Contract::new(Module, &["notification"], &[]),
            ],
        },
        /// The agent's loop is starting. The chain fires this once a prompt has passed its hooks.
        AgentStart: Row {
            name: "agent_start",
            matched_on: Nothing,
            seconds: 30,
            failure: Logged,
            contracts: &[Contract::new(Module, &["agent_start"], &[])],
        },
        /// The model is about to be asked for its next step.
        TurnStart: Row {
            name: "turn_start",
            matched_on: Nothing,
            seconds: 30,
            failure: Logged,
            contracts: &[Contract::new(Module, &["turn_start"], &[])],
        },
        /// One step of the model has ended, and the tools that it called have run.
        TurnEnd: Row {
            name: "turn_end",
            matched_on: Nothing,
            seconds: 30,
            failure: Logged,
            contracts: &[Contract::new(Module, &["turn_end"], &[])],
        },
    }
}
