//! Codex.
//!
//! It speaks Claude Code's protocol, strictly: a reply with a key that it does not know counts as
//! no reply. It edits files only through patches.

use std::time::Duration;

use hookgate_core::EventKind::{self, *};
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::vocabulary::Field::{self, Command, Path};
use hookgate_core::{Event, Ruling, Tool, ToolResult, Vocabulary, json};
use serde_json::{Value, json};

use super::codex_transcript::stays_in_sandbox;
use crate::Ability::*;
use crate::agent::{Folder, HOUR, ManagedKey, Project, Settings};
use crate::answer::{Answer, joined, written};
use crate::payload::{Decoded, MAY_LEAVE_SANDBOX, Payload};
use crate::setup::{Layout, Managed, Registration, codex_approves, hook};
use crate::{Agent, Environment, Trigger, mcp, output};

/// On Linux, macOS and Windows.
const MANAGED_SETTINGS: [&str; 3] = [
    "/etc/codex/requirements.toml",
    "/etc/codex/requirements.toml",
    r"C:\ProgramData\OpenAI\Codex\requirements.toml",
];

pub static AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    verified: true,
    triggers: &[
        Trigger::new("PreToolUse", PreToolUse),
        Trigger::new("PostToolUse", PostToolUse),
        Trigger::new("UserPromptSubmit", UserPromptSubmit),
        Trigger::new("Stop", Stop),
        Trigger::new("PreCompact", PreCompact),
        Trigger::new("SessionStart", SessionStart),
        Trigger::new("SessionEnd", SessionShutdown),
        Trigger::new("PermissionRequest", PermissionRequest),
        Trigger::new("PostCompact", PostCompact),
        Trigger::new("SubagentStart", SubagentStart),
        Trigger::new("SubagentStop", SubagentStop),
    ],
    // No `Message`: Codex shows a hook's messages, but not under `codex exec`.
    abilities: &[
        RewriteCommand,
        ReplaceOutput,
        ReplaceFailure,
        ReplaceMcpOutput,
        Context(PreToolUse),
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Context(SessionStart),
        Context(SubagentStart),
        KeepGoing,
        GrantByRule,
        BlockWhenLate,
    ],
    hook_timeout: HOUR,
    shutdown_wait: Some(Duration::from_millis(800)),
    context_limit: None,
    output_limit: None,
    folder: Folder { usual: ".codex", moved_by: Some(("CODEX_HOME", "")) },
    file: "hooks.json",
    // Before a tool, the payload's `cwd` is whichever folder the model chose.
    registration: Registration::Settings(Layout {
        hook: entry,
        grouped: true,
        tolerates: &[],
        exit_blocks: &[PreToolUse, PostToolUse, UserPromptSubmit],
        matchers: &[],
        versions: None,
        approves: Some(codex_approves),
        importable: Some(".codex/hooks.json"),
    }),
    settings: Settings {
        user: &["config.toml"],
        project: &[".codex/config.toml"],
        switches: &[
            Switch { key: "features.hooks", off: Off::WhenFalse },
            Switch { key: "features.codex_hooks", off: Off::WhenFalse },
            Switch { key: "hooks.state", off: Off::WhenChanged },
        ],
        arguments: &[
            "features disable hooks|codex_hooks",
            "--disable hooks|codex_hooks",
            "--disable=hooks|*hooks=false",
        ],
        only_managed: Some(ManagedKey { file: MANAGED_SETTINGS, key: "allow_managed_hooks_only" }),
        ..Settings::NONE
    },
    managed: Some(Managed {
        files: MANAGED_SETTINGS,
        forces: &[("features.hooks", true)],
        outlasts: &["features.hooks", "features.codex_hooks", "hooks.state"],
    }),
    project: Project::Process,
    claims: None,
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: Some(mcp_names),
    encode,
};

static VOCABULARY: Vocabulary = Vocabulary {
    name: "codex",
    tools: &[
        Tool::Shell.named("Bash", &[Command.named("command")]),
        Tool::Patch.named("apply_patch", &[Field::Patch.named("command")]),
        Tool::Read.named("view_image", &[Path.named("path")]),
    ],
};

/// Codex cuts a hook's reason, which is the only way to replace an output, past this many bytes.
const REASON_LIMIT: usize = 10_000;
const CONTINUED: &str = "\n[hookgate: the rest of this output follows in a message of its own.]";

/// How many tokens of context Codex should accept from `PostToolUse`. Together with the reason,
/// that leaves a replacement as much room as a tool's own output has.
const CONTEXT_TOKENS: u32 = 8000;

/// The hook entry that `setup` writes. Any change to it voids the user's approval. `Stop` gets no
/// `onFailure`, because blocking every stop would keep the agent going forever.
fn entry(trigger: &Trigger, line: String) -> Value {
    let timeout = if trigger.kind() == SessionShutdown { 3 } else { HOUR.as_secs() };
    hook(json!({
        "type": "command", "command": line, "timeout": timeout,
        "onFailure": trigger.kind().fails_closed().then_some("block"),
        "additionalContextLimit": (trigger.kind() == PostToolUse).then_some(CONTEXT_TOKENS),
    }))
}

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    let event = payload.event(kind, &VOCABULARY, |_, output| ToolResult::new(output))?;
    if let Event::PermissionRequest(call) = &event {
        let transcript = json::text(&payload.0, "transcript_path").map(std::fs::read_to_string);
        let stays = transcript.and_then(Result::ok).is_some_and(|it| stays_in_sandbox(call, &it));
        payload.0.insert(MAY_LEAVE_SANDBOX.into(), (!stays).into());
    }
    Ok(Some(event))
}

/// The Claude Code names that an MCP tool may have. Codex turns each `-` into `_`. The server's
/// real name is in its settings, but the tool's is not, so both spellings of the tool are returned.
fn mcp_names(name: &str, cx: &hookgate_core::Context, env: &Environment) -> Vec<String> {
    let Some(joined) = name.strip_prefix("mcp__") else { return Vec::new() };
    let configured = mcp::servers_in(&AGENT.settings_files(env, &cx.project), "mcp_servers");
    let split_after = |server: &String| {
        let tool = joined.strip_prefix(&mcp::plain(server).replace('-', "_"))?.strip_prefix("__");
        Some((server.clone(), tool?))
    };
    let (servers, tool) = match (configured.iter().find_map(split_after), joined.split_once("__")) {
        (Some((server, tool)), _) => (vec![server], tool),
        // The server is not in the settings: it comes from a plugin or the command line.
        (None, Some((server, tool))) => (vec![server.into(), server.replace('_', "-")], tool),
        (None, None) => return Vec::new(),
    };
    let spellings = |server| [mcp::name(server, tool), mcp::name(server, &tool.replace('_', "-"))];
    servers.iter().map(String::as_str).flat_map(spellings).collect()
}

fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    let context = answer.context.take();
    if let Some(mut output) = answer.take_output_as_error() {
        if output.len() > REASON_LIMIT {
            let fits = output.floor_char_boundary(REASON_LIMIT - CONTINUED.len());
            let rest = output.split_off(output[..fits].rfind('\n').unwrap_or(fits));
            output.push_str(CONTINUED);
            answer.context = Some(output::as_context("the last tool, continued", &rest));
        }
        answer.ruling = Ruling::Block(output);
    }
    answer.context = joined(answer.context.take().into_iter().chain(context).collect());
    // Codex ignores a rewritten call unless the reply also says `allow`. That `allow` does not skip
    // Codex's own permission check.
    if answer.call.is_some() {
        answer.ruling = Ruling::Allow;
    }
    written(answer.into_reply(trigger))
}
