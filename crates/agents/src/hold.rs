//! Keeping output from the model where the agent does not let a hook replace it.
//!
//! Claude Code and Qwen send a failed tool's output as it is. But they fire one more event before
//! the next request to the model, at which a hook can end the turn. So the tool's event leaves a
//! [`Hold`], and that [checkpoint](Role::Checkpoint) finds it. The output is part of the
//! conversation by then, so the hold stays and blocks whatever would send the conversation again.

use std::fs;
use std::path::PathBuf;

use hookgate::internal::Waiver;
use hookgate::{Builder, Store};
use hookgate_core::{Event, EventKind, Moment, Ruling, Verdict, json};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::answer::{Answer, joined, shown};
use crate::pending::{Item, Pending};
use crate::transcript::{Presence, find_call};
use crate::{Request, Response, Role};

/// What the user can do about a conversation that holds such output.
const WAYS_ON: &str = "That output is still in this conversation, so hookgate blocks its prompts. \
    Start anew with /clear, or go back to before the call with /rewind. After a rewind, you may \
    have to send your prompt twice.";

const WAY_ON_HEADLESS: &str =
    "To continue this conversation and send that output, run `hookgate allow` first.";

/// A tool's output that the model must not be sent.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hold {
    pub reason: String,
    pub session: String,
    pub project: PathBuf,
    /// The id of the call, as the agent's transcript has it.
    pub call: String,
    /// The id of the prompt that began the turn, if the agent tells it.
    pub prompt: String,
}

impl Hold {
    /// Reads a stored hold. Text that is not JSON is taken as the reason, which is all that the
    /// first release stored.
    fn parse(text: String) -> Self {
        serde_json::from_str(&text).unwrap_or(Self { reason: text, ..Self::default() })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_else(|_| self.reason.clone())
    }
}

impl Request {
    /// Stores a hold before the hooks run, so that the output stays withheld if this process is
    /// killed. `hold_output` removes it.
    pub(crate) fn hold_provisionally(&self, pending: &Pending) {
        pending.hold_provisionally(&self.hold("Its hooks did not finish."));
    }

    /// Enforces a block of output that the agent cannot replace, by storing a hold. If the agent
    /// has no checkpoint or the hold cannot be stored, the model gets the output, and the verdict
    /// is changed to say so.
    pub(crate) fn hold_output(&self, verdict: &mut Verdict, pending: &Pending) {
        if let Ruling::Block(reason) = &verdict.ruling
            && !(self.agent.has_checkpoint() && pending.put(Item::Hold, &self.hold(reason)).is_ok())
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

    fn hold(&self, reason: &str) -> String {
        let call = self.event.as_ref().and_then(Event::call);
        let field = |key| json::text(&self.cx.extra, key);
        let reason = shown(&format!(
            "hookgate ended the turn before the model saw the output of a failed {} call, which {} \
             does not let a hook replace. {reason}",
            call.map_or("tool", |call| &call.name),
            self.agent.title,
        ));
        let hold = Hold {
            reason,
            session: self.cx.session.clone(),
            project: self.cx.project.clone(),
            call: field("tool_call_id").or(call.map(|call| &*call.id)).unwrap_or_default().into(),
            prompt: field("prompt_id").unwrap_or_default().into(),
        };
        hold.to_json()
    }

    /// A response that blocks this event, if the agent would go on to send held output to the
    /// model, or if a hook has asked to end the turn.
    pub(crate) fn enforce_holds(&self, pending: &Pending) -> Option<Response> {
        let is_subagent = !self.subagent().is_empty();
        let is_within_turn = match (self.trigger.role, self.trigger.kind()) {
            _ if !self.agent.has_checkpoint() => return None,
            (Role::SubagentCheckpoint, _) if !is_subagent => return None,
            (_, EventKind::UserPromptSubmit) => self.event.is_none(),
            (_, EventKind::PreCompact) => false,
            _ => return None,
        };
        let stops = pending.take(Item::EndTurn);
        let new = pending.take(Item::Hold);
        // A subagent's conversation ends with its turn.
        new.iter().filter(|_| !is_subagent).for_each(|hold| _ = pending.put(Item::Held, hold));
        let mut holds = if is_within_turn { Vec::new() } else { self.in_conversation(pending) };
        if !is_within_turn && self.trigger.kind() == EventKind::UserPromptSubmit {
            // Blocked or not, this prompt makes the agent record its position in the transcript, so
            // the `Resumed` marker is no longer needed.
            pending.take(Item::Resumed);
        }
        if holds.is_empty() {
            holds.extend(new.into_iter().map(Hold::parse));
        }
        let reason = match joined(holds.iter().map(|hold| hold.reason.clone()).collect()) {
            None => joined(stops).filter(|_| is_within_turn)?,
            Some(reason) if is_subagent => reason,
            Some(_) if self.waiver(&holds).take(&Store::in_home(&self.cx.home)) => {
                pending.remove_everywhere(Item::Held, |text| holds.contains(&Hold::parse(text)));
                return None;
            }
            Some(reason) => self.log_hold(&format!("{reason}\n{WAYS_ON}"), &holds),
        };
        // Without a terminal, Claude Code shows a message at a checkpoint, but no reason.
        let message = is_within_turn.then(|| reason.clone());
        Some(
            self.agent
                .reply(self.trigger, Answer { message, ..Answer::refusal(self.trigger, &reason) }),
        )
    }

    /// The message to print when a headless session ends with output on hold. Such a run has not
    /// yet told the user why its turn ended.
    pub(crate) fn headless_exit_message(&self, pending: &Pending) -> Option<String> {
        // Other causes, such as `clear` and `prompt_input_exit`, are those of the terminal UI.
        let Some(Event::Lifecycle(end)) = &self.event else { return None };
        if end.moment != Moment::SessionShutdown || end.cause() != "other" {
            return None;
        }
        let holds = self.in_conversation(pending).into_iter().map(|hold| hold.reason);
        joined(holds.collect()).map(|reason| format!("{reason}\n{WAY_ON_HEADLESS}\n"))
    }

    /// Carries holds over to a resumed or forked session. The agent does not say which session a
    /// fork came from, so the holds of all the project's sessions are copied.
    pub(crate) fn resume_holds(&self, pending: &Pending) {
        for text in pending.read_everywhere(Item::Held) {
            if Hold::parse(text.clone()).project == self.cx.project
                && !pending.read(Item::Held).contains(&text)
            {
                _ = pending.put(Item::Held, &text);
            }
        }
        if !pending.read(Item::Held).is_empty() {
            _ = pending.put(Item::Resumed, "");
        }
    }

    /// The holds whose output is in the conversation as it stands, or may be.
    fn in_conversation(&self, pending: &Pending) -> Vec<Hold> {
        let mut holds: Vec<_> = pending.read(Item::Held).into_iter().map(Hold::parse).collect();
        let path = json::text(&self.cx.extra, "transcript_path").filter(|_| !holds.is_empty());
        let transcript = path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        holds.retain(|hold| match find_call(&transcript, &hold.call, &hold.prompt) {
            Presence::Present | Presence::Unknown => true,
            Presence::Rewound => false,
            Presence::Emptied => !pending.read(Item::Resumed).is_empty(),
            // The agent may not have written it yet.
            Presence::Absent => hold.session == self.cx.session,
        });
        holds
    }

    fn waiver(&self, holds: &[Hold]) -> Waiver {
        let outputs: Vec<_> = holds.iter().map(|hold| [&hold.session, &hold.call]).collect();
        Waiver::new(&self.cx, &json!(["held", outputs]))
    }

    /// Logs the block, and gives `reason` with the `hookgate allow` line that lifts it.
    fn log_hold(&self, reason: &str, holds: &[Hold]) -> String {
        match Builder::new(self.cx.clone()).build() {
            Ok(it) => it.log_waivable_refusal(self.trigger.kind(), reason, self.waiver(holds)),
            Err(_) => reason.into(),
        }
    }
}
