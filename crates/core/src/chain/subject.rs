//! How the chain calls one hook, for each kind of event.

use std::borrow::Cow;

use crate::text::without_quotes_of;
use crate::{
    Answer, EventKind, Failure, Handler, Hook, Lifecycle, Outcome, Prompt, Ruling, Run, ToolCall,
    ToolResult,
};

/// One kind of event, as the chain sees it.
pub(super) trait Subject: Sync {
    /// What hooks can replace.
    type Value: PartialEq + Send + Sync;

    fn event(&self) -> EventKind;

    /// Whether the hook's matcher takes the event.
    fn concerns(&self, hook: &Hook, value: &Self::Value) -> bool;

    fn put_to(&self, hook: &Hook, value: &Self::Value, run: &mut Run<'_>) -> Outcome<Self::Value>;

    /// Whether hooks with different matchers may be shown different parts of the event.
    fn has_parts(&self) -> bool {
        false
    }

    /// Whether this change is a modify, of which only the first counts. Other changes, such as
    /// rewrites of a result, are applied one on top of the other.
    fn is_modify(_old: &Self::Value, _new: &Self::Value) -> bool {
        false
    }
}

/// A call that has not run yet.
pub(super) struct Before<'a> {
    event: EventKind,
    original: &'a ToolCall,
    /// The original's parts, if it is a patch.
    parts: Vec<ToolCall>,
}

impl<'a> Before<'a> {
    pub fn new(event: EventKind, original: &'a ToolCall) -> Self {
        Self { event, original, parts: original.parts() }
    }

    fn parts_of(&self, call: &ToolCall) -> Cow<'_, [ToolCall]> {
        if std::ptr::eq(call, self.original) { Cow::from(&self.parts) } else { call.parts().into() }
    }
}

impl Subject for Before<'_> {
    type Value = ToolCall;

    fn event(&self) -> EventKind {
        self.event
    }

    fn has_parts(&self) -> bool {
        !self.parts.is_empty()
    }

    fn concerns(&self, hook: &Hook, call: &ToolCall) -> bool {
        !hook.matcher.select(call, &self.parts_of(call)).is_empty()
    }

    fn put_to(&self, hook: &Hook, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let mut ask = |call: &ToolCall| {
            let mut answer = match &hook.handler {
                Handler::Before(code) => code.before(call, run)?,
                Handler::Permit(code) => code.permit(call, run)?,
                _ => Answer::pass(),
            };
            if answer.ruling == Ruling::Allow && !hook.matcher.may_approve(call) {
                answer.ruling = Ruling::Pass;
            }
            Ok(answer)
        };
        let parts = self.parts_of(call);
        let selected = hook.matcher.select(call, &parts);
        if matches!(selected[..], [whole] if std::ptr::eq(whole, call)) {
            let shown = hook.matcher.shown(call);
            let mut answer = ask(&shown)?;
            if let Some(new) = answer.replacement.as_mut().filter(|new| new.name == shown.name) {
                new.name.clone_from(&call.name);
            }
            return Ok(answer);
        }
        // A patch is allowed only if every part of it is.
        let mut overall = if selected.len() == parts.len() { Ruling::Allow } else { Ruling::Pass };
        let mut tolerated = None;
        for part in selected {
            let answer = match ask(part) {
                Err(failure) if !hook.is_blocked_by(&failure) => {
                    tolerated = Some(failure);
                    Answer::pass()
                }
                outcome => outcome?,
            };
            match (answer.ruling, answer.replacement.filter(|new| new != part)) {
                (Ruling::Block(reason), _) => return Ok(Answer::block(reason)),
                (_, Some(new)) => return Ok(Answer::block(unpatchable(hook, &new))),
                (Ruling::Allow, None) => {}
                (_, None) if matches!(overall, Ruling::Ask(_)) => {}
                (ruling, None) => overall = ruling,
            }
        }
        tolerated.filter(|_| overall == Ruling::Pass).map_or(Ok(overall.into()), Err)
    }

    fn is_modify(_: &ToolCall, _: &ToolCall) -> bool {
        true
    }
}

fn unpatchable(hook: &Hook, replacement: &ToolCall) -> String {
    format!(
        "The hook `{}` wants to change one part of this call, which cannot be done in place. \
         Send the call again with this instead: {} {}",
        hook.name,
        replacement.name,
        serde_json::Value::from(replacement.input.clone()),
    )
}

/// The call that has run, and its parts if it was a patch.
pub(super) struct After<'a>(pub &'a ToolCall, pub Vec<ToolCall>);

impl Subject for After<'_> {
    type Value = ToolResult;

    fn event(&self) -> EventKind {
        EventKind::PostToolUse
    }

    fn has_parts(&self) -> bool {
        !self.1.is_empty()
    }

    fn concerns(&self, hook: &Hook, result: &ToolResult) -> bool {
        hook.matcher.matches_result(result) && !hook.matcher.select(self.0, &self.1).is_empty()
    }

    fn put_to(&self, hook: &Hook, result: &ToolResult, run: &mut Run<'_>) -> Outcome<ToolResult> {
        let Handler::After(code) = &hook.handler else { return Ok(Answer::pass()) };
        let (mut rewritten, mut tolerated) = (None, None);
        for part in hook.matcher.select(self.0, &self.1) {
            let shown = rewritten.as_ref().unwrap_or(result);
            match code
                .after(&hook.matcher.shown(part), shown, run)
                .map_err(|failure| without_result_quotes(failure, shown))
            {
                Err(failure) if !hook.is_blocked_by(&failure) => tolerated = Some(failure),
                outcome => match outcome? {
                    // The tool has already run, so an ask is treated as a block of the result.
                    Answer { ruling: Ruling::Block(reason) | Ruling::Ask(reason), .. } => {
                        return Ok(Answer::block(reason));
                    }
                    Answer { replacement, .. } => rewritten = replacement.or(rewritten),
                },
            }
        }
        match (rewritten, tolerated) {
            (None, Some(failure)) => Err(failure),
            (replacement, _) => Ok(Answer { ruling: Ruling::Pass, replacement }),
        }
    }
}

/// Removes quotes of `result` from a failure's message. A crashing hook often prints its input, and
/// the message reaches the model without passing `redact`, even if the result is withheld.
fn without_result_quotes(failure: Failure, result: &ToolResult) -> Failure {
    let Some((cause, printed)) = failure.cause.split_once(": ") else { return failure };
    Failure { cause: format!("{cause}: {}", without_quotes_of(&result.text(), printed)), ..failure }
}

pub(super) struct Submit;

impl Subject for Submit {
    type Value = Prompt;

    fn event(&self) -> EventKind {
        EventKind::UserPromptSubmit
    }

    fn concerns(&self, _: &Hook, _: &Prompt) -> bool {
        true
    }

    fn put_to(&self, hook: &Hook, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt> {
        let Handler::Prompt(code) = &hook.handler else { return Ok(Answer::pass()) };
        code.submit(prompt, run)
    }

    fn is_modify(old: &Prompt, new: &Prompt) -> bool {
        old.text != new.text
    }
}

pub(super) struct Observe<'a>(pub &'a Lifecycle);

impl Subject for Observe<'_> {
    type Value = ();

    fn event(&self) -> EventKind {
        self.0.moment.into()
    }

    fn concerns(&self, hook: &Hook, (): &()) -> bool {
        hook.matcher.matches(self.0.cause())
    }

    fn put_to(&self, hook: &Hook, (): &(), run: &mut Run<'_>) -> Outcome<()> {
        let Handler::Observe(_, code) = &hook.handler else { return Ok(Answer::pass()) };
        code.observe(self.0, run).map(|()| Answer::pass())
    }
}
