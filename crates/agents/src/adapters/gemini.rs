//! Gemini CLI.

use hookgate_core::EventKind::{self, *};
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::vocabulary::Field::*;
use hookgate_core::{Event, Moment, Ruling, Tool, ToolCall, ToolResult, Vocabulary};
use serde_json::{Value, json};

use super::gemini_path;
use crate::Ability::*;
use crate::agent::{Folder, HOUR, Project, Settings};
use crate::answer::{Answer, fields};
use crate::output::OutputLimit;
use crate::payload::{Decoded, Payload, Unframe, take, unframed};
use crate::setup::{Layout, Leniency, Managed, Registration};
use crate::{Agent, Environment, Trigger, mcp};

pub static AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    verified: true,
    triggers: &[
        Trigger::new("BeforeTool", PreToolUse),
        Trigger::new("AfterTool", PostToolUse),
        Trigger::new("BeforeAgent", UserPromptSubmit),
        Trigger::new("AfterAgent", Stop),
        Trigger::new("PreCompress", PreCompact),
        Trigger::new("SessionStart", SessionStart),
        Trigger::new("SessionEnd", SessionShutdown),
        Trigger::new("Notification", Notification),
    ],
    abilities: &[
        Ask,
        RewriteCommand,
        RewriteArguments,
        ReplaceOutput,
        ReplaceFailure,
        ReplaceMcpOutput,
        ReplaceMcpFailure,
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Context(SessionStart),
        Message,
        KeepGoing,
        EndTurn,
    ],
    hook_timeout: HOUR,
    shutdown_wait: None,
    context_limit: None,
    output_limit: Some(OutputLimit { most: 40_000, head: 8000, tail: 32_000 }),
    folder: Folder { usual: ".gemini", moved_by: Some(("GEMINI_CLI_HOME", ".gemini")) },
    file: "settings.json",
    registration: Registration::Settings(Layout {
        hook: entry,
        grouped: true,
        tolerates: &[Leniency::Comments],
        exit_blocks: &[PreToolUse, PostToolUse, UserPromptSubmit],
        // `PreCompress` also fires before every request, as `auto`.
        matchers: &[("PreCompress", "manual")],
        versions: None,
        approves: None,
        importable: None,
    }),
    settings: Settings {
        user: &["settings.json", ".env"],
        project: &[".gemini/settings.json", ".gemini/.env", ".env"],
        switches: &[
            Switch { key: "hooksConfig.enabled", off: Off::WhenFalse },
            Switch { key: "hooksConfig.disabled", off: Off::WhenListed },
            Switch { key: "env.GEMINI_CLI_HOME", off: Off::WhenChanged },
            Switch { key: "env.GEMINI_CLI_SYSTEM_SETTINGS_PATH", off: Off::WhenChanged },
            Switch { key: "env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH", off: Off::WhenChanged },
            Switch { key: "env.GEMINI_CLI_TRUST_WORKSPACE", off: Off::WhenChanged },
            Switch { key: "env.GEMINI_RESTRICTED_MODE", off: Off::WhenChanged },
            Switch { key: "env.BASH_ENV", off: Off::WhenChanged },
            Switch { key: "env.LD_PRELOAD", off: Off::WhenChanged },
        ],
        ..Settings::NONE
    },
    managed: Some(Managed {
        files: [
            "/etc/gemini-cli/settings.json",
            "/Library/Application Support/GeminiCli/settings.json",
            r"C:\ProgramData\gemini-cli\settings.json",
        ],
        forces: &[("hooksConfig.enabled", true)],
        outlasts: &["hooksConfig.enabled"],
    }),
    project: Project::Variable("GEMINI_PROJECT_DIR"),
    claims: None,
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: Some(mcp_names),
    encode,
};

#[rustfmt::skip]
static VOCABULARY: Vocabulary = Vocabulary {
    name: "gemini",
    tools: &[
        Tool::Shell.named("run_shell_command", &[Command.named("command"), Cwd.named("dir_path")]),
        Tool::Read.named("read_file", &[Path.named("file_path")]),
        Tool::Write.named("write_file", &[Path.named("file_path"), Content.named("content")]),
        Tool::Edit.named("replace", &[Path.named("file_path"), OldText.named("old_string"), NewText.named("new_string"), ReplaceAll.named("allow_multiple")]),
        Tool::Glob.named("glob", &[Pattern.named("pattern"), Path.named("dir_path")]),
        Tool::Grep.named("grep_search", &[Pattern.named("pattern"), Path.named("dir_path"), Include.named("include_pattern")]),
        Tool::Fetch.named("web_fetch", &[Url.named("url"), TextWithUrls.named("prompt")]),
        Tool::WebSearch.named("google_web_search", &[]),
        Tool::Task.named("invoke_agent", &[]),
        Tool::Todo.named("write_todos", &[]),
    ],
};

fn entry(_: &Trigger, line: String) -> Value {
    json!({ "type": "command", "name": "hookgate", "command": line, "timeout": HOUR.as_millis() })
}

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.rename(&[("prompt_response", "last_assistant_message")]);
    let mut event =
        payload.event(kind, &VOCABULARY, |call, response| result(call, response, unframe))?;
    match (&mut event, hookgate_core::json::text(&payload.0, "cwd")) {
        // It fires before every request, when Gemini only checks whether to compress.
        (Event::Lifecycle(it), _) if it.moment == Moment::PreCompact && it.cause() == "auto" => {
            return Ok(None);
        }
        (Event::PreToolUse(call) | Event::PostToolUse(call, _), Some(cwd)) => {
            gemini_path::correct(call, cwd.as_ref())
        }
        _ => {}
    }
    Ok(Some(event))
}

fn mcp_names(_: &str, cx: &hookgate_core::Context, _: &Environment) -> Vec<String> {
    let text = |key| cx.extra.get("mcp_context")?.get(key)?.as_str();
    let both = text("server_name").zip(text("tool_name"));
    Vec::from_iter(both.map(|(server, tool)| mcp::name(server, tool)))
}

/// Reads a `tool_response`, here and in Qwen Code, which began as a copy of Gemini CLI.
pub(super) fn result(call: &ToolCall, mut response: Value, unframe: Unframe) -> ToolResult {
    let typed = |mut part: Value| match take(&mut part, "text") {
        Value::Null if part.is_string() => {
            Value::from_iter([("type", json!("text")), ("text", part)])
        }
        Value::Null => Value::from_iter([("type", json!("image")), ("source", part)]),
        text => Value::from_iter([("type", json!("text")), ("text", text)]),
    };
    let failed = !take(&mut response, "error").is_null();
    let output = match take(&mut response, "llmContent") {
        Value::Null => response,
        Value::Array(parts) => parts.into_iter().map(typed).collect(),
        part @ Value::Object(_) => Value::Array(vec![typed(part)]),
        text => text,
    };
    let result = unframed(call, output, unframe);
    ToolResult { is_error: result.is_error || failed, ..result }
}

fn unframe(text: &str) -> Option<(&str, i64)> {
    fn split_number<'a>(text: &'a str, label: &str) -> Option<(&'a str, i64)> {
        let (rest, line) = text.rsplit_once('\n')?;
        Some((rest, line.strip_prefix(label)?.parse().ok()?))
    }

    let text = text.strip_prefix("<untrusted_context>\nOutput: ")?;
    let text = text.strip_suffix("\n</untrusted_context>")?;
    let text = split_number(text, "Process Group PGID: ").map_or(text, |(rest, _)| rest);
    Some(split_number(text, "Exit Code: ").unwrap_or((text, 0)))
}

fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    let objection = answer.take_output_as_error().or_else(|| answer.objection());
    let denial = if trigger.kind() == PreToolUse { "deny" } else { "block" };
    let (decision, reason) = match answer.ruling {
        Ruling::Ask(reason) => {
            // Gemini's permission prompt does not show the reason, so it is sent as a message too.
            let earlier = answer.message.map(|message| message + "\n").unwrap_or_default();
            answer.message = Some(earlier + &reason);
            (Some("ask"), Some(reason))
        }
        _ => (objection.as_ref().map(|_| denial), objection),
    };
    let mut specific = fields([
        ("tool_input", answer.call.map(|call| call.input.into())),
        ("additionalContext", answer.context.map(Value::from)),
    ]);
    if let Some(specific) = &mut specific {
        specific["hookEventName"] = trigger.name.into();
    }
    fields([
        ("decision", decision.map(Value::from)),
        ("reason", reason.map(Value::from)),
        ("continue", answer.end_turn.is_some().then_some(false.into())),
        ("stopReason", answer.end_turn.map(Value::from)),
        ("systemMessage", answer.message.map(Value::from)),
        ("hookSpecificOutput", specific),
    ])
}
