//! What a Claude-format hook answers.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::exit::{Finished, Status, find_reply};
use crate::json::Object;
use crate::{ClaudeOnly, Failure, Ruling};

/// The keys that tell a reply from any other JSON that a hook prints.
const KEYS: [&str; 7] = [
    "hookSpecificOutput",
    "decision",
    "continue",
    "systemMessage",
    "additionalContext",
    "permissionDecision",
    "suppressOutput",
];

/// A reply, under Claude Code's own field names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// `false` ends the turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#continue: Option<bool>,
    /// Why it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_reason: Option<String>,
    /// `block`, or the older `approve`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// Why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// `permissionDecision` at the top level, where other agents read it. A hook that is written
    /// for several agents may give it along with `decision`.
    #[serde(skip_serializing)]
    pub permission_decision: Option<String>,
    /// Why.
    #[serde(skip_serializing)]
    pub permission_decision_reason: Option<String>,
    /// A message for the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_message: Option<String>,
    /// Text for the model. It belongs in `hookSpecificOutput`, but hooks often put it here.
    #[serde(skip_serializing)]
    pub additional_context: Option<String>,
    /// The part that depends on the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook_specific_output: Option<Specific>,
}

/// The part of a [`Reply`] that depends on the event.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Specific {
    /// The event that is answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook_event_name: Option<String>,
    /// `allow`, `deny`, `ask` or `defer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision: Option<String>,
    /// Why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision_reason: Option<String>,
    /// The arguments to run the tool with instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Object>,
    /// The result to show the model instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_tool_output: Option<Value>,
    /// The older name of `updatedToolOutput`.
    #[serde(rename = "updatedMCPToolOutput", skip_serializing)]
    pub updated_mcp_tool_output: Option<Value>,
    /// Text for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    /// The answer to a permission request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Permission>,
    /// What only Claude Code can carry out.
    #[serde(flatten)]
    pub claude_only: ClaudeOnly,
}

/// The answer to a permission request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Permission {
    /// `allow` or `deny`.
    pub behavior: String,
    /// With `allow`, the arguments to run the tool with instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<Object>,
    /// With `allow`, permission rules to add.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub updated_permissions: Vec<Value>,
    /// With `deny`, the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// With `deny`, whether the turn ends too.
    #[serde(skip_serializing_if = "Not::not")]
    pub interrupt: bool,
}

impl Reply {
    /// The reply that a command's exit code and output amount to.
    pub(super) fn read(finished: &Finished, text_is_context: bool) -> Result<Self, Failure> {
        let lenient = |text| find_reply(text, &KEYS).ok()?.and_then(|reply| Self::new(reply).ok());
        match finished.status {
            Status::Success => match finished.reply(&KEYS)? {
                Some(reply) => Self::new(reply),
                None => {
                    let context = text_is_context.then(|| finished.stdout.trim().to_owned());
                    Ok(Self { additional_context: context, ..Self::default() })
                }
            },
            Status::Block => {
                let reply = lenient(&finished.stderr).or_else(|| {
                    lenient(&finished.stdout).filter(|_| finished.stderr.trim().is_empty())
                });
                let reason = reply.as_ref().and_then(|reply| {
                    let specific = reply.hook_specific_output.as_ref();
                    (specific.and_then(|specific| specific.permission_decision_reason.as_deref()))
                        .or(reply.general_reason())
                        .or(reply.system_message.as_deref())
                });
                let reason = Some(reason.unwrap_or(finished.message()).into());
                Ok(Self { decision: Some("block".into()), reason, ..Self::default() })
            }
            // Claude Code honours a reply whatever the exit code.
            Status::Other(_) => lenient(&finished.stdout).ok_or_else(|| finished.soft_error()),
        }
    }

    /// Whether it stops or changes something. Such a reply stands even if its command exits with an
    /// error. Any other is then a soft error, so that an error never approves a call.
    pub(super) fn intervenes(&self) -> bool {
        let changes = |it: &Specific| {
            it.updated_input.is_some()
                || it.updated_tool_output.is_some()
                || it.updated_mcp_tool_output.is_some()
                || it.decision.as_ref().is_some_and(|decision| decision.behavior == "deny")
        };
        self.r#continue == Some(false)
            || self.ruling().is_ok_and(|ruling| ruling.reason().is_some())
            || self.hook_specific_output.as_ref().is_some_and(changes)
    }

    fn new(reply: Object) -> Result<Self, Failure> {
        serde_json::from_value(reply.into())
            .map_err(|error| Failure::new(format!("its reply is not valid: {error}")))
    }

    fn general_reason(&self) -> Option<&str> {
        self.reason.as_deref().or(self.permission_decision_reason.as_deref())
    }

    /// The strictest of the reply's decisions.
    pub(super) fn ruling(&self) -> Result<Ruling, Failure> {
        let read = |decision: Option<&str>, reason: Option<&str>| {
            let reason = reason.or(self.general_reason()).filter(|text| !text.trim().is_empty());
            let reason = |default: &str| reason.unwrap_or(default).to_owned();
            match decision.unwrap_or_default().to_lowercase().as_str() {
                "" | "continue" => Ok(Ruling::Pass),
                "defer" => Ok(Ruling::Ask(reason("A hook has put this call off for the user."))),
                "allow" | "approve" => Ok(Ruling::Allow),
                "ask" => Ok(Ruling::Ask(reason("A hook asks for confirmation."))),
                "deny" | "block" => Ok(Ruling::Block(reason("Blocked by a hook."))),
                other => Err(Failure::new(format!(
                    "its decision `{other}` is none of `allow`, `deny`, `ask` and `block`"
                ))),
            }
        };
        let general = read(self.decision.as_deref(), None)?
            .or_stronger(read(self.permission_decision.as_deref(), None)?);
        let Some(specific) = &self.hook_specific_output else { return Ok(general) };
        let (decision, reason) =
            (&specific.permission_decision, &specific.permission_decision_reason);
        Ok(read(decision.as_deref(), reason.as_deref())?.or_stronger(general))
    }
}
