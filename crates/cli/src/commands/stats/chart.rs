//! Charts over time, as SVG that needs no script.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Local, NaiveDateTime};

use super::tally::{Counts, SLOT};

/// The time spans that one bar can cover, in seconds and in words. A chart uses the shortest that
/// gives at most [`MOST_BARS`] bars.
const STEPS: [(i64, &str); 6] = [
    (SLOT as i64, "5 minutes"),
    (3600, "hour"),
    (6 * 3600, "6 hours"),
    (24 * 3600, "day"),
    (7 * 24 * 3600, "week"),
    (365 * 24 * 3600, "year"),
];
const MOST_BARS: i64 = 120;
const FEWEST_BARS: i64 = 12;

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 150.0;
/// The room for the labels of the vertical axis.
const LEFT: f64 = 56.0;

/// One data series of a chart: its name, which is also its CSS class, and how to get its value.
pub type Series = (&'static str, fn(&Counts) -> f64);

/// The log's counts, grouped into equal intervals of local time.
pub struct Timeline {
    pub step: &'static str,
    bars: Vec<(NaiveDateTime, Counts)>,
    label: &'static str,
}

impl Timeline {
    pub fn new(slots: &BTreeMap<u64, Counts>) -> Option<Self> {
        let on_clock = |&second: &u64| {
            let time = DateTime::from_timestamp(second as i64, 0).unwrap_or_default();
            time.with_timezone(&Local).naive_local().and_utc().timestamp()
        };
        let (first, last) = (slots.keys().map(on_clock).min()?, slots.keys().map(on_clock).max()?);
        let fits = |&(step, _): &(i64, _)| (last - first) / step < MOST_BARS;
        let (seconds, step) = STEPS.into_iter().find(fits).or(STEPS.last().copied())?;

        let end = last.div_euclid(seconds);
        let start = first.div_euclid(seconds).min(end + 1 - FEWEST_BARS);
        let begins =
            |bar| DateTime::from_timestamp(bar * seconds, 0).unwrap_or_default().naive_utc();
        let mut bars: Vec<_> = (start..=end).map(|bar| (begins(bar), Counts::default())).collect();
        for (second, &counts) in slots {
            bars[(on_clock(second).div_euclid(seconds) - start) as usize].1 += counts;
        }
        Some(Self {
            step,
            bars,
            label: if seconds < 24 * 3600 { "%b %-d %H:%M" } else { "%Y-%m-%d" },
        })
    }

    /// Bars with the series stacked on each other.
    pub fn chart(&self, title: &str, series: &[Series]) -> impl fmt::Display {
        let total = |counts: &Counts| series.iter().map(|(_, value)| value(counts)).sum::<f64>();
        let top = round_up(self.bars.iter().map(|(_, counts)| total(counts)).fold(0.0, f64::max));
        let pitch = (WIDTH - LEFT) / self.bars.len() as f64;
        fmt::from_fn(move |f| {
            let frame = format!("0 -10 {WIDTH} {}", HEIGHT + 34.0);
            writeln!(f, r#"<svg viewBox="{frame}" role="img" aria-label="{title}">"#)?;
            for share in [0.0, 0.5, 1.0] {
                let (y, x, value) = (HEIGHT * (1.0 - share), LEFT - 8.0, figure(top * share));
                write!(f, r#"<line x1="{LEFT}" x2="{WIDTH}" y1="{y}" y2="{y}"/>"#)?;
                writeln!(f, r#"<text x="{x}" y="{y}" dy="4" text-anchor="end">{value}</text>"#)?;
            }
            for (at, (time, counts)) in self.bars.iter().enumerate() {
                let (x, width) = (LEFT + pitch * at as f64, pitch * 0.85);
                let (time, mut y) = (time.format(self.label), HEIGHT);
                for (name, value) in series.iter().map(|(name, value)| (name, value(counts))) {
                    let height = HEIGHT * value / top;
                    y -= height;
                    if value > 0.0 {
                        let shape = format!(
                            r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#
                        );
                        let tip = format!("<title>{time}: {} {name}</title>", figure(value));
                        writeln!(f, r#"<rect class="{name}" {shape}>{tip}</rect>"#)?;
                    }
                }
                if at.is_multiple_of(self.bars.len().div_ceil(6)) && x < WIDTH - 80.0 {
                    writeln!(f, r#"<text x="{x:.1}" y="{}">{time}</text>"#, HEIGHT + 18.0)?;
                }
            }
            f.write_str("</svg>")
        })
    }
}

/// Rounds up the top of the vertical axis, so that it and its midpoint are both round numbers.
fn round_up(value: f64) -> f64 {
    let value = if value > 0.0 { value } else { 2.0 };
    let unit = 10f64.powf((value / 2.0).log10().floor()) * 2.0;
    (value / unit).ceil() * unit
}

fn figure(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
