//! `hookgate import`: moving an agent's own hooks to where they run for every agent.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, ensure};
use hookgate::OnFailure;
use hookgate::internal::config::Entry;
use hookgate::text::inert;
use hookgate_agents::setup::{Import, Setup, Status};
use hookgate_agents::{Agent, Environment};
use hookgate_platform::fs::resolve;

use super::doctor::script;
use crate::binary::Binary;
use crate::output::{self, BOLD, DIM, GOOD, WARN, path};

/// Move an agent's own hooks into hookgate, and copy its deny and ask rules, for every agent
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate import claude            Show what would move, and ask
  hookgate import codex --yes       Without a question
  hookgate import claude --project  This project's hooks
`hookgate setup --remove` puts them back.")]
pub struct Args {
    /// The agent whose hooks to move
    #[arg(value_parser = super::agent_parser(Agent::is_importable))]
    agent: &'static Agent,
    /// Move the hooks of the project in this folder, instead of your own
    #[arg(long)]
    project: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let env = &Environment::current()?;
    let project = args.project.then(super::here).transpose()?;
    let is_home = project.as_ref().is_some_and(|it| resolve(it) == resolve(&env.home));
    ensure!(!is_home, "the home folder is no project; leave out --project");
    let program = Binary::find(env)?;
    let this = Setup { agent: args.agent, binary: &program.path, env, is_managed: false };
    // Keep a working registration unchanged, so that the agent need not approve it again.
    let status = this.status()?;
    let setup = match &status {
        Status::Whole(binary) if std::path::Path::new(binary).is_file() => Setup { binary, ..this },
        _ => this,
    };

    let import = setup.import(project.as_deref())?;
    show(&import, env);
    args.agent.plugins(env).iter().for_each(|plugin| println!("{plugin}"));
    let count = import.moved() + import.copied();
    if count == 0 {
        println!("There is nothing to import from {}.", path(&import.from));
        return Ok(ExitCode::SUCCESS);
    }
    if status != Status::Whole(setup.binary.into()) {
        println!("This also registers hookgate in {}.", path(&args.agent.file(env)));
    }
    if args.project && import.moved() > 0 {
        output::warning("your teammates will need hookgate to run these hooks.");
    }
    if !(args.yes || (stdin().is_terminal() && super::confirm("Move them?")?)) {
        println!("Nothing was changed. With --yes, there is no question.");
        return Ok(ExitCode::FAILURE);
    }

    let to = path(&import.to).to_string();
    if setup.binary == program.path {
        super::setup::install(&program)?;
    }
    import.apply()?;
    println!("{GOOD}Imported:{GOOD:#} {count} into {to}. `hookgate setup --remove` undoes this.");
    if args.project {
        println!("They do not run until you have reviewed them: run `hookgate trust`.");
    }
    setup.check(&env.cwd).iter().for_each(output::finding);
    Ok(ExitCode::SUCCESS)
}

fn show(import: &Import<'_>, env: &Environment) {
    if !import.found.is_empty() || !import.rules.is_empty() {
        println!("{BOLD}From {} to {}:{BOLD:#}", path(&import.from), path(&import.to));
    }
    let hooks = import.found.iter().map(|hook| ("moves", &hook.summary, &hook.stays, &hook.entry));
    let rules = import.rules.iter().map(|rule| ("copies", &rule.summary, &rule.skipped, &None));
    for (verb, summary, obstacle, entry) in hooks.chain(rules) {
        let summary = inert(summary);
        match obstacle {
            None => println!("  {GOOD}{verb:6}{GOOD:#} {summary}"),
            Some(why) => {
                println!("  {WARN}stays{WARN:#}  {summary}\n         {DIM}{}{DIM:#}", inert(why));
            }
        }
        for risk in entry.iter().flat_map(|entry| risks(entry, env)) {
            println!("         {WARN}warning:{WARN:#} {}", inert(&risk));
        }
    }
    for (file, why) in &import.elsewhere {
        println!("The hooks in {} stay there: {why}.", path(file));
    }
}

/// Warnings about what is likely to make an imported hook fail. The agent ignored such failures,
/// but under hookgate they can block the event.
fn risks(entry: &Entry, env: &Environment) -> Vec<String> {
    let problems = script::check_entry(entry, &env.cwd, env).into_iter().map(|it| it.problem);
    let unset = script::unset_variables(entry, &env.cwd, env).into_iter();
    let consequence = match entry.event.fails_closed() && entry.on_failure != Some(OnFailure::Allow)
    {
        true => "If it fails, it blocks every event that it matches.",
        false => "It may fail.",
    };
    let risks = problems.chain(unset.map(|name| format!("it uses ${name}, which will not be set")));
    risks.map(|risk| format!("{risk}. {consequence}")).collect()
}
