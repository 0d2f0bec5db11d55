//! The `permissions` block of one `hooks.json`, and what is wrong with it.
//!
//! The comments on the fields are what an editor shows from the schema.

use std::fmt;

use hookgate_core::json::{Object, at_line_of};
use hookgate_core::text::suggestion;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Rule;
use crate::rule::Details;
use crate::syntax::{Pattern, Specifier, meant_tool};

/// The keys of Claude Code's block that are settings of Claude Code itself. They have no effect
/// here, and are accepted so that the block can be pasted as it is.
const CLAUDE_SETTINGS: [&str; 4] =
    ["defaultMode", "additionalDirectories", "disableBypassPermissionsMode", "disableAutoMode"];

/// Rules in the syntax of Claude Code's `permissions`, which hookgate applies under every agent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object such as {\"deny\": [\"Bash(git push *)\"]}")]
#[schemars(extend("propertyNames" = { "enum": Permissions::keys() }))]
pub struct Permissions {
    /// What is blocked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deny: Vec<Rule>,
    /// What the user has to confirm.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<Rule>,
    /// What may skip the agent's permission prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<Rule>,
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    unknown: Object,
}

/// The list that a rule is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It blocks.
    Deny,
    /// It has the user confirm.
    Ask,
    /// It skips the agent's permission prompt.
    Allow,
}

impl Permissions {
    /// Whether it has no rule.
    pub fn is_empty(&self) -> bool {
        self.rules().next().is_none()
    }

    /// Its rules, in the order in which they count.
    pub fn rules(&self) -> impl Iterator<Item = (Action, &Rule)> {
        let lists =
            [(Action::Deny, &self.deny), (Action::Ask, &self.ask), (Action::Allow, &self.allow)];
        lists.into_iter().flat_map(|(action, list)| list.iter().map(move |rule| (action, rule)))
    }

    /// Keeps the rules that `keeps` accepts.
    pub fn retain(&mut self, keeps: impl Fn(&Rule) -> bool) {
        for list in [&mut self.deny, &mut self.ask, &mut self.allow] {
            list.retain(&keeps);
        }
    }

    /// Drops the keys that mean nothing, and returns a message for each of them and for each rule
    /// that does not work as written. `source` is the text of the file, for the line numbers.
    pub fn check(&mut self, source: &str) -> Vec<String> {
        let mut faults = Vec::new();
        for key in std::mem::take(&mut self.unknown).keys() {
            if !CLAUDE_SETTINGS.contains(&key.as_str()) {
                let (at, hint) = (at_line_of(source, key), suggestion(key, Self::keys()));
                faults.push(format!("{at}in `permissions`, the key `{key}` is ignored{hint}"));
            }
        }
        for (action, rule) in self.rules() {
            if let Some(fault) = action.fault_of(rule) {
                let (at, text) = (at_line_of(source, rule.text()), rule.text());
                faults.push(format!("{at}the {action} rule `{text}` {fault}"));
            }
        }
        faults
    }

    fn keys() -> Vec<&'static str> {
        ["deny", "ask", "allow"].into_iter().chain(CLAUDE_SETTINGS).collect()
    }
}

impl Action {
    /// What goes wrong with `rule` in this list, as the end of a sentence about the rule.
    pub fn fault_of(self, rule: &Rule) -> Option<String> {
        let pattern = match (Pattern::parse(rule.text()), self) {
            (Ok(pattern), _) => pattern,
            (Err(invalid), Self::Allow) => return Some(format!("allows nothing, as {invalid}")),
            (Err(invalid), Self::Deny | Self::Ask) => {
                let tool =
                    invalid.tool.as_ref().map(|tool| format!("`{tool}` ")).unwrap_or_default();
                return Some(format!("blocks every {tool}call until it is fixed: {invalid}"));
            }
        };
        if let Some(key) = rule.details().and_then(|details| details.unknown.keys().next()) {
            let effect = if self == Self::Allow { "allows nothing with" } else { "ignores" };
            return Some(format!("{effect} the key `{key}`{}", suggestion(key, Details::KEYS)));
        }
        if self == Self::Allow && !pattern.can_allow() {
            return Some("allows nothing, as only `deny` and `ask` take such a pattern".into());
        }
        // A bare name may be that of any agent's tool, but these two were meant as something else.
        let is_doubtful = !matches!(pattern.specifier, Specifier::Any)
            || pattern.tool.to_lowercase().starts_with("mcp");
        (is_doubtful && meant_tool(pattern.tool).is_none())
            .then(|| format!("is about `{}`, a tool that hookgate does not know", pattern.tool))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Allow => "allow",
        })
    }
}
