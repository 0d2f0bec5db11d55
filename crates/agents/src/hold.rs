//! Keeping output from the model where the agent does not let a hook replace it.
//!
//! Claude Code and Qwen send a failed tool's output as it is. But they fire one more event before
//! the next request to the model, at which a hook can end the turn. So the tool's event leaves a
//! *hold*, and that [checkpoint](Role::Checkpoint) finds it.

use std::ops::ControlFlow;

use hookgate_core::{Event, EventKind, Ruling, Verdict};

use crate::answer::{Answer, joined, shown};
use crate::pending::{Item, Pending};
use crate::{Request, Response, Role};

impl Request {
    /// The event to put to the hooks, or the response if they have no say in this request.
    pub fn admit(&self, pending: &Pending) -> ControlFlow<Response, &Event> {
        let reply = |answer| ControlFlow::Break(self.agent.reply(self.trigger, answer));
        if self.is_checkpoint()
            && let Some(reason) = joined(pending.take(Item::Hold))
        {
            return reply(Answer::refusal(self.trigger, &reason));
        }
        if self.trigger.role == Role::Checkpoint {
            // It carries the context that did not fit into the reply after a tool.
            return ControlFlow::Break(self.encode(Verdict::default(), pending));
        }
        let Some(event) = &self.event else { return reply(Answer::default()) };
        match event {
            // Some agents send a stop hook's feedback back as if the user had typed it.
            Event::UserPromptSubmit(prompt)
                if pending.take(Item::Nudge).iter().any(|it| it.trim() == prompt.text.trim()) =>
            {
                return reply(Answer::default());
            }
            // The output is held from the start, in case this process is killed.
            Event::PostToolUse(..) if self.agent.has_checkpoint() && !self.replaces_output() => {
                pending.hold_provisionally(&self.hold_message("Its hooks did not finish."));
            }
            _ => {}
        }
        ControlFlow::Continue(event)
    }

    /// Backs up a block of output that the agent cannot replace with a hold. Where there can be
    /// none, the model gets the output, and the verdict is changed to say so.
    pub(crate) fn hold_output(&self, verdict: &mut Verdict, pending: &Pending) {
        if let Ruling::Block(reason) = &verdict.ruling
            && !(self.agent.has_checkpoint()
                && pending.put(Item::Hold, &self.hold_message(reason)).is_ok())
        {
            let what = format!(
                "{} does not let a hook withhold this tool's output, so it got through and the \
                 model has seen it.",
                self.agent.title,
            );
            let notice = format!("hookgate: {what} It must not be used or repeated. {reason}");
            verdict.effects.notices.push(notice);
            verdict.unenforced = Some(format!("{what} {reason}"));
            verdict.ruling = Ruling::Pass;
        }
        pending.lift_provisional_hold();
    }

    fn is_checkpoint(&self) -> bool {
        self.trigger.kind() == EventKind::UserPromptSubmit
            && self.agent.has_checkpoint()
            && (self.trigger.role != Role::SubagentCheckpoint || !self.subagent().is_empty())
    }

    /// Why the turn was ended, and what the user can do.
    fn hold_message(&self, reason: &str) -> String {
        let tool = self.event.as_ref().and_then(Event::call).map_or("tool", |call| &call.name);
        shown(&format!(
            "hookgate ended the turn before the model saw the output of a failed {tool} call, \
             which {} does not let a hook replace. {reason}\nContinuing this conversation sends \
             that output as it is. To go back instead, use /rewind, or /clear to start anew.",
            self.agent.title,
        ))
    }
}
