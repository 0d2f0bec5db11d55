//! What hookgate adds to a tool call inside each real agent, which runs against a scripted model.
//!
//! The model asks for one shell call after another and answers at once. So the time between two of
//! its requests is all that the agent spends on a call.

use crate::measure;
use crate::rig::{PROMPT, Trial};

const AGENTS: [&str; 7] = ["claude", "codex", "gemini", "copilot", "qwen", "opencode", "pi"];
const CALLS: usize = 50;
/// Runs with and without hookgate take turns, this many times.
const ROUNDS: usize = 3;

pub fn print_table() {
    println!("| Agent | Without hookgate | With hookgate | Added |\n|---|--:|--:|--:|");
    for agent in AGENTS {
        let [mut without, mut with] = [const { Vec::new() }; 2];
        for _ in 0..ROUNDS {
            without.extend(time_calls(agent, false));
            with.extend(time_calls(agent, true));
        }
        let [without, with] = [without, with].map(|times| measure::median_and_p99(&times)[0]);
        let title = hookgate_agents::find(agent).unwrap().title;
        println!("| {title} | {without:.1} ms | {with:.1} ms | {:.1} ms |", with - without);
    }
}

/// The milliseconds that each call of one run takes. Each writes a file, which undo saves.
fn time_calls(agent: &str, with_hookgate: bool) -> Vec<f64> {
    let mut trial = Trial::new(agent);
    trial.set_up_with_agent_on_path();
    if !with_hookgate {
        trial.hookgate(&["setup", "--remove", agent]).success();
    }
    trial.git(&["init", "-q"]);
    let lines: Vec<_> = (0..CALLS).map(|nth| format!("echo {nth} | tee {nth}.txt")).collect();
    let args: Vec<_> = lines.iter().flat_map(|line| ["--shell", line]).collect();
    let run = trial.run_agent(PROMPT, &args);

    let undoable = trial.hookgate(&["undo", "--list", "--json"]).json();
    assert_eq!(run.calls_made, CALLS, "{}", run.shown);
    assert_eq!(undoable.as_array().unwrap().len(), if with_hookgate { CALLS } else { 0 });
    run.request_times.array_windows().map(|[first, next]| (next - first) * 1000.0).collect()
}
