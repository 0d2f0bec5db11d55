//! Codex.
//!
//! It speaks Claude Code's protocol, strictly: a reply with a key that it does not know counts as
//! no reply. It edits files only through patches.

use std::time::Duration;

use hookgate_core::EventKind::{self, *};
use hookgate_core::vocabulary::Field::{self, Command, Path};
use hookgate_core::{Event, Ruling, Tool, ToolResult, Vocabulary};
use serde_json::Value;

use crate::Ability::*;
use crate::agent::{Folder, HOUR, Project};
use crate::answer::{Answer, written};
use crate::payload::{Decoded, Payload};
use crate::{Agent, Trigger};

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
    ],
    // It shows messages too, but not under `codex exec`.
    abilities: &[
        RewriteCommand,
        ReplaceOutput,
        ReplaceFailure,
        ReplaceMcpOutput,
        Context(PreToolUse),
        Context(PostToolUse),
        Context(UserPromptSubmit),
        Context(SessionStart),
        KeepGoing,
    ],
    patience: HOUR,
    grace: Some(Duration::from_millis(800)),
    folder: Folder { usual: ".codex", moved_by: Some(("CODEX_HOME", "")) },
    file: "hooks.json",
    // Before a tool, the payload's `cwd` is whichever folder the model chose.
    project: Project::Process,
    claims: None,
    decode,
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

fn decode(kind: EventKind, payload: &mut Payload) -> Decoded<Option<Event>> {
    payload.event(kind, &VOCABULARY, |_, output| ToolResult::new(output)).map(Some)
}

fn encode(trigger: &Trigger, mut answer: Answer) -> Option<Value> {
    if let Some(output) = answer.take_output_as_error() {
        answer.ruling = Ruling::Block(output);
    }
    // Without `allow` the original runs. It does not skip Codex's own permission check.
    if answer.call.is_some() {
        answer.ruling = Ruling::Allow;
    }
    written(answer.into_reply(trigger))
}
