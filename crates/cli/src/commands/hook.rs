//! `hookgate hook`: what the agent calls.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write, stderr, stdin, stdout};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Result, bail};
use hookgate::{Builder, Event, EventKind, Ruling, Session, Verdict};
use hookgate_agents::setup::guarded;
use hookgate_agents::{Agent, Environment, Request, Response};

/// A longer payload is cut here, and so counts as unreadable.
const PAYLOAD_LIMIT: u64 = 256 << 20;

/// Answer one event on standard input (this is what agents call)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate hook claude < payload.json
  hookgate hook copilot preToolUse < payload.json")]
pub struct Args {
    /// The agent that sends it
    #[arg(value_parser = super::agent_parser(|_| true))]
    agent: &'static Agent,
    /// The agent's name for the event, where the payload has none
    event: Option<String>,
    /// This process is already out of the agent's reach
    #[arg(long, hide = true)]
    detached: bool,
}

impl Args {
    /// The arguments, if the command line is `hookgate hook AGENT [EVENT]` and no more.
    pub fn plain(args: &[OsString]) -> Option<Self> {
        let (agent, event) = match args {
            [_, hook, agent] if hook == "hook" => (agent, None),
            [_, hook, agent, event] if hook == "hook" => {
                (agent, Some(event.to_str().filter(|word| !word.starts_with('-'))?.into()))
            }
            _ => return None,
        };
        Some(Self { agent: hookgate_agents::find(agent.to_str()?)?, event, detached: false })
    }

    /// Hands the event to a copy of this process that outlives the agent.
    fn detach(&self, payload: &[u8], grace: Duration) -> io::Result<()> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["hook", "--detached", self.agent.name]).args(&self.event);
        hookgate_platform::detach(command, payload, grace)
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if stdin().is_terminal() {
        bail!("`hook` reads an agent's payload. To try a command, run `hookgate try 'COMMAND'`.");
    }
    let mut payload = Vec::with_capacity(8192);
    // What could not be read is a payload that is cut short.
    _ = stdin().take(PAYLOAD_LIMIT).read_to_end(&mut payload);
    let (agent, name) = (args.agent, args.event.as_deref());
    let response = match Environment::current() {
        Ok(env) => agent.serve(name, &payload, &env, |request, event| {
            let is_over = event.kind() == EventKind::SessionShutdown && !args.detached;
            match request.agent.grace.filter(|_| is_over) {
                Some(grace) if args.detach(&payload, grace).is_ok() => Verdict::default(),
                _ => dispatch(request, event, env.clone()),
            }
        }),
        Err(error) => agent.refuse(agent.intended(name, &payload), &format!("hookgate: {error}")),
    };
    response.write_reply(stdout())?;
    let Response { stderr: complaint, code, refusal, .. } = response;
    stderr().write_all(complaint.as_bytes())?;
    if let Some((event, reason)) = refusal
        && let Ok(session) = Session::builder(".").agent(agent.name).build()
    {
        session.log_refusal(event, &reason);
    }
    Ok(code.into())
}

fn dispatch(request: &Request, event: &Event, env: Environment) -> Verdict {
    match Builder::new(request.cx.clone()).process_per_event().guard(move || guarded(&env)).build()
    {
        Ok(session) => session.dispatch_fitted(event.into(), |verdict| request.fit(verdict)),
        Err(error) => Ruling::Block(format!("hookgate could not start: {error}")).into(),
    }
}
