//! Qwen Code: Claude Code's events with Gemini CLI's tools.
//!
//! It fires `UserPromptSubmit` with an empty prompt before it sends tool results. Hooks do not see
//! that, and it serves as the checkpoint. A subagent has only `PostToolBatch`, where a block takes the
//! place of the last result.

use std::time::Duration;

use hookgate_core::EventKind::{self, *};
use hookgate_core::format::claude::FAILURE_EVENT;
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::vocabulary::Field::*;
use hookgate_core::{Event, Ruling, Tool, Vocabulary, json};
use serde_json::{Value, json};

use super::gemini::result;
use crate::Ability::*;
use crate::agent::{Folder, HOUR, Project, Settings};
use crate::answer::{Answer, written};
use crate::output::OutputLimit;
use crate::payload::{Decoded, OUTPUT_IS_UNSEEN, Payload};
use crate::setup::{Layout, Leniency, Managed, Registration, hook, shell};
use crate::{Agent, Role, Trigger};

pub static AGENT: Agent = Agent {
    name: "qwen",
    title: "Qwen Code",
    verified: true,
    triggers: &[
        Trigger::new("PreToolUse", PreToolUse),
        Trigger::new("PostToolUse", PostToolUse),
        Trigger { name: FAILURE_EVENT, role: Role::Failure },
        Trigger::new("UserPromptSubmit", UserPromptSubmit),
        Trigger { name: "UserPromptSubmit", role: Role::Checkpoint },
        Trigger { name: "PostToolBatch", role: Role::SubagentCheckpoint },
        Trigger::new("Stop", Stop),
        Trigger::new("PreCompact", PreCompact),
        Trigger::new("SessionStart", SessionStart),
        Trigger::new("SessionEnd", SessionShutdown),
        Trigger::new("PermissionRequest", PermissionRequest),
        Trigger::new("PostCompact", PostCompact),
        Trigger::new("StopFailure", StopFailure),
        Trigger::new("SubagentStart", SubagentStart),
        Trigger::new("SubagentStop", SubagentStop),
        Trigger::new("Notification", Notification),
    ],
    // It asks the user before it fires `PreToolUse`, so an `allow` there skips nothing.
    abilities: &[
        Ask,
        ReplaceOutput,
        ReplaceMcpOutput,
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Context(SessionStart),
        KeepGoing,
        GrantByRule,
        RewriteOnGrant,
    ],
    // After a minute it goes on without the hook, whatever time limit is registered.
    hook_timeout: Duration::from_secs(60),
    shutdown_wait: None,
    context_limit: None,
    output_limit: Some(OutputLimit { most: 28_000, head: 2000, tail: 0 }),
    folder: Folder { usual: ".qwen", moved_by: Some(("QWEN_HOME", "")) },
    file: "settings.json",
    registration: Registration::Settings(Layout {
        hook: entry,
        grouped: true,
        tolerates: &[Leniency::ByteOrderMark, Leniency::Comments],
        exit_blocks: &[PreToolUse, UserPromptSubmit],
        matchers: &[],
        versions: None,
        approves: None,
        importable: None,
    }),
    settings: Settings {
        user: &["settings.json", ".env"],
        project: &[".qwen/settings.json", ".qwen/.env", ".env"],
        switches: &[
            Switch { key: "disableAllHooks", off: Off::WhenTrue },
            Switch { key: "tools.executionSandbox", off: Off::WhenTrue },
            Switch { key: "env.QWEN_CODE_SAFE_MODE", off: Off::WhenOn },
            Switch { key: "env.QWEN_CODE_SIMPLE", off: Off::WhenOn },
            Switch { key: "env.QWEN_HOME", off: Off::WhenChanged },
            Switch { key: "env.QWEN_CODE_SYSTEM_SETTINGS_PATH", off: Off::WhenChanged },
            Switch { key: "env.QWEN_CODE_SYSTEM_DEFAULTS_PATH", off: Off::WhenChanged },
            Switch { key: "env.BASH_ENV", off: Off::WhenChanged },
            Switch { key: "env.LD_PRELOAD", off: Off::WhenChanged },
        ],
        arguments: &["--bare|--safe-mode"],
        ..Settings::NONE
    },
    managed: Some(Managed {
        files: [
            "/etc/qwen-code/settings.json",
            "/Library/Application Support/QwenCode/settings.json",
            r"C:\ProgramData\qwen-code\settings.json",
        ],
        forces: &[("disableAllHooks", false)],
        outlasts: &["disableAllHooks"],
    }),
    project: Project::Variable("QWEN_PROJECT_DIR"),
    claims: None,
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: None,
    encode,
};

#[rustfmt::skip]
static VOCABULARY: Vocabulary = Vocabulary {
    name: "qwen",
    tools: &[
        Tool::Shell.named("run_shell_command", &[Command.named("command"), Cwd.named("directory"), Timeout.named("timeout")]),
        Tool::Shell.named("monitor", &[Command.named("command"), Cwd.named("directory")]),
        Tool::Read.named("read_file", &[Path.named("file_path")]),
        Tool::Write.named("write_file", &[Path.named("file_path"), Content.named("content")]),
        Tool::Edit.named("edit", &[Path.named("file_path"), OldText.named("old_string"), NewText.named("new_string"), ReplaceAll.named("replace_all")]),
        Tool::Edit.named("notebook_edit", &[Path.named("notebook_path"), NewText.named("new_source")]),
        Tool::Glob.named("glob", &[Pattern.named("pattern"), Path.named("path")]),
        Tool::Grep.named("grep_search", &[Pattern.named("pattern"), Path.named("path"), Include.named("glob")]),
        Tool::Fetch.named("web_fetch", &[Url.named("url")]),
        Tool::WebSearch.named("web_search", &[]),
        Tool::Task.named("agent", &[]),
        Tool::Todo.named("todo_write", &[]),
    ],
};

/// Its permission modes that Claude Code has another word for.
const MODES: [(&str, &str); 2] = [("yolo", "bypassPermissions"), ("auto_edit", "acceptEdits")];

/// The hook entry that `setup` writes. Qwen reads a `timeout` of 1000 or more as milliseconds.
fn entry(_: &Trigger, line: String) -> Value {
    hook(json!({
        "type": "command", "name": "hookgate", "command": line, "shell": shell(),
        "timeout": HOUR.as_millis(),
    }))
}

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    let mode = json::text(&payload.0, "permission_mode");
    if let Some(&(_, mode)) = MODES.iter().find(|&&(theirs, _)| Some(theirs) == mode) {
        payload.0.insert("permission_mode".into(), mode.into());
    }
    if json::text(&payload.0, "tool_name") == Some("monitor") {
        payload.0.insert(OUTPUT_IS_UNSEEN.into(), true.into());
    }
    Ok(
        match payload.event(kind, &VOCABULARY, |call, response| result(call, response, unframe))? {
            Event::UserPromptSubmit(prompt) if prompt.text.is_empty() => None,
            event => Some(event),
        },
    )
}

fn unframe(text: &str) -> Option<(&str, i64)> {
    let (_, text) = text.strip_prefix("Command: ")?.split_once("\nDirectory: ")?;
    let text = text.split_once('\n')?.1.strip_prefix("Output: ")?;
    let (text, end) = text.rsplit_once("\nExit Code: ")?;
    let (code, group) = end.split_once("\nSignal: (none)\nProcess Group PGID: ")?;
    let output = text.strip_suffix("\nError: (none)").unwrap_or(text);
    (!group.contains('\n')).then_some((output, code.parse().ok()?))
}

fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    // After a tool, `continue: false` replaces the output and the turn goes on.
    if let Some(output) = answer.take_output_as_error() {
        (answer.ruling, answer.end_turn) = (Ruling::Pass, Some(output));
    }
    written(Answer { message: None, ..answer }.into_reply(trigger))
}
