//! `hookgate undo`: taking back what tool calls did to files.

mod diff;
mod list;

use std::io::{IsTerminal, stdin};
use std::path::{self, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use anstream::{print, println};
use anyhow::Result;
use hookgate::audit::ActionKind;
use hookgate::undo::{ChangeKind, History, Left, Outcome, Revert, Rollback, Selection};
use serde_json::json;

pub use list::Recorded;

use crate::output::{self, BAD, BOLD, DIM, GOOD, PLAIN, Table, WARN, counted, short_path};

/// How many paths the preview shows. Paths that conflict or will be left alone are always shown,
/// and do not count.
const SCREENFUL: usize = 40;

/// Take back what a tool call did to your files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate undo                  The newest call that changed files
  hookgate undo --list           What each call changed
  hookgate undo --diff           What undoing would change
  hookgate undo --turn -- src    All since your last prompt, in src only
  hookgate undo 3fa2c81d0e       One call, or an earlier undo")]
pub struct Args {
    /// The call's id, from `undo --list` or `log`
    #[arg(group = "calls")]
    id: Option<String>,
    /// All calls since the last prompt
    #[arg(long, group = "calls")]
    turn: bool,
    /// All calls since then: 10m, 2h, 2026-05-01 or '2026-05-01 14:30'
    #[arg(long, group = "calls", value_name = "WHEN", value_parser = super::log::moment)]
    since: Option<SystemTime>,
    /// List the calls that changed files, newest first
    #[arg(long, conflicts_with_all = ["id", "turn", "diff", "yes", "force"])]
    list: bool,
    /// Print the list as JSON
    #[arg(long, requires = "list")]
    json: bool,
    /// Show what undoing would change, and change nothing
    #[arg(long, conflicts_with = "yes")]
    diff: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Go on where a file has changed since. What is replaced is saved
    #[arg(short, long)]
    force: bool,
    /// Only these files and folders
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut history = super::session_here()?.history();
    let paths = args.paths.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
    if args.list {
        return list::run(&history, args.since, &paths, args.json);
    }
    let selection = match (&args.id, args.since) {
        (Some(id), _) => {
            history = history.holding(id)?;
            Selection::Id(id.clone())
        }
        (_, Some(time)) => Selection::Since(time),
        _ if args.turn => Selection::Turn,
        _ => Selection::Newest,
    };
    list::warn_of_damage(&history)?;
    let rollback = history.plan(&selection, &paths)?;
    for call in &rollback.passed_over {
        output::warning(&list::unsure_remark(call));
    }
    if rollback.lacks_calls {
        output::warning(
            "the oldest of these calls were dropped to keep the store within its limits, \
             so their changes stay",
        );
    }
    print!("{}", list::table(rollback.entries.iter().map(|entry| (entry, false))));
    if args.diff {
        return diff::run(&history, &rollback);
    }
    undo(&history, rollback, args)
}

fn undo(history: &History, rollback: Rollback, args: &Args) -> Result<ExitCode> {
    let reverts = rollback.reverts();
    print!("{}", preview(&reverts));
    let foreseen: Vec<_> = reverts.iter().filter(|it| it.left.is_some()).collect();
    let foreseen: Vec<PathBuf> = foreseen.iter().map(|it| it.change.path().into()).collect();
    let is_stopped = !args.force && reverts.iter().any(|revert| revert.is_in_conflict());
    if !(args.yes || is_stopped || super::confirm("Undo this?")?) {
        let hint = if stdin().is_terminal() { "" } else { " `--yes` skips the question." };
        println!("Nothing was undone.{hint}");
        return Ok(ExitCode::FAILURE);
    }
    let calls: Vec<_> = rollback.entries.iter().map(|entry| entry.label.id.clone()).collect();
    let lacks_calls = rollback.lacks_calls;
    let outcome = history.undo(rollback, args.force, "hookgate")?;
    let (entry, files) = (&outcome.entry.label.id, outcome.entry.files().count());
    let facts = json!({ "entry": entry, "files": files, "undone": calls });
    super::log_action(&hookgate::Store::of_user()?, ActionKind::Undo, None, facts);
    Ok(report(&outcome, &foreseen, lacks_calls))
}

/// What will happen to each path.
fn preview(reverts: &[&Revert]) -> Table {
    let (mut table, mut plain) = (Table::new("  ", &[]), 0);
    for revert in reverts {
        let (style, action) = match (&revert.left, revert.change.kind()) {
            (Some(_), _) => (WARN, "leave"),
            (None, ChangeKind::Deleted) if revert.moved.is_some() => continue,
            (None, ChangeKind::Created) => (GOOD, "restore"),
            (None, ChangeKind::Changed) => (BOLD, "revert"),
            (None, ChangeKind::Deleted) => (BAD, "remove"),
        };
        let conflict = revert.is_in_conflict().then(|| "it has changed since".into());
        let moved = revert.moved.as_ref().map(|from| format!("from {}", short_path(from)));
        let remark = revert.left.as_ref().map(Left::to_string).or(conflict).or(moved);
        plain += usize::from(remark.is_none());
        if remark.is_some() || plain <= SCREENFUL {
            let name = list::name_of(&revert.change);
            table.row([(style, action.into()), (PLAIN, name), (WARN, remark.unwrap_or_default())]);
        }
    }
    if plain > SCREENFUL {
        table.row([(DIM, "and".into()), (DIM, format!("{} more", plain - SCREENFUL))]);
    }
    table
}

/// Prints the outcome of an undo. `foreseen` holds the paths that the preview already said would be
/// left alone, so they get no second warning.
fn report(
    Outcome { entry, left, .. }: &Outcome,
    foreseen: &[PathBuf],
    lacks_calls: bool,
) -> ExitCode {
    let is_news = |path: &&PathBuf| foreseen.binary_search(path).is_err();
    for (path, why) in left.iter().filter(|(path, _)| is_news(&path)) {
        output::warning(&format!("{} is left as it is: {why}", short_path(path)));
    }
    let missed = left.iter().filter(|(_, why)| !why.is_expected()).count() as u64;
    let (done, id) = (counted(entry.files().count() as u64, "file"), &entry.label.id);
    match (entry.finished, missed) {
        (false, _) => {
            println!("{BAD}Not finished.{BAD:#} Cure the above, and run the same command again.")
        }
        (_, 0) if entry.files().next().is_none() => println!("No file had to be changed."),
        _ if entry.files().next().is_none() => println!("{BAD}Nothing could be undone.{BAD:#}"),
        (_, 0) if lacks_calls => {
            println!("{WARN}Undone in part:{WARN:#} {done}. `hookgate undo {id}` takes this back.")
        }
        (_, 0) => println!("{GOOD}Undone:{GOOD:#} {done}. `hookgate undo {id}` takes this back."),
        _ => println!(
            "{WARN}Undone in part:{WARN:#} {done}, and {missed} left. `hookgate undo {id}` takes this back."
        ),
    }
    if missed == 0 && !lacks_calls { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
