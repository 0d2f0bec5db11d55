//! `hookgate setup`: registering with the agents, and undoing that.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, bail};
use hookgate::Source;
use hookgate::audit::ActionKind;
use hookgate::internal::Standing;
use hookgate::text::inert;
use hookgate_agents::setup::{Finding, Setup, Status};
use hookgate_agents::{ALL, Agent, Environment};
use serde::Serialize;
use serde_json::json;

use crate::binary::{Binary, is_in_build_folder};
use crate::output::{self, BAD, DIM, GOOD, path};

/// Register hookgate with your agents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate setup               Every agent on this machine
  hookgate setup claude codex  Just these
  hookgate setup --check       Say what is registered, and change nothing
  hookgate setup --remove      Undo it, and put imported hooks back
  sudo hookgate setup --managed  For all users, who then cannot switch it off")]
pub struct Args {
    /// The agents [default: all that are found]
    #[arg(value_name = "AGENT", value_parser = super::agent_parser(|_| true))]
    agents: Vec<&'static Agent>,
    /// Use the agents' managed settings, which hold for all users. Takes an administrator's rights
    #[arg(long)]
    managed: bool,
    /// Change nothing, and exit with 1 if there is something to do
    #[arg(long)]
    check: bool,
    /// Take hookgate out again
    #[arg(long, conflicts_with_all = ["check", "json"])]
    remove: bool,
    /// Change nothing, and print the report of --check as JSON
    #[arg(long)]
    json: bool,
}

/// The registration status of one agent, as `--check` reports it.
#[derive(Serialize)]
struct Report {
    agent: &'static str,
    file: PathBuf,
    /// `registered`, `outdated`, `missing` or `unreadable`.
    status: &'static str,
    registered: bool,
    binary: Option<String>,
    verified: bool,
    findings: Vec<Finding>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let env = &Environment::current()?;
    let is_managed = args.managed;
    let program = if is_managed { Binary::for_all_users(env) } else { Binary::find(env) }?;
    let binary = &program.path;
    let mut agents = args.agents.clone();
    if agents.is_empty() {
        // `--managed` includes agents that are not installed, so the policy applies once they are.
        agents.extend(ALL.into_iter().filter(|agent| match is_managed {
            true => agent.managed_settings().is_some(),
            false => args.remove || agent.is_installed(env),
        }));
    }
    if let Some(agent) = agents.iter().find(|it| is_managed && it.managed_settings().is_none()) {
        bail!(
            "{} has no managed settings. Each user has to run `hookgate setup {}`.",
            agent.title,
            agent.name
        );
    }
    if agents.is_empty() && !args.json {
        let names = ALL.map(|agent| agent.name).join(", ");
        bail!("no agent was found. Install one, or name it: `hookgate setup AGENT`, of {names}");
    }
    let setups: Vec<_> =
        agents.into_iter().map(|agent| Setup { agent, binary, env, is_managed }).collect();
    let succeeded = match args {
        Args { remove: true, .. } => {
            let is_removed = remove(&setups);
            if is_managed && !ALL.iter().any(|agent| agent.is_managed()) {
                Binary::remove_shared_copy(env);
            }
            is_removed
        }
        Args { check: false, json: false, .. } => {
            install(&program)?;
            register(&setups)
        }
        Args { json, .. } => check(&setups, *json)? || !args.check,
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Copies hookgate to a permanent location, if it is not in one, and tells the user.
pub(super) fn install(binary: &Binary) -> Result<()> {
    binary.install()?;
    if let Some(source) = &binary.temporary {
        let (source, copy) = (path(source), path(binary.path.as_ref()));
        let (why, flag) = match binary.is_shared {
            true => ("is not a system program that all users can run", " --managed"),
            false => ("may be deleted", ""),
        };
        println!("{source} {why}, so agents get a copy in {copy}.");
        println!("After an upgrade, run `hookgate setup{flag}` again.");
    }
    Ok(())
}

fn register(setups: &[Setup<'_>]) -> bool {
    let registered = setups.iter().filter(|&&setup| reported(setup, register_one(setup))).count();
    if let Some(Setup { binary, is_managed, .. }) = setups.first().filter(|_| registered > 0) {
        if is_in_build_folder(binary.as_ref()) {
            output::warning(&format!(
                "{binary} is in a build folder. If that is cleaned, every tool call is blocked. \
                 Install hookgate, and run `hookgate setup` from there."
            ));
        }
        match is_managed {
            true => println!("\nHooks run from each agent's next session on, for all users."),
            false => say_what_works(),
        }
    }
    registered == setups.len()
}

fn register_one(setup: Setup<'_>) -> Result<()> {
    let Setup { agent, env, .. } = setup;
    let changed = setup.register().map_err(|error| anyhow::anyhow!("{error}\nIt is unchanged."))?;
    if changed {
        log(setup, "registered");
    }
    let done = if changed { "registered" } else { "already registered" };
    println!("{GOOD}{}:{GOOD:#} {done} in {}", agent.title, path(&setup.file()));
    if let Err(error) = setup.probe() {
        bail!("a test event did not get through: {error}\nRun `hookgate doctor`.");
    }
    println!("  {DIM}A test event went through the registered command, and was blocked.{DIM:#}");
    if !agent.verified {
        println!("  This adapter follows {}'s documentation, and is not verified.", agent.title);
    }
    setup.check(&env.cwd).iter().for_each(output::finding);
    Ok(())
}

/// Records a change in the audit log, except with `--managed`: under `sudo` the home folder may be
/// a user's, whose log would then belong to root.
fn log(setup: Setup<'_>, change: &str) {
    if let Some(store) = hookgate::Store::of_user().ok().filter(|_| !setup.is_managed) {
        super::log_action(&store, ActionKind::Setup, None, json!({ change: setup.agent.name }));
    }
}

fn say_what_works() {
    let plan = super::session_here().map(|session| session.plan()).unwrap_or_default();
    let mut builtins: Vec<_> = (plan.named())
        .filter(|it| it.hook.source == Source::Builtin && it.standing == Standing::Active)
        .map(|it| it.hook.name.as_str())
        .collect();
    builtins.sort_unstable();
    builtins.dedup();
    println!("\nHooks run from each agent's next session on.");
    if !builtins.is_empty() {
        println!("These built-ins are on: {}.", builtins.join(", "));
    }
    println!(
        "Your own hooks go in ~/.hookgate/hooks.json. A project's run after `hookgate trust`."
    );
}

fn remove(setups: &[Setup<'_>]) -> bool {
    let mut changed = false;
    let mut remove_one = |setup: Setup<'_>| {
        let (removal, agent) = (setup.remove()?, setup.agent);
        if removal.changed {
            log(setup, "removed");
            println!("{GOOD}{}:{GOOD:#} removed from {}", agent.title, path(&setup.file()));
        }
        if removal.restored > 0 {
            println!("  Imported hooks that are back where they were: {}", removal.restored);
        }
        changed |= removal.changed;
        Ok(())
    };
    let failures = setups.iter().filter(|&&setup| !reported(setup, remove_one(setup))).count();
    if !changed && failures == 0 {
        println!("hookgate is not registered, so there is nothing to remove.");
    }
    failures == 0
}

/// Prints the error, if any, and returns whether `result` was `Ok`. One agent's error must not stop
/// the setup of the others.
fn reported(setup: Setup<'_>, result: Result<()>) -> bool {
    result.map_err(|error| output::error(&format!("{}: {error:#}", setup.agent.title))).is_ok()
}

fn check(setups: &[Setup<'_>], json: bool) -> Result<bool> {
    let reports: Vec<_> = setups.iter().copied().map(report).collect();
    if json {
        output::json(&serde_json::json!({ "agents": reports }))?;
    } else {
        for (setup, report) in setups.iter().zip(&reports) {
            let style = if report.registered { GOOD } else { BAD };
            let (title, file) = (setup.agent.title, path(&report.file));
            println!("{style}{title}:{style:#} {} {DIM}({file}){DIM:#}", report.status);
            if let Some(other) = report.binary.as_ref().filter(|&it| it != setup.binary) {
                println!("  It runs {}, which is not this binary.", inert(other));
            }
            report.findings.iter().for_each(output::finding);
        }
    }
    Ok(reports.iter().all(|report| report.registered))
}

fn report(setup: Setup<'_>) -> Report {
    let (status, binary) = match setup.status() {
        Ok(Status::Whole(binary)) if Path::new(&binary).is_file() => ("registered", Some(binary)),
        Ok(Status::Whole(binary) | Status::Partial(binary)) => ("outdated", Some(binary)),
        Ok(Status::Absent) => ("missing", None),
        Err(_) => ("unreadable", None),
    };
    Report {
        agent: setup.agent.name,
        file: setup.file(),
        status,
        registered: status == "registered",
        binary,
        verified: setup.agent.verified,
        findings: setup.check(&setup.env.cwd),
    }
}
