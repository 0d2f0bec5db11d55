//! What hookgate has to know about an agent.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use hookgate_core::guarded::Switch;
use hookgate_core::json::Object;
use hookgate_core::{Context, Event, EventKind, Vocabulary};
use serde_json::Value;

use crate::answer::Answer;
use crate::output::OutputLimit;
use crate::payload::{Decoded, Payload};
use crate::setup::{Managed, Registration};
use crate::{Ability, Environment};

/// The hook timeout that `setup` registers. It is long because most agents run the tool anyway when
/// a hook times out.
pub(crate) const HOUR: Duration = Duration::from_secs(3600);

/// The adapter of one agent.
pub struct Agent {
    /// Its name on the command line, which is also that of its program.
    pub name: &'static str,
    /// Its name in a sentence.
    pub title: &'static str,
    /// Whether the adapter has been run against the real agent.
    pub verified: bool,
    /// Its events.
    pub triggers: &'static [Trigger],
    /// What its hooks can do.
    pub abilities: &'static [Ability],
    /// What it calls its tools.
    pub vocabulary: &'static Vocabulary,
    /// How long it waits for a hook.
    pub hook_timeout: Duration,
    /// Set for an agent that kills its hooks soon after a session ends: how long hookgate waits for
    /// the shutdown hooks before it exits and leaves them running in a detached process.
    pub shutdown_wait: Option<Duration>,
    /// The most characters of context that it takes from one reply, if there is a limit.
    pub(crate) context_limit: Option<usize>,
    /// How it truncates a tool's long output. Set only for an agent that does not truncate a hook's
    /// replacement, so that hookgate has to.
    pub(crate) output_limit: Option<OutputLimit>,
    pub(crate) folder: Folder,
    /// The file that hookgate is registered in, relative to `folder`.
    pub(crate) file: &'static str,
    pub(crate) registration: Registration,
    pub(crate) settings: Settings,
    /// The settings that an administrator can manage, if there are any.
    pub(crate) managed: Option<Managed>,
    pub(crate) project: Project,
    /// Whether a payload that came through another agent's registration is really this agent's.
    pub(crate) claims: Option<fn(&Object, &Environment) -> bool>,
    pub(crate) decode: fn(EventKind, &mut Payload) -> Decoded<Option<Event>>,
    /// Claude Code's names for a tool, if it is an MCP server's and this agent calls it otherwise.
    pub(crate) mcp_names: Option<McpNames>,
    pub(crate) encode: fn(&Trigger, Answer) -> Option<Value>,
}

/// From the agent's name for a tool to the names that it may stand for, the likeliest first.
pub(crate) type McpNames = fn(&str, &Context, &Environment) -> Vec<String>;

/// Where an agent keeps the user's settings.
pub(crate) struct Folder {
    /// The default location, relative to the home folder.
    pub usual: &'static str,
    /// The environment variable that overrides the location, and the path to append to its value.
    pub moved_by: Option<(&'static str, &'static str)>,
}

/// The settings that can switch an agent's hooks off.
pub(crate) struct Settings {
    /// The files in the agent's folder, the main one first.
    pub user: &'static [&'static str],
    /// The files in a project.
    pub project: &'static [&'static str],
    pub switches: &'static [Switch],
    /// The command-line [arguments](hookgate_core::guarded::AgentProgram::arguments) that switch
    /// hooks off.
    pub arguments: &'static [&'static str],
    /// The administrator's key that silences every hook of the user's.
    pub only_managed: Option<ManagedKey>,
    /// Where it keeps [skills](hookgate_core::guarded::Guarded::skills) whose `@path` attaches a file.
    pub skills: &'static [&'static str],
}

impl Settings {
    /// For an agent that has no such settings.
    pub const NONE: Self = Self {
        user: &[],
        project: &[],
        switches: &[],
        arguments: &[],
        only_managed: None,
        skills: &[],
    };
}

/// A key in an agent's managed settings.
pub(crate) struct ManagedKey {
    /// The file on Linux, macOS and Windows.
    pub file: [&'static str; 3],
    pub key: &'static str,
}

/// Where hookgate finds the agent's project folder, which stays the same for a whole session.
pub(crate) enum Project {
    /// In an environment variable that the agent sets for every hook. Other agents' variables are
    /// never read, since they may be inherited from an agent that started this one.
    Variable(&'static str),
    /// In this process's working directory: the agent starts its hooks in the project folder.
    Process,
}

/// One of an agent's own events.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trigger {
    /// The agent's name for it.
    pub name: &'static str,
    /// What it is to hookgate.
    pub role: Role,
}

/// What one of an agent's events is to hookgate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// One of the events that hooks see.
    Event(EventKind),
    /// `post_tool_use`, where the agent has another event for a tool that failed.
    Failure,
    /// `pre_tool_use` for a shell command in the text of a skill. A reply can only block it.
    SkillCommand,
    /// An event that duplicates another of the agent's. hookgate answers it if it arrives, but
    /// `setup` does not register it.
    Unregistered(EventKind),
    /// The last moment at which a turn can be ended before the model sees its tools' results.
    /// Hooks do not see it, unless it carries a prompt.
    Checkpoint,
    /// The checkpoint of a subagent, for an agent whose `Checkpoint` does not fire in subagents.
    SubagentCheckpoint,
}

impl Trigger {
    pub(crate) const fn new(name: &'static str, kind: EventKind) -> Self {
        Self { name, role: Role::Event(kind) }
    }

    /// The hookgate event that this trigger is handled as.
    pub fn kind(&self) -> EventKind {
        match self.role {
            Role::Event(kind) | Role::Unregistered(kind) => kind,
            Role::Failure => EventKind::PostToolUse,
            Role::SkillCommand => EventKind::PreToolUse,
            Role::Checkpoint | Role::SubagentCheckpoint => EventKind::UserPromptSubmit,
        }
    }
}

impl Agent {
    /// Whether its hooks can do this.
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// Its event called `name`.
    pub fn trigger(&self, name: &str) -> Option<&'static Trigger> {
        self.triggers.iter().find(|trigger| trigger.name == name)
    }

    /// Its event that plays `role`.
    pub fn trigger_for(&self, role: Role) -> Option<&'static Trigger> {
        self.triggers.iter().find(|trigger| trigger.role == role)
    }

    /// The folder of the user's settings.
    pub fn folder(&self, env: &Environment) -> PathBuf {
        let moved = |(variable, rest): (_, &str)| {
            env.folder(variable).map(|folder| folder.join(rest).components().collect())
        };
        self.folder.moved_by.and_then(moved).unwrap_or_else(|| env.home.join(self.folder.usual))
    }

    /// The file that hookgate is registered in.
    pub fn file(&self, env: &Environment) -> PathBuf {
        self.folder(env).join(self.file)
    }

    /// Whether hookgate can end a turn between a tool and the next request to the model.
    pub fn has_checkpoint(&self) -> bool {
        self.trigger_for(Role::Checkpoint).is_some()
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
