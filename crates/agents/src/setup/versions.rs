//! What can be registered with the version of an agent that is installed.
//!
//! An old Claude Code ignores its whole settings file, the user's deny rules included, if that names
//! an event which it does not know. And only a new one blocks when a hook without a shell dies.

use std::process::Command;
use std::time::Duration;

use hookgate_platform::line::Dialect;
use hookgate_platform::process::{self, Limits};

use super::{Finding, Setup};
use crate::{Role, Trigger};

const LIMITS: Limits = Limits { time: Duration::from_secs(20), output: 1 << 16 };

/// Major, minor and patch.
pub(crate) type Version = [u32; 3];

/// How an agent's versions differ. Each version here is the oldest that was seen to work.
pub(crate) struct Versions {
    /// The variable in which a running agent tells its version, and how its value begins.
    pub variable: (&'static str, &'static str),
    /// Events, and the version from which it is safe to name them.
    pub events: &'static [(Version, &'static [&'static str])],
    /// The events that need no shell, and the version from which they do not.
    pub without_shell: (Version, &'static [&'static str]),
}

/// The installed version of the agent, which decides what `setup` can register.
#[derive(Clone, Copy)]
pub(super) struct Target {
    /// How the agent's versions differ, and which one is installed, if both are known.
    installed: Option<(&'static Versions, Version)>,
    may_skip_shell: bool,
}

impl Target {
    /// Whether the installed version has `trigger`. An unknown version is taken to have them all.
    pub fn knows(self, trigger: &Trigger) -> bool {
        self.installed.is_none_or(|(versions, installed)| {
            let mut later = versions.events.iter().filter(|(since, _)| installed < *since);
            !later.any(|(_, names)| names.contains(&trigger.name))
        })
    }

    /// Whether the agent runs the binary itself for `trigger`, and blocks if that fails.
    pub fn skips_shell(self, trigger: &Trigger) -> bool {
        self.installed.is_some_and(|(Versions { without_shell: (since, names), .. }, installed)| {
            self.may_skip_shell && installed >= *since && names.contains(&trigger.name)
        })
    }

    /// This target with a shell for every event, which is slower and as safe.
    pub fn with_shell(self) -> Self {
        Self { may_skip_shell: false, ..self }
    }
}

impl Setup<'_> {
    /// Asks the agent for its version, if that matters. Managed settings serve every user's version,
    /// and root, who writes them, must not run a program that a user may have put on `PATH`.
    pub(super) fn target(self) -> Target {
        let versions = self
            .agent
            .registration
            .layout()
            .and_then(|layout| layout.versions)
            .filter(|_| !self.is_managed);
        Target {
            installed: versions.and_then(|versions| Some((versions, self.version(versions)?))),
            // Cursor and older versions ignore `args`, and give the bare path to a shell.
            may_skip_shell: Dialect::NATIVE.quote(self.binary) == self.binary,
        }
    }

    fn version(self, versions: &Versions) -> Option<Version> {
        let (name, start) = versions.variable;
        let told = (self.env.variable)(name);
        told.and_then(|it| parse(it.to_str()?.strip_prefix(start)?)).or_else(|| {
            let mut command = Command::new(self.env.programs(self.agent.name).next()?);
            command.arg("--version");
            parse(&String::from_utf8_lossy(&process::run(command, b"", LIMITS).ok()?.stdout))
        })
    }

    /// A finding if the agent is too old to have a checkpoint.
    pub(super) fn too_old(self) -> Option<Finding> {
        let checkpoint = self.agent.trigger_for(Role::Checkpoint)?;
        let Self { agent, .. } = self;
        (!self.target().knows(checkpoint)).then(|| {
            Finding::new(
                format!(
                    "this {} is too old to keep a failed command's secret from the model",
                    agent.title
                ),
                format!("Update it, then run `hookgate setup {}`.", agent.name),
            )
        })
    }
}

/// The three numbers that `text` begins with, as in `2.1.358 (Claude Code)` or `2-1-358_harness`.
fn parse(text: &str) -> Option<Version> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(|it| it.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}
