//! `hookgate log`: what the hooks said to the agents' events.

mod filter;
mod show;

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use hookgate::audit::{Action, HookRecord, Reader, Record};
use hookgate::internal::format::{ai4j, claude, gajae};
use hookgate::{Event, EventKind, Lifecycle, Prompt, Said, Store, ToolCall};
use serde::de::IgnoredAny;

pub use filter::{Filter, moment};

use super::undo::Recorded;
use crate::output::{self, DIM, counted, inert_json};

/// How many records are shown at a terminal without `-n`.
const SCREENFUL: usize = 30;
/// How many bytes at the end of the log are read first, when only the last records are wanted.
const FIRST_LOOK: u64 = 32 << 10;
/// How often `--follow` checks the log for new records.
const POLL: Duration = Duration::from_millis(100);

/// Show the agents' events, and what the hooks said to them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate log --blocked --since 2h
  hookgate log --failed               Hooks that broke, and why
  hookgate log --hook guard.ts -f     Watch one hook at work
  hookgate log 3fa2c81d0e             All that is known of one event")]
pub struct Args {
    /// Show all of this one event
    #[arg(conflicts_with_all = ["follow", "limit", "blocked", "failed", "path", "Filter"])]
    id: Option<String>,
    /// Only events that were blocked; with --hook, by that hook
    #[arg(long)]
    blocked: bool,
    /// Only events at which a hook failed
    #[arg(long)]
    failed: bool,
    /// Only events at which this hook ran
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,
    /// Only calls that name this file, or something in this folder
    #[arg(long, value_parser = filter::absolute)]
    path: Option<PathBuf>,
    #[command(flatten)]
    filter: Filter,
    /// Only the last N [default: 30 at a terminal, else all]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Go on showing events as they happen
    #[arg(short, long)]
    follow: bool,
    /// Print each record as a line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let store = Store::of_user()?;
    let out = &mut output::buffered();
    let shown = match &args.id {
        Some(id) => with_record(&store, id, |record| show_one(args, &store, record, out)),
        None => list(args, &store, out),
    };
    output::until_closed(shown.and_then(|()| Ok(out.flush()?)))
}

/// Prints one record in full, with the files that its call changed.
fn show_one(args: &Args, store: &Store, record: &Record<'_>, out: &mut impl Write) -> Result<()> {
    let recorded = Recorded::of(store, record);
    if args.json {
        let mut json = serde_json::to_value(record)?;
        if let Some(recorded) = recorded {
            json["files"] = recorded.files_as_json();
        }
        return output::json(&json);
    }
    show::in_full(out, record)?;
    Ok(recorded.map_or(Ok(()), |recorded| write!(out, "\n{recorded}"))?)
}

fn list(args: &Args, store: &Store, out: &mut impl Write) -> Result<()> {
    let (mut reader, Selected { found, damaged }) =
        match args.limit.or(io::stdout().is_terminal().then_some(SCREENFUL)) {
            Some(limit) => list_last(limit, args, store, out)?,
            None => {
                let mut reader = Reader::open(store)?;
                let selected =
                    args.select(store, &mut reader, |_, entry| args.print(out, entry))?;
                (reader, selected)
            }
        };
    out.flush()?;
    warn_of_damage(damaged);
    if args.follow {
        loop {
            thread::sleep(POLL);
            args.select(store, &mut reader, |_, entry| args.print(out, entry))?;
            out.flush()?;
        }
    }
    if found == 0 && !args.json {
        eprintln!("{}", nothing_found(store));
    }
    Ok(())
}

/// Prints the last `limit` matches. It reads the end of the log, and more of it only if that has
/// too few.
fn list_last(
    limit: usize,
    args: &Args,
    store: &Store,
    out: &mut impl Write,
) -> Result<(Reader, Selected)> {
    let mut bytes = FIRST_LOOK;
    loop {
        let (mut reader, mut last) = (Reader::open(store)?, VecDeque::new());
        let has_more = reader.keep_last(bytes)?;
        let selected = args.select(store, &mut reader, |line, _| {
            last.push_back(line.to_vec());
            last.drain(..last.len().saturating_sub(limit));
            Ok(())
        })?;
        if has_more && selected.found <= limit {
            bytes *= 16;
            continue;
        }
        if args.limit.is_none() && selected.found > limit {
            eprintln!("{DIM}The last {limit} events. -n shows more.{DIM:#}");
        }
        for entry in last.iter().filter_map(|line| Entry::parse(line)) {
            args.print(out, &entry)?;
        }
        return Ok((reader, selected));
    }
}

/// A line of the log.
enum Entry<'a> {
    Event(Box<Record<'a>>),
    Action(Action),
}

impl<'a> Entry<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let event = Record::parse(line).map(|record| Self::Event(Box::new(record)));
        event.or_else(|| Action::parse(line).map(Self::Action))
    }
}

/// How many lines matched the options, and how many could not be read.
#[derive(Default)]
struct Selected {
    found: usize,
    damaged: u64,
}

impl Args {
    /// Calls `take` with each line of the log that matches the options.
    fn select(
        &self,
        store: &Store,
        log: &mut Reader,
        mut take: impl FnMut(&[u8], &Entry<'_>) -> Result<()>,
    ) -> Result<Selected> {
        let mut selected = Selected::default();
        // It remembers its last analysis, which spares that of a call's second record.
        let mut cx = hookgate::Context { home: store.home().into(), ..Default::default() };
        for batch in log {
            // Few events are blocked, and searching for the word is much quicker than parsing.
            for line in batch?.lines_with(if self.blocked { "\"block\"" } else { "" }) {
                let Some(entry) = Entry::parse(line) else {
                    selected.damaged += 1;
                    continue;
                };
                let is_wanted = match &entry {
                    Entry::Event(record) => self.wants(record, &mut cx),
                    Entry::Action(action) => self.wants_action(action),
                };
                if is_wanted {
                    selected.found += 1;
                    take(line, &entry)?;
                }
            }
        }
        Ok(selected)
    }

    fn print(&self, out: &mut impl Write, entry: &Entry<'_>) -> Result<()> {
        let json = match (entry, self.json) {
            (Entry::Event(record), false) => return Ok(show::in_brief(out, record)?),
            (Entry::Action(action), false) => return Ok(show::action(out, action)?),
            (Entry::Event(record), true) => serde_json::to_string(record)?,
            (Entry::Action(action), true) => serde_json::to_string(action)?,
        };
        Ok(writeln!(out, "{}", inert_json(&json))?)
    }

    fn wants_action(&self, action: &Action) -> bool {
        let asks_for_events =
            self.blocked || self.failed || self.hook.is_some() || self.path.is_some();
        !asks_for_events && self.filter.takes_action(action)
    }

    fn wants(&self, record: &Record<'_>, cx: &mut hookgate::Context) -> bool {
        let is_named = |name: &str| {
            self.hook
                .as_ref()
                .is_none_or(|hook| name == hook || name.ends_with(&format!("/{hook}")))
        };
        let by_hook = self.failed || self.hook.is_some();
        // If no hook blocked, the block came from an ask or a modify that the agent could not carry
        // out, so that hook counts as the blocker.
        let is_blocker = |hook: &HookRecord<'_>| match hook.verdict {
            Said::Block => true,
            Said::Ask | Said::Modify => record.hooks.iter().all(|it| it.verdict != Said::Block),
            Said::Allow => false,
        };
        let is_wanted = |hook: &HookRecord<'_>| {
            is_named(&hook.name)
                && (!self.blocked || is_blocker(hook))
                && (!self.failed || hook.has_failed())
        };
        self.filter.takes(record)
            && (!self.blocked || record.verdict == Said::Block)
            && (!by_hook || record.hooks.iter().any(is_wanted))
            && self.path.as_ref().is_none_or(|path| touches(record, path, cx))
    }
}

/// Whether the call of `record` names `path` or something under it.
fn touches(record: &Record<'_>, path: &Path, cx: &mut hookgate::Context) -> bool {
    let cwd = if record.cwd.is_empty() { &record.workspace } else { &record.cwd };
    cx.cwd = PathBuf::from(&**cwd);
    let event = event_of(record).ok();
    let analysis = event.as_ref().and_then(Event::call).and_then(|call| cx.analysis(call).ok());
    analysis.is_some_and(|analysis| {
        analysis.local_accesses().filter(|access| !access.path.is_unknown()).any(|access| {
            let changes_tree = access.recursive && access.kind.changes();
            access.path.may_be_within(path) || (changes_tree && access.path.may_contain(path))
        })
    })
}

pub fn warn_of_damage(lines: u64) {
    if lines > 0 {
        let lines = counted(lines, "line");
        output::warning(&format!("skipped {lines} of the log: damaged, or from a newer hookgate"));
    }
}

pub fn nothing_found(store: &Store) -> &'static str {
    match store.log().exists() {
        true => "No event in the log matches.",
        false => "No agent has sent an event yet. `hookgate doctor` checks that they can.",
    }
}

/// Hands the record whose id starts with `id` to `then`.
pub fn with_record<T>(
    store: &Store,
    id: &str,
    then: impl FnOnce(&Record<'_>) -> Result<T>,
) -> Result<T> {
    let has_id = |line: &&[u8]| {
        Record::<IgnoredAny>::parse(line).is_some_and(|record| record.id.starts_with(id))
    };
    let mut found = Vec::new();
    for batch in Reader::open(store)? {
        found.extend(batch?.lines_with(id).filter(has_id).map(<[u8]>::to_vec));
        ensure!(
            found.len() < 2,
            "several events have an id that starts with `{id}`; give all of it"
        );
    }
    let record = found.first().and_then(|line| Record::parse(line));
    then(&record.with_context(|| format!("no event has the id `{id}`; see `hookgate log`"))?)
}

/// Rebuilds the event from a log record. A tool's output is never logged, so a `PostToolUse` record
/// gives the `PreToolUse` event of the same call.
pub fn event_of(record: &Record<'_>) -> Result<Event> {
    let text = |key: &str| record.input[key].as_str().map(String::from);
    Ok(match (record.event, record.event.moment()) {
        (_, Some(moment)) => Event::Lifecycle(Lifecycle { cause: text("cause"), ..moment.into() }),
        (EventKind::UserPromptSubmit, _) => {
            Event::UserPromptSubmit(Prompt::new(text("prompt").unwrap_or_default()))
        }
        _ => {
            let name =
                if record.vocabulary.is_empty() { &record.agent } else { &record.vocabulary };
            let formats = [&gajae::VOCABULARY, &claude::VOCABULARY, &ai4j::VOCABULARY];
            let mut known = hookgate_agents::ALL.map(|it| it.vocabulary).into_iter().chain(formats);
            let vocabulary = known.find(|it| it.name == name).context("its tools are not known")?;
            let call = ToolCall::spelled(vocabulary, &*record.tool, record.input.clone());
            match record.event {
                EventKind::PermissionRequest => Event::PermissionRequest(call),
                _ => Event::PreToolUse(call),
            }
        }
    })
}
