//! Undo, beside a shadow git repository that takes a snapshot after each call.
//!
//! These rows need a file changed between two events, so they have a loop of their own.

use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use crate::cases::{hookgate, shell};
use crate::inputs::{before, source_text};
use crate::measure::{Case, Figures};

/// A row's name, its figures and its goal.
pub type Row = (&'static str, Figures, Option<f64>);
pub type Measure = fn() -> Vec<Row>;

const CALLS: usize = 300;
const FEW: usize = 7;
const FILE_BYTES: usize = 3000;

/// The name of each group of rows, and how to measure it.
pub const GROUPS: [(&str, Measure); 6] = [
    ("undo, 1,000 files", || calls(1000)),
    ("undo, 10,000 files", || calls(10_000)),
    ("undo, 80,000 files", || calls(80_000)),
    ("undo, a session's first event, 10,000 files", first_events),
    ("undo, a build of 50,000 files in an ignored folder", build),
    ("undo, 4,000 files in a covered ignored folder", data_folder),
];

fn calls(files: usize) -> Vec<Row> {
    let (case, [mut begin, mut end, mut cat, mut git]) =
        (project(files), [const { Vec::new() }; 4]);
    let change = |nth| _ = case.sandbox.write(&source_file(0), format!("{nth}\n").repeat(500));
    event(&case, "PreToolUse");
    event(&case, "PostToolUse");
    for nth in 0..CALLS {
        cat.push(time_cat(&case));
        begin.push(event(&case, "PreToolUse"));
        change(nth);
        end.push(event(&case, "PostToolUse"));
    }
    let peak_mb = watcher_mb(&case);
    let listed = case.sandbox.run(&["undo", "--list", "--json"]).json();
    assert_eq!(listed.as_array().unwrap().len(), CALLS);
    case.end_session();

    snapshot(&case);
    for nth in 0..FEW {
        change(nth);
        git.push(snapshot(&case));
    }
    let with_peak = |figures| Figures { peak_mb, ..figures };
    vec![
        ("before a call", with_peak(Figures::of(&begin, &cat)), Some(2.0)),
        ("after one that changed a file", with_peak(Figures::of(&end, &cat)), Some(2.0)),
        ("peer: shadow git", Figures::of(&git, &cat), None),
    ]
}

fn first_events() -> Vec<Row> {
    let (case, [mut first, mut later, mut git, mut walk]) =
        (project(10_000), [const { Vec::new() }; 4]);
    for nth in 0..FEW {
        for times in [&mut first, &mut later] {
            times.push(event(&case, "PreToolUse"));
            case.end_session();
        }
        git.push(snapshot(&case));
        walk.push(case.time(&["du".into(), "-s".into()], "").0);
        // To delete them would keep the disk busy during the next round.
        for (name, path) in [("undo", "~/.hookgate/undo"), ("git", "~/shadow")] {
            let aside = case.sandbox.root.join(format!("{name}{nth}"));
            fs::rename(case.sandbox.path(path), aside).unwrap();
        }
    }
    vec![
        ("the first copy, against shadow git's", Figures::of(&first, &git), Some(0.25)),
        ("a later session, against `du -s`", Figures::of(&later, &walk), None),
    ]
}

fn build() -> Vec<Row> {
    let (case, [mut end, mut cat]) = (project(1000), [const { Vec::new() }; 2]);
    for round in 0..FEW {
        event(&case, "PreToolUse");
        for nth in 0..50_000 {
            case.sandbox.write(&format!("target/{round}/{}/{nth}.o", nth / 100), "");
        }
        // The build has emptied the processor's caches, which the first process after it pays for.
        time_cat(&case);
        case.time(&hookgate(&["--version"]), "");
        cat.push(time_cat(&case));
        end.push(event(&case, "PostToolUse"));
    }
    case.end_session();
    vec![("the event after it", Figures::of(&end, &cat), Some(2.0))]
}

fn data_folder() -> Vec<Row> {
    let (case, [mut end, mut cat]) = (project(1000), [const { Vec::new() }; 2]);
    let write = |nth: usize, text| _ = case.sandbox.write(&format!("data/{nth}.csv"), text);
    case.sandbox.write(".gitignore", "data/\n");
    (0..4000).for_each(|nth| write(nth, "old"));
    for nth in 0..CALLS {
        cat.push(time_cat(&case));
        event(&case, "PreToolUse");
        write(nth, "new");
        end.push(event(&case, "PostToolUse"));
    }
    let listed = case.sandbox.run(&["undo", "--list", "--json"]).json();
    assert_eq!(listed.as_array().unwrap().len(), CALLS);
    case.end_session();
    vec![("after a call that changed one", Figures::of(&end, &cat), Some(2.0))]
}

/// A repository with this many files of source code, ten to a folder.
pub fn project(files: usize) -> Case {
    let (case, text) = (shell(), source_text(4 << 20));
    case.sandbox.write(".gitignore", "target/\n");
    for (nth, piece) in (0..files).zip(text.as_bytes().chunks_exact(FILE_BYTES).cycle()) {
        case.sandbox.write(&source_file(nth), [format!("// {nth}\n").as_bytes(), piece].concat());
    }
    case.sandbox.feed(&mut case.sandbox.program("sync"), "");
    thread::sleep(Duration::from_millis(100));
    case
}

/// The path of one of a [`project`]'s files.
pub fn source_file(nth: usize) -> String {
    format!("d{}/d{}/f{nth}.rs", nth / 1000, nth / 10 % 100)
}

fn event(case: &Case, name: &str) -> f64 {
    let mut payload = before(&case.sandbox.project, "make");
    payload["hook_event_name"] = name.into();
    if name == "PostToolUse" {
        payload["tool_response"] = json!({ "stdout": "Done.", "stderr": "" });
    }
    case.time(&hookgate(&["hook", "claude"]), &payload.to_string()).0
}

pub fn time_cat(case: &Case) -> f64 {
    case.time(&case.yardstick, &before(&case.sandbox.project, "make").to_string()).0
}

fn snapshot(case: &Case) -> f64 {
    let git_dir = format!("--git-dir={}", case.sandbox.path("~/shadow").display());
    let git = |args: &[&str]| {
        let words = ["git", &git_dir, "--work-tree=."].into_iter().chain(args.iter().copied());
        case.time(&words.map(String::from).collect::<Vec<_>>(), "").0
    };
    if !case.sandbox.exists("~/shadow") {
        git(&["init", "-q"]);
    }
    git(&["add", "-A"]) + git(&["write-tree"])
}

/// The memory that the resident process holds.
fn watcher_mb(case: &Case) -> Option<f64> {
    let all =
        case.sandbox.feed(case.sandbox.program("ps").args(["-ww", "-A", "-o", "rss=,args="]), "");
    let home = case.sandbox.home.to_str()?;
    let line = all.stdout.lines().find(|it| it.contains("--hookgate-undo") && it.contains(home))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
