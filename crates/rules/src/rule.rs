//! One entry of `deny`, `ask` or `allow`, as it was written.
//!
//! The comments on the fields are what an editor shows from the schema.

use std::collections::BTreeMap;
use std::fmt;

use hookgate_core::json::Object;
use hookgate_core::text::inert;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, Serialize, de};

/// A rule such as `Bash(git push *)` or `Edit(*.lock)`, alone or in an object with more keys.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Rule(Written);

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Written {
    Text(String),
    Object(Box<Details>),
}

/// A rule with a name, a reason or conditions. In a condition, `*` stands for any text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, inline)]
pub(crate) struct Details {
    /// The rule, such as `Bash(git push *)`.
    rule: String,
    /// What messages, the log and `hookgate disable` call it. Its text by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// What the model or the user is told when it denies or asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Only for this git branch: the one that a `git push` updates, else the current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Only if the command's environment has these values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Only if its arguments or its standard input are like this, in any letter case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

impl Details {
    pub const KEYS: [&str; 6] = ["rule", "name", "reason", "branch", "env", "input"];

    pub fn has_conditions(&self) -> bool {
        self.branch.is_some() || !self.env.is_empty() || self.input.is_some()
    }
}

impl Rule {
    /// The rule in Claude Code's syntax.
    pub fn text(&self) -> &str {
        match &self.0 {
            Written::Text(text) => text,
            Written::Object(details) => &details.rule,
        }
    }

    /// Its `name`, or else its text.
    pub fn name(&self) -> &str {
        let name = self.details().and_then(|details| details.name.as_deref());
        name.filter(|name| !name.trim().is_empty()).unwrap_or(self.text())
    }

    /// Its text, followed by its conditions.
    pub fn described(&self) -> String {
        let Some(Details { branch, env, input, .. }) = self.details() else {
            return self.text().into();
        };
        let conditions = (branch.iter().map(|branch| format!(", branch {branch}")))
            .chain(env.iter().map(|(name, value)| format!(", env {name}={value}")))
            .chain(input.iter().map(|input| format!(", input {input}")));
        conditions.fold(self.text().into(), |all, condition| all + &condition)
    }

    pub(crate) fn details(&self) -> Option<&Details> {
        match &self.0 {
            Written::Text(_) => None,
            Written::Object(details) => Some(details),
        }
    }
}

impl From<&str> for Rule {
    fn from(text: &str) -> Self {
        Self(Written::Text(text.into()))
    }
}

/// All of the rule on one line, with control characters escaped.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Written::Text(text) => inert(text).fmt(f),
            Written::Object(details) => inert(&serde_json::json!(details).to_string()).fmt(f),
        }
    }
}

// An untagged enum would answer every mistake with "did not match any variant".
impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RuleVisitor)
    }
}

struct RuleVisitor;

impl<'de> de::Visitor<'de> for RuleVisitor {
    type Value = Rule;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a rule such as \"Bash(git push *)\", or an object with the key `rule`")
    }

    fn visit_str<E>(self, text: &str) -> Result<Rule, E> {
        Ok(text.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Rule, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(map)).map(Written::Object).map(Rule)
    }
}
