//! Modules and plugins.
//!
//! The tests that are `#[ignore]`d need Node on the `PATH`, and `npm install` in `crates/modules`.

mod claude_plugins;
mod contract;
mod discovery;
mod examples;
mod gajae;
mod imports;
mod isolation;
mod outside;
mod plugins;
mod shims;
mod trust;
mod worker;

use std::path::{Path, PathBuf};

use hookgate_platform::daemon::Process;
use serde_json::{Value, json};

use crate::support::{PATH, Ran, Sandbox, bash, eventually};

/// A module whose default export has `body`.
fn module(body: &str) -> String {
    format!("export default async (api) => {{\n{body}\n}};\n")
}

/// A module with one `tool_call` handler, which gets `event` and `ctx`.
fn guard(body: &str) -> String {
    module(&format!("api.on('tool_call', async (event, ctx) => {{ {body} }});"))
}

/// A module that blocks every call, with the value of `expression` as its reason.
fn saying(expression: &str) -> String {
    guard(&format!("return {{ block: true, reason: String({expression}) }};"))
}

/// A sandbox whose user has one module, `hook.ts`.
fn with_module(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks/hook.ts", source);
    sandbox
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Where `npm install` has put the tools.
fn node_modules() -> PathBuf {
    let dir = repository().join("crates/modules/node_modules");
    dir.canonicalize().expect("run `npm install` in crates/modules")
}

fn has_ended(pid: &str) -> bool {
    eventually(|| Process::find(pid.trim().parse().unwrap()).is_none())
}

impl Sandbox {
    /// Why a harmless shell line is blocked. It has to be.
    #[track_caller]
    fn reason(&self) -> String {
        let ran = self.shell("ls");
        ran.blocked().unwrap_or_else(|| panic!("it was not blocked: {ran}"))
    }

    fn prompt(&self, text: &str) -> Ran {
        self.claude("UserPromptSubmit", json!({ "prompt": text }))
    }

    fn write_call(&self, path: &str) -> Ran {
        let input = json!({ "file_path": self.path(path), "content": "" });
        self.claude("PreToolUse", json!({ "tool_name": "Write", "tool_input": input }))
    }

    /// Sends an event from an agent that has these environment variables.
    fn claude_with(&self, variables: &[(&str, &str)], event: &str, mut fields: Value) -> Ran {
        fields["session_id"] = fields.get("session_id").cloned().unwrap_or("s1".into());
        (fields["cwd"], fields["hook_event_name"]) = (json!(self.project), event.into());
        let mut command = self.command(&["hook", "claude"]);
        self.feed(command.envs(variables.iter().copied()), fields.to_string())
    }

    /// A folder for the `PATH` that has only this program.
    fn tool_folder(&self, name: &str, program: &Path) -> String {
        let folder = self.root.join(format!("only-{name}"));
        std::fs::create_dir_all(&folder).unwrap();
        _ = std::os::unix::fs::symlink(program, folder.join(name));
        folder.to_str().unwrap().into()
    }

    /// Asks about a shell line where `runtime` is installed: `node`, or `bun`, which is preferred.
    fn shell_under(&self, runtime: &str, line: &str) -> Ran {
        self.claude_under(runtime, "PreToolUse", bash(line))
    }

    /// Sends an event where `runtime` is installed. With `quickjs`, neither is.
    fn claude_under(&self, runtime: &str, event: &str, fields: Value) -> Ran {
        let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|dir| dir.join("node"))
            .find(|node| node.is_file());
        let program = match runtime {
            "quickjs" => return self.claude(event, fields),
            "bun" => node_modules().join(".bin/bun"),
            _ => on_path.expect("put Node on the PATH"),
        };
        let path = format!("{}:{PATH}", self.tool_folder(runtime, &program));
        self.claude_with(&[("PATH", &path)], event, fields)
    }
}

impl Ran {
    /// A field of a reply to Claude Code that is particular to the event.
    #[track_caller]
    fn specific(&self, field: &str) -> Value {
        self.json()["hookSpecificOutput"][field].clone()
    }

    #[track_caller]
    fn notices(&self) -> Vec<String> {
        self.notice().split("\n\n").map(String::from).collect()
    }

    #[track_caller]
    fn context(&self) -> String {
        self.specific("additionalContext").as_str().unwrap_or_default().into()
    }
}
