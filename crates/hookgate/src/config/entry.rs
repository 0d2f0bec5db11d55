//! One command hook, as it was declared.

use std::borrow::Cow;
use std::fmt;
use std::ops::Not;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::Duration;

use hookgate_core::format::{ai4j, claude, gajae};
use hookgate_core::text::{did_you_mean, inert};
use hookgate_platform::process::POSIX_SHELL;
use serde::{Deserialize, Serialize};

use crate::{EventKind, Matcher, OnFailure, Source};

/// One command hook. Trust records store this parsed form, so changing a config's comments or
/// layout needs no new approval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its format: [`Source::Claude`] or [`Source::Ai4j`].
    pub source: Source,
    /// Its event.
    pub event: EventKind,
    /// Whether it was listed under `PostToolUseFailure`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub after_failure: bool,
    /// Its `matcher` or `match`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub matcher: String,
    /// A shell line, or with `args` a program.
    pub command: String,
    /// The arguments of a program that is started without a shell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    /// The shell that runs `command`, if that is not the system's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell: Option<Shell>,
    /// Its time limit in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    /// What its failure does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
    /// Whether it runs in the background (`async`), where it cannot affect the verdict.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub background: bool,
    /// The rule that a call has to match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#if: Option<String>,
    /// Whether it was approved with an `if` whose text was not recorded, as in hookgate 0.1. It then
    /// runs as it did: for every call, and without the power to approve one.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub conditional: bool,
    /// The folder of the plugin that it belongs to. A workspace's is relative to its root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<PathBuf>,
}

/// A shell that a hook can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    /// Bash.
    Bash,
    /// PowerShell.
    Powershell,
}

impl Entry {
    pub(super) fn new(source: Source, event: EventKind, command: String) -> Self {
        Self {
            source,
            event,
            after_failure: false,
            matcher: String::new(),
            command,
            args: None,
            shell: None,
            timeout: None,
            on_failure: None,
            background: false,
            r#if: None,
            conditional: false,
            plugin: None,
        }
    }

    /// The shell line that is equivalent to running this hook in `dir`.
    pub fn line(&self, dir: &Path) -> Cow<'_, str> {
        let Some(args) = &self.args else {
            let command = self.with_plugin_root(&self.command, dir);
            let start = match self.shell {
                None => return command,
                Some(Shell::Bash) => "bash -c",
                Some(Shell::Powershell) if POSIX_SHELL => "pwsh -NoProfile -Command",
                Some(Shell::Powershell) => "powershell -NoProfile -Command",
            };
            return format!("{start} {}", hookgate_shell::quote(&command)).into();
        };
        let word = |word: &String| {
            let (word, dir) = (self.with_plugin_root(word, dir), dir.to_string_lossy());
            let word =
                word.replace("${CLAUDE_PROJECT_DIR}", &dir).replace("$CLAUDE_PROJECT_DIR", &dir);
            hookgate_shell::quote(&word).into_owned()
        };
        [&self.command].into_iter().chain(args).map(word).collect::<Vec<_>>().join(" ").into()
    }

    /// Replaces `$CLAUDE_PLUGIN_ROOT` in `text` with the plugin's folder, as Claude Code does even
    /// inside single quotes. A path with characters that a shell could interpret is not pasted into
    /// a shell line; a variable stands for it there.
    fn with_plugin_root<'a>(&self, text: &'a str, dir: &Path) -> Cow<'a, str> {
        let Some(folder) = &self.plugin else { return text.into() };
        let mut root = dir.join(folder).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let is_plain = root.chars().all(|c| c.is_alphanumeric() || " /._-+@:".contains(c));
        if !is_plain && self.args.is_none() {
            // Spell out the relative part, so that the trust check sees which workspace files run.
            let Some(folder) = folder.to_str().filter(|_| folder.is_relative()) else {
                return text.into();
            };
            root = format!("${{CLAUDE_PROJECT_DIR}}/{folder}");
        }
        text.replace("${CLAUDE_PLUGIN_ROOT}", &root).replace("$CLAUDE_PLUGIN_ROOT", &root).into()
    }

    /// The name of the plugin that it belongs to.
    pub(crate) fn plugin_name(&self) -> Option<&str> {
        self.plugin.as_ref()?.file_name()?.to_str()
    }

    pub(crate) fn time_limit(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.timeout?).ok().filter(|limit| !limit.is_zero())
    }

    pub(crate) fn to_matcher(&self) -> Matcher {
        let matcher = matcher(self.source, &self.matcher);
        match (self.source, self.event) {
            (Source::Claude, EventKind::PostToolUse) => matcher.only_if_failed(self.after_failure),
            _ => matcher,
        }
    }

    /// What is wrong with its values, if anything is.
    pub fn fault(&self) -> Option<String> {
        Some(format!("in a `{}` hook, {}", self.event_name(), self.faulty_value()?))
    }

    /// Its event, as its format calls it.
    fn event_name(&self) -> &'static str {
        let name = self.event.row().name_in(self.source).unwrap_or_default();
        if self.after_failure { claude::FAILURE_EVENT } else { name }
    }

    fn faulty_value(&self) -> Option<String> {
        if let Some(fault) = self.to_matcher().fault() {
            let text = &self.matcher;
            return Some(format!(
                "`{text}` never matches, as it is no regular expression: {fault}"
            ));
        }
        if self.timeout.is_some() && self.time_limit().is_none() {
            return Some(
                "`timeout` must be a positive number of seconds; the default applies".into(),
            );
        }
        if !self.event.has_tool() || self.matcher.is_empty() {
            return None;
        }
        let own = if self.source == Source::Ai4j { &ai4j::VOCABULARY } else { &claude::VOCABULARY };
        if self.source == Source::Ai4j && self.matcher.contains(['|', '*']) && self.matcher != "*" {
            return Some(format!("`match` is one exact name, so `{}` never matches", self.matcher));
        }
        let matcher = self.to_matcher();
        // `Bash(git *)` is Claude Code's permission syntax. As a matcher it is a valid regular
        // expression that never matches.
        if let Some((tool, _)) = self.matcher.split_once('(')
            && own.find(tool).is_some()
            && !matcher.matches(tool)
            && self.matcher.contains([' ', ':', '/'])
        {
            let text = &self.matcher;
            return Some(format!(
                "`{text}` never matches, as only a tool's name is tested; use `{tool}`"
            ));
        }
        let mut strangers = matcher.names().filter(|name| own.find(name).is_none());
        strangers.find_map(|name| {
            let elsewhere = [&claude::VOCABULARY, &ai4j::VOCABULARY, &gajae::VOCABULARY];
            let synonym = elsewhere.iter().find_map(|other| own.spell(other.find(name)?.tool));
            let similar =
                own.tools.iter().map(|row| row.name).filter(|it| it.len().abs_diff(name.len()) < 2);
            let meant = synonym.map(|row| row.name).or_else(|| did_you_mean(name, similar))?;
            // Do not warn about `Bash|bash`, which lists two agents' names for the tool on purpose.
            (!matcher.matches(meant))
                .then(|| format!("this format has no tool `{name}`; did you mean `{meant}`?"))
        })
    }
}

/// What `text` matches in the format of `source`.
pub(super) fn matcher(source: Source, text: &str) -> Matcher {
    match source {
        Source::Ai4j => Matcher::name(&ai4j::VOCABULARY, text),
        _ => Matcher::pattern(&claude::VOCABULARY, text),
    }
}

/// Shows the whole entry on one line, with control characters escaped.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.event_name())?;
        if !self.matcher.is_empty() {
            write!(f, " [{}]", inert(&self.matcher))?;
        }
        let policy = self.on_failure.map(|policy| match policy {
            OnFailure::Block => "onFailure block".into(),
            OnFailure::Allow => "onFailure allow".into(),
        });
        let options = [
            self.timeout.map(|seconds| format!("timeout {seconds} s")),
            policy,
            self.plugin_name().map(|name| format!("plugin {}", inert(name))),
            self.shell.map(|shell| format!("shell {shell:?}").to_lowercase()),
            self.background.then(|| "async".into()),
            self.r#if.as_ref().map(|rule| format!("if {}", inert(rule))),
            self.conditional.then(|| "if".into()),
        ];
        options.iter().flatten().try_for_each(|option| write!(f, " ({option})"))?;
        write!(f, ": {}", inert(&self.command))?;
        self.args
            .iter()
            .flatten()
            .try_for_each(|arg| write!(f, " {}", inert(&hookgate_shell::quote(arg))))
    }
}
