//! The page of `stats --html`. It has no script and loads nothing, and its Content Security Policy
//! forbids both.

use std::fmt::{self, Display, Formatter};

use hookgate::text::inert;

use super::chart::{Series, Timeline};
use super::summary::{Section, Summary};
use super::tally::Tally;

const HEAD: &str = concat!(
    r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>hookgate stats</title>
<style>
"#,
    include_str!("page.css"),
    "</style>\n<h1>hookgate stats</h1>"
);

const CHARTS: [(&str, &[Series]); 4] = [
    (
        "Events",
        &[
            ("allowed", |it| (it.calls - it.blocks - it.asks - it.modifies) as f64),
            ("modified", |it| it.modifies as f64),
            ("asked", |it| it.asks as f64),
            ("blocked", |it| it.blocks as f64),
        ],
    ),
    ("Blocks", &[("blocked", |it| it.blocks as f64)]),
    ("Events with a failure", &[("failed", |it| it.failures as f64)]),
    ("Mean time in hooks for an event", &[("ms", |it| it.ms / it.calls.max(1) as f64)]),
];

pub fn render(summary: &Summary, tally: &Tally) -> String {
    let page = fmt::from_fn(|f| {
        writeln!(f, "{HEAD}\n<p>{}</p>\n<dl>", summary.period)?;
        for (count, label) in [
            (summary.events, "events"),
            (summary.blocks, "blocked"),
            (summary.asks, "asked"),
            (summary.modifies, "modified"),
            (summary.failures, "with a failure"),
        ] {
            writeln!(f, "<div><dt>{label}</dt><dd>{count}</dd></div>")?;
        }
        writeln!(f, "</dl>")?;
        Timeline::new(&tally.slots).iter().try_for_each(|timeline| charts(f, timeline))?;
        summary.sections().iter().try_for_each(|section| table(f, section))?;
        writeln!(f, "</html>")
    });
    page.to_string()
}

fn charts(f: &mut Formatter<'_>, timeline: &Timeline) -> fmt::Result {
    CHARTS.iter().try_for_each(|(title, series)| {
        write!(f, "<section><h2>{title} <small>by {}</small>", timeline.step)?;
        series
            .iter()
            .try_for_each(|(name, _)| write!(f, r#" <span class="{name}">{name}</span>"#))?;
        writeln!(f, "</h2>\n{}</section>", timeline.chart(title, series))
    })
}

fn table(f: &mut Formatter<'_>, section: &Section) -> fmt::Result {
    write!(f, "<section><h2>{}</h2>\n<table><tr>", section.title)?;
    section.columns.iter().try_for_each(|column| write!(f, "<th>{column}"))?;
    writeln!(f, "<td>")?;
    for (cells, length) in section.scaled() {
        write!(f, "<tr>")?;
        cells.iter().try_for_each(|cell| write!(f, "<td>{}", escaped(cell)))?;
        writeln!(f, r#"<td><div style="width: {:.1}%"></div>"#, length * 100.0)?;
    }
    writeln!(f, "</table></section>")
}

/// Escapes untrusted text for use as the content of an HTML element.
fn escaped(text: &str) -> impl Display {
    inert(text).to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
