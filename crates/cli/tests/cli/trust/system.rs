//! The kinds of system that differ in how they keep a changed file from running.

use serde_json::Value;

use crate::support::{BINARY, Ran, Sandbox, bash};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    /// It gives a command mounts of its own.
    Mounts,
    /// It can only refuse files, as stock Ubuntu and macOS.
    Refusal,
    /// It can do neither.
    Bare,
}

impl System {
    /// Those that can run an approved copy, as far as this machine can act as them.
    pub fn capable() -> Vec<Self> {
        let unshare = std::process::Command::new("unshare").args(["-rm", "true"]).output();
        let can_mount = unshare.is_ok_and(|output| output.status.success());
        can_mount.then_some(Self::Mounts).into_iter().chain([Self::Refusal]).collect()
    }

    /// Asks about a call, as Claude Code would on such a system.
    pub fn ask(self, sandbox: &Sandbox, mut call: Value) -> Ran {
        let without = |calls| {
            let mut python = sandbox.program("python3");
            python.args(["-Ic", include_str!("without.py"), calls, BINARY]);
            python
        };
        let mut command = match self {
            Self::Refusal if cfg!(target_os = "linux") => without("unshare"),
            Self::Mounts | Self::Refusal => sandbox.program(BINARY),
            Self::Bare => without("unshare,landlock"),
        };
        (call["hook_event_name"], call["session_id"]) = ("PreToolUse".into(), "s1".into());
        call["cwd"] = sandbox.project.to_str().into();
        command.args(["hook", "claude"]).env("CLAUDE_PROJECT_DIR", &sandbox.project);
        sandbox.feed(&mut command, call.to_string())
    }

    /// Why a shell line is blocked, if it is.
    pub fn blocks(self, sandbox: &Sandbox, line: &str) -> Option<String> {
        self.ask(sandbox, bash(line)).blocked()
    }
}
