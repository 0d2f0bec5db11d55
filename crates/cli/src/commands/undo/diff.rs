//! Prints what an undo would change as a unified diff, with control characters escaped.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use hookgate::internal::text::inert_lines;
use hookgate::text::inert;
use hookgate::undo::{ChangeKind, History, Revert, Rollback, Version};
use hookgate_platform::fs::decode_lossy;
use similar::{ChangeTag, TextDiff};

use super::list::name_of;
use crate::output::{self, BOLD, DIM, PLAIN, WARN};

const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const HUNK: Style = AnsiColor::Cyan.on_default();
/// The time limit for diffing one file. After it, the algorithm settles for a coarser diff.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn run(history: &History, rollback: &Rollback) -> Result<ExitCode> {
    let out = &mut output::buffered();
    let shown = rollback.reverts().into_iter().try_for_each(|revert| show(out, history, revert));
    output::until_closed(shown.and_then(|()| out.flush()).map_err(Into::into))
}

fn show(out: &mut impl Write, history: &History, revert: &Revert) -> io::Result<()> {
    let name = name_of(&revert.change);
    let name = inert(&name);
    if let Some(why) = &revert.left {
        return writeln!(
            out,
            "\n{BOLD}{name}{BOLD:#} {WARN}is left: {}{WARN:#}",
            inert(&why.to_string())
        );
    }
    if let Some(other) = &revert.moved {
        let way = if revert.change.kind() == ChangeKind::Created { "from" } else { "to" };
        let other = output::short_path(other);
        return writeln!(out, "\n{BOLD}{name}{BOLD:#} is moved back {way} {}", inert(&other));
    }
    let [now, then] = history.versions(revert);
    writeln!(out, "\n{BOLD}--- {name}{BOLD:#}\t{DIM}now: {}{DIM:#}", describe(&now))?;
    writeln!(out, "{BOLD}+++ {name}{BOLD:#}\t{DIM}undone: {}{DIM:#}", describe(&then))?;
    if revert.is_in_conflict() {
        writeln!(out, "{WARN}It has changed since the call.{WARN:#}")?;
    }
    let (Some(now), Some(then)) = (text_of(&now), text_of(&then)) else { return Ok(()) };
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&now, &then);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{HUNK}{}{HUNK:#}", hunk.header())?;
        for line in hunk.iter_changes() {
            let style = match line.tag() {
                ChangeTag::Equal => PLAIN,
                ChangeTag::Delete => REMOVED,
                ChangeTag::Insert => ADDED,
            };
            let text = line.value().strip_suffix('\n').unwrap_or(line.value());
            writeln!(out, "{style}{}{}{style:#}", line.tag(), inert_lines(text))?;
            if line.missing_newline() {
                writeln!(out, "{DIM}\\ No newline at end of file{DIM:#}")?;
            }
        }
    }
    Ok(())
}

fn describe(version: &Version) -> String {
    match version {
        Version::Absent => "not there".into(),
        Version::File(mode, content) => {
            format!("{}, mode {mode:o}", output::bytes(content.len() as u64))
        }
        Version::Link(target) => format!("a link to {}", output::path(target)),
        Version::Folder(mode) => format!("a folder, mode {mode:o}"),
        Version::Pipe(mode) => format!("a named pipe, mode {mode:o}"),
        _ => "damaged".into(),
    }
}

/// `None` for a file that is not text.
fn text_of(version: &Version) -> Option<String> {
    let text = match version {
        Version::File(_, content) => decode_lossy(content).0,
        Version::Unknown => return None,
        _ => "".into(),
    };
    (!text.contains('\0')).then(|| text.into())
}
