//! Counts the log's records on several threads. Memory use grows with the number of distinct names
//! and the time that the log spans, not with the number of records.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

use hookgate::audit::{Action, HookRecord, Reader, Record};
use hookgate::{Error, EventKind, Said};
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::commands::log::Filter;

/// The finest step of a chart, in seconds. Every time zone is a multiple of it away from UTC.
pub const SLOT: u64 = 300;
/// Limits memory use: each thread holds its own batch of log lines and its own tally.
const MOST_THREADS: usize = 4;

/// The number of events or hook runs, and how many of them had each outcome.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub calls: u64,
    pub blocks: u64,
    pub asks: u64,
    pub modifies: u64,
    pub failures: u64,
    /// The total time spent in hooks, in milliseconds.
    #[serde(skip)]
    pub ms: f64,
}

#[derive(Default)]
pub struct HookTally {
    pub counts: Counts,
    /// Blocks by rule.
    pub rules: BTreeMap<String, u64>,
    /// A histogram: the number of runs for each duration, in microseconds cut to three significant
    /// digits.
    times: BTreeMap<u64, u64>,
}

#[derive(Default)]
pub struct Tally {
    pub span: Option<(SystemTime, SystemTime)>,
    /// Counts for each interval of [`SLOT`] seconds, keyed by its start in Unix time.
    pub slots: BTreeMap<u64, Counts>,
    pub agents: BTreeMap<String, Counts>,
    pub tools: BTreeMap<String, Counts>,
    pub hooks: BTreeMap<String, HookTally>,
    /// The number of log lines that could not be parsed.
    pub damaged: u64,
}

impl Tally {
    pub fn of(log: Reader, filter: &Filter) -> Result<Self, Error> {
        let log = Mutex::new(log);
        let next = || log.lock().unwrap_or_else(PoisonError::into_inner).next();
        let count = || {
            let mut tally = Self::default();
            while let Some(batch) = next() {
                for line in batch?.lines() {
                    match Record::parse(line) {
                        Some(record) if filter.takes(&record) => tally.add(&record),
                        Some(_) => {}
                        None => tally.damaged += u64::from(Action::parse(line).is_none()),
                    }
                }
            }
            Ok(tally)
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(count)).collect();
            helpers.into_iter().try_fold(count()?, |all, helper| {
                Ok(all.merged(helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?))
            })
        })
    }

    fn add(&mut self, record: &Record<'_, IgnoredAny>) {
        let mut event = Counts::one(record.verdict, false, 0.0);
        for hook in &record.hooks {
            let one = Counts::one(hook.verdict, hook.has_failed(), hook.ms);
            (event.failures, event.ms) = (event.failures.max(one.failures), event.ms + one.ms);
            update(&mut self.hooks, &hook.name, |tally| tally.add(hook, one));
        }
        self.widen(record.time, record.time);
        let second = record.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        *self.slots.entry(second - second % SLOT).or_default() += event;
        update(&mut self.agents, &record.agent, |counts| *counts += event);
        // A tool call is logged both before and after it runs. Count only the first.
        if record.event == EventKind::PreToolUse && !record.tool.is_empty() {
            update(&mut self.tools, &record.tool, |counts| *counts += event);
        }
    }

    fn widen(&mut self, from: SystemTime, to: SystemTime) {
        self.span = Some(self.span.map_or((from, to), |(a, b)| (a.min(from), b.max(to))));
    }

    fn merged(mut self, other: Self) -> Self {
        other.span.into_iter().for_each(|(from, to)| self.widen(from, to));
        merge(&mut self.slots, other.slots);
        merge(&mut self.agents, other.agents);
        merge(&mut self.tools, other.tools);
        merge(&mut self.hooks, other.hooks);
        self.damaged += other.damaged;
        self
    }
}

impl HookTally {
    fn add(&mut self, hook: &HookRecord<'_>, one: Counts) {
        self.counts += one;
        if hook.verdict == Said::Block && !hook.rule.is_empty() {
            update(&mut self.rules, &hook.rule, |blocks| *blocks += 1);
        }
        let micros = (hook.ms * 1000.0).round() as u64;
        let unit = 10u64.pow(micros.max(1).ilog10().saturating_sub(2));
        *self.times.entry(micros - micros % unit).or_default() += 1;
    }

    /// The milliseconds within which `percent` of its runs ended.
    pub fn percentile(&self, percent: u64) -> f64 {
        let (rank, mut seen) = ((self.counts.calls * percent).div_ceil(100), 0);
        let reached = self.times.iter().find(|&(_, runs)| {
            seen += runs;
            seen >= rank
        });
        reached.map_or(0.0, |(&micros, _)| micros as f64 / 1000.0)
    }
}

impl Counts {
    /// The counts for a single event or run. A block caused by a failure counts as a block and as a
    /// failure.
    fn one(verdict: Said, failed: bool, ms: f64) -> Self {
        let [blocks, asks, modifies] =
            [Said::Block, Said::Ask, Said::Modify].map(|said| (said == verdict).into());
        Self { calls: 1, blocks, asks, modifies, failures: failed.into(), ms }
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.blocks += other.blocks;
        self.asks += other.asks;
        self.modifies += other.modifies;
        self.failures += other.failures;
        self.ms += other.ms;
    }
}

impl std::ops::AddAssign for HookTally {
    fn add_assign(&mut self, other: Self) {
        self.counts += other.counts;
        merge(&mut self.rules, other.rules);
        merge(&mut self.times, other.times);
    }
}

/// Changes the value at `key`, inserting a default first if needed. Unlike `BTreeMap::entry`, it
/// allocates the key only when it is new.
fn update<V: Default>(map: &mut BTreeMap<String, V>, key: &str, change: impl FnOnce(&mut V)) {
    match map.get_mut(key) {
        Some(value) => change(value),
        None => change(map.entry(key.into()).or_default()),
    }
}

fn merge<K: Ord, V: Default + std::ops::AddAssign>(all: &mut BTreeMap<K, V>, more: BTreeMap<K, V>) {
    more.into_iter().for_each(|(key, value)| *all.entry(key).or_default() += value);
}
