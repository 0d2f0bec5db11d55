//! `event.commands` and `event.paths`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hookgate_core::{Context, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    tool_name: String,
    input: Value,
    cwd: PathBuf,
    home: PathBuf,
}

/// The commands and paths of a tool call, or an `error`, from JSON to JSON.
pub(crate) fn analyze(call: &str) -> String {
    let asked = hookgate_core::json::parse(call.as_bytes()).map_err(|error| error.to_string());
    asked.and_then(analysis).unwrap_or_else(|error| json!({ "error": error })).to_string()
}

fn analysis(Asked { tool_name, input, cwd, home }: Asked) -> Result<Value, String> {
    let (call, cx) = (ToolCall::new(tool_name, input), Context { cwd, home, ..Context::default() });
    let analysis = cx.analysis(&call).map_err(|error| error.to_string())?;
    let commands = analysis.commands.iter().map(|command| {
        let args: Vec<_> = command.args().iter().map(ToString::to_string).collect();
        json!({ "program": command.program, "args": args, "cwd": command.cwd.to_string() })
    });
    let commands: Vec<_> = commands.collect();
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for access in analysis.local_accesses() {
        if access.kind.changes() { &mut writes } else { &mut reads }.push(access.path.to_string());
    }
    for paths in [&mut reads, &mut writes] {
        let mut seen = BTreeSet::new();
        paths.retain(|path| seen.insert(path.clone()));
    }
    Ok(json!({ "commands": commands, "paths": { "reads": reads, "writes": writes } }))
}
