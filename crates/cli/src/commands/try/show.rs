//! Prints a trial's report for people: the event, a row for each hook, and the verdict last.

use anstream::{print, println};
use hookgate::internal::text::shorten;
use hookgate::text::{inert, inert_prose};

use super::report::{Answered, Report};
use crate::commands::list::BUILT_IN;
use crate::output::{
    self, BAD, BOLD, DIM, PLAIN, Table, indented, millis, one_line_summary, style_of,
};
use crate::sample::Trial;

const APPROVED: &str = " (approved, so the agent skips its permission prompt)";

pub fn show(trial: &Trial, report: &Report) {
    report.warnings.iter().for_each(|warning| output::warning(warning));
    println!(
        "{BOLD}{}{BOLD:#}  {}",
        report.event,
        inert(&shorten(&one_line_summary(&trial.event), 200))
    );
    print!("{}", hook_table(report));
    other_events(report);
    println!();

    for (label, texts) in [("For the model:", &report.context), ("For the user:", &report.notices)]
    {
        for text in texts {
            println!("{BOLD}{label}{BOLD:#} {}", inert_prose(text.trim_end()));
        }
    }
    if let Some((request, reply)) = trial.request.as_ref().zip(report.reply.as_deref()) {
        let reply = if reply.is_empty() { "nothing" } else { reply };
        print!("{BOLD}{} is told:{BOLD:#}\n{}", request.agent.title, indented("  ", reply));
    }
    let (verdict, style) = (report.verdict, style_of(report.verdict));
    let approved = if report.approved { APPROVED } else { "" };
    match (&report.reason, &report.replacement_text) {
        (None, None) => println!("{style}{verdict}{approved}{style:#}"),
        (Some(text), None) | (None, Some(text)) => {
            println!("{style}{verdict}{approved}:{style:#} {}", inert_prose(text.trim_end()));
        }
        (Some(reason), Some(new)) => {
            println!("{style}{verdict}:{style:#} {}", inert_prose(reason.trim_end()));
            print!("{BOLD}The call in question:{BOLD:#}\n{}", indented("  ", new));
        }
    }
}

/// The hooks of the event in running order, each with its answer or why it has none.
pub fn hook_table(report: &Report) -> Table {
    let mut table = Table::new("  ", &[3]);
    let mut skipped = report.skipped.iter().filter(|it| it.event == report.event).peekable();
    for answered in report.hooks.iter().map(Some).chain([None]) {
        let position = answered.filter(|it| !it.again).map_or(usize::MAX, |it| it.position);
        while let Some(hook) = skipped.next_if(|hook| hook.position < position) {
            let why = format!("not run: {}", hook.why);
            let cells = ["-", &hook.name, &hook.source, "", &why];
            table.row(cells.map(|cell| (DIM, cell.into())));
        }
        if let Some(answered) = answered {
            add_answer(&mut table, answered);
        }
    }
    table
}

fn add_answer(table: &mut Table, hook: &Answered) {
    let answer = match hook.has_failed() {
        true => (BAD, "failed".into()),
        false => (style_of(hook.verdict), hook.verdict.to_string()),
    };
    let remark = hook.again.then(|| "asked again, about the modified call".into());
    let remark = remark.or(hook.rule.as_ref().map(|rule| format!("rule {rule}")));
    let remark = remark.or(hook.approved.then(|| "approved".into()));
    table.row([
        answer,
        (BOLD, hook.name.clone()),
        (PLAIN, hook.source.clone()),
        (PLAIN, millis(hook.ms)),
        (PLAIN, remark.unwrap_or_default()),
    ]);
    // The error may already quote all of the hook's stderr. If so, do not print it twice.
    let error = hook.error.as_deref().unwrap_or_default();
    table.note(BAD, "error │", error);
    if !error.contains(hook.stderr.trim()) {
        table.note(DIM, "stderr │", &hook.stderr);
    }
}

fn other_events(report: &Report) {
    let others =
        report.skipped.iter().filter(|it| it.event != report.event && it.source != BUILT_IN);
    let is_shown = |name: &String| {
        report.hooks.iter().any(|it| it.name == *name)
            || report.skipped.iter().any(|it| it.event == report.event && it.name == *name)
    };
    let others = others.filter(|it| !is_shown(&it.name));
    let names: Vec<_> = others.map(|it| format!("{} ({})", it.name, it.event)).collect();
    if report.hooks.is_empty() && report.skipped.iter().all(|it| it.event != report.event) {
        println!("  {DIM}No hook is for this event.{DIM:#}");
    }
    if !names.is_empty() {
        println!("  {DIM}For other events: {}{DIM:#}", inert(&names.join(", ")));
    }
}
