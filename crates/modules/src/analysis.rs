//! `event.commands` and `event.paths`: the [analysis](Context::analysis) of a call, in JSON.
//!
//! The client sends it along with the event, so modules see the very analysis that the built-ins
//! do. A worker makes one of its own only for a call that a handler has just changed.

use std::collections::BTreeSet;

use hookgate_core::json::Object;
use hookgate_core::{Context, ToolCall};
use hookgate_shell::{Analysis, Command, Place, Unclear, Why};
use serde_json::{Value, json};

/// `Analysis` in `runtime/api/event.ts`.
pub(crate) fn of(call: &ToolCall, cx: &Context) -> String {
    let analysis = match cx.analysis(call) {
        Ok(analysis) => json!({
            "commands": analysis.commands.iter().map(command).collect::<Value>(),
            "unclear": analysis.unclear.iter().map(unclear).collect::<Value>(),
            "paths": { "reads": paths(&analysis, false), "writes": paths(&analysis, true) },
        }),
        Err(error) => json!({ "error": error.to_string() }),
    };
    analysis.to_string()
}

/// The same for a call that JavaScript describes in JSON.
#[cfg(feature = "engine")]
pub(crate) fn of_json(call: &str) -> String {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Asked {
        tool_name: String,
        input: Value,
        cwd: std::path::PathBuf,
        home: std::path::PathBuf,
    }
    match hookgate_core::json::parse(call.as_bytes()) {
        Ok(Asked { tool_name, input, cwd, home }) => {
            of(&ToolCall::new(tool_name, input), &Context { cwd, home, ..Context::default() })
        }
        Err(error) => json!({ "error": error.to_string() }).to_string(),
    }
}

fn command(command: &Command) -> Value {
    let env = command.env.iter().map(|(name, value)| (name.clone(), value.to_string().into()));
    json!({
        "program": command.program,
        "subcommand": command.subcommand(),
        "args": command.args().iter().map(ToString::to_string).collect::<Value>(),
        "cwd": command.cwd.to_string(),
        "env": env.collect::<Object>(),
        "stdin": command.stdin.as_ref().map(ToString::to_string),
        "place": match command.place {
            Place::Here => "here",
            Place::Container => "container",
            Place::Host => "host",
        },
    })
}

fn unclear(part: &Unclear) -> Value {
    let why = match part.why {
        Why::Syntax => "syntax",
        Why::Substitution => "substitution",
        Why::Value => "value",
        Why::Code => "code",
        Why::Dialect => "dialect",
        _ => "construct",
    };
    json!({ "why": why, "source": part.source })
}

/// The paths on this machine that are changed, or those that are only read, each once.
fn paths(analysis: &Analysis, changed: bool) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let accesses = analysis.local_accesses().filter(|access| access.kind.changes() == changed);
    accesses.map(|access| access.path.to_string()).filter(|it| seen.insert(it.clone())).collect()
}
