//! `tests.json`: the table of cases, and what it means for one to pass.
//!
//! The comments on these types are what an editor shows from the schema. An unknown key is an
//! error, since a case with a misspelled expectation would otherwise always pass.

use std::path::Path;

use anyhow::{Context, Result};
use hookgate::Said;
use hookgate::internal::At;
use hookgate::internal::store::Format;
use hookgate_platform::fs::read_text;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::commands::r#try::{Answered, Report};
use crate::sample::Sample;

/// The cases that `hookgate test` runs.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "tests.json")]
struct File {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of this format, which is 1.
    #[serde(rename = "format")]
    #[schemars(with = "Option<u32>")]
    _format: Option<Format>,
    /// The cases. Each runs in a session of its own.
    cases: Vec<Case>,
}

/// An event, and what the hooks should make of it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// What the case shows.
    pub name: String,
    /// The event. Its keys are the options of `hookgate try`.
    pub given: Sample,
    /// What should come of it.
    pub expect: Expect,
}

/// What should come of an event. A text has to be contained in what it is about.
#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// The verdict.
    verdict: Option<Said>,
    /// Whether the agent's permission prompt is skipped.
    approved: Option<bool>,
    /// A part of the reason for a block or an ask.
    reason: Option<String>,
    /// The name of a hook or a rule that blocks, asks, modifies or approves.
    hook: Option<String>,
    /// A part of the output, the prompt, or the shell line or other arguments, after the hooks.
    output: Option<String>,
    /// A text that must not be in that.
    without: Option<String>,
    /// A part of what the model is told besides.
    context: Option<String>,
    /// That a hook fails. Without this, a case in which one does fails too, whatever the verdict.
    failure: bool,
}

pub fn schema() -> serde_json::Value {
    let settings = schemars::generate::SchemaSettings::draft07();
    settings.into_generator().into_root_schema_for::<File>().to_value()
}

pub fn load(path: &Path) -> Result<Vec<Case>> {
    let text = read_text(path).at(path)?;
    let text = text.with_context(|| format!("there is no file {}", path.display()))?;
    Ok(hookgate::internal::config::from_jsonc::<File>(path, &text)?.cases)
}

impl Expect {
    /// How `report` differs from what is expected. `subject` is the event's text before the hooks.
    pub fn differences(&self, report: &Report, subject: &str) -> Vec<String> {
        let mut found = Vec::new();
        match (report.hooks.iter().find(|hook| hook.has_failed()), self.failure) {
            (Some(hook), false) => return vec![format!("the hook `{}` failed", hook.name)],
            (None, true) => found.push("expected a hook to fail".into()),
            _ => {}
        }
        if *self == Self::default() {
            found.push("the case expects nothing; give it a `verdict`".into());
        }
        if let Some(verdict) = self.verdict.filter(|&verdict| verdict != report.verdict) {
            found.push(format!("expected the verdict {verdict}, got {}", report.verdict));
        }
        if let Some(approved) = self.approved.filter(|&approved| approved != report.approved) {
            found.push(format!("expected `approved` to be {approved}, got {}", report.approved));
        }
        let reason = report.reason.as_deref().unwrap_or_default();
        let subject = if report.verdict == Said::Block { "" } else { subject };
        let output = report.replacement_text.as_deref().unwrap_or(subject);
        for (what, part, text, is_wanted) in [
            ("reason", &self.reason, reason, true),
            ("output", &self.output, output, true),
            ("output", &self.without, output, false),
            ("context", &self.context, &report.context.join("\n"), true),
        ] {
            if let Some(part) = part.as_ref().filter(|&part| text.contains(part) != is_wanted) {
                let with = if is_wanted { "with" } else { "without" };
                let text = hookgate::internal::text::shorten(text, 400);
                found.push(format!("expected the {what} {with} {part:?}, got {text:?}"));
            }
        }
        let decides = |hook: &&Answered| hook.verdict != Said::Allow || hook.approved;
        let objects = |name| report.hooks.iter().filter(decides).any(|hook| hook.name == name);
        if let Some(name) = self.hook.as_deref().filter(|&name| !objects(name)) {
            found.push(format!("expected the hook `{name}` to block, ask, modify or approve"));
        }
        found
    }
}
