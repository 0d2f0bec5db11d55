//! An event that a person makes up. The options of `try` and the keys of a test case are this one
//! type, so whatever can be tried can be tested.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context as _, Result, bail, ensure};
use hookgate::internal::At;
use hookgate::internal::format::claude;
use hookgate::internal::json::Object;
use hookgate::{
    Context, Event, EventKind, Lifecycle, Moment, Prompt, Source, ToolCall, ToolResult,
};
use hookgate_agents::{ALL, Agent, Environment, Request, Role};
use serde::Deserialize;
use serde_json::Value;

/// An event to send through the hooks
#[derive(Default, clap::Args, Deserialize, schemars::JsonSchema)]
#[command(next_help_heading = "The event")]
#[serde(default, deny_unknown_fields)]
pub struct Sample {
    /// A shell line, which is never run
    #[arg(help_heading = None)]
    command: Option<String>,
    /// A read of this file
    #[arg(long, value_name = "PATH")]
    read: Option<String>,
    /// A write to this file, which is never made
    #[arg(long, value_name = "PATH")]
    write: Option<String>,
    /// The text of that write
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    content: Option<String>,
    /// A call of any other tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The arguments of that call
    #[arg(long, value_name = "JSON", value_parser = |json: &str| serde_json::from_str::<Object>(json))]
    input: Option<Object>,
    /// What the tool gave back, which makes it the event after the tool
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub output: Option<String>,
    /// With an output, that the tool failed
    #[arg(long)]
    failed: bool,
    /// With a call, that the agent is about to ask the user for permission
    #[arg(long)]
    permission: bool,
    /// A prompt of the user
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// An event that hooks observe, such as stop or session_start; with a payload that names no
    /// event, the agent's name for it
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Why that event happened, such as resume or manual
    #[arg(long, value_name = "WORD")]
    cause: Option<String>,
    /// A file with what an agent really sent, or - for standard input
    #[arg(long, value_name = "FILE")]
    payload: Option<PathBuf>,
    /// The agent that sends it, and whose limits apply to the verdict
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// An event from the log
    #[arg(skip)]
    #[serde(skip)]
    pub logged: Option<Event>,
}

/// A sample, ready to be sent.
pub struct Trial {
    pub cx: Context,
    pub event: Event,
    /// The event as an agent's request, if `agent` or `payload` was given.
    pub request: Option<Request>,
}

impl Sample {
    /// The event, as it would happen in `project`.
    pub fn trial(&self, project: &Path) -> Result<Trial> {
        self.check()?;
        let agent = self.agent.as_deref().map(agent_named).transpose()?;
        let mut request =
            self.payload.as_ref().map(|it| self.decode(agent, project, it)).transpose()?;
        let (sent, mut event) = match &mut request {
            Some(Request { cx, event, .. }) => {
                (cx.clone(), event.clone().context("that payload holds no event for hooks")?)
            }
            None => (agent.map(Agent::context).unwrap_or_default(), self.made_up(agent, project)?),
        };
        let cx = Context {
            // A fresh session id keeps hooks away from the state of real sessions and other trials.
            session: format!("try-{}", UNIX_EPOCH.elapsed()?.as_micros()),
            project: project.into(),
            cwd: Some(sent.cwd.clone()).filter(|cwd| cwd.starts_with(project)).unwrap_or_default(),
            ..sent
        };
        if let Some(agent) = agent.filter(|_| request.is_none()) {
            agent.name_mcp_tool(&mut event, &cx, &Environment::current()?);
            request = Some(request_of(agent, &cx, &event)?);
        }
        Ok(Trial { cx, event, request })
    }

    fn check(&self) -> Result<()> {
        let texts = [&self.command, &self.read, &self.write, &self.tool, &self.prompt];
        let others = [self.event.is_some() || self.payload.is_some(), self.logged.is_some()];
        let given = texts.map(Option::is_some).into_iter().chain(others).filter(|&is| is).count();
        ensure!(given < 2, "that is more than one event; give one at a time");
        ensure!(
            given == 1 || self.output.is_some(),
            "there is no event. Give a shell line as the `command`, or one of `read`, `write`, \
             `tool`, `output`, `prompt`, `event` and `payload`. See `hookgate try --help`."
        );
        let has_tool = self.prompt.is_none() && self.event.is_none() && self.payload.is_none();
        let companions = [
            ("content", self.content.is_some(), "`write`", self.write.is_some()),
            ("input", self.input.is_some(), "`tool`", self.tool.is_some()),
            ("failed", self.failed, "`output`", self.output.is_some()),
            ("permission", self.permission, "a tool call", has_tool && self.output.is_none()),
            ("cause", self.cause.is_some(), "`event`", self.event.is_some()),
            ("output", self.output.is_some(), "a tool call", has_tool),
        ];
        for (name, is_given, needed, is_there) in companions {
            ensure!(!is_given || is_there, "`{name}` goes only with {needed}");
        }
        Ok(())
    }

    fn made_up(&self, agent: Option<&Agent>, project: &Path) -> Result<Event> {
        let absolute = |path: &str| match path.starts_with('~') {
            true => path.into(),
            false => project.join(path).to_string_lossy().into_owned(),
        };
        let call = match self {
            Self { prompt: Some(text), .. } => {
                return Ok(Event::UserPromptSubmit(Prompt::new(text)));
            }
            Self { event: Some(name), .. } => return lifecycle(name, self.cause.clone()),
            Self { logged: Some(event), .. } => match event.call() {
                Some(call) => call.clone(),
                None => return Ok(event.clone()),
            },
            Self { read: Some(path), .. } => ToolCall::read(&absolute(path)),
            Self { write: Some(path), content, .. } => {
                ToolCall::write(&absolute(path), content.as_deref().unwrap_or_default())
            }
            Self { tool: Some(name), input, .. } => any_call(agent, name, input.clone().into()),
            Self { command, .. } => ToolCall::shell(command.as_deref().unwrap_or("true")),
        };
        let has_tool =
            |agent: &&Agent| call.tool().is_none_or(|it| agent.vocabulary.spell(it).is_some());
        let vocabulary = agent.filter(has_tool).map_or(call.vocabulary, |agent| agent.vocabulary);
        let call = call.translated(vocabulary).into_owned().with_id("call_try");

        if self.permission || matches!(self.logged, Some(Event::PermissionRequest(_))) {
            return Ok(Event::PermissionRequest(call));
        }
        let Some(output) = self.output.as_deref() else { return Ok(Event::PreToolUse(call)) };
        let mut result = ToolResult { is_error: self.failed, ..ToolResult::new(output) };
        if *vocabulary == claude::VOCABULARY && !self.failed {
            result.output = claude::tool_response(&Context::default(), &call, &result);
        }
        Ok(Event::PostToolUse(call, result))
    }

    fn decode(
        &self,
        agent: Option<&'static Agent>,
        project: &Path,
        file: &Path,
    ) -> Result<Request> {
        let mut payload = Vec::new();
        match file == "-" {
            true => _ = std::io::stdin().read_to_end(&mut payload)?,
            false => payload = std::fs::read(project.join(file)).at(file)?,
        }
        let name = self.event.as_deref();
        let sender = || ALL.into_iter().find(|agent| agent.intended(name, &payload).is_some());
        let agent = agent.or_else(sender).with_context(|| {
            format!("{} names no agent's event; give its `agent` and its `event`", file.display())
        })?;
        let env =
            Environment { cwd: project.into(), variable: |_| None, ..Environment::current()? };
        let request = agent.decode(name, &payload, &env);
        request
            .with_context(|| format!("{} is no payload of {}", file.display(), agent.title))?
            .context("hookgate has no use for that payload's event")
    }
}

fn agent_named(name: &str) -> Result<&'static Agent> {
    let names = || ALL.map(|agent| agent.name).join(", ");
    hookgate_agents::find(name).with_context(|| format!("`{name}` is no agent; try {}", names()))
}

/// Builds a call of the tool `name` in the first vocabulary that has it: the agent's, then each
/// hook format's. An unknown tool gets Gajae-Code's.
fn any_call(agent: Option<&Agent>, name: &str, input: Value) -> ToolCall {
    let formats = [&hookgate::internal::format::gajae::VOCABULARY, &claude::VOCABULARY];
    let known = agent.map(|agent| agent.vocabulary).into_iter().chain(formats);
    let mut known = known.chain([&hookgate::internal::format::ai4j::VOCABULARY]);
    ToolCall::spelled(known.find(|it| it.find(name).is_some()).unwrap_or(formats[0]), name, input)
}

fn lifecycle(name: &str, cause: Option<String>) -> Result<Event> {
    let own = EventKind::ALL.iter().map(|&kind| (kind.name(), kind));
    let mut names =
        own.chain([Source::Claude, Source::Module].into_iter().flat_map(EventKind::named_in));
    match names.find(|&(known, _)| known.eq_ignore_ascii_case(name)).and_then(|it| it.1.moment()) {
        Some(moment) => Ok(Event::Lifecycle(Lifecycle { cause, ..moment.into() })),
        None => {
            let known: Vec<_> = Moment::ALL.iter().map(|&it| EventKind::from(it).name()).collect();
            bail!(
                "`{name}` is none of {}. For the other events, give a shell line, an `output` or a \
                 `prompt`.",
                known.join(", "),
            )
        }
    }
}

fn request_of(agent: &'static Agent, cx: &Context, event: &Event) -> Result<Request> {
    let failed = matches!(event, Event::PostToolUse(_, result) if result.is_error);
    let trigger = (agent.trigger_for(Role::Failure).filter(|_| failed))
        .or(agent.trigger_for(Role::Event(event.kind())))
        .with_context(|| format!("{} never sends {}", agent.title, event.kind()))?;
    Ok(Request { agent, trigger, cx: cx.clone(), event: Some(event.clone()) })
}
