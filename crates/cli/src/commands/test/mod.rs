//! `hookgate test`: sends each of the workspace's test cases through the hooks, as `try` does.

mod cases;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anstream::{print, println};
use anyhow::{Context, Result, bail, ensure};
use hookgate::internal::Workspace;
use hookgate::text::inert;
use hookgate::{Event, Store};
use serde::Serialize;

use cases::Case;
pub use cases::schema;

use super::list::unapproved;
use super::r#try::{Report, hook_table, rehearse};
use crate::output::{self, BAD, BOLD, GOOD, counted, indented, short_path};

/// A workspace's cases, relative to its root.
const TESTS_FILE: &str = ".hookgate/tests.json";

/// Run the workspace's test cases, from .hookgate/tests.json
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate test               With the hooks as you approved them
  hookgate test --unreviewed  With the files as they are: while you write a hook, and in CI
  hookgate test publish       Only the cases with `publish` in their name
It exits with 1 if a case fails.")]
pub struct Args {
    /// Only the cases whose name contains this
    filter: Option<String>,
    /// Run the workspace's files as they are now, approved or not
    #[arg(long)]
    unreviewed: bool,
    /// Another table of cases
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Tested {
    name: String,
    ok: bool,
    problems: Vec<String>,
    /// `None` if the case's event could not be built or sent.
    report: Option<Report>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (root, file) = locate(args)?;
    let workspaces = Workspace::find(&Store::of_user()?, &root);
    if let Some(problem) = workspaces.iter().find_map(unapproved).filter(|_| !args.unreviewed) {
        bail!("no case was run: {problem}");
    }
    let mut cases = cases::load(&file)?;
    ensure!(!cases.is_empty(), "{} has no cases", file.display());
    if let Some(filter) = &args.filter {
        cases.retain(|case| case.name.contains(filter));
        ensure!(!cases.is_empty(), "no case has `{filter}` in its name");
    }

    if !args.json {
        let count = counted(cases.len() as u64, "case");
        println!("running {count} from {}", inert(&short_path(&file)));
    }
    let started = Instant::now();
    let results = cases.iter().map(|case| test(case, &root, args.unreviewed));
    let results: Vec<_> = (results.inspect(|tested| {
        if !args.json {
            println!("test {} ... {}", inert(&tested.name), outcome(tested.ok));
        }
    }))
    .collect();

    let failed = results.iter().filter(|tested| !tested.ok).count();
    let (ok, passed) = (failed == 0, results.len() - failed);
    if args.json {
        let summary =
            serde_json::json!({ "ok": ok, "passed": passed, "failed": failed, "cases": results });
        output::json(&summary)?;
    } else {
        let reports = results.iter().filter_map(|tested| tested.report.as_ref());
        reports.take(1).flat_map(|it| &it.warnings).for_each(|it| output::warning(it));
        results.iter().filter(|tested| !tested.ok).for_each(explain);
        let (outcome, seconds) = (outcome(ok), started.elapsed().as_secs_f64());
        println!(
            "\ntest result: {outcome}. {passed} passed; {failed} failed; finished in {seconds:.2} s"
        );
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns the project folder that the cases run in, and the file that holds them.
fn locate(args: &Args) -> Result<(PathBuf, PathBuf)> {
    let here = super::here()?;
    if let Some(file) = &args.file {
        return Ok((here.clone(), here.join(file)));
    }
    let root = here.ancestors().find(|dir| dir.join(TESTS_FILE).exists()).with_context(|| {
        format!("there is no {TESTS_FILE} here or above. `hookgate init` makes one.")
    })?;
    Ok((root.into(), root.join(TESTS_FILE)))
}

fn test(case: &Case, root: &Path, unreviewed: bool) -> Tested {
    let judged = case.given.trial(root).and_then(|trial| {
        let report = rehearse(&trial, unreviewed)?;
        let subject = match &trial.event {
            Event::PreToolUse(call) | Event::PermissionRequest(call) => output::arguments(call),
            Event::PostToolUse(_, result) => result.text().into(),
            Event::UserPromptSubmit(prompt) => prompt.text.clone(),
            _ => String::new(),
        };
        Ok((case.expect.differences(&report, &subject), Some(report)))
    });
    let (problems, report) = judged.unwrap_or_else(|error| (vec![format!("{error:#}")], None));
    Tested { name: case.name.clone(), ok: problems.is_empty(), problems, report }
}

fn explain(Tested { name, problems, report, .. }: &Tested) {
    println!("\n{BOLD}---- {} ----{BOLD:#}", inert(name));
    problems.iter().for_each(|problem| print!("{}", indented("", problem)));
    if let Some(report) = report {
        print!("{}", hook_table(report));
    }
}

fn outcome(ok: bool) -> String {
    if ok { format!("{GOOD}ok{GOOD:#}") } else { format!("{BAD}FAILED{BAD:#}") }
}
