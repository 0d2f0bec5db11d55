//! Proof that the registered command works: an event goes in, and a guard's block comes out.

use std::fs;
use std::process::Command;
use std::time::Duration;

use hookgate::internal::config::HOOKS_FILE;
use hookgate_core::text::shorten;
use hookgate_core::{EventKind, Tool};
use hookgate_platform::line::Dialect;
use hookgate_platform::process::{self, Limits};
use serde_json::json;

use super::Setup;
use crate::Role;
use crate::agent::Project;

const REASON: &str = "blocked-by-the-test-guard";
const LIMITS: Limits = Limits { time: Duration::from_secs(60), output: 1 << 20 };

impl Setup<'_> {
    /// Sends a shell call through the command that is registered for the binary. That happens in a
    /// scratch home folder with one guard, so none of the user's hooks runs and nothing is logged.
    ///
    /// # Errors
    /// With what came back, if that is not the guard's block.
    pub fn probe(self) -> Result<(), Box<dyn std::error::Error>> {
        let scratch = tempfile::tempdir()?;
        let guard = json!({ "type": "command", "command": format!("echo {REASON} >&2 && exit 2") });
        let hooks = json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [guard] }] } });
        fs::create_dir(scratch.path().join(".hookgate"))?;
        fs::write(scratch.path().join(HOOKS_FILE), hooks.to_string())?;

        let trigger = self.agent.trigger_for(Role::Event(EventKind::PreToolUse));
        let trigger = trigger.ok_or("it has no tools")?;
        let mut command = Dialect::NATIVE.command(&self.line(trigger));
        if self.target().skips_shell(trigger) {
            command = Command::new(self.binary);
            command.args(self.arguments(trigger));
        }
        command.current_dir(&scratch).envs(["HOME", "USERPROFILE"].map(|it| (it, scratch.path())));
        if let Project::Variable(name) = self.agent.project {
            command.env(name, scratch.path());
        }
        let shell = self.agent.vocabulary.spell(Tool::Shell).map(|row| row.name);
        let payload = json!({ "tool_name": shell, "tool_input": { "command": "true" } });
        let output = process::run(command, payload.to_string().as_bytes(), LIMITS)?;
        let said = [output.stdout, output.stderr].concat();
        match String::from_utf8_lossy(&said) {
            said if said.contains(REASON) => Ok(()),
            said => Err(format!("it answered `{}`", shorten(said.trim(), 300)).into()),
        }
    }
}
