//! The chain: which hooks see an event, in what order, and whose answer counts.
//!
//! The first block wins and ends the chain. Without a block any ask wins, and without an ask the
//! first modify. Hooks after a modify see the modified call, and those before it are asked once
//! more, so no rewrite gets past a guard.

mod ask;
mod subject;

use crate::{
    Change, Context, EventKind, EventRef, Hook, Moment, Prompt, Ruling, Said, ToolCall, Verdict,
};
use ask::{Reply, ask, ask_together};
use subject::{After, Before, Observe, Subject, Submit};

/// Hooks in their running order.
#[derive(Debug, Clone, Copy)]
pub struct Chain<'a> {
    hooks: &'a [&'a Hook],
    cx: &'a Context,
}

impl<'a> Chain<'a> {
    /// A chain of `hooks`, which may be for any events.
    pub fn new(hooks: &'a [&'a Hook], cx: &'a Context) -> Self {
        Self { hooks, cx }
    }

    /// Sends an event through the chain.
    pub fn dispatch<'e>(self, event: impl Into<EventRef<'e>>) -> Verdict {
        match event.into() {
            EventRef::PreToolUse(call) => self
                .run(&Before::new(EventKind::PreToolUse, call), call)
                .map(|new| Some(Change::Call(new))),
            EventRef::PostToolUse(call, result) => {
                self.run(&After(call, call.parts()), result).map(|new| Some(Change::Result(new)))
            }
            EventRef::UserPromptSubmit(prompt) => {
                self.submit(prompt).map(|new| Some(Change::Prompt(new)))
            }
            EventRef::PermissionRequest(call) => {
                self.permit(call).map(|new| Some(Change::Call(new)))
            }
            EventRef::Lifecycle(event) => self.run(&Observe(event), &()).map(|()| None),
        }
    }

    /// Judges a prompt. Unless it is blocked, this also fires `AgentStart`, because few agents have
    /// an event of their own for that.
    fn submit(self, prompt: &Prompt) -> Verdict<Prompt> {
        let mut verdict = self.run(&Submit, prompt);
        if !verdict.ruling.is_block() {
            let started = self.run(&Observe(&Moment::AgentStart.into()), &());
            verdict.effects.absorb(started.effects);
            verdict.trace.extend(started.trace);
        }
        verdict
    }

    /// Answers a permission request. A grant means that the user is not asked, so the
    /// `pre_tool_use` hooks are consulted too: rules and built-ins always, and all of them if the
    /// call was rewritten. An ask or a block from them cancels a grant, and an `allow` rule counts
    /// as one.
    fn permit(self, call: &ToolCall) -> Verdict<ToolCall> {
        let mut verdict = self.run(&Before::new(EventKind::PermissionRequest, call), call);
        if verdict.ruling.is_block() {
            return verdict;
        }
        let rewritten = verdict.replacement.take().filter(|_| verdict.is_approved());
        let call = rewritten.as_ref().unwrap_or(call);
        let is_asked = |hook: &Hook| rewritten.is_some() || hook.source.is_own();
        let guards = self.run_only(is_asked, &Before::new(EventKind::PreToolUse, call), call);
        verdict.trace.extend(guards.trace);
        verdict.ruling = verdict.ruling.or_stronger(match guards.ruling {
            // An unchanged call also goes through `pre_tool_use`, which does the blocking. Here it
            // is enough to leave the request to the user.
            Ruling::Block(reason) if rewritten.is_none() => Ruling::Ask(reason),
            _ if guards.replacement.is_some() => Ruling::Ask("A hook rewrote it again.".into()),
            ruling => ruling,
        });
        verdict.replacement = rewritten.filter(|_| verdict.is_approved());
        verdict
    }

    fn run<S: Subject>(self, subject: &S, original: &S::Value) -> Verdict<S::Value> {
        self.run_only(|_| true, subject, original)
    }

    fn run_only<S: Subject>(
        self,
        is_asked: impl Fn(&Hook) -> bool,
        subject: &S,
        original: &S::Value,
    ) -> Verdict<S::Value> {
        let wired = self.hooks.iter().copied().enumerate();
        let hooks: Vec<_> =
            wired.filter(|(_, hook)| hook.event() == subject.event() && is_asked(hook)).collect();
        let mut tally = Tally::new(self.cx, subject, original);
        let mut later = &hooks[..];
        for batch in batches(&hooks) {
            later = &later[batch.len()..];
            tally.run_batch(batch, later);
            if tally.verdict.ruling.is_block() {
                return tally.verdict;
            }
        }
        tally.ask_again();
        tally.verdict
    }
}

/// A hook and its position in the chain.
type Link<'a> = (usize, &'a Hook);

fn batches<'a, 'b>(links: &'b [Link<'a>]) -> impl Iterator<Item = &'b [Link<'a>]> {
    links.chunk_by(|(_, a), (_, b)| a.batch.is_some() && a.batch == b.batch)
}

/// The state of one event on its way through the chain.
struct Tally<'a, S: Subject> {
    cx: &'a Context,
    subject: &'a S,
    original: &'a S::Value,
    verdict: Verdict<S::Value>,
    /// The position of the hook whose modify counts.
    modifier: Option<usize>,
    /// The hooks that had their turn before that modify.
    saw_original: Vec<Link<'a>>,
}

impl<'a, S: Subject> Tally<'a, S> {
    fn new(cx: &'a Context, subject: &'a S, original: &'a S::Value) -> Self {
        let verdict = Verdict::default();
        Self { cx, subject, original, verdict, modifier: None, saw_original: Vec::new() }
    }

    fn current(&self) -> &S::Value {
        self.verdict.replacement.as_ref().unwrap_or(self.original)
    }

    fn run_batch(&mut self, batch: &[Link<'a>], later: &[Link<'a>]) {
        // Relay only when later hooks will see the same call. With a patch they may not: each hook
        // gets all its parts before the next hook runs. A modified call may be a patch.
        let is_whole = !self.subject.has_parts() && self.modifier.is_none();
        let later = if is_whole { later } else { &[] };
        if self.modifier.is_none() {
            self.saw_original.extend(batch);
        }
        let mut stale = false;
        for mut reply in ask_together(self.cx, self.subject, self.current(), batch, later) {
            let rewrites = reply.answer.replacement.is_some();
            if stale && rewrites && self.modifier.is_none() {
                // This hook ran in parallel with one that changed the value. Ask it again with the
                // new value, or its rewrite would undo that change.
                let Some(again) = ask(self.cx, self.subject, self.current(), reply.link) else {
                    continue;
                };
                reply = again;
            }
            stale |= self.count(reply, stale);
            if self.verdict.ruling.is_block() {
                return;
            }
        }
    }

    /// Merges a hook's first reply into the verdict, and returns whether it changed the value.
    /// `stale` means that another hook of its batch has changed the value since this one saw it.
    fn count(&mut self, reply: Reply<'a, S::Value>, stale: bool) -> bool {
        let Reply { link: (index, _), answer, effects, mut step } = reply;
        let mut replacement = answer.replacement;
        let modifies = replacement.as_ref().is_some_and(|new| S::is_modify(self.current(), new));
        let dropped = modifies && self.modifier.is_some();
        if dropped {
            replacement = None;
            step.error = Some("its modify was dropped, as an earlier hook's came first".into());
        } else if modifies {
            self.modifier = Some(index);
            if self.verdict.ruling == Ruling::Allow {
                self.verdict.ruling = Ruling::Pass;
            }
        }
        let changed = replacement.is_some();
        if changed {
            self.verdict.replacement = replacement;
        }
        self.verdict.effects.absorb(effects);
        self.verdict.trace.push(step);
        // An allow counts only if it is about the call that will run.
        if answer.ruling != Ruling::Allow || !(dropped || stale) {
            self.rule(answer.ruling);
        }
        changed
    }

    fn ask_again(&mut self) {
        let Some(modifier) = self.modifier else { return };
        let mut earlier = std::mem::take(&mut self.saw_original);
        earlier.retain(|&(index, _)| index != modifier);
        for batch in batches(&earlier) {
            for reply in ask_together(self.cx, self.subject, self.current(), batch, &[]) {
                let Reply { answer, mut step, .. } = reply;
                (step.again, step.approved) = (true, false);
                step.said = Said::of(&answer.ruling, false);
                self.verdict.trace.push(step);
                if answer.ruling != Ruling::Allow {
                    self.rule(answer.ruling);
                }
                if self.verdict.ruling.is_block() {
                    return;
                }
            }
        }
    }

    fn rule(&mut self, ruling: Ruling) {
        self.verdict.ruling = std::mem::take(&mut self.verdict.ruling).or_stronger(ruling);
        self.verdict.replacement.take_if(|_| self.verdict.ruling.is_block());
    }
}
