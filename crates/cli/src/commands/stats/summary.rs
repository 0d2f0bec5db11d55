//! The figures of `stats`: as `--json` prints them, and as the tables of the terminal and the page.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::Serialize;

use super::tally::{Counts, HookTally, Tally};
use crate::output::{counted, local, millis};

#[derive(Serialize)]
pub struct Summary {
    pub events: u64,
    pub blocks: u64,
    pub asks: u64,
    pub modifies: u64,
    /// The events at which a hook failed.
    pub failures: u64,
    from: Option<String>,
    to: Option<String>,
    agents: Vec<Named>,
    tools: Vec<Named>,
    hooks: Vec<HookRow>,
    rules: Vec<RuleRow>,
    #[serde(skip)]
    pub period: String,
}

#[derive(Serialize)]
struct Named {
    name: String,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
struct HookRow {
    #[serde(flatten)]
    hook: Named,
    median_ms: f64,
    p99_ms: f64,
}

#[derive(Serialize)]
struct RuleRow {
    hook: String,
    rule: String,
    blocks: u64,
}

/// A table whose rows are a name, figures, and a bar.
pub struct Section {
    pub title: &'static str,
    pub columns: &'static [&'static str],
    /// Each row's cells, and the value that its bar shows.
    pub rows: Vec<(Vec<String>, f64)>,
}

impl Summary {
    pub fn new(tally: &Tally) -> Self {
        let mut all = Counts::default();
        tally.agents.values().for_each(|&counts| all += counts);
        let mut hooks: Vec<_> = tally.hooks.iter().map(HookRow::new).collect();
        hooks.sort_by(|a, b| b.p99_ms.total_cmp(&a.p99_ms));
        let mut rules: Vec<_> = tally.hooks.iter().flat_map(RuleRow::all).collect();
        rules.sort_by_key(|row| Reverse(row.blocks));
        let utc = |time: SystemTime| humantime::format_rfc3339_seconds(time).to_string();
        let period = tally.span.map(|(from, to)| format!("{} to {}", local(from), local(to)));
        Self {
            events: all.calls,
            blocks: all.blocks,
            asks: all.asks,
            modifies: all.modifies,
            failures: all.failures,
            from: tally.span.map(|(from, _)| utc(from)),
            to: tally.span.map(|(_, to)| utc(to)),
            agents: busiest_first(&tally.agents),
            tools: busiest_first(&tally.tools),
            hooks,
            rules,
            period: period.unwrap_or_default(),
        }
    }

    pub fn headline(&self) -> String {
        let Self { blocks, asks, modifies, failures, .. } = self;
        let events = counted(self.events, "event");
        format!(
            "{events}: {blocks} blocked, {asks} asked, {modifies} modified, {failures} with a failure"
        )
    }

    /// The tables that have any rows.
    pub fn sections(&self) -> Vec<Section> {
        let calls = |Named { name, counts }: &Named| {
            (
                vec![name.clone(), counts.calls.to_string(), counts.blocks.to_string()],
                counts.calls as f64,
            )
        };
        let blocks = |RuleRow { hook, rule, blocks }: &RuleRow| {
            let name = if rule.is_empty() { hook.clone() } else { format!("{hook}: {rule}") };
            (vec![name, blocks.to_string()], *blocks as f64)
        };
        let times = |&HookRow { ref hook, median_ms, p99_ms }: &HookRow| {
            let [runs, failures] = [hook.counts.calls, hook.counts.failures].map(|n| n.to_string());
            (vec![hook.name.clone(), runs, failures, millis(median_ms), millis(p99_ms)], p99_ms)
        };
        let sections: [(_, &[_], Vec<_>); 4] = [
            (
                "Calls per tool",
                &["tool", "calls", "blocked"],
                self.tools.iter().map(calls).collect(),
            ),
            (
                "Blocks per hook and rule",
                &["hook", "blocks"],
                self.rules.iter().map(blocks).collect(),
            ),
            (
                "Hooks, the slowest first",
                &["hook", "runs", "failures", "median", "p99"],
                self.hooks.iter().map(times).collect(),
            ),
            (
                "Events per agent",
                &["agent", "events", "blocked"],
                self.agents.iter().map(calls).collect(),
            ),
        ];
        let sections = sections.map(|(title, columns, rows)| Section { title, columns, rows });
        sections.into_iter().filter(|section| !section.rows.is_empty()).collect()
    }
}

impl Section {
    /// Each row's cells, and the length of its bar from 0 to 1.
    pub fn scaled(&self) -> impl Iterator<Item = (&[String], f64)> {
        let longest = self.rows.iter().map(|row| row.1).fold(f64::MIN_POSITIVE, f64::max);
        self.rows.iter().map(move |(cells, size)| (&cells[..], size / longest))
    }
}

impl HookRow {
    fn new((name, tally): (&String, &HookTally)) -> Self {
        let hook = Named { name: name.clone(), counts: tally.counts };
        Self { hook, median_ms: tally.percentile(50), p99_ms: tally.percentile(99) }
    }
}

impl RuleRow {
    /// A row for each rule of a hook that blocked, and one for the blocks that name no rule.
    fn all((hook, tally): (&String, &HookTally)) -> impl Iterator<Item = Self> {
        let unnamed = (String::new(), tally.counts.blocks - tally.rules.values().sum::<u64>());
        let rules =
            tally.rules.clone().into_iter().chain([unnamed]).filter(|&(_, blocks)| blocks > 0);
        rules.map(|(rule, blocks)| Self { hook: hook.clone(), rule, blocks })
    }
}

fn busiest_first(all: &BTreeMap<String, Counts>) -> Vec<Named> {
    let mut rows: Vec<_> =
        all.iter().map(|(name, &counts)| Named { name: name.clone(), counts }).collect();
    rows.sort_by_key(|row| Reverse(row.counts.calls));
    rows
}
