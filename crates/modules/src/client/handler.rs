//! One handler in the worker, as a hook: what it is sent, and what its reply means.

use std::cell::LazyCell;
use std::sync::Arc;

use hookgate_core::format::gajae::VOCABULARY;
use hookgate_core::json;
use hookgate_core::{
    Answer, EventKind, Failure, Lifecycle, LifecycleObserver, Moment, Outcome, Prompt,
    PromptInterceptor, Ruling, Run, ToolCall, ToolInterceptor, ToolResult,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::Visit;
use super::connection::parse;
use super::messages::{Payload, Reply, ResultEvent, ToolEvent};

const DEFAULT_REASON: &str = "Tool execution was blocked by an extension";

pub(super) struct Remote {
    pub visit: Arc<Visit>,
    /// Its place among the visit's targets.
    pub id: usize,
    /// Whether it registered under hookgate's name for the event. Under Gajae-Code's, it has only the
    /// powers that it has there.
    pub has_own_name: bool,
    pub is_plugin: bool,
}

impl Remote {
    fn call<E: Serialize>(
        &self,
        kind: EventKind,
        event: impl FnOnce() -> E,
        run: &mut Run<'_>,
    ) -> Result<Reply, Failure> {
        let cx = run.cx;
        let payload = || Payload {
            kind,
            event: event(),
            cwd: cx.cwd.to_string_lossy(),
            transcript: json::text(&cx.extra, "transcript_path"),
            model: json::text(&cx.extra, "model"),
            has_ui: self.visit.ui.is_some(),
            heard: !cx.unheard,
            intercepted: kind.intercepts(),
        };
        let json = || serde_json::to_vec(&payload()).expect("an event has only text keys");
        let reply = self.visit.call(self.id, run, json)?;

        let mut reply: Reply = parse(&reply)?;
        run.stderr += &reply.log;
        run.effects.notices.append(&mut reply.notices);
        // A plugin can reach behind the API, so what it may not do is enforced here.
        run.effects.context.extend(reply.context.drain(..).filter(|_| !self.is_plugin));
        if reply.abort && (kind == EventKind::PreToolUse || !self.is_plugin) {
            run.effects.end_turn = Some("A hook aborted the turn.".into());
        }
        reply.error.take().map_or(Ok(reply), |error| Err(Failure::new(format!("it threw {error}"))))
    }

    /// The ruling after a tool or on a prompt, where only a handler of our own name has one.
    fn later_ruling(&self, reply: &mut Reply, own_name: &str, run: &mut Run<'_>) -> Ruling {
        if reply.block && !self.has_own_name {
            run.stderr +=
                &format!("`block` does nothing here; a module can block in `{own_name}`\n");
        }
        match reply.block && self.has_own_name {
            true => Ruling::Block(reply.reason.take().unwrap_or_default()),
            false => Ruling::Pass,
        }
    }
}

impl ToolInterceptor for Remote {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let cx = run.cx;
        let shown = LazyCell::new(|| call.shown_to(&VOCABULARY, cx));
        let mut reply = self.call(EventKind::PreToolUse, || ToolEvent::of(&shown, None), run)?;
        if reply.block || reply.abort {
            return Ok(Answer::block(reply.reason.unwrap_or_else(|| DEFAULT_REASON.into())));
        }
        let replacement = match (reply.take("toolName")?, reply.take("input")?) {
            (None, None) => None,
            (name, input) => {
                let ToolCall { name: old_name, input: old_input, id, aliases, vocabulary } =
                    ToolCall::clone(&shown);
                let (name, input) = (name.unwrap_or(old_name), input.unwrap_or(old_input));
                Some(call.rewritten(&ToolCall { id, name, aliases, input, vocabulary })?)
            }
        };
        let ruling =
            if reply.ask { Ruling::Ask(reply.reason.unwrap_or_default()) } else { Ruling::Pass };
        Ok(Answer { ruling, replacement })
    }

    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        let cx = run.cx;
        let shown = LazyCell::new(|| call.shown_to(&VOCABULARY, cx));
        let content = LazyCell::new(|| result.parts());
        let event = || ResultEvent {
            content: &content,
            details: &result.details,
            is_error: result.is_error,
        };
        let mut reply =
            self.call(EventKind::PostToolUse, || ToolEvent::of(&shown, Some(event())), run)?;
        let ruling = self.later_ruling(&mut reply, "post_tool_use", run);

        let new_content =
            reply.take::<Value>("content")?.filter(|new| !new.is_null() && *new != **content);
        let (details, is_error) =
            (reply.take("details")?, reply.take::<Option<bool>>("isError")?.flatten());
        if new_content.is_none() && details.is_none() && is_error.is_none() {
            return Ok(ruling.into());
        }
        let mut new =
            new_content.map_or_else(|| result.clone(), |content| result.reshaped(content));
        new.is_error = is_error.unwrap_or(new.is_error);
        new.details = details.unwrap_or(new.details);
        Ok(Answer { ruling, replacement: Some(new) })
    }
}

impl PromptInterceptor for Remote {
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt> {
        let event = || json!({ "prompt": prompt.text, "systemPrompt": prompt.system });
        let mut reply = self.call(EventKind::UserPromptSubmit, event, run)?;
        let ruling = self.later_ruling(&mut reply, "user_prompt_submit", run);
        let text = reply.take("prompt")?.filter(|_| self.has_own_name);
        let new = Prompt {
            text: text.unwrap_or_else(|| prompt.text.clone()),
            system: reply.take("systemPrompt")?.unwrap_or_else(|| prompt.system.clone()),
        };
        Ok(Answer { ruling, replacement: Some(new) })
    }
}

impl LifecycleObserver for Remote {
    fn observe(&self, event: &Lifecycle, run: &mut Run<'_>) -> Result<(), Failure> {
        let said =
            |text| json!({ "role": "assistant", "content": [{ "type": "text", "text": text }] });
        let fields = match event.moment {
            Moment::Stop => {
                let messages: Value = event.last_message.iter().map(said).collect();
                json!({ "messages": messages, "stopReason": event.cause() })
            }
            Moment::PreCompact => {
                let mut fields = json!({ "preparation": {}, "branchEntries": [] });
                if let Some(text) = json::text(&run.cx.extra, "custom_instructions") {
                    fields["customInstructions"] = text.into();
                }
                fields
            }
            _ => json!({ "reason": event.cause() }),
        };
        if self.call(event.moment.into(), || fields, run)?.cancel {
            run.stderr += "`cancel` does nothing: this event can only be observed\n";
        }
        Ok(())
    }
}
