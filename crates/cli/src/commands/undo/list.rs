//! Prints undo entries as a table or as JSON. Their text is untrusted, so control characters are
//! escaped.

use std::fmt;
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use anstream::{eprintln, print};
use anyhow::Result;
use hookgate::Store;
use hookgate::audit::Record;
use hookgate::internal::text::shorten;
use hookgate::text::inert;
use hookgate::undo::{Change, ChangeKind, Entry, History, Listed};
use hookgate_platform::fs::resolve;
use serde_json::{Value, json};

use crate::output::{self, BAD, BOLD, DIM, GOOD, PLAIN, Table, WARN, local, short_path};

/// How many entries are shown at a terminal without `--since`.
const SCREENFUL: usize = 30;

pub fn run(
    history: &History,
    since: Option<SystemTime>,
    paths: &[PathBuf],
    json: bool,
) -> Result<ExitCode> {
    let paths: Vec<_> = paths.iter().flat_map(|path| [resolve(path), path.clone()]).collect();
    let is_named = |change: &Change| paths.iter().any(|path| change.path().starts_with(path));
    let mut entries = history.entries()?;
    entries.retain(|Listed { entry, .. }| {
        since.is_none_or(|since| entry.began >= since)
            && (paths.is_empty() || entry.files().any(is_named))
    });
    warn_of_damage(history)?;
    if json {
        output::json(&entries.iter().map(|it| as_json(history, it)).collect::<Vec<_>>())?;
    } else if entries.is_empty() {
        eprintln!("No call has changed files in {}.", output::path(history.root()));
    } else {
        let limit = if stdout().is_terminal() && since.is_none() { SCREENFUL } else { usize::MAX };
        print!("{}", table(entries.iter().take(limit).map(|it| (&it.entry, it.undone))));
        if entries.len() > limit {
            eprintln!("{DIM}The newest {limit} of {}. --since shows more.{DIM:#}", entries.len());
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn warn_of_damage(history: &History) -> Result<()> {
    for file in history.damaged_entries()? {
        output::warning(&format!("skipped the damaged entry {}", short_path(&file)));
    }
    Ok(())
}

/// A table with a row for each entry. The `bool` says whether the entry has been undone.
pub fn table<'a>(entries: impl Iterator<Item = (&'a Entry, bool)>) -> Table {
    let mut table = Table::default();
    for (entry, undone) in entries {
        let label = &entry.label;
        let call = match entry.undoes.is_empty() {
            true => format!("{}  {}", label.tool, shorten(&label.summary, 100)),
            false => label.summary.clone(),
        };
        table.row([
            (DIM, local(entry.began)),
            (DIM, label.id.clone()),
            (PLAIN, label.agent.clone()),
            (if undone { DIM } else { BOLD }, call),
            (PLAIN, counts(entry)),
            (GOOD, if undone { "undone".into() } else { String::new() }),
        ]);
        table.note(WARN, "!", &remarks(entry));
    }
    table
}

/// Warnings about an entry, one per line: it may hold the user's own edits, is unfinished, or
/// changed git's HEAD or index.
fn remarks(entry: &Entry) -> String {
    let is_call = entry.undoes.is_empty();
    let (has_unsure, unsure) = (entry.unsure_paths().next().is_some(), unsure_remark(entry));
    let remarks = [
        (has_unsure, &*unsure),
        (
            entry.waited && entry.finished,
            "This call waited for your permission. Any edits that you made meanwhile are among these.",
        ),
        (
            !entry.finished && is_call && !has_unsure,
            "This call has not finished, or was interrupted, so edits of your own may be among these.",
        ),
        (!entry.finished && !is_call, "This undo did not finish. Run it again."),
        (entry.moved_head, "It also moved git's HEAD, which undo does not move back."),
        (entry.wrote_index, "It also wrote git's index, which undo leaves as it is."),
    ];
    remarks.iter().filter(|(holds, _)| *holds).map(|(_, text)| format!("{text}\n")).collect()
}

/// Names the changes of a call that an undo leaves alone.
pub fn unsure_remark(entry: &Entry) -> String {
    let names: Vec<_> = entry.unsure_paths().map(short_path).collect();
    let (names, id) = (names.join(", "), &entry.label.id);
    format!(
        "The call {id} was probably not running when these changed, so they are left alone: {}. \
         `hookgate undo {id} --force` takes them back.",
        inert(&shorten(&names, 200))
    )
}

/// Summarises an entry's files, as in `1 created, 2 deleted, 1 not saved`.
fn counts(entry: &Entry) -> String {
    let words = match entry.undoes.is_empty() {
        true => ["created", "changed", "deleted"],
        false => ["restored", "reverted", "removed"],
    };
    let kinds = [ChangeKind::Created, ChangeKind::Changed, ChangeKind::Deleted];
    let kinds = kinds.map(|kind| entry.files().filter(|it| it.kind() == kind).count());
    let unsaved = entry.files().filter(|change| change.unsaved().is_some()).count();
    let counts = kinds.into_iter().zip(words).chain([(unsaved, "not saved")]);
    let counts =
        counts.filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    counts.collect::<Vec<_>>().join(", ")
}

/// The undo entry for the call in an audit log record. It displays as a line for each file.
pub struct Recorded(History, Listed);

impl Recorded {
    pub fn of(store: &Store, record: &Record<'_>) -> Option<Self> {
        let history = History::of(store.dir(), store.home(), Path::new(&*record.workspace));
        let entries = record.event.has_tool().then(|| history.entries().ok())??;
        Some(Self(history, entries.into_iter().find(|listed| listed.entry.has_id(&record.id))?))
    }

    pub fn files_as_json(&self) -> Value {
        files_as_json(&self.0, &self.1.entry)
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(history, Listed { entry, undone, .. }) = self;
        let mut table = Table::new("  ", &[]);
        for change in entry.files() {
            let style = match change.kind() {
                ChangeKind::Created => GOOD,
                ChangeKind::Changed => BOLD,
                ChangeKind::Deleted => BAD,
            };
            let remark = match change.unsaved() {
                Some(why) => format!("not saved: {why}"),
                None if history.is_saved(change) => String::new(),
                None => "no longer in the store".into(),
            };
            table.row([
                (style, change.kind().to_string()),
                (PLAIN, name_of(change)),
                (WARN, remark),
            ]);
        }
        write!(f, "{table}{}", remarks(entry))?;
        match undone {
            true => writeln!(f, "This has been undone."),
            false => writeln!(f, "`hookgate undo {}` takes this back.", inert(&entry.label.id)),
        }
    }
}

pub fn name_of(change: &Change) -> String {
    short_path(change.path()) + if change.is_folder() { "/" } else { "" }
}

fn as_json(history: &History, Listed { entry, undone, .. }: &Listed) -> Value {
    json!({
        "id": entry.label.id,
        "time": humantime::format_rfc3339_millis(entry.began).to_string(),
        "agent": entry.label.agent,
        "tool": entry.label.tool,
        "summary": entry.label.summary,
        "undone": undone,
        "files": files_as_json(history, entry),
    })
}

fn files_as_json(history: &History, entry: &Entry) -> Value {
    let file = |change: &Change| {
        let in_project = change.path().strip_prefix(entry.project()).ok();
        let path = in_project.filter(|it| !it.as_os_str().is_empty()).unwrap_or(change.path());
        let saved = history.is_saved(change);
        json!({ "path": path.to_string_lossy(), "change": change.kind(), "saved": saved })
    };
    entry.files().map(file).collect()
}
