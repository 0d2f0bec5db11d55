//! The audit log's record of an event. Optional fields are left out of the JSON when empty.

use std::borrow::Cow;
use std::env;
use std::ops::Not;
use std::time::SystemTime;

use hookgate_core::text::shorten;
use hookgate_platform::posix;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use crate::store::Format;
use crate::trust::{State, Workspace};
use crate::{Context, EventKind, EventRef, Plan, Said, Source, Step, Verdict, Waiver};

/// The most bytes that are kept of a name or an id.
const NAME: usize = 256;
/// The most bytes that are kept of a path.
const PATH: usize = 4096;

/// One event, and what the hooks said to it. To skip parsing the `input` field, use
/// [`serde::de::IgnoredAny`] as `Input`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record<'a, Input = Value> {
    /// The version of this format.
    pub format: Format,
    /// Ten random hexadecimal digits.
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    /// When the verdict was reached.
    #[serde(with = "rfc3339")]
    pub time: SystemTime,
    /// The name of the user that hookgate ran as, or their number if the environment has no name.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub user: Cow<'a, str>,
    /// The machine's name.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub host: Cow<'a, str>,
    /// The agent's name.
    #[serde(borrow)]
    pub agent: Cow<'a, str>,
    /// The agent's id for its session.
    #[serde(borrow)]
    pub session: Cow<'a, str>,
    /// The agent's project folder.
    #[serde(borrow)]
    pub workspace: Cow<'a, str>,
    /// The tools' working folder, if it differs from `workspace`.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub cwd: Cow<'a, str>,
    /// The worst trust state among the workspaces, if one was untrusted, changed or damaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trust: Option<State>,
    /// The event.
    pub event: EventKind,
    /// The agent's name for the tool.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub tool: Cow<'a, str>,
    /// The agent's id for the call, which is the same before and after the tool.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub call: Cow<'a, str>,
    /// Whether the tool failed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub failed: bool,
    /// A shell line's exit code, where the agent tells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    /// The name of the tool's [`Vocabulary`](crate::Vocabulary), if that is not the agent's name.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub vocabulary: Cow<'a, str>,
    /// The tool's arguments, `{prompt}` or `{cause}`. A tool's output is never kept.
    pub input: Input,
    /// Whether a part of the input is missing.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub cut: bool,
    /// Whether a secret in the input was replaced.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub redacted: bool,
    /// The chain's verdict, as the agent could carry it out.
    pub verdict: Said,
    /// Whether the agent was told to skip its permission prompt.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub approved: bool,
    /// Whether output reached the model although a hook had withheld or rewritten it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unenforced: bool,
    /// Why it blocked or asked, or why the output got through.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub reason: Cow<'a, str>,
    /// What `hookgate allow` grants, if the user may overrule this block or answer this ask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
    /// Whether the user had let this call through with `hookgate allow`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub waived: bool,
    /// The hooks that ran, in order.
    #[serde(borrow)]
    pub hooks: Vec<HookRecord<'a>>,
}

/// What one hook said to an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HookRecord<'a> {
    /// The hook's name.
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    /// The verdict that resulted from its answer or its failure.
    pub verdict: Said,
    /// Whether it said that the call may skip the permission prompt.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub approved: bool,
    /// How long it took, in milliseconds.
    pub ms: f64,
    /// The id of the rule that decided.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub rule: Cow<'a, str>,
    /// Why it failed, or why its answer was dropped.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub error: Cow<'a, str>,
    /// The end of its standard error.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub stderr: Cow<'a, str>,
}

impl<'a, Input: Deserialize<'a>> Record<'a, Input> {
    /// The record in a line of the log, unless that is damaged or from a newer hookgate.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_str(str::from_utf8(line).ok()?).ok()
    }
}

impl<'a> Record<'a> {
    pub(crate) fn new(
        id: &'a str,
        cx: &'a Context,
        plan: &Plan,
        event: EventRef<'a>,
        verdict: &'a Verdict,
    ) -> Self {
        let mut excerpt = Excerpt::new(plan, cx, event.call());
        let input = match event {
            _ if let Some(call) = event.call() => excerpt.of_object(&call.input),
            EventRef::UserPromptSubmit(it) => json!({ "prompt": excerpt.of_prompt(&it.text) }),
            EventRef::Lifecycle(it) => json!({ "cause": shorten(it.cause(), NAME) }),
            _ => json!({}),
        };
        let call = event.call();
        let result = match event {
            EventRef::PostToolUse(_, result) => Some(result),
            _ => None,
        };
        let vocabulary = call.map(|call| call.vocabulary.name).filter(|&name| name != cx.agent);
        let trust = plan.workspaces.iter().map(Workspace::state).max();
        Self {
            trust: trust.filter(|&state| state > State::Trusted),
            tool: call.map(|call| shorten(&call.name, NAME)).unwrap_or_default(),
            call: call.map(|call| shorten(&call.id, NAME)).unwrap_or_default(),
            failed: result.is_some_and(|result| result.is_error),
            exit_code: result.and_then(|result| result.exit_code),
            vocabulary: vocabulary.unwrap_or_default().into(),
            input,
            cut: excerpt.cut,
            redacted: excerpt.redacted,
            ..Self::of_verdict(id, cx, event.kind(), verdict, &excerpt)
        }
    }

    /// A record with no tool or input, for an event that was refused before hooks saw it.
    pub(crate) fn bare(
        id: &'a str,
        cx: &'a Context,
        event: EventKind,
        verdict: &'a Verdict,
    ) -> Self {
        Self::of_verdict(id, cx, event, verdict, &Excerpt::default())
    }

    fn of_verdict(
        id: &'a str,
        cx: &'a Context,
        event: EventKind,
        verdict: &'a Verdict,
        excerpt: &Excerpt,
    ) -> Self {
        let cwd =
            (cx.cwd != cx.project).then(|| shorten(&cx.cwd.to_string_lossy(), PATH).into_owned());
        let reason = verdict.ruling.reason().or(verdict.unenforced.as_deref());
        Self {
            format: Format,
            id: id.into(),
            time: SystemTime::now(),
            user: user().into(),
            host: posix::hostname().into(),
            agent: shorten(&cx.agent, NAME),
            session: shorten(&cx.session, NAME),
            workspace: cx.project.to_string_lossy(),
            cwd: cwd.unwrap_or_default().into(),
            trust: None,
            event,
            tool: "".into(),
            call: "".into(),
            failed: false,
            exit_code: None,
            vocabulary: "".into(),
            input: json!({}),
            cut: true,
            redacted: false,
            verdict: verdict.said(),
            approved: verdict.is_approved(),
            unenforced: verdict.unenforced.is_some(),
            reason: excerpt.start(reason.unwrap_or_default()),
            waiver: None,
            waived: false,
            hooks: verdict.trace.iter().map(|step| HookRecord::new(step, excerpt)).collect(),
        }
    }
}

pub(super) fn user() -> String {
    let name = ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|name| env::var(name).ok());
    let number = || posix::user_ids().map(|[user, _]| user.to_string());
    name.map(|name| shorten(&name, NAME).into()).or_else(number).unwrap_or_default()
}

impl<'a> HookRecord<'a> {
    /// Whether the hook failed. A modify that was dropped also sets `error`, but is not a failure.
    pub fn has_failed(&self) -> bool {
        !self.error.is_empty() && self.verdict != Said::Modify
    }

    fn new(step: &'a Step, excerpt: &Excerpt) -> Self {
        Self {
            name: match step.source {
                // These names can hold a secret: a hook without a script is named after its
                // command, and a rule after its text.
                Source::Claude | Source::Ai4j | Source::Rule => excerpt.name(&step.hook),
                _ => shorten(&step.hook, NAME),
            },
            verdict: step.said,
            approved: step.approved,
            ms: step.ms(),
            rule: shorten(step.rule.as_deref().unwrap_or_default(), NAME),
            error: excerpt.start(step.error.as_deref().unwrap_or_default()),
            stderr: excerpt.end(&step.stderr),
        }
    }
}

/// Serializes times as RFC 3339 in UTC, which needs no time-zone database.
pub(super) mod rfc3339 {
    use std::time::{SystemTime, UNIX_EPOCH};

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &SystemTime, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&humantime::format_rfc3339_millis(UNIX_EPOCH.max(*time)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<SystemTime, D::Error> {
        humantime::parse_rfc3339(<&str>::deserialize(from)?).map_err(D::Error::custom)
    }
}
