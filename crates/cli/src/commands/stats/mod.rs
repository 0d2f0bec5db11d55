//! `hookgate stats`: the audit log in figures.

mod chart;
mod page;
mod summary;
mod tally;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{eprintln, print, println};
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use hookgate::Store;
use hookgate::audit::Reader;
use hookgate::internal::At;

use summary::Summary;
use tally::Tally;

use super::log::{Filter, nothing_found, warn_of_damage};
use crate::output::{self, BOLD, DIM, GOOD, PLAIN, Table};

const BAR: Style = AnsiColor::Cyan.on_default();
/// The columns that the longest bar takes.
const BAR_WIDTH: f64 = 24.0;

/// Count calls, blocks and failures, and show how long each hook takes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate stats
  hookgate stats --since 7d --agent claude
  hookgate stats --html stats.html          One page, with charts over time")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Write a self-contained page with charts over time
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    html: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let store = Store::of_user()?;
    let tally = Tally::of(Reader::open(&store)?, &args.filter)?;
    warn_of_damage(tally.damaged);
    let summary = Summary::new(&tally);
    match &args.html {
        Some(file) => {
            fs::write(file, page::render(&summary, &tally)).at(file)?;
            eprintln!("{GOOD}Wrote{GOOD:#} {}", output::path(file));
        }
        None if args.json => output::json(&summary)?,
        None if summary.events == 0 => eprintln!("{}", nothing_found(&store)),
        None => show(&summary),
    }
    Ok(ExitCode::SUCCESS)
}

fn show(summary: &Summary) {
    println!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}", summary.headline(), summary.period);
    for section in summary.sections() {
        let mut table = Table::new("  ", &[1, 2, 3, 4][..section.columns.len() - 1]);
        table.heading(section.columns.iter().copied());
        for (cells, length) in section.scaled() {
            table.row(cells.iter().map(|cell| (PLAIN, cell.clone())).chain([(BAR, bar(length))]));
        }
        print!("\n{BOLD}{}{BOLD:#}\n{table}", section.title);
    }
}

/// Draws a bar for a `length` from 0 to 1, in eighths of a column. It is at least one eighth long.
fn bar(length: f64) -> String {
    let eighths = ((length * BAR_WIDTH * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
