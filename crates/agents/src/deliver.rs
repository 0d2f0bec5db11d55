//! From a fitted verdict to an answer. What this event cannot carry is left for a later one.

use hookgate_core::text::inert_prose;
use hookgate_core::{Change, Effects, Event, EventKind, Ruling, ToolResult, Verdict};

use crate::answer::Answer;
use crate::pending::{Item, Pending};
use crate::{Ability, Request, Role};

impl Request {
    pub(crate) fn answer(&self, verdict: Verdict, pending: &Pending) -> Answer {
        let Verdict { ruling, replacement, mut effects, .. } = verdict;
        let ruling = match ruling {
            Ruling::Ask(reason) => Ruling::Ask(shown(&reason)),
            Ruling::Block(reason) => Ruling::Block(shown(&reason)),
            other => other,
        };
        let mut answer = Answer { ruling, ..Answer::default() };
        match replacement {
            Some(Change::Call(call)) => answer.call = Some(call),
            Some(Change::Result(result)) => answer.result = Some(result),
            Some(Change::Prompt(prompt)) => answer.prompt = Some(prompt.text),
            None => {}
        }
        if let Some(Event::PostToolUse(_, old)) = &self.event {
            self.settle_result(old, &mut answer, &mut effects, pending);
        }
        self.deliver(effects, &mut answer, pending);
        answer
    }

    fn settle_result(
        &self,
        old: &ToolResult,
        answer: &mut Answer,
        effects: &mut Effects,
        pending: &Pending,
    ) {
        let title = self.agent.title;
        if let Some(new) =
            answer.result.as_mut().filter(|_| !self.agent.can(Ability::ChangeDetails))
        {
            let differs = new.is_error != old.is_error || new.details != old.details;
            if differs && pending.is_first("details") {
                effects.notices.push(format!(
                    "hookgate: a hook changed a result's `details` or `isError`, which {title} \
                     cannot take over."
                ));
            }
            // OpenCode's details hold a copy of the old output, secrets included.
            new.details.take();
            answer.result.take_if(|new| new.output == old.output);
        }
        let Ruling::Block(reason) = &answer.ruling else { return };
        if self.replaces_output() {
            answer.result = Some(old.with_text(reason));
            return;
        }
        let is_held = self.agent.has_gate() && pending.put(Item::Hold, &self.held(reason)).is_ok();
        if !is_held {
            effects.notices.push(format!(
                "hookgate: {title} does not let a hook withhold this tool's output, so the model \
                 has seen it. It must not be used or repeated. {reason}"
            ));
        }
        answer.ruling = Ruling::Pass;
    }

    /// Why a turn was ended at the gate, and what the user can do.
    pub(crate) fn held(&self, reason: &str) -> String {
        let tool = self.event.as_ref().and_then(Event::call).map_or("tool", |call| &call.name);
        shown(&format!(
            "hookgate ended the turn before the model saw the output of a failed {tool} call, \
             which {} does not let a hook replace. {reason}\nContinuing this conversation sends \
             that output as it is. To go back instead, use /rewind, or /clear to start anew.",
            self.agent.title,
        ))
    }

    /// Gives each text the best way to its reader, and keeps what has none now for a later event.
    fn deliver(&self, effects: Effects, answer: &mut Answer, pending: &Pending) {
        let Effects { mut context, notices, feedback, end_turn } = effects;
        let (agent, kind) = (self.agent, self.trigger.kind());
        answer.feedback = joined(feedback).as_deref().map(shown);
        if let Some(nudge) = answer.feedback.as_ref().filter(|_| kind == EventKind::Stop) {
            _ = pending.put(Item::Nudge, nudge);
        }
        answer.message = joined(notices).as_deref().map(shown);
        answer.end_turn = end_turn.as_deref().map(shown);
        if kind.has_tool()
            && (self.trigger.role == Role::Failure || !agent.can(Ability::EndTurn))
            && let Some(reason) = answer.end_turn.take_if(|_| agent.has_gate())
        {
            _ = pending.put(Item::Hold, &reason);
        }
        // What was added to a prompt goes with it.
        let prompt_is_blocked = kind == EventKind::UserPromptSubmit && answer.ruling.is_block();
        context.retain(|_| !prompt_is_blocked);
        if let Some(message) =
            answer.message.as_ref().filter(|_| !agent.shows_message(self.trigger))
        {
            context.push(format!("Pass this message on to the user:\n{message}"));
        }
        if agent.can(Ability::Context(kind)) && !prompt_is_blocked {
            answer.context = joined([pending.take(Item::Context), context].concat());
        } else if let Some(text) = joined(context) {
            _ = pending.put(Item::Context, &text);
        }
    }
}

pub(crate) fn joined(texts: Vec<String>) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// Agents print reasons and messages to the user's terminal.
pub(crate) fn shown(text: &str) -> String {
    inert_prose(&text.replace("\r\n", "\n")).to_string()
}
