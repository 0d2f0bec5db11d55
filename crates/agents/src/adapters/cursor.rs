//! Cursor, written from its documented protocol. This adapter has not been run against Cursor.
//!
//! Cursor also runs the user's Claude Code hooks. Its payloads can be told by `cursor_version`.

use std::time::Duration;

use hookgate_core::EventKind::{self, *};
use hookgate_core::vocabulary::Field::*;
use hookgate_core::{Event, Tool, ToolCall, ToolResult, Vocabulary, json};
use serde_json::{Value, json};

use crate::Ability::*;
use crate::agent::{Folder, HOUR, Project, Settings};
use crate::answer::{Answer, fields};
use crate::payload::{Decoded, Payload, exited};
use crate::setup::{Layout, Leniency, Managed, Registration, hook};
use crate::{Agent, Role, Trigger};

pub static AGENT: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    verified: false,
    triggers: &[
        Trigger::new("preToolUse", PreToolUse),
        Trigger::new("postToolUse", PostToolUse),
        Trigger { name: "postToolUseFailure", role: Role::Failure },
        Trigger::new("beforeSubmitPrompt", UserPromptSubmit),
        Trigger::new("stop", Stop),
        Trigger::new("preCompact", PreCompact),
        Trigger::new("sessionStart", SessionStart),
        Trigger::new("sessionEnd", SessionShutdown),
        Trigger::new("subagentStart", SubagentStart),
        Trigger::new("subagentStop", SubagentStop),
        Trigger { name: "beforeShellExecution", role: Role::Unregistered(PreToolUse) },
        Trigger { name: "beforeReadFile", role: Role::Unregistered(PreToolUse) },
        Trigger { name: "beforeMCPExecution", role: Role::Unregistered(PreToolUse) },
    ],
    abilities: &[
        RewriteCommand,
        RewriteArguments,
        ReplaceMcpOutput,
        Context(PostToolUse),
        Context(SessionStart),
        KeepGoing,
        BlockWhenLate,
    ],
    hook_timeout: HOUR,
    shutdown_wait: Some(Duration::from_millis(800)),
    context_limit: None,
    output_limit: None,
    folder: Folder { usual: ".cursor", moved_by: None },
    file: "hooks.json",
    registration: Registration::Settings(Layout {
        hook: entry,
        grouped: false,
        tolerates: &[Leniency::ByteOrderMark, Leniency::Comments],
        exit_blocks: &[],
        matchers: &[],
        versions: None,
        approves: None,
        importable: None,
    }),
    settings: Settings::NONE,
    managed: Some(Managed {
        files: [
            "/etc/cursor/hooks.json",
            "/Library/Application Support/Cursor/hooks.json",
            r"C:\ProgramData\Cursor\hooks.json",
        ],
        forces: &[],
        outlasts: &[],
    }),
    project: Project::Variable("CURSOR_PROJECT_DIR"),
    claims: Some(|payload, _| payload.contains_key("cursor_version")),
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: None,
    encode,
};

#[rustfmt::skip]
static VOCABULARY: Vocabulary = Vocabulary {
    name: "cursor",
    tools: &[
        Tool::Shell.named("Shell", &[Command.named("command"), Cwd.named("working_directory"), Cwd.named("cwd")]),
        Tool::Read.named("Read", &[Path.named("file_path"), Path.named("path")]),
        Tool::Write.named("Write", &[Path.named("file_path"), Path.named("path"), Content.named("content"), Content.named("contents")]),
        Tool::Write.named("Delete", &[Path.named("file_path"), Path.named("path")]),
        Tool::Grep.named("Grep", &[Pattern.named("pattern"), Path.named("path"), Include.named("glob")]),
        Tool::Task.named("Task", &[]),
    ],
};

/// Cursor's events for a single tool, such as `beforeShellExecution`, have no tool name and put the
/// argument at the payload's top level. Each pair is the tool and the key that identifies it.
const BARE_CALLS: [(&str, &str); 2] = [("Shell", "command"), ("Read", "file_path")];

fn entry(trigger: &Trigger, line: String) -> Value {
    hook(json!({
        "command": line, "timeout": HOUR.as_secs(),
        "failClosed": trigger.kind().fails_closed().then_some(true),
    }))
}

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.rename(&[
        ("conversation_id", "session_id"),
        ("tool_output", "tool_response"),
        ("error_message", "error"),
        ("subagent_type", "agent_type"),
    ]);
    let fields = &mut payload.0;
    if json::text(fields, "cwd").is_none_or(str::is_empty)
        && let Some(root) = fields.get("workspace_roots").and_then(|roots| roots.get(0)).cloned()
    {
        fields.insert("cwd".into(), root);
    }
    if fields.get("loop_count").is_some_and(|count| count != 0) {
        fields.insert("stop_hook_active".into(), true.into());
    }
    for (tool, key) in BARE_CALLS {
        if kind.has_tool() && !fields.contains_key("tool_name") && fields.contains_key(key) {
            fields.insert("tool_input".into(), json!({ key: fields[key] }));
            fields.insert("tool_name".into(), tool.into());
        }
    }
    payload.event(kind, &VOCABULARY, result).map(Some)
}

/// The output is JSON in a string.
fn result(_: &ToolCall, output: Value) -> ToolResult {
    let parsed = output.as_str().and_then(|text| json::parse(text.as_bytes()).ok());
    let output = parsed.map_or(output, Value::Object);
    let exit_code = output["exitCode"].as_i64();
    exited(output, exit_code)
}

/// Always replies, if only with `{}`, because under `failClosed` Cursor blocks on empty output.
fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    let objection = answer.objection().map(Value::from);
    let reply = match trigger.kind() {
        PreToolUse => fields([
            ("permission", answer.permission().map(Value::from)),
            ("user_message", objection.clone()),
            ("agent_message", objection),
            ("updated_input", answer.call.map(|call| call.input.into())),
        ]),
        UserPromptSubmit => {
            fields([("continue", Some(objection.is_none().into())), ("user_message", objection)])
        }
        Stop | SubagentStop => fields([("followup_message", objection)]),
        _ => fields([
            ("updated_mcp_tool_output", answer.result.map(|result| result.output)),
            ("additional_context", answer.context.map(Value::from)),
        ]),
    };
    reply.or_else(|| Some(json!({})))
}
