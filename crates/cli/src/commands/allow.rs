//! `hookgate allow`: lets a blocked call run once.

use std::path::Path;
use std::process::ExitCode;

use anstream::{print, println};
use anyhow::{Context, Result};
use hookgate::audit::{ActionKind, Reader, Record};
use hookgate::internal::Waiver;
use hookgate::text::inert;
use hookgate::{Said, Store};
use hookgate_platform::fs::{git_root, resolve};
use serde::de::IgnoredAny;
use serde_json::json;

use super::log::{event_of, with_record};
use crate::output::{self, BOLD, GOOD, indented, local};

/// Let a call that was wrongly blocked through, once
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate allow             The last such block in this project
  hookgate allow 3fa2c81d0e  The block that ended with this line
It overrules rules, `destructive` and `network`, and answers an ask that the agent could not put.")]
pub struct Args {
    /// The id at the end of the block's message, or in `hookgate log`
    id: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::of_user()?;
    let id = args.id.map_or_else(|| last_block(&store), Ok)?;
    with_record(&store, &id, |record| {
        let waiver = record.waiver.as_ref().with_context(|| why_not(record))?;
        waiver.grant(&store)?;
        let facts = json!({ "event": record.id, "tool": record.tool, "call": record.input });
        super::log_action(&store, ActionKind::Allow, Some(Path::new(&*record.workspace)), facts);
        show(record);
        Ok(ExitCode::SUCCESS)
    })
}

/// The id of the newest block in this project that the user may overrule.
fn last_block(store: &Store) -> Result<String> {
    let here = resolve(&super::here()?);
    let repository = git_root(&here).filter(|&root| root != store.home());
    let is_this_project = |project: &Path| {
        project == here
            || (here.starts_with(project) && !store.home().starts_with(project))
            || (repository.is_some() && git_root(project) == repository)
    };
    let mut last = None;
    for batch in Reader::open(store)? {
        for record in batch?.lines_with("\"waiver\"").filter_map(Record::<IgnoredAny>::parse) {
            let is_candidate = record.verdict == Said::Block && record.waiver.is_some();
            if is_candidate && is_this_project(Path::new(&*record.workspace)) {
                last = Some(record.id.into_owned());
            }
        }
    }
    last.context(
        "nothing that you can allow was blocked in this project; see `hookgate log --blocked`",
    )
}

fn why_not(record: &Record<'_>) -> String {
    let Record { id, verdict, hooks, .. } = record;
    match hooks.iter().rfind(|hook| hook.verdict == Said::Block) {
        Some(hook) => format!(
            "event {id} was blocked by `{}`, which `allow` cannot overrule; see `hookgate log {id}`",
            hook.name
        ),
        None => {
            format!("event {id} has nothing that `allow` can overrule: its verdict was {verdict}")
        }
    }
}

fn show(record: &Record<'_>) {
    let minutes = Waiver::LIFETIME.as_secs() / 60;
    let (project, time) = (inert(&record.workspace), local(record.time));
    println!("{GOOD}Allowed once,{GOOD:#} in {project}, within {minutes} minutes:");
    let event = event_of(record).ok();
    let what = match event.as_ref().and_then(|event| event.call()) {
        Some(call) => format!("{}  {}", call.name, output::arguments(call)),
        None => record.reason.lines().next().unwrap_or_default().into(),
    };
    print!("{BOLD}{}{BOLD:#}", indented("  ", &what));
    println!("It was stopped at {time}. Ask the agent to try it again, unchanged.");
}
