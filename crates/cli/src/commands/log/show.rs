//! Prints log records for people. Their text is untrusted, so control characters are escaped.

use std::io::{self, Write};

use hookgate::Said;
use hookgate::audit::{Action, Record};
use hookgate::internal::text::shorten;
use hookgate::text::inert;

use crate::output::{
    BAD, BOLD, DIM, PLAIN, Table, WARN, indented, local, millis, one_line_summary, style_of,
};

/// Prints a line for the event, and below it the hooks that objected, approved or failed.
pub fn in_brief(out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
    let Record { id, agent, event, verdict, .. } = record;
    let as_logged = |_| format!("{}  {}", record.tool, record.input);
    let subject = super::event_of(record).map_or_else(as_logged, |event| one_line_summary(&event));
    let style = style_of(*verdict);
    writeln!(
        out,
        "{DIM}{}  {}{DIM:#}  {:8} {style}{verdict:6}{style:#}  {event}  {}",
        local(record.time),
        inert(id),
        inert(agent).to_string(),
        inert(&shorten(&subject, 160)),
    )?;
    let decider = record.hooks.iter().position(|hook| hook.verdict == *verdict);
    let decider = decider.filter(|_| !record.unenforced);
    for (position, hook) in record.hooks.iter().enumerate() {
        let (style, what) = match hook.verdict {
            _ if hook.has_failed() => (BAD, format!("failed: {}", hook.error)),
            Said::Allow if hook.approved && record.approved => (BOLD, "approved".into()),
            Said::Allow => continue,
            Said::Block | Said::Ask if Some(position) == decider => {
                (BOLD, record.reason.to_string())
            }
            other => (BOLD, format!("{other} {}", hook.rule)),
        };
        let lines = indented("      ", &what).to_string();
        writeln!(out, "    {style}{}:{style:#} {}", inert(&hook.name), lines.trim())?;
    }
    if decider.is_none() && !record.reason.is_empty() {
        writeln!(out, "    {}", indented("      ", &record.reason).to_string().trim())?;
    }
    if record.failed {
        writeln!(out, "    {DIM}the tool {}{DIM:#}", outcome(record))?;
    }
    if record.waived {
        writeln!(
            out,
            "    {WARN}allowed:{WARN:#} the user had let it through with `hookgate allow`"
        )?;
    }
    if let Some(state) = record.trust.filter(|_| !event.has_tool()) {
        writeln!(out, "    {WARN}{state}:{WARN:#} a workspace's hooks await `hookgate trust`")?;
    }
    Ok(())
}

/// A line for something that the user did.
pub fn action(out: &mut impl Write, action: &Action) -> io::Result<()> {
    let Action { time, user, event, input, .. } = action;
    let (time, user, input) = (local(*time), inert(user), input.to_string());
    writeln!(
        out,
        "{DIM}{time}{DIM:#}  {user} ran {BOLD}hookgate {event}{BOLD:#}  {}",
        inert(&input)
    )
}

/// The tool's failure or exit code, if the agent reported one.
fn outcome(record: &Record<'_>) -> String {
    match (record.failed, record.exit_code) {
        (true, Some(code)) => format!("failed with exit code {code}"),
        (false, Some(code)) => format!("exit code {code}"),
        (true, None) => "failed".into(),
        (false, None) => String::new(),
    }
}

pub fn in_full(out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
    let mut facts = Table::default();
    let trust = record.trust.map(|state| format!("{state}: see `hookgate list` there"));
    for (label, value) in [
        ("id", &*record.id),
        ("time", &local(record.time)),
        ("user", &record.user),
        ("host", &record.host),
        ("agent", &record.agent),
        ("session", &record.session),
        ("workspace", &record.workspace),
        ("trust", &trust.unwrap_or_default()),
        ("cwd", &record.cwd),
        ("event", record.event.name()),
        ("tool", &record.tool),
        ("call", &record.call),
        ("input", &record.input.to_string()),
        ("outcome", &outcome(record)),
    ] {
        if !value.is_empty() {
            facts.row([(DIM, label.into()), (PLAIN, value.into())]);
        }
    }
    facts.row([(DIM, "verdict".into()), (style_of(record.verdict), record.verdict.to_string())]);
    if record.approved {
        facts.row([(DIM, "approved".into()), (PLAIN, "the permission prompt was skipped".into())]);
    }
    facts.note(DIM, "│", &record.reason);

    let mut hooks = Table::new("  ", &[2]);
    for hook in &record.hooks {
        hooks.row([
            (style_of(hook.verdict), hook.verdict.to_string()),
            (BOLD, hook.name.to_string()),
            (PLAIN, millis(hook.ms)),
            (PLAIN, hook.rule.to_string()),
        ]);
        hooks.note(BAD, "error │", &hook.error);
        if !hook.error.contains(hook.stderr.trim()) {
            hooks.note(DIM, "stderr │", &hook.stderr);
        }
    }
    write!(out, "{facts}\n{hooks}")
}
