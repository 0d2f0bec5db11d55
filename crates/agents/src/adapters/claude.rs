//! Claude Code.
//!
//! It accepts a replacement output only in the shape of the original, and none for a tool that
//! failed. The only way to keep a failed tool's output from the model is to end the turn at
//! `PostToolBatch`.

use hookgate_core::EventKind::{self, *};
use hookgate_core::format::claude::{FAILURE_EVENT, VOCABULARY};
use hookgate_core::guarded::{Off, Switch};
use hookgate_core::json::take_text;
use hookgate_core::{Event, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::Ability::*;
use crate::agent::{Folder, HOUR, ManagedKey, Project, Settings};
use crate::answer::{Answer, written};
use crate::payload::{Decoded, Payload};
use crate::setup::{Layout, Leniency, Managed, Registration, Versions, hook, shell};
use crate::{Agent, Role, Trigger};

/// On Linux, macOS and Windows.
const MANAGED_SETTINGS: [&str; 3] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    r"C:\Program Files\ClaudeCode\managed-settings.json",
];

pub static AGENT: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    verified: true,
    triggers: TRIGGERS,
    abilities: &[
        Ask,
        Allow,
        RewriteCommand,
        RewriteArguments,
        ReplaceOutput,
        ReplaceMcpOutput,
        Feedback,
        Context(PreToolUse),
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Context(SessionStart),
        Context(SubagentStart),
        Message,
        KeepGoing,
        EndTurn,
        RewriteOnGrant,
        ClaudeOnlyFields,
        BlockWhenLate,
    ],
    hook_timeout: HOUR,
    shutdown_wait: None,
    context_limit: Some(10_000),
    output_limit: None,
    folder: Folder { usual: ".claude", moved_by: Some(("CLAUDE_CONFIG_DIR", "")) },
    file: "settings.json",
    registration: Registration::Settings(Layout {
        hook: entry,
        grouped: true,
        tolerates: &[Leniency::ByteOrderMark],
        exit_blocks: &[PreToolUse, UserPromptSubmit],
        matchers: &[],
        versions: Some(&VERSIONS),
        approves: None,
        importable: Some(".claude/settings.json"),
    }),
    settings: Settings {
        user: &["settings.json"],
        project: &[".claude/settings.json", ".claude/settings.local.json"],
        switches: &[
            Switch { key: "disableAllHooks", off: Off::WhenTrue },
            Switch { key: "env.HOME", off: Off::WhenChanged },
            Switch { key: "env.CLAUDE_CODE_SAFE_MODE", off: Off::WhenOn },
            Switch { key: "env.CLAUDE_CODE_SIMPLE", off: Off::WhenOn },
            // Claude Code runs the program that this names in place of each hook's command.
            Switch { key: "env.CLAUDE_CODE_SHELL_PREFIX", off: Off::WhenTrue },
            Switch { key: "env.CLAUDE_CODE_RESTRICTED", off: Off::WhenChanged },
            Switch { key: "env.CLAUDE_CODE_RESTRICT_PERSONAL_CONFIG", off: Off::WhenChanged },
            Switch { key: "env.CLAUDE_CODE_MANAGED_SETTINGS_PATH", off: Off::WhenChanged },
            Switch { key: "env.CLAUDE_CONFIG_DIR", off: Off::WhenTrue },
            Switch { key: "env.BASH_ENV", off: Off::WhenChanged },
            Switch { key: "env.LD_PRELOAD", off: Off::WhenChanged },
        ],
        arguments: &[
            "config set disableAllHooks !false",
            "--bare|--safe-mode",
            "*\"disableAllHooks\"",
        ],
        only_managed: Some(ManagedKey { file: MANAGED_SETTINGS, key: "allowManagedHooksOnly" }),
        skills: &[
            ".claude/skills/{}/SKILL.md",
            ".claude/commands/{}.md",
            ".claude/commands/*/{}.md",
            ".claude/plugins/cache/*/*/*/skills/{}/SKILL.md",
            ".claude/plugins/cache/*/*/*/commands/{}.md",
        ],
    },
    managed: Some(Managed { files: MANAGED_SETTINGS, forces: &[], outlasts: &["disableAllHooks"] }),
    project: Project::Variable("CLAUDE_PROJECT_DIR"),
    claims: None,
    vocabulary: &VOCABULARY,
    decode,
    mcp_names: None,
    encode,
};

const TRIGGERS: &[Trigger] = &[
    Trigger::new("PreToolUse", PreToolUse),
    Trigger::new("PostToolUse", PostToolUse),
    Trigger { name: FAILURE_EVENT, role: Role::Failure },
    Trigger { name: "PostToolBatch", role: Role::Checkpoint },
    Trigger::new("UserPromptSubmit", UserPromptSubmit),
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
    Trigger { name: SKILL_EVENT, role: Role::SkillCommand },
];

const SKILL_EVENT: &str = "PreSkillShellCommand";

/// `PostToolUse` is always registered through a shell, which prints a fallback reply if hookgate
/// dies: Claude Code would otherwise send the output. So is `UserPromptSubmit`, whose fallback
/// tells the user what to do if the binary is missing.
static VERSIONS: Versions = Versions {
    variable: ("AI_AGENT", "claude-code_"),
    events: &[
        ([2, 0, 71], &[FAILURE_EVENT, "PermissionRequest", "SubagentStart"]),
        ([2, 1, 118], &["PostToolBatch", "PostCompact", "StopFailure", SKILL_EVENT]),
    ],
    without_shell: ([2, 1, 358], &["PreToolUse", FAILURE_EVENT, "PostToolBatch"]),
};

fn entry(trigger: &Trigger, line: String) -> Value {
    hook(json!({
        "type": "command", "command": line, "shell": shell(), "timeout": HOUR.as_secs(),
        "onFailure": trigger.kind().fails_closed().then_some("block"),
        // Claude Code shows the model this label next to a hook's objection. Without it, the model
        // would see our whole command line, fallback text included.
        "statusMessage": (trigger.kind() == PostToolUse).then_some("hookgate"),
    }))
}

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.event(kind, &VOCABULARY, result).map(|event| Some(task_output(event)))
}

/// What a background task prints arrives as a prompt. To hooks it is the result of a tool.
fn task_output(event: Event) -> Event {
    match event {
        Event::UserPromptSubmit(prompt) if prompt.text.starts_with("<task-notification>") => {
            let call = ToolCall::spelled(&VOCABULARY, "TaskOutput", Value::Null);
            Event::PostToolUse(call, ToolResult::new(prompt.text))
        }
        event => event,
    }
}

fn result(_: &ToolCall, output: Value) -> ToolResult {
    let code = |text: &str| text.strip_prefix("Exit code ")?.lines().next()?.parse().ok();
    ToolResult { exit_code: output.as_str().and_then(code), ..ToolResult::new(output) }
}

fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    let mut result = answer.result.take();
    // hookgate's own refusal does not know the output's shape, so it can only end the turn.
    if answer.ruling.is_block() && result.take_if(|result| result.is_error).is_some() {
        answer.end_turn = answer.ruling.reason().map(String::from);
    }
    // After a write or an edit, the model gets Claude Code's own sentence whatever the output.
    if let Some(result) = result.as_mut().filter(|it| it.output.get("structuredPatch").is_some())
        && let Some(text) = result.output.as_object_mut().and_then(|it| take_text(it, "result"))
        && !answer.ruling.is_block()
    {
        answer.context =
            Some([text].into_iter().chain(answer.context).collect::<Vec<_>>().join("\n\n"));
    }
    let mut reply = written(answer.into_reply(trigger));
    if let Some(result) = result {
        let specific = &mut reply.get_or_insert_default()["hookSpecificOutput"];
        specific["hookEventName"] = json!(trigger.name);
        specific["updatedToolOutput"] = result.output;
    }
    reply
}
