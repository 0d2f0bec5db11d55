//! `hookgate disable` and `hookgate enable`: the way out of a broken hook, and back.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, bail};
use hookgate::text::{did_you_mean, inert};
use hookgate::{Disabled, Plan, Planned, Scope};

use crate::output::path;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// The hook's name, as `hookgate list` and the hook's messages show it, or its command
    hook: Option<String>,
    /// Every hook, in every workspace, and the built-ins
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, off: bool) -> Result<ExitCode> {
    let session = super::session_here()?;
    let Some(wanted) = &args.hook else {
        Disabled::update(session.store(), |disabled| match off {
            true => disabled.all = true,
            false => *disabled = Disabled::default(),
        })?;
        match off {
            true => println!("Disabled all hooks. `hookgate enable --all` switches them on again."),
            false => println!("Enabled all hooks."),
        }
        return Ok(ExitCode::SUCCESS);
    };

    let plan = session.plan();
    let hooks = find(&plan, wanted)?;
    if plan.all_disabled && !off {
        bail!("all hooks are disabled; run `hookgate enable --all` first");
    }
    Disabled::update(session.store(), |disabled| {
        hooks.iter().for_each(|hook| disabled.set(hook, off))
    })?;
    for Planned { hook, scope, .. } in hooks {
        let whose = match scope {
            Scope::Workspace(root) => format!("in {}", path(root)),
            _ => "everywhere".into(),
        };
        let name = inert(&hook.name);
        match off {
            true => println!(
                "Disabled `{name}` {whose}. `hookgate enable {name}` switches it on again."
            ),
            false => println!("Enabled `{name}` {whose}."),
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The hooks that `wanted` names, one for each scope that has one.
fn find<'a>(plan: &'a Plan, wanted: &str) -> Result<Vec<&'a Planned>> {
    let is_wanted = |planned: &&Planned| {
        let by_command = |command: &str| {
            command == wanted || (wanted.contains('/') && command.ends_with(wanted))
        };
        planned.hook.name == wanted
            || planned.entry.as_ref().is_some_and(|entry| by_command(&entry.command))
    };
    let mut found: Vec<_> = plan.hooks.iter().filter(is_wanted).collect();
    found.dedup_by(|a, b| a.scope == b.scope && a.hook.name == b.hook.name);
    if found.is_empty() {
        let names = plan.hooks.iter().map(|planned| planned.hook.name.as_str());
        let hint = did_you_mean(wanted, names).map(|name| format!(" Did you mean `{name}`?"));
        bail!(
            "no hook here is called `{wanted}`.{} `hookgate list` shows them all.",
            hint.unwrap_or_default()
        );
    }
    Ok(found)
}
