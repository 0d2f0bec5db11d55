//! Records for people. All of a record's text is somebody else's, and is shown inertly.

use std::io::{self, Write};

use hookgate::audit::Record;
use hookgate::text::{inert, shorten};
use hookgate::{Event, Said};

use crate::output::{BAD, BOLD, DIM, PLAIN, Table, WARN, indented, local, millis, style_of};

/// A line for the event, and below it who objected and what broke.
pub fn in_brief(record: &Record<'_>) -> String {
    let Record { id, agent, event, verdict, .. } = record;
    let subject = match super::event_of(record) {
        Ok(Event::UserPromptSubmit(prompt)) => prompt.text,
        Ok(Event::Lifecycle(event)) => event.cause().into(),
        Ok(Event::PreToolUse(call)) => format!("{}  {}", call.name, crate::sample::gist(&call)),
        _ => format!("{}  {}", record.tool, record.input),
    };
    let style = style_of(*verdict);
    let mut text = format!(
        "{DIM}{}  {}{DIM:#}  {:8} {style}{verdict:6}{style:#}  {event}  {}\n",
        local(record.time),
        inert(id),
        inert(agent).to_string(),
        inert(&shorten(&subject, 160)),
    );
    let decider = record.hooks.iter().position(|hook| hook.verdict == *verdict);
    for (position, hook) in record.hooks.iter().enumerate() {
        let (style, what) = match hook.verdict {
            _ if hook.has_failed() => (BAD, format!("failed: {}", hook.error)),
            Said::Allow => continue,
            Said::Block | Said::Ask if Some(position) == decider => {
                (BOLD, record.reason.to_string())
            }
            other => (BOLD, format!("{other} {}", hook.rule)),
        };
        let lines = indented("      ", &what).to_string();
        text += &format!("    {style}{}:{style:#} {}", inert(&hook.name), lines.trim());
        text.push('\n');
    }
    if let Some(state) = record.trust.filter(|_| !event.has_tool()) {
        text += &format!("    {WARN}{state}:{WARN:#} a workspace's hooks await `hookgate trust`\n");
    }
    text
}

pub fn in_full(out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
    let mut facts = Table::default();
    let trust = record.trust.map(|state| format!("{state}: see `hookgate list` there"));
    for (label, value) in [
        ("id", &*record.id),
        ("time", &local(record.time)),
        ("agent", &record.agent),
        ("session", &record.session),
        ("workspace", &record.workspace),
        ("trust", &trust.unwrap_or_default()),
        ("cwd", &record.cwd),
        ("event", record.event.name()),
        ("tool", &record.tool),
        ("input", &record.input.to_string()),
    ] {
        if !value.is_empty() {
            facts.row([(DIM, label.into()), (PLAIN, value.into())]);
        }
    }
    facts.row([(DIM, "verdict".into()), (style_of(record.verdict), record.verdict.to_string())]);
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
