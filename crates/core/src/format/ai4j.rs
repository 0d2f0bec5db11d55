//! The command hooks of AI4J.

use serde_json::{Value, json};

use super::{Exchange, Format, cwd_text};
use crate::exit::{Finished, Status};
use crate::json::{self, Object};
use crate::vocabulary::Field::{self, *};
use crate::{
    Answer, Context, Failure, Lifecycle, Moment, Outcome, Prompt, Run, Tool, ToolCall, ToolResult,
    Vocabulary,
};

/// AI4J's tools. Text typed into a running shell (`input`) is a command like any other.
#[rustfmt::skip]
pub static VOCABULARY: Vocabulary = Vocabulary {
    name: "ai4j",
    tools: &[
        Tool::Shell.named("bash", &[Command.named("command"), Command.named("input"), Cwd.named("cwd"), Timeout.named("timeoutMs")]).always("action", "exec"),
        Tool::Read.named("read_file", &[Path.named("path")]),
        Tool::Write.named("write_file", &[Path.named("path"), Content.named("content")]),
        Tool::Edit.named("edit", &[Path.named("path"), OldText.named("old_string"), NewText.named("new_string"), ReplaceAll.named("replaceAll")]),
        Tool::Patch.named("apply_patch", &[Field::Patch.named("patch")]),
        Tool::Glob.named("glob", &[Pattern.named("pattern"), Path.named("path")]),
        Tool::Grep.named("grep", &[Pattern.named("pattern"), Path.named("path"), Include.named("include")]),
    ],
};

/// The format.
#[derive(Debug)]
pub struct Ai4j;

impl Format for Ai4j {
    fn before(
        &self,
        call: &ToolCall,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolCall> {
        let shown = shown(call, run.cx);
        let mut payload = call_payload(&shown);
        payload["type"] = "function".into();
        let finished = exchange(json::compact(&payload).as_bytes(), run)?;
        answer(&finished, ("hook", "tool interceptor"), |reply| {
            let input = match reply.get("arguments") {
                None | Some(Value::Null) => Ok(shown.input.clone()),
                Some(Value::String(text)) => json::parse(text.as_bytes()),
                Some(other) => serde_json::from_value(other.clone()),
            };
            let input = input.map_err(|error| {
                Failure::new(format!("the `arguments` of its modify are no JSON object: {error}"))
            })?;
            let name = json::text(reply, "name").filter(|name| !name.trim().is_empty());
            let edited =
                ToolCall { name: name.unwrap_or(&shown.name).into(), input, ..shown.clone() };
            (edited != shown).then(|| call.rewritten(&edited)).transpose()
        })
    }

    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolResult> {
        let output = output(call, result, run.cx);
        let payload = json!({ "call": call_payload(&shown(call, run.cx)), "output": output });
        let finished = exchange(json::compact(&payload).as_bytes(), run)?;
        answer(&finished, ("hook", "tool interceptor"), |_| Ok(None))
    }

    fn submit(
        &self,
        prompt: &Prompt,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<Prompt> {
        let finished = exchange(json!({ "input": prompt.text }).to_string().as_bytes(), run)?;
        answer(&finished, ("prompt hook", "prompt interceptor"), |reply| {
            let text =
                json::text(reply, "input").ok_or(Failure::soft("its modify has no `input`"))?;
            Ok(Some(Prompt { text: text.into(), system: prompt.system.clone() }))
        })
    }

    fn observe(
        &self,
        event: &Lifecycle,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Result<(), Failure> {
        let (kind, details) = match event.moment {
            Moment::Stop => {
                let text = event.last_message.as_deref().unwrap_or_default();
                ("AFTER_TURN", json!({ "outputText": text, "toolCalls": [] }))
            }
            Moment::PreCompact => ("ON_COMPACT", json!({})),
            Moment::SessionStart => ("SESSION_START", json!({})),
            Moment::SessionShutdown => ("SESSION_END", json!({})),
            // AI4J has no other event.
            _ => return Ok(()),
        };
        let payload = json!({
            "attributes": {}, "message": "react", "payload": details, "runtime": "react",
            "sessionId": run.cx.session, "step": 0, "type": kind,
        });
        let finished = exchange(json::compact(&payload).as_bytes(), run)?;
        if finished.status == Status::Success { Ok(()) } else { Err(finished.soft_error()) }
    }
}

fn shown(call: &ToolCall, cx: &Context) -> ToolCall {
    let shown = call.shown_to(&VOCABULARY, cx).into_owned();
    match call.command() {
        Some(command) => shown.with(Command, command),
        None => shown,
    }
}

fn call_payload(call: &ToolCall) -> Value {
    let arguments = Value::from(call.input.clone()).to_string();
    let id = if call.id.is_empty() { "tool_step_0_0" } else { &call.id };
    json!({ "arguments": arguments, "callId": id, "name": call.name })
}

/// AI4J's shell tool answers in JSON.
fn output(call: &ToolCall, result: &ToolResult, cx: &Context) -> String {
    let Some(command) = call.command() else { return result.text().into_owned() };
    let (stdout, stderr) = result.streams();
    json!({
        "command": command,
        "executionEnvironment": "local",
        "exitCode": result.exit_code.unwrap_or(result.is_error.into()),
        "stderr": stderr,
        "stdout": stdout,
        "timedOut": result.output["interrupted"] == true,
        "workingDirectory": cwd_text(cx, Some(call)),
    })
    .to_string()
}

/// Turns a command's exit code and reply into an answer. `by_exit` and `by_reply` are AI4J's names
/// for the hook in the default reason, "blocked by …", for a block by exit code or by reply.
fn answer<T>(
    finished: &Finished,
    (by_exit, by_reply): (&str, &str),
    modify: impl FnOnce(&Object) -> Result<Option<T>, Failure>,
) -> Outcome<T> {
    let block = |reason: Option<&str>, who| {
        let reason = reason.filter(|reason| !reason.trim().is_empty());
        Ok(Answer::block(reason.map_or_else(|| format!("blocked by {who}"), String::from)))
    };
    let reply = match finished.status {
        Status::Success => finished.reply(&["decision"])?.unwrap_or_default(),
        Status::Block => return block(Some(finished.message()), by_exit),
        Status::Other(_) => return Err(finished.soft_error()),
    };
    match json::text(&reply, "decision").unwrap_or_default().trim().to_lowercase().as_str() {
        "block" => block(json::text(&reply, "reason"), by_reply),
        "modify" => Ok(modify(&reply)?.map_or_else(Answer::pass, Answer::modify)),
        "" | "allow" | "approve" | "continue" => Ok(Answer::pass()),
        other => Err(Failure::soft(format!(
            "its decision `{other}` means nothing to an AI4J hook, which says `block` or `modify`"
        ))),
    }
}
