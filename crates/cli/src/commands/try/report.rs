//! The result of sending a trial event through the hooks, as `--json` prints it.

use hookgate::internal::{Plan, Planned, Standing};
use hookgate::trust::State;
use hookgate::{Change, Event, EventKind, Said, Step, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

use crate::commands::list::{origin, state_of, warnings};

#[derive(Serialize)]
pub struct Report {
    pub verdict: Said,
    /// Whether the agent's permission prompt is skipped.
    pub approved: bool,
    pub reason: Option<String>,
    /// The hooks that ran, in order.
    pub hooks: Vec<Answered>,
    /// The hooks that did not run.
    pub skipped: Vec<Skipped>,
    pub event: EventKind,
    /// What takes the place of the call, the output or the prompt.
    pub replacement: Option<Value>,
    /// `replacement` as plain text.
    #[serde(skip)]
    pub replacement_text: Option<String>,
    /// Extra context that hooks add for the model.
    pub context: Vec<String>,
    /// Messages that hooks show to the user.
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    /// What `hookgate hook` would print for the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<String>,
}

#[derive(Serialize)]
pub struct Answered {
    pub name: String,
    pub verdict: Said,
    pub approved: bool,
    pub ms: f64,
    pub source: String,
    pub reason: Option<String>,
    pub rule: Option<String>,
    pub error: Option<String>,
    pub stderr: String,
    /// Whether the hook was being asked again, because another hook had modified the call.
    pub again: bool,
    #[serde(skip)]
    pub position: usize,
}

#[derive(Serialize)]
pub struct Skipped {
    pub name: String,
    pub source: String,
    pub event: EventKind,
    pub why: String,
    #[serde(skip)]
    pub position: usize,
}

impl Answered {
    /// Whether the hook failed. A modify that was dropped also sets `error`, but is not a failure.
    pub fn has_failed(&self) -> bool {
        self.error.is_some() && self.verdict != Said::Modify
    }
}

impl Report {
    pub fn new(event: &Event, plan: &Plan, verdict: Verdict, unreviewed: bool) -> Self {
        let is_active = |&at: &usize| plan.hooks[at].standing == Standing::Active;
        let running: Vec<_> = (0..plan.hooks.len()).filter(is_active).collect();
        let answered = |step: &Step| {
            let position = running[step.index];
            let planned = &plan.hooks[position];
            let from_copy = !unreviewed && state_of(plan, planned) == Some(State::Changed);
            Answered {
                name: step.hook.clone(),
                verdict: step.said,
                approved: step.approved,
                ms: step.ms(),
                source: origin(planned) + if from_copy { " (as approved)" } else { "" },
                reason: step.reason.clone(),
                rule: step.rule.clone(),
                error: step.error.clone(),
                stderr: step.stderr.clone(),
                again: step.again,
                position,
            }
        };
        let hooks: Vec<_> = verdict.trace.iter().map(answered).collect();
        // List every hook that did not run, but only those rules that are disabled or unapproved.
        // Active rules that did not match are too many to list.
        let is_off = |planned: &Planned| planned.standing != Standing::Active;
        let skipped = (plan.named().enumerate())
            .filter(|&(position, planned)| position < plan.hooks.len() || is_off(planned))
            .filter(|&(position, _)| hooks.iter().all(|ran| ran.position != position))
            .map(|(position, planned)| Skipped {
                name: planned.hook.name.clone(),
                source: origin(planned),
                event: planned.hook.event(),
                why: why_not(plan, planned, event, &hooks),
                position,
            })
            .collect();
        let (replacement, replacement_text) = verdict.replacement.as_ref().map(described).unzip();
        let effects = &verdict.effects;
        let end = effects.end_turn.iter().map(|reason| format!("The turn ends: {reason}"));
        Self {
            verdict: verdict.said(),
            approved: verdict.is_approved(),
            reason: verdict.ruling.reason().map(String::from),
            hooks,
            skipped,
            event: event.kind(),
            replacement,
            replacement_text,
            context: effects.for_model().map(String::from).collect(),
            notices: effects.notices.iter().cloned().chain(end).collect(),
            warnings: warnings(plan, unreviewed),
            reply: None,
        }
    }
}

fn why_not(plan: &Plan, planned: &Planned, event: &Event, ran: &[Answered]) -> String {
    let (hook, matcher) = (&planned.hook, &planned.hook.matcher);
    let unmatched = |word: &str| format!("its matcher `{matcher}` does not take `{word}`");
    match (planned.standing, event) {
        _ if hook.event() != event.kind() => format!("it is for {}", hook.event()),
        (Standing::Disabled, _) => "it is disabled".into(),
        (Standing::Unapproved, _) => match state_of(plan, planned) {
            Some(State::Changed) => "it is new or changed, and not approved yet".into(),
            _ => "its workspace is untrusted".into(),
        },
        (
            _,
            Event::PreToolUse(call) | Event::PostToolUse(call, _) | Event::PermissionRequest(call),
        ) if matcher.select(call, &call.parts()).is_empty() => {
            match planned.entry.as_ref().and_then(|entry| entry.r#if.as_ref()) {
                Some(_) => format!("its matcher `{matcher}` does not take this call"),
                None => unmatched(matcher.name_of(call)),
            }
        }
        (_, Event::PostToolUse(_, result)) if !matcher.matches_result(result) => {
            format!("it is for tools that {}", if result.is_error { "succeed" } else { "fail" })
        }
        (_, Event::Lifecycle(event)) if !matcher.matches(event.cause()) => unmatched(event.cause()),
        _ if ran.iter().any(|it| it.verdict == Said::Block) => "an earlier hook blocked".into(),
        _ if ran.iter().any(|it| it.name == hook.name) => "it is listed twice".into(),
        _ => "its matcher does not take the modified call".into(),
    }
}

fn described(change: &Change) -> (Value, String) {
    match change {
        Change::Call(call) => {
            (json!({ "tool": call.name, "input": call.input }), crate::output::arguments(call))
        }
        Change::Result(result) => {
            (json!({ "output": result.text(), "failed": result.is_error }), result.text().into())
        }
        Change::Prompt(prompt) => {
            let parts = [&prompt.text].into_iter().chain(&prompt.system).map(String::as_str);
            let text = parts.collect::<Vec<_>>().join("\nsystem prompt: ");
            (json!({ "prompt": prompt.text, "system": prompt.system }), text)
        }
    }
}
