//! The command hooks of Claude Code. Its payloads and replies are written here once, for the hooks
//! that speak them and for the agents that do.

mod payload;
mod reply;

pub use payload::{payload, stand_in_transcript, tool_response};
pub use reply::{Permission, Reply, Specific};

use super::{Exchange, Format};
use crate::event::Power;
use crate::exit::Status;
use crate::json::Object;
use crate::vocabulary::Field::{self, *};
use crate::{
    Answer, EventKind, EventRef, Failure, Lifecycle, Outcome, Prompt, Ruling, Run, Source, Tool,
    ToolCall, ToolResult, Vocabulary,
};

/// The event after a tool that failed.
pub const FAILURE_EVENT: &str = "PostToolUseFailure";

/// Claude Code's tools, and the patches of other agents.
#[rustfmt::skip]
pub static VOCABULARY: Vocabulary = Vocabulary {
    name: "claude",
    tools: &[
        Tool::Shell.named("Bash", &[Command.named("command"), Timeout.named("timeout")]),
        Tool::Shell.named("PowerShell", &[Command.named("command"), Timeout.named("timeout")]),
        Tool::Shell.named("Monitor", &[Command.named("command")]),
        Tool::Read.named("Read", &[Path.named("file_path")]),
        Tool::Write.named("Write", &[Path.named("file_path"), Content.named("content")]),
        Tool::Edit.named("Edit", &[Path.named("file_path"), OldText.named("old_string"), NewText.named("new_string"), ReplaceAll.named("replace_all")]),
        Tool::Edit.named("MultiEdit", &[Path.named("file_path"), Edits.named("edits"), OldText.named("old_string"), NewText.named("new_string"), ReplaceAll.named("replace_all")]),
        Tool::Edit.named("NotebookEdit", &[Path.named("notebook_path"), NewText.named("new_source")]),
        Tool::Patch.named("apply_patch", &[Field::Patch.named("command")]),
        Tool::Glob.named("Glob", &[Pattern.named("pattern"), Path.named("path")]),
        Tool::Grep.named("Grep", &[Pattern.named("pattern"), Path.named("path"), Include.named("glob")]),
        Tool::Fetch.named("WebFetch", &[Url.named("url")]),
        Tool::WebSearch.named("WebSearch", &[]),
        Tool::Task.named("Agent", &[]),
        Tool::Task.named("Task", &[]),
        Tool::Todo.named("TodoWrite", &[]),
    ],
};

/// The format.
#[derive(Debug)]
pub struct Claude;

impl Format for Claude {
    fn before(
        &self,
        call: &ToolCall,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolCall> {
        let (ruling, specific) = run_and_read_reply(EventRef::PreToolUse(call), run, exchange)?;
        run.effects.claude_only.defer = specific.permission_decision.as_deref() == Some("defer");
        let replacement = with_input(call, specific.updated_input, run)?;
        Ok(Answer { ruling: or_ended(ruling, run), replacement })
    }

    fn permit(
        &self,
        call: &ToolCall,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolCall> {
        let (ruling, specific) =
            run_and_read_reply(EventRef::PermissionRequest(call), run, exchange)?;
        let decision = specific.decision.unwrap_or_default();
        match (decision.behavior.as_str(), ruling) {
            ("deny", _) => {
                let reason = decision.message.unwrap_or_else(|| "Denied by a hook.".into());
                run.effects.end_turn = decision.interrupt.then(|| reason.clone());
                Ok(Answer::block(reason))
            }
            // In Claude Code, exit code 2 does not deny a permission request. The hook clearly
            // objects, though, so leave the request to the user.
            (_, Ruling::Block(reason) | Ruling::Ask(reason)) => Ok(Answer::ask(reason)),
            ("allow", _) => {
                run.effects.claude_only.updated_permissions = decision.updated_permissions;
                let replacement = with_input(call, decision.updated_input, run)?;
                Ok(Answer { ruling: Ruling::Allow, replacement })
            }
            ("", _) => Ok(Answer::pass()),
            (other, _) => {
                Err(Failure::new(format!("its behavior `{other}` is neither `allow` nor `deny`")))
            }
        }
    }

    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolResult> {
        let (ruling, specific) =
            run_and_read_reply(EventRef::PostToolUse(call, result), run, exchange)?;
        if let Ruling::Block(reason) = ruling {
            run.effects.feedback.push(reason);
        }
        let output = specific.updated_tool_output.or(specific.updated_mcp_tool_output);
        let replacement = output.map(|output| result.reshaped(output));
        Ok(Answer { ruling: Ruling::Pass, replacement })
    }

    fn submit(
        &self,
        prompt: &Prompt,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<Prompt> {
        let (ruling, _) = run_and_read_reply(EventRef::UserPromptSubmit(prompt), run, exchange)?;
        Ok(or_ended(if ruling.is_block() { ruling } else { Ruling::Pass }, run).into())
    }

    fn observe(
        &self,
        event: &Lifecycle,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Result<(), Failure> {
        let (ruling, _) = run_and_read_reply(EventRef::Lifecycle(event), run, exchange)?;
        let ended = run.effects.end_turn.take().is_some();
        let contract = EventKind::from(event.moment).row().contract(Source::Claude);
        let may = |power| contract.is_some_and(|contract| contract.powers.contains(&power));
        if !may(Power::AddContext) {
            // At a stop, context alone keeps the agent going.
            let context = std::mem::take(&mut run.effects.context);
            run.effects
                .feedback
                .extend(context.into_iter().filter(|_| may(Power::KeepGoing) && !ended));
        }
        match ruling {
            Ruling::Block(reason) if !may(Power::KeepGoing) => {
                return Err(Failure::soft(format!("this event cannot be blocked: {reason}")));
            }
            Ruling::Block(reason) if !ended => run.effects.feedback.push(reason),
            _ => {}
        }
        Ok(())
    }
}

/// Runs the hook, and takes from its reply what is the same for every event.
fn run_and_read_reply(
    event: EventRef<'_>,
    run: &mut Run<'_>,
    exchange: Exchange<'_>,
) -> Result<(Ruling, Specific), Failure> {
    let finished = exchange(crate::json::compact(&payload(run.cx, event)).as_bytes(), run)?;
    let text_is_context =
        matches!(event.kind(), EventKind::UserPromptSubmit | EventKind::SessionStart);
    let reply = Reply::read(&finished, text_is_context)?;
    let is_error = matches!(finished.status, Status::Other(_));
    let (ruling, intervenes) = (reply.ruling()?, reply.intervenes());
    let mut specific = reply.hook_specific_output.unwrap_or_default();
    run.effects.context.extend(specific.additional_context.take().or(reply.additional_context));
    run.effects.notices.extend(reply.system_message);
    if reply.r#continue == Some(false) {
        run.effects.end_turn = Some(reply.stop_reason.unwrap_or("A hook ended the turn.".into()));
    }
    specific.decision.take_if(|decision| is_error && decision.behavior == "allow");
    run.effects.claude_only = std::mem::take(&mut specific.claude_only);
    match ruling {
        _ if is_error && !intervenes => Err(finished.soft_error()),
        Ruling::Allow if is_error => Ok((Ruling::Pass, specific)),
        ruling => Ok((ruling, specific)),
    }
}

/// `call` with the arguments that a hook wrote, if those differ from the ones that it was shown.
fn with_input(
    call: &ToolCall,
    input: Option<Object>,
    run: &Run<'_>,
) -> Result<Option<ToolCall>, Failure> {
    let shown = call.shown_to(&VOCABULARY, run.cx);
    let changed = input.filter(|input| *input != shown.input);
    changed.map(|input| call.rewritten(&ToolCall { input, ..shown.into_owned() })).transpose()
}

/// Turns `ruling` into a block if the hook ended the turn, so that the call or prompt does not go
/// ahead first.
fn or_ended(ruling: Ruling, run: &Run<'_>) -> Ruling {
    match &run.effects.end_turn {
        Some(reason) if !ruling.is_block() => Ruling::Block(reason.clone()),
        _ => ruling,
    }
}
