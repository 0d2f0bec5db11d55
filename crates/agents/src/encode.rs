//! From the final verdict to the agent's reply. Text that this event cannot carry is left for a
//! later one. The ruling is not changed here.

use hookgate_core::event::Power;
use hookgate_core::{Change, Effects, Event, EventKind, Ruling, Tool, ToolCall, Verdict};

use crate::answer::{Answer, joined, shown};
use crate::pending::{Item, Pending};
use crate::{Ability, Request, Response, Role};

impl Request {
    /// The reply that makes the agent carry out a [fitted](Request::fit) verdict.
    pub fn encode(&self, verdict: Verdict, pending: &Pending) -> Response {
        let Verdict { ruling, replacement, effects, .. } = verdict;
        let ruling = match ruling {
            Ruling::Ask(reason) => Ruling::Ask(shown(&reason)),
            Ruling::Block(reason) => Ruling::Block(shown(&reason)),
            other => other,
        };
        let mut answer = Answer { ruling, ..Answer::default() };
        match replacement {
            Some(Change::Call(call)) => answer.call = Some(call),
            Some(Change::Result(mut result)) => {
                let tool = self.event.as_ref().and_then(Event::call).and_then(ToolCall::tool);
                if let Some(limit) = self.agent.output_limit.filter(|_| tool != Some(Tool::Read)) {
                    limit.apply(&mut result, pending);
                }
                answer.result = Some(result);
            }
            Some(Change::Prompt(prompt)) => answer.prompt = Some(prompt.text),
            None => {}
        }
        if let (Some(Event::PostToolUse(_, old)), Ruling::Block(reason)) =
            (&self.event, &answer.ruling)
            && self.trigger.kind() == EventKind::PostToolUse
        {
            match self.replaces_output() {
                true => answer.result = Some(old.with_text(reason)),
                // `fit` has stored a hold, which enforces this block at the agent's next event.
                false => answer.ruling = Ruling::Pass,
            }
        }
        self.deliver(effects, &mut answer, pending);
        match self.trigger.kind() {
            EventKind::SessionStart => pending.sweep(),
            EventKind::SessionShutdown => pending.forget(),
            _ => {}
        }
        match self.headless_exit_message(pending) {
            // At the end of a session, Claude Code prints a hook's stderr only if the hook fails.
            Some(stderr) => Response { stderr, code: 1, ..Response::default() },
            None => self.agent.reply(self.trigger, answer),
        }
    }

    /// Puts the hooks' messages, feedback and context into `answer`. A message that the agent
    /// cannot show goes to the model to pass on. What this event cannot carry is saved in
    /// `pending`.
    fn deliver(&self, effects: Effects, answer: &mut Answer, pending: &Pending) {
        let Effects { mut context, notices, feedback, end_turn, claude_only, .. } = effects;
        let (agent, kind) = (self.agent, self.trigger.kind());
        answer.feedback = joined(feedback).as_deref().map(shown);
        if let Some(nudge) =
            answer.feedback.as_ref().filter(|_| kind.row().grants(Power::KeepGoing))
        {
            _ = pending.put(Item::Nudge, nudge);
        }
        answer.claude_only = claude_only;
        answer.message = joined(notices).as_deref().map(shown);
        answer.end_turn = end_turn.as_deref().map(shown);
        if kind.has_tool()
            && (self.trigger.role == Role::Failure || !agent.can(Ability::EndTurn))
            && let Some(reason) = answer.end_turn.take_if(|_| agent.has_checkpoint())
        {
            _ = pending.put(Item::EndTurn, &reason);
        }
        // If the prompt is blocked, the context that hooks added to it is dropped too.
        let prompt_is_blocked = kind == EventKind::UserPromptSubmit && answer.ruling.is_block();
        context.retain(|_| !prompt_is_blocked);
        if let Some(message) =
            answer.message.as_ref().filter(|_| !agent.shows_message(self.trigger))
        {
            context.push(format!("Pass this message on to the user:\n{message}"));
        }
        if self.can(Ability::Context(kind)) && !prompt_is_blocked {
            let mut now = [pending.take(Item::Context), context].concat();
            context = now.split_off(count_within(&now, agent.context_limit));
            answer.context = joined(now);
        }
        context.iter().for_each(|later| _ = pending.put(Item::Context, later));
    }
}

/// How many of `texts` fit into `limit` characters when they are joined. The first counts even if
/// it is too long, since the agent would also get it whole if it ran that hook directly.
fn count_within(texts: &[String], limit: Option<usize>) -> usize {
    let Some(limit) = limit else { return texts.len() };
    let mut length = 0;
    let fits = |(nth, text): &(usize, &String)| {
        length += text.encode_utf16().count() + "\n\n".len();
        *nth == 0 || length <= limit
    };
    texts.iter().enumerate().take_while(fits).count()
}
