//! One whole tool call: every process that an agent starts for it, as `setup` registered them and
//! with default settings. The call changes one file, which undo saves.

use std::fs;
use std::path::Path;

use hookgate_agents::{Agent, Environment};
use serde_json::{Value, json};

use crate::cases::hookgate;
use crate::inputs::shell_events_of;
use crate::measure::{Case, Figures};
use crate::undo::{Measure, Row, project, source_file, time_cat};

const CALLS: usize = 300;

/// The name of each group of rows, and how to measure it.
pub const GROUPS: [(&str, Measure); 2] = [
    ("one whole tool call", || AGENTS.iter().map(|agent| calls(agent, 1000)).collect()),
    ("one whole tool call, 80,000 files", || vec![calls(&AGENTS[0], 80_000)]),
];

/// What an agent does for one shell call.
struct Habits {
    name: &'static str,
    /// The shell that it gives a hook's line to. Empty if it starts the binary itself.
    shell: &'static [&'static str],
    /// Its captured payloads, each named after its event. The tool runs after the first.
    events: &'static [&'static str],
}

#[rustfmt::skip]
const AGENTS: [Habits; 8] = [
    Habits { name: "claude", shell: &["/bin/sh", "-c"], events: &["PreToolUse-Bash", "PostToolUse-Bash", "PostToolBatch"] },
    Habits { name: "codex", shell: &["/bin/bash", "-c"], events: &["PreToolUse-Bash", "PostToolUse-Bash"] },
    Habits { name: "gemini", shell: &["bash", "-c"], events: &["BeforeTool-run_shell_command", "AfterTool-run_shell_command"] },
    Habits { name: "copilot", shell: &["/bin/bash", "--norc", "--noprofile", "-c"], events: &["preToolUse-bash", "postToolUse-bash"] },
    Habits { name: "qwen", shell: &["bash", "-c"], events: &["PreToolUse-run_shell_command", "PostToolUse-run_shell_command", "PostToolBatch", "UserPromptSubmit-empty"] },
    Habits { name: "cursor", shell: &["/bin/sh", "-c"], events: &["preToolUse-Shell", "postToolUse-Shell"] },
    Habits { name: "opencode", shell: &[], events: &["tool.execute.before-bash", "tool.execute.after-bash"] },
    Habits { name: "pi", shell: &[], events: &["tool_call-bash", "tool_result-bash"] },
];

fn calls(habits: &Habits, files: usize) -> Row {
    let case = project(files);
    let (agent, sandbox) = (hookgate_agents::find(habits.name).unwrap(), &case.sandbox);
    let mut setup = sandbox.program(&hookgate(&[])[0]);
    setup.args(["setup", agent.name]).env("AI_AGENT", "claude-code_2-1-358");
    sandbox.feed(&mut setup, "").success();
    let step = |file: &&str| {
        let payloads = shell_events_of(&sandbox.project, &format!("{}/{file}.json", agent.name));
        (registered(&case, agent, habits, file.split('-').next().unwrap()), payloads)
    };
    let steps: Vec<_> = habits.events.iter().map(step).collect();

    let (mut whole, mut cat) = (Vec::new(), Vec::new());
    for nth in 0..=CALLS {
        let run = |(words, payloads): &(Vec<String>, Vec<String>)| {
            let (ms, reply) = case.time(words, &payloads[nth % payloads.len()]);
            // The first call may say how long undo's first copy took.
            let is_quiet = nth == 0 || reply.len() <= "{}\n".len();
            assert!(is_quiet, "{}", String::from_utf8_lossy(&reply));
            ms
        };
        cat.push(time_cat(&case));
        let before = run(&steps[0]);
        sandbox.write(&source_file(0), format!("{nth}\n").repeat(500));
        whole.push(before + steps[1..].iter().map(run).sum::<f64>());
    }
    let undoable = sandbox.run(&["undo", "--list", "--json"]).json();
    assert!(undoable.as_array().unwrap().len() >= CALLS, "{}", agent.name);
    case.end_session();
    let goal = (agent.name == "claude").then_some(if files > 1000 { 5.0 } else { 4.5 });
    // The first call starts undo's watcher.
    (agent.title, Figures::of(&whole[1..], &cat[1..]), goal)
}

/// The process that the agent starts for `event`.
fn registered(case: &Case, agent: &Agent, habits: &Habits, event: &str) -> Vec<String> {
    if habits.shell.is_empty() {
        return hookgate(&["hook", agent.name, event]);
    }
    let home = case.sandbox.home.clone();
    let file = agent.file(&Environment { home, cwd: Path::new("/").into(), variable: |_| None });
    let settings: Value = fs::read_to_string(file).unwrap().parse().unwrap();
    let item = &settings["hooks"][event][0];
    let entry = item.pointer("/hooks/0").unwrap_or(item);
    let command = entry.get("command").unwrap_or(&entry["bash"]).clone();
    let words = match entry["args"].as_array() {
        Some(args) => [command].into_iter().chain(args.iter().cloned()).collect(),
        None => habits.shell.iter().map(|word| json!(word)).chain([command]).collect(),
    };
    serde_json::from_value(words).unwrap()
}
