//! The commands that a user types, each on a small input and, where it can have one, a large one.

use serde_json::{Value, json};

use crate::cases::{Row, idle_hooks, modules, pinned_files, row, shell};
use crate::inputs::{LINES, after, before};
use crate::measure::Case;
use crate::undo::{project, source_file};

pub fn all() -> Vec<Row> {
    let mut rows = vec![
        row("`try`", || shell().run(&["try", LINES[2]]).expect("allow")),
        row("`test`, 100 cases and ten modules", || tests(100).run(&["test"]).expect("100 passed")),
        row("`init`, again", || shell().run(&["init"]).expect("hookgate")),
        row("`setup`, again, for seven agents", || registered().run(&SETUP).expect("Codex")),
        row("`doctor`, one agent", || {
            let case = shell();
            case.prepare(&["setup", "copilot"], "");
            case.run(&["doctor"]).expect("Copilot")
        }),
        row("`list`, 200 hooks", || workspace().run(&["list"]).expect("check-199")),
        row("`disable`, one of 200 hooks", || {
            workspace().run(&["disable", "check-7.py"]).expect("check-7")
        }),
        row("`trust --dir`, 200 files of 50 kB", || {
            pinned_files().run(&["trust", "--dir", "."]).expect("Trusted")
        }),
        row("`trust --check`, 200 files of 50 kB", || {
            pinned_files().run(&["trust", "--check"]).expect("")
        }),
        row("`import`, 200 hooks", import),
        row("`plugin install`", plugin_install),
        row("`undo --yes`, one file of 1,000", undo::<1>),
        row("`undo --yes`, all 1,000 files", undo::<1000>),
    ];
    for (size, records) in [("1,000", 1000), ("a million", 1_000_000)] {
        rows.extend(LOG_COMMANDS.map(|(args, expected)| {
            let name = format!("`{}`, {size} records", args.join(" "));
            row(&name, move || logged(records).run(args).expect(expected))
        }));
    }
    for (size, files, calls) in [("100 files, 10", 100, 10), ("80,000 files, 2,000", 80_000, 2000)]
    {
        rows.extend(UNDO_COMMANDS.map(|(args, expected)| {
            let name = format!("`{}`, {size} calls", args.join(" "));
            row(&name, move || recorded(files, calls).run(args).expect(expected))
        }));
    }
    rows
}

const SETUP: [&str; 8] =
    ["setup", "claude", "codex", "gemini", "copilot", "qwen", "opencode", "pi"];

/// Commands, each with a text that it has to print.
type Commands<const N: usize> = [(&'static [&'static str], &'static str); N];

const LOG_COMMANDS: Commands<6> = [
    (&["log"], "git status"),
    (&["log", "-n", "30"], "reset"),
    (&["log", "--blocked"], "reset"),
    (&["log", "--path", "src/lib.rs"], "sed"),
    (&["allow"], "reset"),
    (&["stats"], "destructive"),
];

const UNDO_COMMANDS: Commands<2> = [(&["undo", "--list"], "make"), (&["undo", "--diff"], "f0.rs")];

fn workspace() -> Case {
    idle_hooks(".hookgate/hooks.json")
}

fn registered() -> Case {
    let case = shell();
    case.prepare(&SETUP, "");
    case
}

fn import() -> Case {
    let case = Case {
        reset: |case| case.prepare(&["setup", "--remove", "claude"], ""),
        ..idle_hooks("~/.claude/settings.json")
    };
    case.run(&["import", "claude", "--yes"]).expect("check-199")
}

fn plugin_install() -> Case {
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins/lockfiles");
    let reset = |case: &Case| case.prepare(&["plugin", "remove", "lockfiles"], "");
    Case { reset, ..shell() }.run(&["plugin", "install", plugin, "--yes"]).expect("lockfiles")
}

/// Takes back a call that has overwritten this many `FILES`.
fn undo<const FILES: usize>() -> Case {
    let reset = |case: &Case| {
        call(case, || (0..FILES).for_each(|nth| _ = case.sandbox.write(&source_file(nth), "")));
    };
    let case = Case { reset, ..project(1000) };
    reset(&case);
    case.run(&["undo", "--yes"]).expect("Undone")
}

fn tests(count: usize) -> Case {
    let case = modules(10);
    let test = |nth: usize| {
        let given = json!({ "command": LINES[nth % LINES.len()] });
        json!({ "name": nth.to_string(), "given": given, "expect": { "verdict": "allow" } })
    };
    let cases: Value = (0..count).map(test).collect();
    case.sandbox.write(".hookgate/tests.json", json!({ "cases": cases }).to_string());
    case.trusted()
}

/// A log of real records, repeated, and one block.
fn logged(records: usize) -> Case {
    let case = shell();
    case.inputs.iter().for_each(|event| case.prepare(&["hook", "claude"], event));
    let log = "~/.hookgate/log/audit.jsonl";
    case.sandbox.write(log, case.sandbox.read(log).repeat(records / LINES.len()));
    let blocked = before(&case.sandbox.project, "git reset --hard");
    case.prepare(&["hook", "claude"], &blocked.to_string());
    case
}

/// A project in which each of a number of calls has changed one file.
fn recorded(files: usize, calls: usize) -> Case {
    let case = project(files);
    for nth in 0..calls {
        call(&case, || _ = case.sandbox.write(&source_file(0), format!("{nth}\n").repeat(500)));
    }
    case
}

/// Sends the events of a call that does `work`.
fn call(case: &Case, work: impl FnOnce()) {
    let folder = &case.sandbox.project;
    case.prepare(&["hook", "claude"], &before(folder, "make").to_string());
    work();
    case.prepare(&["hook", "claude"], &after(folder, "Done."));
}
