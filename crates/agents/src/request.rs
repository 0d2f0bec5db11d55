//! From what an agent sent to the event that hooks see.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use hookgate_core::EventKind::{PreCompact, SessionShutdown};
use hookgate_core::json::{self, Object};
use hookgate_core::{Context, Event, EventKind};

use crate::agent::Project;
use crate::payload::{OUTPUT_IS_UNSEEN, Payload, sniff};
use crate::{ALL, Ability, Agent, Environment, Pending, Role, Trigger, mcp};

/// The keys under which payloads name their event.
const EVENT_KEYS: [&str; 3] = ["hook_event_name", "hookName", "type"];

/// How much sooner than the agent the chain gives up, so that hookgate answers first.
const MARGIN: Duration = Duration::from_secs(5);

/// One call of hookgate by an agent.
#[derive(Debug)]
pub struct Request {
    /// Who sent it, which may be another agent than the one whose registration it came through.
    pub agent: &'static Agent,
    /// The agent's own event.
    pub trigger: &'static Trigger,
    /// Where and for whom it happened.
    pub cx: Context,
    /// What hooks see. `None` if the trigger is not passed to hooks, as with a checkpoint.
    pub event: Option<Event>,
}

impl Request {
    /// What earlier events of this session have left for later ones, under `env`'s home folder.
    pub fn pending(&self, env: &Environment) -> Pending {
        Pending::new(self.agent, &self.cx.session, self.subagent(), env)
    }

    /// The id of the subagent that sent it. Empty for the main agent.
    pub(crate) fn subagent(&self) -> &str {
        json::text(&self.cx.extra, "agent_id").unwrap_or_default()
    }
}

/// A payload that cannot be decoded.
#[derive(Debug, thiserror::Error)]
#[error("could not read what {agent} sent: {cause}")]
pub struct Unreadable {
    /// The agent's name in a sentence.
    pub agent: &'static str,
    /// What is wrong with the payload.
    pub cause: String,
}

impl Agent {
    /// Reads a payload. `name` is the agent's name for the event, where the payload has none.
    ///
    /// Gives `None` for an event that hookgate has no use for, or that it also gets another way.
    pub fn decode(
        &'static self,
        name: Option<&str>,
        stdin: &[u8],
        env: &Environment,
    ) -> Result<Option<Request>, Unreadable> {
        let unreadable = |cause| Unreadable { agent: self.title, cause };
        let fields: Object = json::parse(stdin)
            .map_err(|error| unreadable(format!("it is not a whole JSON object ({error})")))?;
        let own_name = event_name(&fields);
        let Some(called) = name.or(own_name) else {
            let cause = format!("it names no event; run `hookgate hook {} EVENT`", self.name);
            return Err(unreadable(cause));
        };
        let trigger = match self.trigger(called) {
            None if own_name != Some(called) => {
                return Err(unreadable(format!("{} has no event `{called}`", self.title)));
            }
            trigger => trigger,
        };
        let is_sender = |other: &&Agent| {
            *other != self && other.claims.is_some_and(|claims| claims(&fields, env))
        };
        let (agent, trigger) = match ALL.into_iter().find(is_sender) {
            Some(sender) if sender.is_registered(env) => return Ok(None),
            Some(sender) => {
                let same_role = trigger.and_then(|trigger| sender.trigger_for(trigger.role));
                (sender, own_name.and_then(|name| sender.trigger(name)).or(same_role))
            }
            None => (self, trigger),
        };
        trigger
            .map(|trigger| agent.read(trigger, Payload(fields), env))
            .transpose()
            .map_err(unreadable)
    }

    /// A context that has only this agent's name, and says what it cannot do.
    pub fn context(&self) -> Context {
        Context {
            agent: self.name.into(),
            cannot_ask: !self.can(Ability::Ask),
            cannot_replace_output: !self.can(Ability::ReplaceOutput),
            ..Context::default()
        }
    }

    /// The event that a payload was meant for, even if it is cut short.
    pub fn intended(&self, name: Option<&str>, stdin: &[u8]) -> Option<&'static Trigger> {
        match name {
            Some(name) => self.trigger(name),
            None => EVENT_KEYS.iter().find_map(|key| self.trigger(&sniff(stdin, key)?)),
        }
    }

    fn read(
        &'static self,
        trigger: &'static Trigger,
        mut payload: Payload,
        env: &Environment,
    ) -> Result<Request, String> {
        let mut event = match trigger.role {
            Role::Checkpoint | Role::SubagentCheckpoint => None,
            _ => (self.decode)(trigger.kind(), &mut payload)?,
        };
        let cwd = payload.take_text("cwd").filter(|cwd| !cwd.is_empty());
        let cwd = cwd.map(|cwd| env.cwd.join(cwd));
        let project: PathBuf = match self.project {
            Project::Variable(name) => env.folder(name).or_else(|| cwd.clone()),
            Project::Process => None,
        }
        .unwrap_or_else(|| env.cwd.clone());
        let usual = self.context();
        let cx = Context {
            session: payload.take_text("session_id").unwrap_or_default(),
            cwd: cwd.unwrap_or_else(|| project.clone()),
            project,
            home: env.home.clone(),
            deadline: Some(Instant::now() + self.hook_timeout - MARGIN),
            cannot_replace_output: usual.cannot_replace_output
                || trigger.role == Role::SkillCommand
                || payload.take(OUTPUT_IS_UNSEEN) == true,
            cannot_deliver_notices: !self.shows_message(trigger)
                && !self.can(Ability::Context(trigger.kind())),
            extra: payload.0,
            ..usual
        };
        event.iter_mut().for_each(|event| self.name_mcp_tool(event, &cx, env));
        let mut request = Request { agent: self, trigger, cx, event };
        // After a tool, it depends on which kind that is, and on whether it has failed.
        if trigger.kind() == EventKind::PostToolUse {
            request.cx.cannot_replace_output = request.has_fixed_output();
        }
        Ok(request)
    }

    /// Gives the call of `event` the name `mcp__server__tool`, if it has this agent's name for an
    /// MCP tool.
    pub fn name_mcp_tool(&self, event: &mut Event, cx: &Context, env: &Environment) {
        if let Some(mcp_names) = self.mcp_names
            && let Event::PreToolUse(call)
            | Event::PermissionRequest(call)
            | Event::PostToolUse(call, _) = event
            && call.tool().is_none()
        {
            mcp::rename(call, mcp_names(&call.name, cx, env));
        }
    }

    pub(crate) fn shows_message(&self, trigger: &Trigger) -> bool {
        self.can(Ability::Message) && !matches!(trigger.kind(), PreCompact | SessionShutdown)
    }

    fn is_registered(&self, env: &Environment) -> bool {
        let text = hookgate_platform::fs::read_text(&self.file(env)).ok().flatten();
        text.is_some_and(|text| text.contains(&format!(" hook {} ", self.name)))
            || self.is_managed()
    }
}

fn event_name(fields: &Object) -> Option<&str> {
    let named = EVENT_KEYS.iter().find_map(|key| json::text(fields, key));
    named.or_else(|| fields.get("event")?["type"].as_str())
}
