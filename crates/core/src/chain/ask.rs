//! Running hooks, and turning a hook's failure into an answer by its failure policy.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;
use std::time::Instant;

use super::Link;
use super::subject::Subject;
use crate::event::FailureEffect;
use crate::{Answer, Context, Effects, EventKind, Failure, Hook, Ruling, Run, Said, Source, Step};

/// What one hook said, with its failure policy applied.
pub(super) struct Reply<'a, T> {
    pub link: Link<'a>,
    pub answer: Answer<T>,
    pub effects: Effects,
    pub step: Step,
}

/// Runs in parallel the hooks of `batch` that match the event, and returns their replies in
/// declared order. `later` are the hooks after the batch, for [`Run::relay`].
pub(super) fn ask_together<'a, S: Subject>(
    cx: &Context,
    subject: &S,
    value: &S::Value,
    batch: &[Link<'a>],
    later: &[Link<'a>],
) -> Vec<Reply<'a, S::Value>> {
    let mut concerned: Vec<&Link<'a>> = Vec::new();
    for link @ (_, hook) in batch.iter().filter(|(_, hook)| subject.concerns(hook, value)) {
        // A command that is listed twice runs once, as under Claude Code.
        let is_twin = |other: &Hook| other.name == hook.name && other.on_failure == hook.on_failure;
        if subject.has_parts() || !concerned.iter().any(|(_, other)| is_twin(other)) {
            concerned.push(link);
        }
    }
    let Some((&&last, others)) = concerned.split_last() else { return Vec::new() };
    let ask = |link| put(cx, subject, value, link, later);
    if others.is_empty() {
        return vec![ask(last)];
    }
    thread::scope(|scope| {
        let spawn = |&&link| (link, thread::Builder::new().spawn_scoped(scope, move || ask(link)));
        let started: Vec<_> = others.iter().map(spawn).collect();
        let last = ask(last);
        let finish = |(link, thread): (_, Result<thread::ScopedJoinHandle<'_, _>, _>)| match thread
        {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(_) => ask(link),
        };
        started.into_iter().map(finish).chain([last]).collect()
    })
}

/// The reply of one hook, if it wants the event.
pub(super) fn ask<'a, S: Subject>(
    cx: &Context,
    subject: &S,
    value: &S::Value,
    link: Link<'a>,
) -> Option<Reply<'a, S::Value>> {
    subject.concerns(link.1, value).then(|| put(cx, subject, value, link, &[]))
}

fn put<'a, S: Subject>(
    cx: &Context,
    subject: &S,
    value: &S::Value,
    link @ (index, hook): Link<'a>,
    later: &[Link<'a>],
) -> Reply<'a, S::Value> {
    let relay = || {
        let concerned = later.iter().filter(|(_, hook)| subject.concerns(hook, value));
        concerned.map_while(|(_, hook)| hook.relay).collect()
    };
    let mut run = Run::new(cx, hook.timeout);
    run.relay = &relay;
    let started = Instant::now();
    let outcome = catch_unwind(AssertUnwindSafe(|| subject.put_to(hook, value, &mut run)))
        .unwrap_or_else(|panic| Err(panicked(&*panic)));
    let elapsed = started.elapsed();

    let error = outcome.as_ref().err().map(|failure| failure.cause.clone());
    let mut answer = outcome.unwrap_or_else(|failure| {
        if hook.is_blocked_by(&failure) {
            return Answer::block(broken(hook, &failure));
        }
        if hook.event().intercepts() {
            run.notify(format!("hookgate: the hook `{}` was skipped: {failure}", hook.name));
        }
        match (hook.event().row().failure(hook.source), hook.on_failure) {
            (FailureEffect::Asks, None) => Answer::ask(format!("The hook `{}` failed.", hook.name)),
            _ => Answer::pass(),
        }
    });
    answer.replacement.take_if(|new| new == value);
    if let Ruling::Block(reason) | Ruling::Ask(reason) = &mut answer.ruling
        && reason.trim().is_empty()
    {
        // Codex takes a block without a reason for no block.
        *reason = format!("The hook `{}` objected and gave no reason.", hook.name);
    }
    let rule_name = run.rule.take_if(|_| hook.source == Source::Rule);
    let step = Step {
        index,
        hook: rule_name.unwrap_or_else(|| hook.name.clone()),
        source: hook.source,
        said: Said::of(&answer.ruling, answer.replacement.is_some()),
        approved: answer.ruling == Ruling::Allow,
        only_shortens: hook.only_shortens,
        reason: answer.ruling.reason().map(String::from),
        rule: run.rule,
        waivable: run.waivable || matches!(answer.ruling, Ruling::Ask(_)),
        error,
        stderr: run.stderr,
        again: false,
        elapsed,
    };
    Reply { link, answer, effects: run.effects, step }
}

fn panicked(panic: &(dyn Any + Send)) -> Failure {
    let message = panic.downcast_ref::<String>().map(String::as_str);
    let message = message.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message");
    Failure::new(format!("it panicked: {message}"))
}

/// The reason for a block that a hook's failure caused. It says that the hook is broken, so that
/// the model does not take the block for a policy and look for a way around it.
fn broken(Hook { name, source, handler, is_enforced, .. }: &Hook, failure: &Failure) -> String {
    let consequence = match handler.event() {
        EventKind::PostToolUse => "the tool's output was withheld",
        EventKind::UserPromptSubmit => "the prompt was blocked",
        _ => "the call was blocked",
    };
    let cure = match (&failure.cure, source) {
        _ if *is_enforced => {
            "It is part of the organisation's policy. An administrator has to fix it.".into()
        }
        (Some(cure), _) => cure.clone(),
        (None, Source::Rust) => "The hook is part of this agent and has to be fixed there.".into(),
        (None, _) => format!(
            "The user can fix the hook, or switch it off in a terminal with `hookgate disable {name}`."
        ),
    };
    format!(
        "hookgate: the hook `{name}` failed, so {consequence}. The hook is broken; this is not its \
         decision.\nCause: {failure}\n{cure}"
    )
}
