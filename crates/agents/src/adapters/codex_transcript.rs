//! Whether Codex asks for a permission in order to leave its sandbox.
//!
//! The payload of such a request looks like any other. But Codex has already written the model's
//! call, with all of its arguments, to the session's transcript.

use hookgate_core::ToolCall;
use serde_json::Value;

/// The arguments of `exec_command` that ask for nothing beyond the sandbox.
const PLAIN_ARGUMENTS: [&str; 7] =
    ["cmd", "workdir", "shell", "login", "tty", "yield_time_ms", "max_output_tokens"];

/// Whether the transcript shows that granting `call` cannot let it out of the sandbox. False if the
/// transcript is unclear.
pub(super) fn stays_in_sandbox(call: &ToolCall, transcript: &str) -> bool {
    let entries = transcript.lines().rev().filter_map(|line| line.parse::<Value>().ok());
    let mut is_asked_plainly = Vec::new();
    for entry in entries {
        let fields = &entry["payload"];
        if entry["type"] == "turn_context" {
            let has_no_sandbox = fields["sandbox_policy"]["type"] == "danger-full-access";
            // Under other policies, a command that fails in the sandbox is tried again outside it.
            let is_plain = fields["approval_policy"] == "on-request"
                && !call.input.contains_key("description")
                && !is_asked_plainly.is_empty()
                && !is_asked_plainly.contains(&false);
            return has_no_sandbox || is_plain;
        }
        match (fields["type"].as_str(), fields["arguments"].as_str().map(str::parse::<Value>)) {
            (Some("function_call"), Some(Ok(Value::Object(arguments))))
                if arguments.get("cmd").and_then(Value::as_str) == call.command()
                    && call.command().is_some() =>
            {
                is_asked_plainly
                    .push(arguments.keys().all(|key| PLAIN_ARGUMENTS.contains(&&**key)));
            }
            // In code mode the call is somewhere in a script, with arguments that we cannot see.
            (Some("custom_tool_call"), _) if fields["name"] == "exec" => {
                is_asked_plainly.push(false)
            }
            _ => {}
        }
    }
    false
}
