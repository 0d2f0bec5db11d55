//! How the commands look. `anstream` drops the colours for a pipe and under `NO_COLOR`.

use std::fmt::Display;
use std::path::Path;

use anstream::{eprintln, println};
use anstyle::{AnsiColor, Style};
use clap::builder::Styles;
use hookgate::text::{inert, inert_lines};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub const HELP_STYLES: Styles =
    Styles::styled().header(GOOD).usage(GOOD).literal(AnsiColor::Cyan.on_default().bold());

/// Prints an error, whose text may be anybody's.
pub fn error(message: &str) {
    eprintln!("{BAD}error:{BAD:#} {}", inert_lines(message));
}

/// Prints a warning, whose text may be anybody's.
pub fn warning(message: &str) {
    eprintln!("{WARN}warning:{WARN:#} {}", inert_lines(message));
}

/// Prints what keeps hooks from running, and its cure.
pub fn finding(finding: &hookgate_agents::setup::Finding) {
    println!("  {WARN}!{WARN:#} {}\n    {}", inert(&finding.problem), inert(&finding.cure));
}

/// A path as inert text.
pub fn path(path: &Path) -> impl Display {
    inert(&path.to_string_lossy()).to_string()
}

/// Prints a report for `--json`.
pub fn json(report: &impl serde::Serialize) -> anyhow::Result<()> {
    println!("{}", serde_json::to_string_pretty(report)?);
    Ok(())
}
