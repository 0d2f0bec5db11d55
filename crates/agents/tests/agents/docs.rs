//! The docs say what the adapters' data says.

use hookgate_agents::Ability::{self, *};
use hookgate_agents::{ALL, Role};
use hookgate_core::EventKind::{
    self, PostToolUse, PreToolUse, SessionStart, SubagentStart, UserPromptSubmit,
};

use crate::Machine;

const ROWS: [(&str, Ability); 23] = [
    ("Ask before a call", Ask),
    ("Skip the permission prompt", Allow),
    ("Rewrite a command", RewriteCommand),
    ("Rewrite other arguments", RewriteArguments),
    ("Replace output", ReplaceOutput),
    ("Replace a failed tool's output", ReplaceFailure),
    ("Replace an MCP tool's output", ReplaceMcpOutput),
    ("Replace a failed MCP tool's output", ReplaceMcpFailure),
    ("Change `details` and `isError`", ChangeDetails),
    ("Object to a result", Feedback),
    ("Rewrite a prompt", RewritePrompt),
    ("Add context before a tool", Context(PreToolUse)),
    ("Add context after a tool", Context(PostToolUse)),
    ("Add context to a prompt", Context(UserPromptSubmit)),
    ("Add context at session start", Context(SessionStart)),
    ("Add context for a subagent", Context(SubagentStart)),
    ("Show a message", Message),
    ("Keep the agent going at a stop", KeepGoing),
    ("End the turn", EndTurn),
    ("Answer a permission request by an `allow` rule", GrantByRule),
    ("Rewrite a call at a permission request", RewriteOnGrant),
    ("Set a first message, a title or files to watch", ClaudeOnlyFields),
    ("Rely on the agent to block if hookgate times out", BlockWhenLate),
];

fn page() -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/agents.md");
    std::fs::read_to_string(path).unwrap().replace('\r', "")
}

fn heading(label: &str) -> String {
    format!("| {label} | Agents |\n|---|---|\n")
}

/// A row that names the agents that have something, or the few that lack it.
fn line(label: &str, has: [bool; ALL.len()]) -> String {
    let names = |wanted: bool| -> Vec<_> {
        ALL.iter().zip(has).filter(|(_, has)| *has == wanted).map(|(it, _)| it.name).collect()
    };
    let agents = match names(false).as_slice() {
        [] => "all".into(),
        few @ ([_] | [_, _]) => format!("all but {}", few.join(", ")),
        _ => names(true).join(", "),
    };
    format!("| {label} | {agents} |\n")
}

#[test]
fn the_table_of_abilities() {
    let mut table = heading("A hook can");
    for (label, ability) in ROWS {
        table += &line(label, ALL.map(|agent| agent.can(ability)));
    }
    assert!(page().contains(&table), "docs/agents.md should have:\n{table}");
    let is_listed = |ability| ROWS.iter().any(|(_, listed)| listed == ability);
    assert!(ALL.iter().flat_map(|agent| agent.abilities).all(is_listed));
}

#[test]
fn the_table_of_events() {
    // The chain fires `agent_start` after each prompt.
    let source = |it| if it == EventKind::AgentStart { EventKind::UserPromptSubmit } else { it };
    let has = |event| ALL.map(|agent| agent.trigger_for(Role::Event(source(event))).is_some());
    let row = |&event: &EventKind| line(&format!("`{event}`"), has(event));
    let rows = EventKind::ALL.iter().filter(|&&event| has(event).contains(&false)).map(row);
    let table = heading("Event") + &rows.collect::<String>();
    assert!(page().contains(&table), "docs/agents.md should have:\n{table}");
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
