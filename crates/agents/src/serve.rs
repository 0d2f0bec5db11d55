//! The way of an event: decode, dispatch, fit, encode. Whatever goes wrong on it blocks an
//! intercepted event and leaves an observed one alone.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hookgate_core::text::inert_prose;
use hookgate_core::{
    Change, Context, Effects, Event, EventKind, Ruling, ToolResult, Verdict, json,
};

use crate::answer::Answer;
use crate::payload::sniff;
use crate::pending::{Item, Pending};
use crate::{Ability, Agent, Environment, Request, Role, Trigger, Unreadable};

/// What `hookgate hook` prints, and how it exits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Response {
    /// The reply.
    pub stdout: String,
    /// Empty unless there is no reply, since some agents read it as one.
    pub stderr: String,
    /// The exit code. A block is a reply with 0, because the registered command takes any other
    /// code for a crash.
    pub code: u8,
}

impl Agent {
    /// Answers one payload. `dispatch` runs the hooks, if it holds an event for them.
    pub fn serve(
        &'static self,
        name: Option<&str>,
        stdin: &[u8],
        env: &Environment,
        dispatch: impl FnOnce(&Request, &Event) -> Verdict,
    ) -> Response {
        let served = catch_unwind(AssertUnwindSafe(|| {
            let request = self.decode(name, stdin, env)?;
            Ok(request.map(|request| request.respond(env, dispatch)).unwrap_or_default())
        }));
        let (trigger, cause) = match served {
            Ok(Ok(response)) => return response,
            Ok(Err(Unreadable { trigger, cause })) => {
                (trigger, format!("could not read what {} sent: {cause}", self.title))
            }
            Err(_) => (self.intended(name, stdin), "crashed".into()),
        };
        let reason = self.breakdown(&inert_prose(&cause).to_string(), env);
        if trigger.is_some_and(|trigger| trigger.role == Role::Failure) && self.has_gate() {
            let id = |key| sniff(stdin, key).unwrap_or_default();
            _ = Pending::new(self, &id("session_id"), &id("agent_id"), env)
                .put(Item::Hold, &reason);
        }
        self.refuse(trigger, &reason)
    }

    /// The response to an event that hookgate cannot judge.
    pub fn refuse(&self, trigger: Option<&Trigger>, reason: &str) -> Response {
        match trigger {
            None => Response { stderr: format!("{reason}\n"), code: 2, ..Response::default() },
            Some(trigger) if !trigger.kind().intercepts() => Response::default(),
            Some(trigger) => self.reply(trigger, Answer::refusal(trigger, reason)),
        }
    }

    /// What to say when hookgate itself is at fault.
    pub(crate) fn breakdown(&self, what: &str, env: &Environment) -> String {
        format!(
            "hookgate {what}, so this was blocked. The user can run `hookgate doctor`, or go on \
             without hookgate by deleting the `hook {}` entries in {}",
            self.name,
            self.file(env).display(),
        )
    }

    pub(crate) fn reply(&self, trigger: &Trigger, answer: Answer) -> Response {
        let stdout = (self.encode)(trigger, answer).map(|reply| reply.to_string() + "\n");
        Response { stdout: stdout.unwrap_or_default(), ..Response::default() }
    }
}

impl Request {
    /// The reply to this request. What has to wait for a later event is kept in `env`'s home.
    pub fn respond(
        &self,
        env: &Environment,
        dispatch: impl FnOnce(&Request, &Event) -> Verdict,
    ) -> Response {
        let Context { session, extra, .. } = &self.cx;
        let subagent = json::text(extra, "agent_id").unwrap_or_default();
        let pending = Pending::new(self.agent, session, subagent, env);
        let kind = self.trigger.kind();
        if kind == EventKind::UserPromptSubmit
            && self.agent.has_gate()
            && let Some(reason) = joined(pending.take(Item::Hold))
        {
            return self.agent.reply(self.trigger, Answer::refusal(self.trigger, &reason));
        }
        let is_nudge = |event: &Event| {
            let Event::UserPromptSubmit(prompt) = event else { return false };
            pending.take(Item::Nudge).iter().any(|nudge| nudge.trim() == prompt.text.trim())
        };
        let Some(event) = self.event.as_ref().filter(|event| !is_nudge(event)) else {
            return self.agent.reply(self.trigger, Answer::default());
        };

        // Output that cannot be replaced is held from the start, in case this process is killed.
        let at_risk =
            kind == EventKind::PostToolUse && self.agent.has_gate() && !self.replaces_output();
        let hold =
            at_risk.then(|| pending.put(Item::Hold, &self.held("Its hooks did not finish.")));
        let answer = self.answer(self.fit(dispatch(self, event)), &pending);
        if let Some(Ok(hold)) = hold {
            _ = std::fs::remove_file(hold);
        }
        if kind == EventKind::SessionShutdown {
            pending.forget();
        }
        self.agent.reply(self.trigger, answer)
    }

    fn answer(&self, verdict: Verdict, pending: &Pending) -> Answer {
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
            answer.result.as_ref().filter(|_| !self.agent.can(Ability::ChangeDetails))
        {
            let differs = new.is_error != old.is_error || new.details != old.details;
            if differs && pending.is_first("details") {
                effects.notices.push(format!(
                    "hookgate: a hook changed a result's `details` or `isError`, which {title} \
                     cannot take over."
                ));
            }
            answer.result.take_if(|new| new.output == old.output);
        }
        let Ruling::Block(reason) = &answer.ruling else { return };
        if self.replaces_output() {
            answer.result = Some(old.with_text(reason));
            return;
        }
        if self.agent.has_gate() && pending.put(Item::Hold, &self.held(reason)).is_ok() {
            // The gate gives the reason, and what the model is told now it would get only later.
        } else {
            effects.notices.push(format!(
                "hookgate: {title} does not let a hook withhold this tool's output, so the model \
                 has seen it. It must not be used or repeated. {reason}"
            ));
        }
        answer.ruling = Ruling::Pass;
    }

    /// Why a turn was ended at the gate, and what the user can do.
    fn held(&self, reason: &str) -> String {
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
        if let Some(message) =
            answer.message.as_ref().filter(|_| !agent.shows_message(self.trigger))
        {
            context.push(format!("Pass this message on to the user:\n{message}"));
        }
        let prompt_is_blocked = kind == EventKind::UserPromptSubmit && answer.ruling.is_block();
        if prompt_is_blocked {
            // What was added to a prompt goes with it.
        } else if agent.can(Ability::Context(kind)) {
            answer.context = joined([pending.take(Item::Context), context].concat());
        } else if let Some(text) = joined(context) {
            _ = pending.put(Item::Context, &text);
        }
    }
}

fn joined(texts: Vec<String>) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// Agents print reasons and messages to the user's terminal.
fn shown(text: &str) -> String {
    inert_prose(&text.replace("\r\n", "\n")).to_string()
}
