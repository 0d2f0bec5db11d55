//! The subcommands.

mod allow;
mod completions;
mod disable;
mod doctor;
pub mod hook;
mod import;
mod init;
mod list;
mod log;
mod plugin;
mod setup;
mod stats;
mod test;
mod trust;
mod r#try;
mod undo;

use std::io::{Write, stdin};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookgate::audit::{Action, ActionKind};
use hookgate::{Session, Store};
use hookgate_agents::{ALL, Agent};
use hookgate_platform::fs::resolve;
use serde_json::Value;

#[derive(clap::Subcommand)]
pub enum Command {
    Setup(setup::Args),
    Import(import::Args),
    Doctor(doctor::Args),
    Trust(trust::Args),
    Init(init::Args),
    Try(Box<r#try::Args>),
    Test(test::Args),
    List(list::Args),
    Undo(undo::Args),
    Log(log::Args),
    Stats(stats::Args),
    Allow(allow::Args),
    Disable(disable::DisableArgs),
    Enable(disable::EnableArgs),
    Plugin(plugin::Args),
    Completions(completions::Args),
    Hook(hook::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Setup(args) => setup::run(&args),
            Self::Import(args) => import::run(&args),
            Self::Doctor(args) => doctor::run(&args),
            Self::Trust(args) => trust::run(args),
            Self::Init(args) => init::run(&args),
            Self::Try(args) => r#try::run(*args),
            Self::Test(args) => test::run(&args),
            Self::List(args) => list::run(&args),
            Self::Undo(args) => undo::run(&args),
            Self::Log(args) => log::run(&args),
            Self::Stats(args) => stats::run(&args),
            Self::Allow(args) => allow::run(args),
            Self::Disable(args) => disable::disable(&args),
            Self::Enable(args) => disable::enable(&args),
            Self::Plugin(args) => plugin::run(args),
            Self::Completions(args) => completions::run(&args),
            Self::Hook(args) => hook::run(args),
        }
    }
}

/// The current directory, which subcommands take as the project folder.
fn here() -> Result<PathBuf> {
    std::env::current_dir().context("the working folder is gone; change to another one")
}

/// A session whose project is the current directory.
fn session_here() -> Result<Session> {
    Ok(Session::builder(here()?).build()?)
}

/// Records a user's action in the audit log, under `folder` or else the current directory. `facts`
/// must be a JSON object.
fn log_action(store: &Store, kind: ActionKind, folder: Option<&Path>, facts: Value) {
    let folder = resolve(&folder.map_or_else(|| here().unwrap_or_default(), Path::to_owned));
    let logged = facts.as_object().map(|facts| Action::log(store, kind, &folder, facts));
    if let Some(Err(error)) = logged {
        crate::output::warning(&format!("this could not be noted in the audit log: {error}"));
    }
}

/// Asks at the terminal. Only `y` or `yes` is a yes.
fn confirm(question: &str) -> Result<bool> {
    anstream::print!("{question} [y/N] ");
    anstream::stdout().flush()?;
    let answer = stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A clap parser for an agent's name. It accepts only the agents for which `takes` is true.
fn agent_parser(takes: fn(&Agent) -> bool) -> impl TypedValueParser<Value = &'static Agent> {
    let names = ALL.into_iter().filter(|agent| takes(agent)).map(|agent| agent.name);
    PossibleValuesParser::new(names)
        .try_map(|name| hookgate_agents::find(&name).ok_or("no such agent"))
}
