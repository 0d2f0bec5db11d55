//! The benchmark: every feature through every interface, as ratios to `cat` in the same run.
//!
//! `scripts/bench` installs the peers and runs it. An argument keeps only the rows that contain
//! it, and `--in-agents` times the real agents instead. `HOOKGATE_BENCH_BINARY` measures another
//! build.

#[cfg(unix)]
#[path = "../../tests/real/rig.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod rig;
#[cfg(unix)]
#[path = "../../tests/support/mod.rs"]
mod support;

#[cfg(unix)]
mod cases;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod in_agent;
#[cfg(unix)]
mod inputs;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod modules;
#[cfg(unix)]
mod private_files;
#[cfg(unix)]
mod rules;
#[cfg(unix)]
mod undo;
#[cfg(unix)]
mod whole_call;

#[cfg(unix)]
fn main() {
    if std::env::args().any(|arg| arg == "--in-agents") {
        return in_agent::print_table();
    }
    let filters: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    println!(
        "| Case | Median | Ratio | p99 ratio | Goal | Peak memory |\n|---|--:|--:|--:|--:|--:|"
    );
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    let rows = cases::all().into_iter().chain(commands::all());
    for (name, prepare) in rows.filter(|(name, _)| is_wanted(name)) {
        match prepare() {
            Some(case) => print_row(&name, case.goal, case.measure()),
            None => println!("| {name} | not installed | | | | |"),
        }
    }
    let groups = whole_call::GROUPS.into_iter().chain(undo::GROUPS);
    for (group, measure) in groups.filter(|(name, _)| is_wanted(name)) {
        for (name, figures, goal) in measure() {
            print_row(&format!("{group}: {name}"), goal, figures);
        }
    }
}

#[cfg(unix)]
fn print_row(name: &str, goal: Option<f64>, figures: measure::Figures) {
    let measure::Figures { median_ms, ratio, p99_ratio, peak_mb } = figures;
    let digits = if median_ms < 0.1 { 3 } else { 2 };
    let goal = match goal {
        Some(goal) if ratio > goal => format!("**{goal:.digits$}, missed**"),
        Some(goal) => format!("{goal:.digits$}"),
        None => String::new(),
    };
    let peak = peak_mb.map(|mb| format!("{mb:.1} MB")).unwrap_or_default();
    println!(
        "| {name} | {median_ms:.digits$} ms | {ratio:.digits$} | {p99_ratio:.digits$} | {goal} | {peak} |"
    );
}

#[cfg(not(unix))]
fn main() {
    eprintln!("The benchmark needs `cat` and `sh`.");
}
