//! `hooks.json`: Claude Code's `hooks` and `permissions` blocks, and the settings of the built-ins.
//!
//! The comments on these types are what an editor shows from the schema.

use hookgate_core::event::MatchedOn;
use hookgate_core::format::claude::FAILURE_EVENT;
use hookgate_core::settings::Builtins;
use hookgate_platform::process::POSIX_SHELL;
use hookgate_rules::{Filter, Permissions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::entry::Shell;
use super::events::{Events, Listed};
use super::{Config, Entry};
use crate::json::{Object, at_line_of};
use crate::{EventKind, OnFailure, Source};

/// Hooks and rules in Claude Code's format, which hookgate applies under every agent.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(expecting = "an object with the key `hooks`")]
#[schemars(title = "hooks.json", deny_unknown_fields)]
pub(super) struct File {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// What the file is for.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The hooks of each event.
    hooks: Option<Events<Group>>,
    /// What is denied, has to be confirmed, or may skip the agent's permission prompt.
    permissions: Option<Permissions>,
    /// The settings of the built-in hooks.
    builtins: Option<Builtins>,
    /// Blocks tool calls until each workspace's hooks are approved as they stand. It counts in the
    /// user's and the organisation's file.
    #[serde(rename = "requireTrust")]
    require_trust: Option<bool>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Object,
}

/// Hooks that share a matcher.
#[derive(Deserialize, JsonSchema)]
#[serde(expecting = "a group such as {\"matcher\": \"Bash\", \"hooks\": []}")]
#[schemars(deny_unknown_fields)]
struct Group {
    /// A tool's name, several with `|` between them, or a regular expression. Every tool by default.
    matcher: Option<String>,
    /// The hooks.
    hooks: Option<Vec<Command>>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Object,
}

/// A command that gets the event as JSON on its standard input.
#[derive(Deserialize, JsonSchema)]
#[serde(
    rename_all = "camelCase",
    expecting = "a hook such as {\"type\": \"command\", \"command\": \"./guard\"}"
)]
#[schemars(deny_unknown_fields)]
struct Command {
    /// Always `command`.
    #[schemars(extend("enum" = ["command"]))]
    r#type: Option<String>,
    /// A shell line, or with `args` a program. It runs in the workspace's root.
    command: Option<String>,
    /// The program's arguments. With them, no shell is used.
    args: Option<Vec<String>>,
    /// Seconds until the hook is killed: 600 by default, or 30 at the end of a session.
    timeout: Option<f64>,
    /// A rule such as `Bash(git push *)`. The hook runs only for calls that match it.
    r#if: Option<String>,
    /// Runs the hook in the background, where it has no say.
    r#async: Option<bool>,
    /// What a failure does. By default a broken hook blocks and a plain error exit does not.
    on_failure: Option<OnFailure>,
    /// The shell that runs `command`, in place of the system's own.
    shell: Option<Shell>,
    /// What to run on Windows in place of `command`.
    command_windows: Option<String>,
    /// What Claude Code shows while the hook runs. hookgate has no place to show it.
    #[serde(rename = "statusMessage")]
    _status_message: Option<String>,
    /// Has no effect, as in Claude Code's settings.
    #[serde(rename = "once")]
    _once: Option<bool>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Object,
}

impl Listed for Group {
    const SOURCE: Source = Source::Claude;
}

impl File {
    /// `source` is the file's text, for the line numbers in messages.
    pub fn into_config(self, source: &str) -> Config {
        let Events { items, mut faults } = self.hooks.unwrap_or_default();
        let mut permissions = self.permissions.unwrap_or_default();
        faults.extend(permissions.check(source));
        let builtins = self.builtins.unwrap_or_default();
        let requires_trust = self.require_trust.unwrap_or_default();
        let mut config =
            Config { entries: Vec::new(), builtins, permissions, requires_trust, faults };
        config.name_unknown(
            "",
            &self.unknown,
            &["hooks", "permissions", "builtins", "requireTrust"],
        );

        for (name, event, group) in items {
            if !group.unknown.is_empty() || group.hooks.is_none() {
                let place = format!("in a `{name}` group, ");
                config.name_unknown(&place, &group.unknown, &["matcher", "hooks"]);
                config
                    .faults
                    .extend(group.hooks.is_none().then(|| place + "the list `hooks` is missing"));
            }
            let takes_matcher = event.row().matched_on != MatchedOn::Nothing;
            let matcher = group.matcher.filter(|_| takes_matcher).unwrap_or_default();
            for hook in group.hooks.into_iter().flatten() {
                config.faults.extend(hook.fault_of_if(name, event, source));
                hook.add_to(&mut config, name, event, &matcher);
            }
        }
        config
    }
}

impl Command {
    const KEYS: [&str; 11] = [
        "type",
        "command",
        "args",
        "timeout",
        "if",
        "async",
        "onFailure",
        "shell",
        "commandWindows",
        "statusMessage",
        "once",
    ];

    fn fault_of_if(&self, name: &str, event: EventKind, source: &str) -> Option<String> {
        let rule = self.r#if.as_deref()?;
        let fault = match event.has_tool() {
            true => {
                format!("gets every call, as its `if` does not parse: {}", Filter::fault(rule)?)
            }
            false => "never runs, as it has an `if` and its event has no tool".into(),
        };
        Some(format!("{}a `{name}` hook {fault}", at_line_of(source, rule)))
    }

    fn add_to(self, config: &mut Config, name: &str, event: EventKind, matcher: &str) {
        if let Some(kind) = self.r#type.filter(|kind| kind != "command") {
            let fault =
                format!("a `{name}` hook of type `{kind}` is not run; only `command` hooks are");
            return config.faults.push(fault);
        }
        if !self.unknown.is_empty() {
            config.name_unknown(&format!("in a `{name}` hook, "), &self.unknown, &Self::KEYS);
        }
        let command = self.command_windows.filter(|_| !POSIX_SHELL).or(self.command);
        let Some(command) = command.filter(|command| !command.trim().is_empty()) else {
            return config.faults.push(format!("a `{name}` hook has no `command`"));
        };
        let entry = Entry {
            after_failure: name == FAILURE_EVENT,
            matcher: matcher.trim().into(),
            shell: self.shell.filter(|_| self.args.is_none()),
            args: self.args,
            timeout: self.timeout,
            on_failure: self.on_failure,
            background: self.r#async.unwrap_or_default(),
            r#if: self.r#if,
            ..Entry::new(Source::Claude, event, command)
        };
        if entry.r#if.is_none() || event.has_tool() {
            config.entries.push(entry);
        }
    }
}
