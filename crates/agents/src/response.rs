//! What hookgate prints for an agent, also when it cannot judge the event. Whatever goes wrong
//! blocks an intercepted event and leaves an observed one alone.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use hookgate_core::{EventKind, json};
use serde_json::Value;

use crate::answer::{Answer, shown};
use crate::hold::Hold;
use crate::payload::sniff;
use crate::pending::{Item, Pending};
use crate::{Ability, Agent, Environment, Role, Trigger};

/// How much a pipe takes at once.
const PIPE_SIZE: usize = 64 << 10;

/// What `hookgate hook` prints, and how it exits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Response {
    /// The reply, for standard output.
    pub reply: Option<Value>,
    /// The text for standard error. Empty if there is a reply, since some agents would read this
    /// text as the reply.
    pub stderr: String,
    /// The exit code. A block is a reply with 0, because the registered command takes any other
    /// code for a crash.
    pub code: u8,
    /// The event and the reason, if hookgate blocked it without a verdict from the hooks. Such a
    /// block is not in the audit log yet, so the caller has to log it.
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

    /// The line that `write_reply` writes. Empty if there is no reply.
    pub fn reply_text(&self) -> String {
        self.reply.as_ref().map(|reply| json::compact(reply) + "\n").unwrap_or_default()
    }
}

impl Agent {
    /// For an agent that goes ahead when a hook times out: how long hookgate may run before it must
    /// block the event. The chain's own deadline is a little earlier.
    pub fn time_to_answer(&self) -> Option<Duration> {
        (!self.can(Ability::BlockWhenLate)).then(|| self.hook_timeout - Duration::from_secs(3))
    }

    /// The response to a payload that hookgate failed to judge. `what` completes the sentence
    /// "hookgate …", and `name` is the event's name on the command line.
    pub fn fail(
        &self,
        what: &str,
        name: Option<&str>,
        stdin: &[u8],
        env: &Environment,
    ) -> Response {
        let trigger = self.intended(name, stdin);
        let reason = self.internal_error_message(&shown(what), env);
        if trigger.is_some_and(|trigger| trigger.role == Role::Failure) && self.has_checkpoint() {
            let id = |key| sniff(stdin, key).unwrap_or_default();
            let (session, call, prompt) = (id("session_id"), id("tool_use_id"), id("prompt_id"));
            let pending = Pending::new(self, &session, &id("agent_id"), env);
            let hold = Hold { reason: reason.clone(), session, call, prompt, ..Hold::default() };
            _ = pending.put(Item::Hold, &hold.to_json());
        }
        self.refuse(trigger, &reason)
    }

    /// The response to an event that hookgate cannot judge.
    pub fn refuse(&self, trigger: Option<&Trigger>, reason: &str) -> Response {
        match trigger {
            None => Response { stderr: format!("{reason}\n"), code: 2, ..Response::default() },
            Some(trigger) if !trigger.kind().fails_closed() => Response::default(),
            Some(trigger) => Response {
                refusal: Some((trigger.kind(), reason.into())),
                ..self.reply(trigger, Answer::refusal(trigger, reason))
            },
        }
    }

    /// What to say when hookgate itself is at fault.
    pub(crate) fn internal_error_message(&self, what: &str, env: &Environment) -> String {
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
