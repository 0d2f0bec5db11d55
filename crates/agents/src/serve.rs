//! The way of an event: decode, dispatch, fit, encode. Whatever goes wrong on it blocks an
//! intercepted event and leaves an observed one alone.

use std::io::{self, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hookgate_core::{Context, Event, EventKind, Verdict, json};
use serde_json::Value;

use crate::answer::Answer;
use crate::deliver::{joined, shown};
use crate::payload::sniff;
use crate::pending::{Item, Pending};
use crate::{Agent, Environment, Request, Role, Trigger, Unreadable};

/// How much a pipe takes at once.
const PIPE_SIZE: usize = 64 << 10;

/// What `hookgate hook` prints, and how it exits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Response {
    /// The reply, for standard output.
    pub reply: Option<Value>,
    /// Empty unless there is no reply, since some agents read it as one.
    pub stderr: String,
    /// The exit code. A block is a reply with 0, because the registered command takes any other
    /// code for a crash.
    pub code: u8,
    /// The event and the reason, if it was blocked without the hooks. Nothing has logged that.
    pub refusal: Option<(EventKind, String)>,
}

impl Response {
    /// Writes the reply as one line. The agent can read the start of a long one while the rest is
    /// still being escaped.
    pub fn write_reply(&self, out: impl Write) -> io::Result<()> {
        let Some(reply) = &self.reply else { return Ok(()) };
        let mut out = BufWriter::with_capacity(PIPE_SIZE, out);
        serde_json::to_writer(&mut out, reply)?;
        out.write_all(b"\n").and_then(|()| out.flush())
    }

    /// That line, or nothing.
    pub fn reply_text(&self) -> String {
        self.reply.as_ref().map(|reply| json::compact(reply) + "\n").unwrap_or_default()
    }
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
        let reason = self.breakdown(&shown(&cause), env);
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
            Some(trigger) => Response {
                refusal: Some((trigger.kind(), reason.into())),
                ..self.reply(trigger, Answer::refusal(trigger, reason))
            },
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
        Response { reply: (self.encode)(trigger, answer), ..Response::default() }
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
            && (self.trigger.role != Role::SubagentGate || !subagent.is_empty())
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
        match kind {
            EventKind::SessionStart => pending.sweep(),
            EventKind::SessionShutdown => pending.forget(),
            _ => {}
        }
        self.agent.reply(self.trigger, answer)
    }
}
