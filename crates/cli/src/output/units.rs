//! Numbers and times, as people read them.

use std::time::SystemTime;

use chrono::{DateTime, Local, SubsecRound};

/// A time that is given in milliseconds, in the unit that suits it.
pub fn millis(ms: f64) -> String {
    match ms {
        ..1.0 => format!("{ms:.2} ms"),
        ..100.0 => format!("{ms:.1} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{:.1} s", ms / 1000.0),
    }
}

/// A size, in the unit that suits it.
pub fn bytes(count: u64) -> String {
    match count.checked_ilog2().unwrap_or_default() / 10 {
        0 => counted(count, "byte"),
        1 => format!("{} KiB", count >> 10),
        2 => format!("{} MiB", count >> 20),
        _ => format!("{:.1} GiB", count as f64 / f64::from(1 << 30)),
    }
}

/// Formats a time in the local time zone, as in `2026-05-01 14:30:05`.
pub fn local(time: SystemTime) -> String {
    DateTime::<Local>::from(time).naive_local().trunc_subsecs(0).to_string()
}

/// `1 hook`, `2 hooks`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
