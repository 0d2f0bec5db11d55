//! One handler in the worker, as a hook: what it is sent, and what its reply means.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use hookgate_core::format::gajae::VOCABULARY;
use hookgate_core::json;
use hookgate_core::{
    Answer, EventKind, Failure, Lifecycle, LifecycleObserver, OnFailure, Outcome, Prompt,
    PromptInterceptor, Ruling, Run, Source, ToolCall, ToolInterceptor, ToolResult,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::connection::parse;
use super::group::Group;
use super::load;
use super::messages::{Payload, Reply, ResultEvent, ToolEvent, observed};
use crate::protocol::{Registration, Target};
use crate::{Declaration, analysis};

const DEFAULT_REASON: &str = "Tool execution was blocked by an extension";
/// The longest that a handler in the sandbox may take. It has nothing to wait for.
const SANDBOX_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_SECONDS: f64 = 86_400.0;

pub(super) struct RemoteHandler {
    pub group: Arc<Group>,
    pub module: usize,
    /// None for a plugin's, which is loaded only when it is called.
    pub binding: Option<Binding>,
}

/// What a handler's registration says of it.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub target: Target,
    pub relay_id: Option<usize>,
    /// Whether a module registered it under hookgate's name for the event. Under Gajae-Code's, it has
    /// only the powers that it has there.
    has_own_name: bool,
    is_optional: bool,
}

impl Binding {
    pub fn new(
        declaration: &Declaration,
        (module, handler): (usize, usize),
        registration: &Registration,
        event: EventKind,
        relay_id: Option<usize>,
    ) -> Self {
        // No handler can be held to less than a tenth of a second, so such a number is in seconds.
        let seconds = |number: f64| if number < 100.0 { number } else { number / 1000.0 };
        let chosen = |number| Duration::from_secs_f64(seconds(number).clamp(0.0, MAX_SECONDS));
        let mut timeout = registration.timeout.map_or(event.row().timeout(Source::Module), chosen);
        if declaration.is_sandboxed() {
            timeout = timeout.min(SANDBOX_TIMEOUT);
        }
        Self {
            target: Target { module, handler, timeout },
            relay_id,
            has_own_name: registration.event == event.name() && !declaration.is_plugin(),
            is_optional: registration.on_failure == Some(OnFailure::Allow),
        }
    }

    /// What a failure of the handler does unless it says. One that could have blocked fails closed.
    /// Gajae-Code skips a failed handler of any event but `tool_call`, and its modules expect that.
    pub fn default_on_failure(self, event: EventKind) -> Option<OnFailure> {
        match event {
            EventKind::PreToolUse => None,
            EventKind::PostToolUse | EventKind::UserPromptSubmit if self.has_own_name => {
                Some(OnFailure::Block)
            }
            _ => Some(OnFailure::Allow),
        }
    }
}

impl RemoteHandler {
    /// A plugin's hook has to register what its manifest declares, and nothing else.
    pub fn bind(&self) -> Result<Binding, Failure> {
        let declaration = self.group.declaration(self.module);
        let declared = declaration.plugin.as_ref().map_or("", |plugin| &plugin.registers);
        match &self.group.listing(self.module)?.registrations[..] {
            [only] if only.event == declared => {
                Ok(Binding::new(declaration, (self.module, 0), only, declaration.event, None))
            }
            _ => Err(load::failure(&format!(
                "runtime_mismatch: it has to register `{declared}` exactly once, and nothing else"
            ))),
        }
    }

    fn has_own_name(&self) -> bool {
        self.binding.is_some_and(|binding| binding.has_own_name)
    }

    /// Runs the handler on `event`, which is about the tool `call` if it has one.
    fn call<E: Serialize>(
        &self,
        (kind, call): (EventKind, Option<&ToolCall>),
        event: impl Fn() -> E,
        run: &mut Run<'_>,
    ) -> Result<Reply, Failure> {
        let (cx, has_ui) = (run.cx, self.group.ui.is_some());
        let payload = |with_analysis: bool| {
            let payload = Payload {
                kind,
                event: event(),
                analysis: call.filter(|_| with_analysis).map(|call| analysis::of(call, cx)),
                cwd: cx.cwd.to_string_lossy(),
                transcript: json::text(&cx.extra, "transcript_path"),
                model: json::text(&cx.extra, "model"),
                has_ui,
                can_ask: kind == EventKind::PreToolUse && !has_ui && !cx.cannot_ask,
                heard: !cx.cannot_deliver_notices,
                intercepted: kind.fails_closed(),
            };
            serde_json::to_vec(&payload).expect("an event has only text keys")
        };
        let binding = self.binding.map_or_else(|| self.bind(), Ok)?;
        // The built-ins come next and need the analysis, which costs nothing while the worker is busy.
        let analyse = || _ = call.map(|call| cx.analysis(call));
        let reply = self.group.call((binding.target, binding.relay_id), run, payload, analyse);
        let reply = reply.and_then(|reply| self.take_effects(kind, parse(&reply)?, run));
        // The chain does not know the `onFailure` of a plugin, but it lets a soft failure pass.
        reply.map_err(|failure| Failure { soft: binding.is_optional, ..failure })
    }

    fn take_effects(
        &self,
        kind: EventKind,
        mut reply: Reply,
        run: &mut Run<'_>,
    ) -> Result<Reply, Failure> {
        run.stderr += &reply.log;
        run.effects.notices.append(&mut reply.notices);
        // A plugin can reach behind the API, so what it may not do is enforced here.
        let is_module = self.binding.is_some();
        if is_module || kind == EventKind::UserPromptSubmit {
            run.effects.context.append(&mut reply.context);
        }
        if reply.abort && (is_module || kind == EventKind::PreToolUse) {
            run.effects.end_turn = Some("A hook aborted the turn.".into());
        }
        reply.error.take().map_or(Ok(reply), |error| Err(Failure::new(format!("it threw {error}"))))
    }

    /// The ruling after a tool or on a prompt, where only a handler of our own name has one.
    fn later_ruling(&self, reply: &mut Reply, own_name: &str, run: &mut Run<'_>) -> Ruling {
        if reply.block && !self.has_own_name() {
            run.stderr +=
                &format!("`block` does nothing here; a module can block in `{own_name}`\n");
        }
        match reply.block && self.has_own_name() {
            true => Ruling::Block(reply.reason.take().unwrap_or_default()),
            false => Ruling::Pass,
        }
    }
}

impl ToolInterceptor for RemoteHandler {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let cx = run.cx;
        let shown = LazyCell::new(|| call.shown_to(&VOCABULARY, cx));
        let mut reply =
            self.call((EventKind::PreToolUse, Some(call)), || ToolEvent::of(&shown, None), run)?;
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
        let mut reply = self.call(
            (EventKind::PostToolUse, Some(call)),
            || ToolEvent::of(&shown, Some(event())),
            run,
        )?;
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

    /// A module only observes a permission request.
    fn permit(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let shown = call.shown_to(&VOCABULARY, run.cx);
        self.call((EventKind::PermissionRequest, Some(call)), || ToolEvent::of(&shown, None), run)?;
        Ok(Answer::pass())
    }
}

impl PromptInterceptor for RemoteHandler {
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt> {
        let event = || json!({ "prompt": prompt.text, "systemPrompt": prompt.system });
        let mut reply = self.call((EventKind::UserPromptSubmit, None), event, run)?;
        let ruling = self.later_ruling(&mut reply, "user_prompt_submit", run);
        let text = reply.take("prompt")?.filter(|_| self.has_own_name());
        let new = Prompt {
            text: text.unwrap_or_else(|| prompt.text.clone()),
            system: reply.take("systemPrompt")?.unwrap_or_else(|| prompt.system.clone()),
        };
        Ok(Answer { ruling, replacement: Some(new) })
    }
}

impl LifecycleObserver for RemoteHandler {
    fn observe(&self, event: &Lifecycle, run: &mut Run<'_>) -> Result<(), Failure> {
        let cx = run.cx;
        if self.call((event.moment.into(), None), || observed(event, &cx.extra), run)?.cancel {
            run.stderr += "`cancel` does nothing: this event can only be observed\n";
        }
        Ok(())
    }
}
