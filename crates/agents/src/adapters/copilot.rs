//! Copilot CLI.
//!
//! Its payloads do not name their event. It also runs a project's Claude Code hooks, in a dialect
//! with Claude Code's event and tool names, which is read here too.

use hookgate_core::EventKind::{self, *};
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::json::Object;
use hookgate_core::vocabulary::Field::{self, *};
use hookgate_core::vocabulary::Form::List;
use hookgate_core::vocabulary::Key;
use hookgate_core::{Event, Tool, ToolCall, Vocabulary};
use serde_json::{Value, json};

use crate::Ability::*;
use crate::agent::{Folder, HOUR, ManagedKey, Project, Settings};
use crate::answer::{Answer, fields};
use crate::payload::{Decoded, Payload, take, unframed};
use crate::setup::{Layout, Managed, Registration, shell};
use crate::{Agent, Environment, Role, Trigger, mcp};

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    verified: true,
    triggers: &[
        Trigger::new("preToolUse", PreToolUse),
        Trigger::new("postToolUse", PostToolUse),
        Trigger { name: "postToolUseFailure", role: Role::Failure },
        Trigger::new("userPromptSubmitted", UserPromptSubmit),
        Trigger::new("agentStop", Stop),
        Trigger::new("preCompact", PreCompact),
        Trigger::new("sessionStart", SessionStart),
        Trigger::new("sessionEnd", SessionShutdown),
        Trigger::new("errorOccurred", StopFailure),
        Trigger::new("subagentStart", SubagentStart),
        Trigger::new("subagentStop", SubagentStop),
        Trigger::new("notification", Notification),
        Trigger { name: "PreToolUse", role: Role::Unregistered(PreToolUse) },
        Trigger { name: "PostToolUse", role: Role::Unregistered(PostToolUse) },
        Trigger { name: "UserPromptSubmit", role: Role::Unregistered(UserPromptSubmit) },
        Trigger { name: "Stop", role: Role::Unregistered(Stop) },
        Trigger { name: "PreCompact", role: Role::Unregistered(PreCompact) },
        Trigger { name: "SessionStart", role: Role::Unregistered(SessionStart) },
        Trigger { name: "SessionEnd", role: Role::Unregistered(SessionShutdown) },
    ],
    abilities: &[
        Ask,
        // Not `Allow`: Copilot lets a hook's approval win over the user's own deny rules.
        RewriteCommand,
        RewriteArguments,
        ReplaceOutput,
        ReplaceMcpOutput,
        RewritePrompt,
        Context(PreToolUse),
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Context(SessionStart),
        Context(SubagentStart),
        KeepGoing,
    ],
    hook_timeout: HOUR,
    shutdown_wait: None,
    context_limit: None,
    output_limit: None,
    folder: Folder { usual: ".copilot", moved_by: Some(("COPILOT_HOME", "")) },
    file: "hooks/hookgate.json",
    registration: Registration::Settings(Layout {
        hook: entry,
        grouped: false,
        tolerates: &[],
        exit_blocks: &[],
        matchers: &[],
        versions: None,
        approves: None,
        importable: None,
    }),
    settings: Settings {
        user: &["settings.json", "config.json"],
        project: &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
        switches: &[Switch { key: "disableAllHooks", off: Off::WhenTrue }],
        only_managed: Some(ManagedKey {
            file: [
                "/etc/github-copilot/managed-settings.json",
                "/etc/github-copilot/managed-settings.json",
                r"C:\ProgramData\GitHub\Copilot\managed-settings.json",
            ],
            key: "allowManagedHooksOnly",
        }),
        ..Settings::NONE
    },
    managed: Some(Managed {
        files: [
            "/etc/github-copilot/policy.d/hookgate.json",
            "/etc/github-copilot/policy.d/hookgate.json",
            r"C:\ProgramData\GitHub\Copilot\policy.d\hookgate.json",
        ],
        forces: &[],
        outlasts: &["disableAllHooks"],
    }),
    project: Project::Variable("COPILOT_PROJECT_DIR"),
    claims: Some(claims),
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: Some(mcp_names),
    encode,
};

const BUILT_IN_SERVER: &str = "github-mcp-server";

const SHELL: &[Key] = &[Command.named("command")];
const READ: &[Key] = &[Path.named("path")];
const WRITE: &[Key] = &[Path.named("path"), Content.named("file_text")];
const EDIT: &[Key] = &[Path.named("path"), OldText.named("old_str"), NewText.named("new_str")];
const SEARCH: &[Key] = &[
    Pattern.named("pattern"),
    Path.named("paths").written_as(List),
    Path.named("path"),
    Include.named("glob"),
];

static VOCABULARY: Vocabulary = Vocabulary {
    name: "copilot",
    tools: &[
        Tool::Shell.named("bash", SHELL),
        Tool::Shell.named("powershell", SHELL),
        Tool::Shell.named("Bash", SHELL),
        Tool::Read.named("view", READ),
        Tool::Read.named("Read", READ),
        Tool::Write.named("create", WRITE),
        Tool::Write.named("Write", WRITE),
        Tool::Edit.named("edit", EDIT),
        Tool::Edit.named("Edit", EDIT),
        Tool::Patch.named("apply_patch", &[Field::Patch.named("input")]),
        Tool::Glob.named("glob", SEARCH),
        Tool::Grep.named("grep", SEARCH),
        Tool::Grep.named("rg", SEARCH),
        Tool::Fetch.named("web_fetch", &[Url.named("url")]),
        Tool::WebSearch.named("web_search", &[]),
        Tool::Task.named("task", &[]),
    ],
};

/// Whether Copilot sent this payload through Claude Code's registration. `COPILOT_CLI` alone does
/// not prove it, because a Claude Code that Copilot started inherits that variable.
fn claims(payload: &Object, env: &Environment) -> bool {
    payload.contains_key("timestamp")
        && payload.contains_key("hook_event_name")
        && !payload.contains_key("permission_mode")
        && (payload.contains_key("stop_reason") || !payload.contains_key("transcript_path"))
        && (env.variable)("COPILOT_CLI").is_some()
}

fn entry(_: &Trigger, line: String) -> Value {
    json!({ "type": "command", shell().unwrap_or("bash"): line, "timeoutSec": HOUR.as_secs() })
}

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.rename(&[
        ("sessionId", "session_id"),
        ("parentAgentId", "session_id"),
        ("agentId", "agent_id"),
        ("agentName", "agent_type"),
        ("agentType", "agent_type"),
        ("response", "last_assistant_message"),
        ("transcriptPath", "transcript_path"),
        ("customInstructions", "custom_instructions"),
        ("toolName", "tool_name"),
        ("toolArgs", "tool_input"),
        ("toolResult/textResultForLlm", "tool_response"),
        ("tool_result/text_result_for_llm", "tool_response"),
    ]);
    // Copilot fires these for subagents too. Hooks see only the main agent's prompt and stop.
    if matches!(kind, UserPromptSubmit | Stop) && payload.0.contains_key("agent_id") {
        return Ok(None);
    }
    if kind == StopFailure {
        // Copilot also reports the errors after which it goes on.
        if payload.take("recoverable") == true {
            return Ok(None);
        }
        payload.rename(&[("error/message", "error_details")]);
    }
    let status = [("toolResult", "resultType"), ("tool_result", "result_type")];
    let failed = status.map(|(outer, key)| take(&mut payload.take(outer), key) == "failure");
    let result = |call: &ToolCall, output| {
        let mut result = unframed(call, output, unframe);
        result.is_error |= failed.contains(&true);
        result
    };
    payload.event(kind, &VOCABULARY, result).map(Some)
}

/// An MCP tool is `server-tool`, and none of Copilot's own has a `-` in its name.
fn mcp_names(name: &str, cx: &hookgate_core::Context, env: &Environment) -> Vec<String> {
    if !name.contains('-') {
        return Vec::new();
    }
    let in_project = [".mcp.json", ".github/mcp.json"].map(|file| cx.project.join(file));
    let files = [&[AGENT.folder(env).join("mcp-config.json")], &in_project[..]].concat();
    let configured = mcp::servers_in(&files, "mcpServers");
    let known = configured.iter().map(String::as_str).chain([BUILT_IN_SERVER]);
    match mcp::readings(name, '-', known) {
        // A server from a plugin or the command line is not in these files, so its name may end at
        // any `-`.
        none if none.is_empty() => {
            mcp::readings(name, '-', name.match_indices('-').map(|(end, _)| &name[..end]))
        }
        names => names,
    }
}

fn unframe(text: &str) -> Option<(&str, i64)> {
    let (output, end) = text.rsplit_once("<shellId: ")?;
    let (_, code) = end.strip_suffix('>')?.split_once(" completed with exit code ")?;
    (!end.contains('\n'))
        .then_some((output.strip_suffix('\n').unwrap_or(output), code.parse().ok()?))
}

fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    let context = ("additionalContext", answer.context.take().map(Value::from));
    match trigger.kind() {
        PreToolUse => fields([
            ("permissionDecision", answer.permission().map(Value::from)),
            ("permissionDecisionReason", answer.ruling.reason().map(Value::from)),
            ("modifiedArgs", answer.call.map(arguments)),
            context,
        ]),
        PostToolUse => {
            let result = |text: String| {
                Value::from_iter([
                    ("resultType", json!("success")),
                    ("textResultForLlm", text.into()),
                ])
            };
            fields([("modifiedResult", answer.take_output().map(result)), context])
        }
        _ => {
            let objection = answer.objection();
            fields([
                ("decision", objection.is_some().then(|| json!("block"))),
                ("reason", objection.map(Value::from)),
                ("modifiedPrompt", answer.prompt.map(Value::from)),
                context,
            ])
        }
    }
}

/// The call's arguments as Copilot expects them: a string for a patch, or else an object.
fn arguments(call: ToolCall) -> Value {
    call.text(Field::Patch).map(Value::from).unwrap_or_else(|| call.input.into())
}
