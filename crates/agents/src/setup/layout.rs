//! hookgate's entries in an agent's settings.

use std::path::Path;

use hookgate::Error;
use hookgate_core::EventKind;
use hookgate_platform::line::{Dialect, Otherwise};
use serde_json::{Value, json};

use super::document::{Document, Placed};
use super::versions::{Target, Versions};
use super::{MANAGED_FLAG, Setup};
use crate::{Agent, Role, Trigger};

/// How an agent learns of hookgate.
pub(crate) enum Registration {
    /// From entries under `hooks` in a JSON file.
    Settings(Layout),
    /// By loading a JavaScript plugin. This is the part of its source that is specific to the
    /// agent.
    Plugin(&'static str),
}

/// Whether the agent has approved a hook, given the agent's settings as JSON and the hook's file.
pub(crate) type Approves = fn(&Value, &Path, &Placed) -> bool;

/// Something in a file that is not plain JSON.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leniency {
    ByteOrderMark,
    Comments,
    TrailingCommas,
}

impl Leniency {
    pub const ALL: [(Self, &str); 3] = [
        (Self::ByteOrderMark, "byte-order mark"),
        (Self::Comments, "comments"),
        (Self::TrailingCommas, "trailing commas"),
    ];
}

/// The shape of an agent's `hooks`.
pub(crate) struct Layout {
    /// Builds the entry that makes the agent run a command line on a trigger.
    pub hook: fn(&Trigger, String) -> Value,
    /// Whether hooks stand in groups, as under Claude Code. If not, the file has a `version`.
    pub grouped: bool,
    /// The extensions of JSON that the agent accepts. With any other, it does not read the file.
    pub tolerates: &'static [Leniency],
    /// The events that the agent blocks on exit code 2, showing the reason, even if part of a reply
    /// was already printed. For other events, the registered command prints a blocking reply if the
    /// binary fails.
    pub exit_blocks: &'static [EventKind],
    /// Pairs of an event and the matcher to register it with, so that the agent does not start
    /// hookgate when there is nothing to do.
    pub matchers: &'static [(&'static str, &'static str)],
    /// For an agent whose older versions need other entries.
    pub versions: Option<&'static Versions>,
    /// For an agent that runs a hook only once the user has approved it, at its place in the list.
    pub approves: Option<Approves>,
    /// The file of a project's own hooks, for an agent whose hooks can be imported as they are.
    pub importable: Option<&'static str>,
}

impl Registration {
    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Settings(layout) => Some(layout),
            Self::Plugin(_) => None,
        }
    }
}

impl Agent {
    /// The events that `setup` registers, each name once.
    pub fn registered_triggers(&self) -> impl Iterator<Item = &'static Trigger> {
        let is_first = |trigger: &&Trigger| self.trigger(trigger.name) == Some(trigger);
        self.triggers.iter().filter(is_first).filter(|it| !matches!(it.role, Role::Unregistered(_)))
    }
}

impl Setup<'_> {
    /// The shell command that the agent runs for `trigger`. It has a fallback that answers if the
    /// binary is missing or killed. The agent starts a shell anyway, so that costs only one fork.
    pub(super) fn line(self, trigger: &Trigger) -> String {
        let reason = self.internal_error_message();
        let reply;
        let exit_blocks = self.agent.registration.layout().map_or(&[][..], |it| it.exit_blocks);
        let otherwise = match trigger.kind() {
            // Keep the exit code: hookgate fails here on purpose, to show why it ended a turn.
            EventKind::SessionShutdown if self.agent.has_checkpoint() => Otherwise::Fail,
            kind if !kind.fails_closed() => Otherwise::Succeed,
            kind if exit_blocks.contains(&kind) => Otherwise::Complain(&reason),
            _ => {
                reply = self.agent.refuse(Some(trigger), &reason).reply_text();
                Otherwise::Print(reply.trim_end())
            }
        };
        Dialect::NATIVE.line(self.binary, &self.arguments(trigger).join(" "), otherwise)
    }

    pub(super) fn arguments(self, trigger: &Trigger) -> Vec<&'static str> {
        let words = ["hook", self.agent.name, trigger.name].into_iter();
        words.chain(self.is_managed.then_some(MANAGED_FLAG)).collect()
    }

    fn entry(self, layout: &Layout, trigger: &Trigger, target: Target) -> Value {
        if !target.skips_shell(trigger) {
            return (layout.hook)(trigger, self.line(trigger));
        }
        let mut entry = (layout.hook)(trigger, self.binary.into());
        entry["args"] = self.arguments(trigger).into();
        entry
    }

    /// Registers hookgate in `document`. Correct entries are left alone, wrong ones are replaced in
    /// place, missing ones are appended, and duplicate or unwanted ones are removed.
    pub(super) fn put_in(
        self,
        layout: &Layout,
        document: &Document,
        target: Target,
    ) -> Result<(), Error> {
        if !layout.grouped {
            document.set_default("version", &json!(1));
        }
        self.forced().try_for_each(|(path, value)| document.set(&path, value))?;
        let triggers = || self.agent.registered_triggers().filter(|it| target.knows(it));
        let matcher = |event: &str| layout.matchers.iter().find(|it| it.0 == event).map(|it| it.1);
        let is_wanted = |hook: &Placed| {
            triggers().any(|it| it.name == hook.event)
                && hook.matcher() == matcher(&hook.event).unwrap_or_default()
        };
        self.take_out(layout, document, |hook| !is_wanted(hook));
        for trigger in triggers() {
            let wanted = self.entry(layout, trigger, target);
            let mut ours = self.ours(document).into_iter().filter(|it| it.event == trigger.name);
            match ours.next() {
                Some(hook) if hook.value == wanted => {}
                Some(hook) => hook.replace(&wanted),
                None if layout.grouped => {
                    let group = json!({ "matcher": matcher(trigger.name), "hooks": [wanted] });
                    document.append(trigger.name, &hook(group))?;
                }
                None => document.append(trigger.name, &wanted)?,
            }
            ours.rev().for_each(|twin| twin.remove(layout.approves.is_some()));
        }
        Ok(())
    }

    pub(super) fn take_out(
        self,
        layout: &Layout,
        document: &Document,
        pick: impl Fn(&Placed) -> bool,
    ) {
        let picked = self.ours(document).into_iter().rev().filter(pick);
        picked.for_each(|hook| hook.remove(layout.approves.is_some()));
    }

    pub(super) fn ours(self, document: &Document) -> Vec<Placed> {
        let mut hooks = document.hooks();
        hooks.retain(|hook| self.binary_of(hook).is_some());
        hooks
    }
}

/// A hook entry: `fields` without those that are null.
pub(crate) fn hook(mut fields: Value) -> Value {
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    fields
}

/// The `shell` that a hook has to name for its line, where it is not the usual one.
pub(crate) fn shell() -> Option<&'static str> {
    (Dialect::NATIVE == Dialect::PowerShell).then_some("powershell")
}
