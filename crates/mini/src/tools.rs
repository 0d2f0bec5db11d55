//! `bash`, `read`, `write` and `edit`.
//!
//! They read their arguments through [`ToolCall`] and resolve paths through [`Context`], as hooks
//! do. So what runs is what the hooks judged, even if the model passes an argument that is not in
//! the tool's definition.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use hookgate::vocabulary::Field;
use hookgate::{Context, Edit, Tool, ToolCall, ToolResult};
use hookgate_platform::fs::write_atomic;
use hookgate_platform::process::{self, Limits};
use rig_core::completion::ToolDefinition;
use serde_json::{Value, json};

use crate::model;

/// The most that a command may print, and the largest file that is read, in bytes.
const LARGEST: usize = 16 << 20;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// The tools, as the model is told of them.
pub fn definitions() -> Vec<ToolDefinition> {
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required });
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let edit = object(json!({ "old_text": text, "new_text": text }), &["old_text", "new_text"]);
    let edits = json!({ "type": "array", "items": edit });
    let tools = json!([{
        "name": "bash",
        "description": "Run a command in a new shell, without input, for up to `timeout` seconds.",
        "parameters": object(json!({ "command": text, "timeout": number }), &["command"]),
    }, {
        "name": "read",
        "description": "Read a text file, or `limit` lines of it from line `offset`.",
        "parameters": object(json!({ "path": text, "offset": number, "limit": number }), &["path"]),
    }, {
        "name": "write",
        "description": "Create a file, or replace all of it.",
        "parameters": object(json!({ "path": text, "content": text }), &["path", "content"]),
    }, {
        "name": "edit",
        "description": "Replace text in a file. Each `old_text` must occur exactly once.",
        "parameters": object(json!({ "path": text, "edits": edits }), &["path", "edits"]),
    }]);
    serde_json::from_value(tools).expect("the table above is well formed")
}

/// Whether `call` runs a command or changes a file.
pub fn needs_consent(call: &ToolCall) -> bool {
    matches!(call.tool(), Some(Tool::Shell | Tool::Write | Tool::Edit))
}

/// Runs `call`. An error is returned as an error result, for the model to act on.
pub fn run(call: &ToolCall, cx: &Context) -> ToolResult {
    let on_file = |tool: fn(&ToolCall, PathBuf) -> Result<String>| {
        let path = call.path().context("`path` must be a text")?;
        tool(call, cx.resolve(path)).map(ToolResult::new).with_context(|| path.to_owned())
    };
    let result = match call.tool() {
        Some(Tool::Shell) => bash(call, cx),
        Some(Tool::Read) => on_file(read),
        Some(Tool::Write) => on_file(write),
        Some(Tool::Edit) => on_file(edit),
        _ => return ToolResult::error(format!("There is no tool called `{}`.", call.name)),
    };
    result.unwrap_or_else(|error| ToolResult::error(format!("{error:#}")))
}

fn bash(call: &ToolCall, cx: &Context) -> Result<ToolResult> {
    let line = call.command().context("`command` must be a text")?;
    let seconds = call.get(Field::Timeout).and_then(Value::as_f64).filter(|&seconds| seconds > 0.0);
    let time = seconds.map_or(Ok(DEFAULT_TIMEOUT), Duration::try_from_secs_f64)?;
    let mut bash = Command::new("bash");
    // Merge stderr into stdout, so that errors stay in order with the other output.
    bash.arg("-c").arg(format!("exec 2>&1; {line}")).current_dir(cx.cwd_of(call));
    for names in model::NAMES {
        bash.env_remove(names.key);
    }
    let output = match process::run(bash, &[], Limits { time, output: LARGEST }) {
        Err(process::Error::Timeout) => {
            bail!("It was killed after {time:?}; `timeout` gives more.")
        }
        output => output?,
    };
    let mut text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.code != 0 {
        text = format!("Exit code {}\n{text}", output.code);
    }
    let (is_error, exit_code) = (output.code != 0, Some(output.code.into()));
    Ok(ToolResult { is_error, exit_code, ..ToolResult::new(text) })
}

fn read(call: &ToolCall, path: PathBuf) -> Result<String> {
    let number = |key| call.input.get(key)?.as_u64()?.try_into().ok();
    let skipped = number("offset").unwrap_or(1_usize).saturating_sub(1);
    let limit = number("limit").unwrap_or(usize::MAX);
    Ok(load(&path)?.split_inclusive('\n').skip(skipped).take(limit).collect())
}

fn write(call: &ToolCall, path: PathBuf) -> Result<String> {
    let content = call.text(Field::Content).context("`content` must be a text")?;
    save(&path, content)?;
    Ok(format!("Wrote {} bytes.", content.len()))
}

fn edit(call: &ToolCall, path: PathBuf) -> Result<String> {
    let edits = call.edits();
    let listed = call.get(Field::Edits).and_then(Value::as_array).map_or(0, Vec::len);
    ensure!(edits.len() >= listed.max(1), "each of `edits` needs `old_text` and `new_text`");
    let mut text = load(&path)?;
    // Models write LF line endings, so convert their text if the file mostly has CRLF.
    let crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
    let fit = |part: &str| match crlf {
        true => part.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => part.to_owned(),
    };
    for Edit { old, new, all } in edits {
        ensure!(!old.is_empty(), "`old_text` is empty; nothing was changed");
        let found = text.matches(&fit(old)).count();
        let is_clear = found == 1 || (found > 1 && all == Some(true));
        ensure!(is_clear, "{old:?} occurs {found} times, not once; nothing was changed");
        text = text.replace(&fit(old), &fit(new));
    }
    save(&path, &text)?;
    Ok("Edited.".into())
}

fn load(path: &Path) -> Result<String> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= LARGEST as u64, "it is larger than {LARGEST} bytes");
    Ok(fs::read_to_string(path)?)
}

fn save(path: &Path, text: &str) -> Result<()> {
    if !path.exists() {
        path.parent().map(fs::create_dir_all).transpose()?;
        return Ok(fs::write(path, text)?);
    }
    ensure!(path.is_file(), "it is not a file");
    // Check that the file is writable: the atomic rename below would replace a read-only file too.
    File::options().append(true).open(path)?;
    Ok(write_atomic(path, text.as_bytes())?)
}
