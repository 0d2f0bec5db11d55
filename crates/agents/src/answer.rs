//! What an adapter has to say to its agent: a fitted verdict, with its texts joined.

use hookgate_core::format::claude::{Permission, Reply, Specific};
use hookgate_core::text::inert_prose;
use hookgate_core::{ClaudeOnly, EventKind, Ruling, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::{Trigger, output};

/// The parts of a reply, before an adapter puts them into its agent's format. It holds only what
/// that agent can carry out.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Answer {
    pub ruling: Ruling,
    /// The call to make instead.
    pub call: Option<ToolCall>,
    /// The result to show instead. After a block, it holds the reason.
    pub result: Option<ToolResult>,
    /// The prompt to send instead.
    pub prompt: Option<String>,
    /// Text for the model.
    pub context: Option<String>,
    /// Text for the user.
    pub message: Option<String>,
    /// An objection to a result, or a reason to keep going at a stop.
    pub feedback: Option<String>,
    /// Why the turn ends.
    pub end_turn: Option<String>,
    pub claude_only: ClaudeOnly,
}

impl Answer {
    /// A block by hookgate itself, which knows nothing of the event's data.
    pub fn refusal(trigger: &Trigger, reason: &str) -> Self {
        let after_tool = trigger.kind() == EventKind::PostToolUse;
        let result = after_tool.then(|| ToolResult::error(reason));
        Self { ruling: Ruling::Block(reason.into()), result, ..Self::default() }
    }

    /// Why it blocks, or else its feedback.
    pub fn objection(&mut self) -> Option<String> {
        match &self.ruling {
            Ruling::Block(reason) => Some(reason.clone()),
            _ => self.feedback.take(),
        }
    }

    /// The ruling as the permission decision that most agents expect before a tool, such as `deny`.
    pub fn permission(&self) -> Option<&'static str> {
        match self.ruling {
            Ruling::Pass => None,
            Ruling::Allow => Some("allow"),
            Ruling::Ask(_) if self.claude_only.defer => Some("defer"),
            Ruling::Ask(_) => Some("ask"),
            Ruling::Block(_) => Some("deny"),
        }
    }

    /// The new result as text.
    pub fn take_output(&mut self) -> Option<String> {
        self.result.take().map(output::as_text)
    }

    /// The new result and the context, for an agent that takes them only as the text of an error.
    /// That text is never empty, which would count as no error.
    pub fn take_output_as_error(&mut self) -> Option<String> {
        let mut text = self.take_output()?;
        text.push_str(match self.ruling {
            Ruling::Block(_) => "\n[hookgate: the tool did run. Its output is withheld.]",
            _ => "\n[hookgate: the tool did run. This is its output, as a hook rewrote it.]",
        });
        text.extend(self.context.take().map(|context| format!("\n\n{context}")));
        Some(text)
    }

    /// The answer to a permission request. With none, the agent asks the user.
    fn take_decision(&mut self) -> Option<Permission> {
        match &self.ruling {
            Ruling::Allow => Some(Permission {
                behavior: "allow".into(),
                updated_input: self.call.take().map(|call| call.input),
                updated_permissions: std::mem::take(&mut self.claude_only.updated_permissions),
                ..Permission::default()
            }),
            Ruling::Block(reason) => Some(Permission {
                behavior: "deny".into(),
                message: Some(reason.clone()),
                interrupt: self.end_turn.take().is_some(),
                ..Permission::default()
            }),
            Ruling::Pass | Ruling::Ask(_) => None,
        }
    }

    /// The reply in Claude Code's shape, which several agents share, without any new result.
    pub fn into_reply(mut self, trigger: &Trigger) -> Reply {
        let mut specific =
            Specific { additional_context: self.context.take(), ..Specific::default() };
        let mut reply = Reply::default();
        if trigger.kind() == EventKind::PreToolUse {
            specific.permission_decision = self.permission().map(String::from);
            specific.permission_decision_reason = self.ruling.reason().map(String::from);
            specific.updated_input = self.call.map(|call| call.input);
        } else if trigger.kind() == EventKind::PermissionRequest {
            specific.decision = self.take_decision();
        } else if let Some(reason) = self.objection() {
            (reply.decision, reply.reason) = (Some("block".into()), Some(reason));
        }
        specific.claude_only = ClaudeOnly { updated_permissions: Vec::new(), ..self.claude_only };
        Reply {
            r#continue: self.end_turn.is_some().then_some(false),
            stop_reason: self.end_turn,
            system_message: self.message,
            hook_specific_output: (specific != Specific::default())
                .then(|| Specific { hook_event_name: Some(trigger.name.into()), ..specific }),
            ..reply
        }
    }
}

/// An object of those fields that have a value, or nothing if none has.
pub(crate) fn fields<const N: usize>(fields: [(&str, Option<Value>); N]) -> Option<Value> {
    let present = fields.into_iter().filter_map(|(key, value)| Some((key, value?)));
    Some(present.collect()).filter(|object| *object != json!({}))
}

/// A reply as JSON, or nothing if it says nothing.
pub(crate) fn written(reply: Reply) -> Option<Value> {
    (reply != Reply::default()).then(|| json!(reply))
}

pub(crate) fn joined(texts: Vec<String>) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// `text` without control characters, since agents print reasons and messages to a terminal.
pub(crate) fn shown(text: &str) -> String {
    inert_prose(&text.replace("\r\n", "\n")).to_string()
}
