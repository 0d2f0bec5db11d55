//! The docs say what the adapters' data says.

use hookgate_agents::ALL;
use hookgate_agents::Ability::{self, *};
use hookgate_core::EventKind::{PostToolUse, PreToolUse, SessionStart, UserPromptSubmit};

use crate::Machine;

const ROWS: [(&str, Ability); 17] = [
    ("Ask before a call", Ask),
    ("Skip the permission prompt", Allow),
    ("Rewrite a command", RewriteCommand),
    ("Rewrite other arguments", RewriteArguments),
    ("Replace output", ReplaceOutput),
    ("Replace a failed tool's output", ReplaceFailure),
    ("Replace an MCP tool's output", ReplaceMcpOutput),
    ("Change `details` and `isError`", ChangeDetails),
    ("Object to a result", Feedback),
    ("Rewrite a prompt", RewritePrompt),
    ("Context before a tool", Context(PreToolUse)),
    ("Context after a tool", Context(PostToolUse)),
    ("Context with a prompt", Context(UserPromptSubmit)),
    ("Context at session start", Context(SessionStart)),
    ("Show a message", Message),
    ("Keep going at a stop", KeepGoing),
    ("End the turn", EndTurn),
];

fn page() -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/agents.md");
    std::fs::read_to_string(path).unwrap().replace('\r', "")
}

#[test]
fn the_table_of_abilities() {
    let line =
        |label: &str, cells: [&str; ALL.len()]| format!("| {label} | {} |\n", cells.join(" | "));
    let mut table =
        line("A hook can", ALL.map(|agent| agent.title)) + &line("---", ALL.map(|_| "---"));
    for (label, ability) in ROWS {
        table += &line(label, ALL.map(|agent| if agent.can(ability) { "yes" } else { "no" }));
    }
    assert!(page().contains(&table), "docs/agents.md should have:\n{table}");
    let is_listed = |ability| ROWS.iter().any(|(_, listed)| listed == ability);
    assert!(ALL.iter().flat_map(|agent| agent.abilities).all(is_listed));
}

#[test]
fn the_table_of_files() {
    let (page, env) = (page(), Machine::new().env);
    for agent in ALL {
        let file = agent.file(&env).strip_prefix(&env.home).unwrap().to_owned();
        let start = format!("| {} | `{}` | `~/{}` |", agent.title, agent.name, file.display());
        let row = page.lines().find(|line| line.starts_with(&start.replace('\\', "/")));
        assert_eq!(row.expect(&start).contains("not verified"), !agent.verified);
    }
}
