//! A verdict, brought within what the agent can do.
//!
//! Agents ignore a reply that they do not support, and go ahead. So an ask or a modify that would
//! be ignored becomes a block that says why, and feedback that the agent cannot take becomes
//! context for the model.

use std::mem::take;

use hookgate_core::event::Power;
use hookgate_core::{
    Change, Event, EventKind, Prompt, Ruling, Said, Step, ToolCall, ToolResult, Verdict,
};
use serde_json::Value;

use crate::payload::MAY_LEAVE_SANDBOX;
use crate::pending::Item;
use crate::{Ability, Pending, Request, Role, output};

impl Request {
    /// `verdict` as this agent will really carry it out. The result is final.
    pub fn fit(&self, mut verdict: Verdict, pending: &Pending) -> Verdict {
        match (&self.event, verdict.replacement.take()) {
            (
                Some(Event::PreToolUse(old) | Event::PermissionRequest(old)),
                Some(Change::Call(new)),
            ) => {
                self.fit_call(old, new, &mut verdict);
            }
            (Some(Event::PostToolUse(_, old)), Some(Change::Result(new)))
                if self.trigger.kind() == EventKind::UserPromptSubmit =>
            {
                self.fit_notification(old, &new, &mut verdict, pending);
            }
            (Some(Event::PostToolUse(_, old)), Some(Change::Result(new))) => {
                self.fit_result(old, new, &mut verdict, pending);
            }
            (Some(Event::UserPromptSubmit(old)), Some(Change::Prompt(new))) => {
                self.fit_prompt(old, new, &mut verdict);
            }
            _ => {}
        }
        match self.trigger.kind() {
            EventKind::PermissionRequest => self.fit_grant(&mut verdict),
            _ => self.fit_ruling(&mut verdict),
        }
        self.fit_claude_only(&mut verdict);
        self.fit_feedback(&mut verdict);
        if self.has_fixed_output() {
            self.hold_output(&mut verdict, pending);
        }
        verdict
    }

    /// Whether the agent can do this at this event.
    pub(crate) fn can(&self, ability: Ability) -> bool {
        self.agent.can(ability) && self.trigger.role != Role::SkillCommand
    }

    /// Whether this event has a tool's output that no reply can replace.
    pub(crate) fn has_fixed_output(&self) -> bool {
        self.trigger.kind() == EventKind::PostToolUse && !self.replaces_output()
    }

    /// Whether the agent takes another output in place of this event's.
    pub(crate) fn replaces_output(&self) -> bool {
        let call = self.event.as_ref().and_then(Event::call);
        let is_mcp = call.is_some_and(ToolCall::is_mcp);
        match self.trigger.role {
            Role::Failure if is_mcp => self.agent.can(Ability::ReplaceMcpFailure),
            Role::Failure => self.agent.can(Ability::ReplaceFailure),
            _ if is_mcp => self.agent.can(Ability::ReplaceMcpOutput),
            _ => self.agent.can(Ability::ReplaceOutput),
        }
    }

    fn fit_call(&self, old: &ToolCall, new: ToolCall, verdict: &mut Verdict) {
        let changes = |key: &String| old.input.get(key) != new.input.get(key);
        let mut changed = old.input.keys().chain(new.input.keys()).filter(|key| changes(key));
        let needed = |key: &String| match key.as_str() {
            _ if self.trigger.kind() == EventKind::PermissionRequest => Ability::RewriteOnGrant,
            "command" => Ability::RewriteCommand,
            _ => Ability::RewriteArguments,
        };
        if new.name == old.name && changed.all(|key| self.can(needed(key))) {
            verdict.replacement = Some(Change::Call(new));
            return;
        }
        verdict.block(format!(
            "hookgate: a hook rewrote this call, and {} cannot apply that, so it was blocked. \
             Make this call instead: {} {}",
            self.agent.title,
            new.name,
            Value::from(new.input),
        ));
    }

    fn fit_result(
        &self,
        old: &ToolResult,
        new: ToolResult,
        verdict: &mut Verdict,
        pending: &Pending,
    ) {
        if self.replaces_output() || new.output == old.output {
            verdict.replacement = self.fit_details(old, new, verdict, pending).map(Change::Result);
        } else if let Some(added) = addition(&old.text(), &new.text()) {
            verdict.effects.context.extend(added);
        } else if is_only_shortened(verdict) {
            // Long output is no reason to end a turn.
            let (title, names) = (self.agent.title, modifier_names(verdict));
            let notice = format!("hookgate: {title} does not let {names} shorten this output.");
            verdict.effects.notices.push(notice);
        } else {
            let names = modifier_names(verdict);
            verdict.block(format!("It holds a secret or other text that {names} replaced."));
        }
    }

    /// A background task's output comes as a prompt, which can be blocked but not rewritten. So
    /// the rewritten text goes with the next event.
    fn fit_notification(
        &self,
        old: &ToolResult,
        new: &ToolResult,
        verdict: &mut Verdict,
        pending: &Pending,
    ) {
        if let Some(added) = addition(&old.text(), &new.text()) {
            verdict.effects.context.extend(added);
        } else if !is_only_shortened(verdict) {
            _ = pending.put(Item::Context, &output::as_context("a background task", &new.text()));
            verdict.block(format!(
                "hookgate: a background task's output holds a secret or other text that {} \
                 replaced. The model gets the rewritten output with the next call or prompt.",
                modifier_names(verdict),
            ));
        }
    }

    /// The result to send as the replacement. If the agent cannot apply changes to `details` and
    /// `isError`, the user is told once, and the result is `None` unless the output changed too.
    fn fit_details(
        &self,
        old: &ToolResult,
        mut new: ToolResult,
        verdict: &mut Verdict,
        pending: &Pending,
    ) -> Option<ToolResult> {
        if self.agent.can(Ability::ChangeDetails) {
            return Some(new);
        }
        let differs = new.is_error != old.is_error || new.details != old.details;
        if differs && pending.is_first("details") {
            verdict.effects.notices.push(format!(
                "hookgate: a hook changed a result's `details` or `isError`, which {} cannot take \
                 over.",
                self.agent.title,
            ));
        }
        // OpenCode's details hold a copy of the old output, secrets included.
        new.details.take();
        (new.output != old.output).then_some(new)
    }

    fn fit_prompt(&self, old: &Prompt, new: Prompt, verdict: &mut Verdict) {
        let system = new.system.into_iter().filter(|part| !old.system.contains(part));
        verdict.effects.context.extend(system);
        if new.text == old.text {
            return;
        }
        if self.agent.can(Ability::RewritePrompt) {
            verdict.replacement = Some(Change::Prompt(Prompt::new(new.text)));
        } else if let Some(added) = addition(&old.text, &new.text) {
            verdict.effects.context.extend(added);
        } else {
            verdict.block(format!(
                "hookgate: a hook rewrote this prompt, and {} cannot apply that, so it was not \
                 sent. Send this instead:\n{}",
                self.agent.title, new.text,
            ));
        }
    }

    fn fit_ruling(&self, verdict: &mut Verdict) {
        let before_tool = self.trigger.kind() == EventKind::PreToolUse;
        let can = |ability| before_tool && self.can(ability);
        if let Ruling::Ask(reason) = &mut verdict.ruling
            && let Some(questions) = questions(&verdict.trace)
        {
            *reason = questions;
        }
        match &verdict.ruling {
            _ if !self.trigger.kind().intercepts() => verdict.ruling = Ruling::Pass,
            Ruling::Allow if !can(Ability::Allow) => verdict.ruling = Ruling::Pass,
            Ruling::Ask(reason) if !can(Ability::Ask) => {
                let instead = match verdict.replacement.take() {
                    Some(Change::Call(new)) => {
                        format!("\nThe call in question: {} {}", new.name, Value::from(new.input))
                    }
                    _ => String::new(),
                };
                verdict.block(format!(
                    "{reason}\n{} cannot ask the user, so this was blocked.{instead}",
                    self.agent.title,
                ));
            }
            _ => {}
        }
    }

    /// Drops an approval that may not answer a permission request. A hook may grant any permission,
    /// as it could if the agent ran it. An `allow` rule describes only the call, so it never grants
    /// leaving the agent's sandbox.
    fn fit_grant(&self, verdict: &mut Verdict) {
        let by_hook = verdict.trace.iter().any(|step| step.approved && !step.source.is_own());
        let may_leave_sandbox = self.cx.extra.get(MAY_LEAVE_SANDBOX).is_some_and(|it| it != false);
        let by_rule = self.agent.can(Ability::GrantByRule) && !may_leave_sandbox;
        if verdict.is_approved() && !by_hook && !by_rule {
            verdict.ruling = Ruling::Pass;
        }
    }

    fn fit_claude_only(&self, verdict: &mut Verdict) {
        let Verdict { ruling, effects, trace, .. } = verdict;
        // Claude Code's terminal UI ignores `defer`, and another hook's ask would be lost with it.
        // So `defer` stays only if no other hook asked.
        let asks = trace.iter().filter(|step| step.said == Said::Ask).count();
        effects.claude_only.defer &= matches!(ruling, Ruling::Ask(_)) && asks == 1;
        if !self.agent.can(Ability::ClaudeOnlyFields) {
            effects.context.extend(take(&mut effects.claude_only).initial_user_message);
        }
    }

    fn fit_feedback(&self, verdict: &mut Verdict) {
        let effects = &mut verdict.effects;
        let at_stop = self.trigger.kind().row().grants(Power::KeepGoing);
        if !self.agent.can(if at_stop { Ability::KeepGoing } else { Ability::Feedback }) {
            effects.context.extend(take(&mut effects.feedback));
        }
        if !self.agent.can(Ability::EndTurn)
            && !self.agent.has_checkpoint()
            && let Some(reason) = effects.end_turn.take()
            && self.trigger.kind().has_tool()
        {
            effects.context.push(format!("A hook asks you to end your turn now: {reason}"));
        }
    }
}

/// What each hook asks, with its name. One yes answers them all, so the user has to see them all.
fn questions(trace: &[Step]) -> Option<String> {
    let mut lines: Vec<String> = Vec::new();
    for step in trace.iter().filter(|step| step.said == Said::Ask) {
        let line = match step.reason.as_deref().unwrap_or_default() {
            own if step.source.is_own() && own.starts_with("hookgate") => own.into(),
            reason => format!("hookgate: the hook `{}` asks: {reason}", step.hook),
        };
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The text that was added before and after `old` to make `new`. `None` if `new` does not contain
/// `old`.
fn addition(old: &str, new: &str) -> Option<Vec<String>> {
    let (before, after) = new.split_once(old)?;
    let added = [before.trim(), after.trim()].into_iter().filter(|text| !text.is_empty());
    Some(added.map(String::from).collect())
}

fn modifiers(verdict: &Verdict) -> impl Iterator<Item = &Step> {
    verdict.trace.iter().filter(|step| step.said == Said::Modify)
}

fn is_only_shortened(verdict: &Verdict) -> bool {
    modifiers(verdict).next().is_some() && modifiers(verdict).all(|it| it.only_shortens)
}

fn modifier_names(verdict: &Verdict) -> String {
    let names: Vec<_> = modifiers(verdict).map(|step| format!("`{}`", step.hook)).collect();
    if names.is_empty() { "a hook".into() } else { names.join(" and ") }
}
