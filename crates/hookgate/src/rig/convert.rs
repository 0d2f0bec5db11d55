//! Converts between rig's lists of content parts and the prompts and results that hooks see. Hooks
//! do not see images, which stay as they are unless the whole result is withheld.

use rig_agent::core::effect::Outcome;
use rig_agent::core::error::{ErrorKind, ErrorReport};
use rig_agent::core::message::{Message, ToolResultContent, UserContent};
use rig_agent::core::tool::{ToolExecutionError, ToolOutput, ToolResult as RigResult};
use serde_json::Value;

use crate::{Prompt, ToolResult};

/// The text of a user's message.
pub fn prompt(parts: &[UserContent]) -> Prompt {
    let texts = parts.iter().filter_map(|part| match part {
        UserContent::Text(text) => Some(text.text()),
        _ => None,
    });
    Prompt::new(texts.collect::<Vec<_>>().join("\n"))
}

/// A user's message with the text of `new`, and with `added` after it.
pub fn message(parts: &[UserContent], new: Prompt, added: Vec<String>) -> Message {
    let mut content = parts.to_vec();
    if new.text != prompt(parts).text {
        content.retain(|part| !matches!(part, UserContent::Text(_)));
        content.push(UserContent::text(new.text));
    }
    content.extend(added.into_iter().map(UserContent::text));
    Message::User { content }
}

/// The result that the model would get for a call that was let through.
pub fn outcome(outcome: &Result<Outcome, ErrorReport>) -> Option<RigResult> {
    use ErrorKind::{BusClosed, Cancelled, Denied, Divergence, HandlerUnavailable};
    match outcome {
        Ok(Outcome::ToolResult { result }) => Some(result.clone()),
        Ok(_) => None,
        Err(report) => match report.kind {
            // With these the tool did not run, or the whole run ends.
            BusClosed | Cancelled | Denied | Divergence | HandlerUnavailable => None,
            _ => Some(RigResult::failed(report.clone().into())),
        },
    }
}

/// A tool's result: as JSON if that is all there is, and else as one text.
pub fn result(result: &RigResult) -> ToolResult {
    let texts = result.output().as_content().iter().filter_map(|part| {
        part.as_text().map(String::from).or_else(|| part.as_json().map(Value::to_string))
    });
    let json = result.output().as_json().cloned();
    let output = json.unwrap_or_else(|| texts.collect::<Vec<_>>().join("\n").into());
    ToolResult { is_error: !result.is_success(), ..ToolResult::new(output) }
}

/// What takes the place of a result that was blocked.
pub fn withheld(reason: String) -> RigResult {
    let error = ToolExecutionError::other("a hook rejected the result");
    RigResult::failed(error).with_output(ToolOutput::text(reason))
}

/// `old` with the output and the status of `new`.
pub fn rewritten(old: RigResult, new: ToolResult) -> RigResult {
    let mut parts = old.output().as_content().to_vec();
    parts.retain(|part| matches!(part, ToolResultContent::Image(_)));
    parts.push(match new.output {
        Value::String(text) => ToolResultContent::text(text),
        other => ToolResultContent::json(other),
    });
    let status = match (old.is_success(), new.is_error) {
        (true, true) => withheld(String::new()),
        (false, false) => RigResult::success(ToolOutput::text("")),
        _ => old,
    };
    with_parts(status, parts)
}

/// `result` with `added` after its output.
pub fn extended(result: RigResult, added: Vec<String>) -> RigResult {
    let mut parts = result.output().as_content().to_vec();
    parts.extend(added.into_iter().map(ToolResultContent::text));
    with_parts(result, parts)
}

fn with_parts(result: RigResult, parts: Vec<ToolResultContent>) -> RigResult {
    result.with_output(ToolOutput::content(parts).unwrap_or_else(|_| ToolOutput::text("")))
}
