//! `hookgate disable` and `hookgate enable`: switching a hook or a rule off, and on again.

use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anstream::println;
use anyhow::{Context, Result, bail, ensure};
use hookgate::Store;
use hookgate::audit::ActionKind;
use hookgate::internal::text::did_you_mean;
use hookgate::internal::{Disabled, Plan, Planned, Scope};
use hookgate::text::inert;
use serde_json::json;

use crate::output::{local, path};

/// The longest time for `--for`. Dates far beyond it cannot be shown.
const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

/// Switch a hook or a rule off, for a while or until you enable it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate disable guard.py
  hookgate disable destructive --for 10m
  hookgate disable 'Bash(git push *)' --for 1h
  hookgate disable --all")]
pub struct DisableArgs {
    #[command(flatten)]
    which: Which,
    /// Switch it on again after this long, such as 10m or 2h
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
}

/// Switch a disabled hook or rule on again
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookgate enable guard.py\n  hookgate enable --all")]
pub struct EnableArgs {
    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Which {
    /// The name of a hook or a rule, as `hookgate list` and its messages show it, or its command
    hook: Option<String>,
    /// Every hook and rule, in every workspace, and the built-ins
    #[arg(long)]
    all: bool,
}

pub fn disable(DisableArgs { which, duration }: &DisableArgs) -> Result<ExitCode> {
    let session = super::session_here()?;
    let until = duration.map(|duration| SystemTime::now() + duration);
    let period = until.map(|end| format!(" until {}", local(end))).unwrap_or_default();
    let Some(wanted) = &which.hook else {
        Disabled::update(session.store(), |disabled| disabled.disable_all(until))?;
        log(session.store(), ActionKind::Disable, None, until);
        let is_enforced = session.plan().named().any(|it| it.scope == Scope::Organisation);
        let but = if is_enforced { " but your organisation's" } else { "" };
        println!(
            "Disabled all hooks{but}{period}. `hookgate enable --all` switches them on again."
        );
        return Ok(ExitCode::SUCCESS);
    };

    let plan = session.plan();
    let hooks = find(&plan, wanted)?;
    let (enforced, hooks): (Vec<_>, Vec<_>) =
        hooks.into_iter().partition(|it| it.scope == Scope::Organisation);
    if let Some(Planned { hook, .. }) = enforced.first() {
        let folder = path(session.store().organisation());
        let refusal =
            format!("your organisation's `{}` stays on. It is set in {folder}.", inert(&hook.name));
        ensure!(!hooks.is_empty(), refusal);
        crate::output::warning(&refusal);
    }
    Disabled::update(session.store(), |disabled| {
        hooks.iter().for_each(|hook| disabled.disable(hook, until));
    })?;
    log(session.store(), ActionKind::Disable, Some(&hooks), until);
    for planned in hooks {
        let word = hookgate_shell::quote(&planned.hook.name);
        let (hook, word) = (described(planned), inert(&word));
        println!("Disabled {hook}{period}. `hookgate enable {word}` switches it on again.");
    }
    Ok(ExitCode::SUCCESS)
}

pub fn enable(EnableArgs { which }: &EnableArgs) -> Result<ExitCode> {
    let session = super::session_here()?;
    let Some(wanted) = &which.hook else {
        Disabled::update(session.store(), |disabled| *disabled = Disabled::default())?;
        log(session.store(), ActionKind::Enable, None, None);
        println!("Enabled all hooks.");
        return Ok(ExitCode::SUCCESS);
    };

    let plan = session.plan();
    let hooks = find(&plan, wanted)?;
    ensure!(!plan.all_disabled, "all hooks are disabled; run `hookgate enable --all` first");
    Disabled::update(session.store(), |disabled| {
        hooks.iter().for_each(|hook| disabled.enable(hook));
    })?;
    log(session.store(), ActionKind::Enable, Some(&hooks), None);
    hooks.into_iter().for_each(|hook| println!("Enabled {}.", described(hook)));
    Ok(ExitCode::SUCCESS)
}

/// Records in the audit log that `hooks` were disabled or enabled. `None` means all hooks.
fn log(store: &Store, kind: ActionKind, hooks: Option<&[&Planned]>, until: Option<SystemTime>) {
    let mut facts = match hooks {
        Some(hooks) => json!({ "hooks": Vec::from_iter(hooks.iter().map(|it| &it.hook.name)) }),
        None => json!({ "all": true }),
    };
    if let Some(until) = until {
        facts["until"] = humantime::format_rfc3339_seconds(until).to_string().into();
    }
    super::log_action(store, kind, None, facts);
}

fn described(Planned { hook, scope, .. }: &Planned) -> String {
    match scope {
        Scope::Workspace(root) => format!("`{}` in {}", inert(&hook.name), path(root)),
        _ => format!("`{}` everywhere", inert(&hook.name)),
    }
}

/// The hooks and rules that `wanted` names, one for each scope that has one.
fn find<'a>(plan: &'a Plan, wanted: &str) -> Result<Vec<&'a Planned>> {
    let is_command =
        |command: &str| command == wanted || (wanted.contains('/') && command.ends_with(wanted));
    let is_wanted = |planned: &&Planned| {
        planned.hook.name == wanted
            || planned.entry.as_ref().is_some_and(|entry| is_command(&entry.command))
    };
    let mut found: Vec<_> = plan.named().filter(is_wanted).collect();
    if found.is_empty() {
        let by_text = plan.rules.iter().filter(|it| it.rule.text() == wanted);
        found.extend(by_text.map(|it| &it.planned));
    }
    found.dedup_by(|a, b| a.scope == b.scope && a.hook.name == b.hook.name);
    if found.is_empty() {
        let names = plan.named().map(|planned| planned.hook.name.as_str());
        let hint = did_you_mean(wanted, names).map(|name| format!(" Did you mean `{name}`?"));
        bail!(
            "no hook here is called `{wanted}`.{} `hookgate list` shows them all.",
            hint.unwrap_or_default()
        );
    }
    Ok(found)
}

fn duration(text: &str) -> Result<Duration> {
    let duration =
        humantime::parse_duration(text).ok().filter(|it| !it.is_zero() && *it <= LONGEST);
    duration.context("give a time of up to a year with its unit, such as 10m or 2h")
}
