//! OpenCode, through the plugin in `opencode.js`. A payload holds a handler's arguments, as
//! `{input, output}` or `{event}`.

use hookgate_core::EventKind::{self, *};
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::vocabulary::Field::{self, *};
use hookgate_core::{Event, Tool, ToolResult, Vocabulary};
use serde_json::Value;

use super::plugin::encode;
use crate::Ability::*;
use crate::agent::{Folder, HOUR, Project, Settings};
use crate::payload::{Decoded, Payload, exited, take};
use crate::setup::{Managed, Registration};
use crate::{Agent, Environment, Trigger, mcp};

pub static AGENT: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    verified: true,
    triggers: &[
        Trigger::new("tool.execute.before", PreToolUse),
        Trigger::new("tool.execute.after", PostToolUse),
        Trigger::new("chat.message", UserPromptSubmit),
        Trigger::new("session.idle", Stop),
        Trigger::new("experimental.session.compacting", PreCompact),
        Trigger::new("session.created", SessionStart),
        Trigger::new("dispose", SessionShutdown),
        Trigger::new("permission.asked", PermissionRequest),
        Trigger::new("session.compacted", PostCompact),
        Trigger::new("session.error", StopFailure),
        Trigger::new("subagent.created", SubagentStart),
        Trigger::new("subagent.idle", SubagentStop),
    ],
    // No `Message`: OpenCode shows a hook's messages, but not under `opencode run`.
    abilities: &[
        RewriteCommand,
        RewriteArguments,
        ReplaceOutput,
        ReplaceFailure,
        ReplaceMcpOutput,
        ReplaceMcpFailure,
        RewritePrompt,
        Context(PostToolUse),
        Context(UserPromptSubmit),
        GrantByRule,
        KeepGoing,
        BlockWhenLate,
    ],
    hook_timeout: HOUR,
    shutdown_wait: None,
    context_limit: None,
    output_limit: None,
    folder: Folder { usual: ".config/opencode", moved_by: Some(("XDG_CONFIG_HOME", "opencode")) },
    file: "plugins/hookgate.js",
    registration: Registration::Plugin(include_str!("opencode.js")),
    settings: Settings {
        switches: &[Switch { key: "env.OPENCODE_PURE", off: Off::WhenOn }],
        arguments: &["--pure"],
        ..Settings::NONE
    },
    managed: Some(Managed {
        files: [
            "/etc/opencode/opencode.json",
            "/Library/Application Support/opencode/opencode.json",
            r"C:\ProgramData\opencode\opencode.json",
        ],
        forces: &[],
        outlasts: &[],
    }),
    project: Project::Process,
    claims: None,
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: Some(mcp_names),
    encode,
};

#[rustfmt::skip]
static VOCABULARY: Vocabulary = Vocabulary {
    name: "opencode",
    tools: &[
        Tool::Shell.named("bash", &[Command.named("command"), Cwd.named("workdir"), Timeout.named("timeout")]),
        Tool::Read.named("read", &[Path.named("filePath")]),
        Tool::Write.named("write", &[Path.named("filePath"), Content.named("content")]),
        Tool::Edit.named("edit", &[Path.named("filePath"), OldText.named("oldString"), NewText.named("newString"), ReplaceAll.named("replaceAll")]),
        Tool::Patch.named("apply_patch", &[Field::Patch.named("patchText")]),
        Tool::Glob.named("glob", &[Pattern.named("pattern"), Path.named("path")]),
        Tool::Grep.named("grep", &[Pattern.named("pattern"), Path.named("path"), Include.named("include")]),
        Tool::Fetch.named("webfetch", &[Url.named("url")]),
        Tool::WebSearch.named("websearch", &[]),
        Tool::Task.named("task", &[]),
        Tool::Todo.named("todowrite", &[]),
    ],
};

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.rename(&[
        ("event/properties", "properties"),
        ("properties/sessionID", "session_id"),
        ("input/sessionID", "session_id"),
        ("rootSessionID", "session_id"),
        ("input/tool", "tool_name"),
        ("input/callID", "tool_use_id"),
        ("input/args", "tool_input"),
        ("output/args", "tool_input"),
        ("output/content", "tool_response"),
        ("output/output", "tool_response"),
    ]);
    let [mut output, ..] = ["output", "input", "event", "properties"].map(|key| payload.take(key));
    if let Some(parts) = output["parts"].as_array() {
        let is_typed = |part: &&Value| part["type"] == "text" && part["synthetic"] != true;
        let texts: Vec<_> =
            parts.iter().filter(is_typed).filter_map(|part| part["text"].as_str()).collect();
        payload.0.insert("prompt".into(), texts.join("\n").into());
    }
    let details = take(&mut output, "metadata");
    let exit_code = details["exit"].as_i64();
    let event = payload
        .event(kind, &VOCABULARY, |_, output| ToolResult { details, ..exited(output, exit_code) });
    event.map(Some)
}

/// An MCP tool is `server_tool`. The plugin sends the servers' names along.
fn mcp_names(name: &str, cx: &hookgate_core::Context, _: &Environment) -> Vec<String> {
    let servers = cx.extra.get("mcp_servers").and_then(Value::as_array);
    mcp::readings(name, '_', servers.into_iter().flatten().filter_map(Value::as_str))
}
