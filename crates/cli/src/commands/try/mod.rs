//! `hookgate try`: one event through the hooks, and why each did or did not answer.

mod report;
mod show;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use hookgate::{Builder, Store};
use hookgate_agents::Environment;

pub use report::{Answered, Report};
pub use show::hook_table;

use super::log;
use crate::output;
use crate::sample::{Sample, Trial};

/// Send one event through the hooks and show what each says; no tool is run
#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "Examples:
  hookgate try 'git push --force'
  hookgate try --unreviewed 'npm publish'        With the hooks that you are writing
  hookgate try --write .env --content 'DEBUG=1'
  hookgate try 'cat .env' --output 'DEBUG=1'     After the tool
  hookgate try --prompt 'Deploy it'
  hookgate try --event session_start
  hookgate try --agent codex 'git reset --hard'  What Codex would be told
  hookgate try --replay 3fa2c81d0e               An event from `hookgate log`
It exits with 0 whatever the verdict."
)]
pub struct Args {
    /// Run the workspace's files as they are now, approved or not
    #[arg(long)]
    unreviewed: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sample: Sample,
    /// An event from `hookgate log`, in the workspace where it happened
    #[arg(long, value_name = "ID")]
    replay: Option<String>,
}

pub fn run(Args { unreviewed, json, sample, replay }: Args) -> Result<ExitCode> {
    let trial = match replay {
        Some(id) => replayed(&id, sample, unreviewed)?,
        None => sample.trial(&super::here()?)?,
    };
    let report = rehearse(&trial, unreviewed)?;
    match json {
        true => output::json(&report)?,
        false => show::show(&trial, &report),
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs the trial's event through the hooks as a dry run, which records nothing in the user's
/// store.
pub fn rehearse(trial: &Trial, unreviewed: bool) -> Result<Report> {
    let env = Environment::current()?;
    let scratch = trial.request.as_ref().map(|_| tempfile::tempdir()).transpose()?;
    let home = scratch.as_ref().map_or(&*env.home, |dir| dir.path()).into();
    let apart = Environment { home, ..env.clone() };

    let builder = Builder::new(trial.cx.clone()).unreviewed(unreviewed);
    let session = hookgate_agents::setup::guard(builder, env).build()?;
    let (plan, mut verdict) = session.rehearse(&trial.event);
    let mut reply = None;
    if let Some(request) = &trial.request {
        let pending = request.pending(&apart);
        verdict = request.fit(verdict, &pending);
        reply = Some(request.encode(verdict.clone(), &pending).reply_text());
    }
    Ok(Report { reply, ..Report::new(&trial.event, &plan, verdict, unreviewed) })
}

fn replayed(id: &str, mut sample: Sample, unreviewed: bool) -> Result<Trial> {
    log::with_record(&Store::of_user()?, id, |record| {
        let too_little = || format!("too little of event {id} was kept to replay it");
        ensure!(!record.cut, "{}: its input was shortened", too_little());
        ensure!(
            record.event != hookgate::EventKind::PostToolUse || sample.output.is_some(),
            "{}: a tool's output is never logged. Give one with --output.",
            too_little()
        );
        sample.logged = Some(log::event_of(record).with_context(too_little)?);
        let project = std::path::Path::new(&*record.workspace);
        ensure!(project.is_dir(), "the workspace of event {id} is gone: {}", record.workspace);
        // `--unreviewed` is consent to run the current workspace's files, not those of another
        // folder.
        ensure!(
            !unreviewed || hookgate_platform::fs::resolve(&super::here()?).starts_with(project),
            "event {id} happened in {}; to use --unreviewed, change to that folder",
            record.workspace
        );
        if record.redacted {
            output::warning("a secret in this event was not logged, so hooks get a marker instead");
        }
        let mut trial = sample.trial(project)?;
        trial.cx.cwd = (*record.cwd).into();
        Ok(trial)
    })
}
