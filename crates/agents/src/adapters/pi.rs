//! pi, through the extension in `pi.js`. A payload is pi's event object.

use hookgate_core::EventKind::{self, *};
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::vocabulary::Field::*;
use hookgate_core::vocabulary::Form::Seconds;
use hookgate_core::{Event, Tool, ToolResult, Vocabulary};
use serde_json::Value;

use super::plugin::encode;
use crate::Ability::*;
use crate::agent::{Folder, HOUR, Project, Settings};
use crate::payload::{Decoded, Payload, take};
use crate::setup::Registration;
use crate::{Agent, Trigger};

pub static AGENT: Agent = Agent {
    name: "pi",
    title: "pi",
    verified: true,
    triggers: &[
        Trigger::new("tool_call", PreToolUse),
        Trigger::new("tool_result", PostToolUse),
        Trigger::new("input", UserPromptSubmit),
        Trigger::new("agent_end", Stop),
        Trigger::new("session_before_compact", PreCompact),
        Trigger::new("session_start", SessionStart),
        Trigger::new("session_shutdown", SessionShutdown),
        Trigger::new("session_compact", PostCompact),
        Trigger::new("turn_start", TurnStart),
        Trigger::new("turn_end", TurnEnd),
    ],
    abilities: &[
        Ask,
        RewriteCommand,
        RewriteArguments,
        ReplaceOutput,
        ReplaceFailure,
        ReplaceMcpOutput,
        ReplaceMcpFailure,
        ChangeDetails,
        RewritePrompt,
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Message,
        KeepGoing,
        EndTurn,
        BlockWhenLate,
    ],
    hook_timeout: HOUR,
    shutdown_wait: None,
    context_limit: None,
    output_limit: None,
    folder: Folder { usual: ".pi/agent", moved_by: Some(("PI_CODING_AGENT_DIR", "")) },
    file: "extensions/hookgate.ts",
    registration: Registration::Plugin(include_str!("pi.js")),
    settings: Settings {
        user: &["settings.json"],
        project: &[".pi/settings.json"],
        switches: &[Switch { key: "extensions", off: Off::WhenListed }],
        arguments: &["--no-extensions|-ne"],
        ..Settings::NONE
    },
    managed: None,
    project: Project::Process,
    claims: None,
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: None,
    encode,
};

#[rustfmt::skip]
static VOCABULARY: Vocabulary = Vocabulary {
    name: "pi",
    tools: &[
        Tool::Shell.named("bash", &[Command.named("command"), Timeout.named("timeout").written_as(Seconds)]),
        Tool::Read.named("read", &[Path.named("path")]),
        Tool::Write.named("write", &[Path.named("path"), Content.named("content")]),
        Tool::Edit.named("edit", &[Path.named("path"), Edits.named("edits"), OldText.named("oldText"), NewText.named("newText")]),
        Tool::Glob.named("find", &[Pattern.named("pattern"), Path.named("path")]),
        Tool::Grep.named("grep", &[Pattern.named("pattern"), Path.named("path"), Include.named("glob")]),
    ],
};

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.rename(&[
        ("toolName", "tool_name"),
        ("toolCallId", "tool_use_id"),
        ("input", "tool_input"),
        ("content", "tool_response"),
        ("text", "prompt"),
    ]);
    if kind == SessionStart {
        payload.rename(&[("reason", "source")]);
    }
    if let Some(last) = payload.take("messages").as_array_mut().and_then(|all| all.last_mut()) {
        let content = ToolResult::new(take(last, "content"));
        payload.0.insert("last_assistant_message".into(), content.text().into());
    }
    let (is_error, details) = (payload.take("isError") == true, payload.take("details"));
    let result = |_: &_, output: Value| {
        let text = output[0]["text"].as_str().filter(|_| is_error);
        let code =
            text.and_then(|text| text.rsplit_once("Command exited with code ")?.1.parse().ok());
        ToolResult { output, is_error, exit_code: code, details }
    };
    let mut event = payload.event(kind, &VOCABULARY, result)?;
    // pi's tools drop a leading `@` from a path, so a guard has to see it without.
    if let Event::PreToolUse(call) | Event::PostToolUse(call, _) = &mut event
        && let Some(path) = call.path().and_then(|path| path.strip_prefix('@')).map(Value::from)
    {
        call.input.insert("path".into(), path);
    }
    Ok(Some(event))
}
