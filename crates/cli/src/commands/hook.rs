//! `hookgate hook`: what the agent calls.

use std::ffi::OsString;
use std::io::{Read, Write, stderr, stdin, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result};
use hookgate::{Builder, Ruling};
use hookgate_agents::Environment;

/// Answer one event on standard input (this is what agents call)
#[derive(clap::Args)]
pub struct Args {
    /// The agent that sends it
    agent: String,
    /// The agent's name for the event, where the payload has none
    event: Option<String>,
}

impl Args {
    /// The arguments, if the command line is `hookgate hook AGENT [EVENT]` and no more.
    pub fn plain(args: &[OsString]) -> Option<Self> {
        let word =
            |arg: &OsString| arg.to_str().filter(|word| !word.starts_with('-')).map(String::from);
        match args {
            [_, hook, agent] if hook == "hook" => Some(Self { agent: word(agent)?, event: None }),
            [_, hook, agent, event] if hook == "hook" => {
                Some(Self { agent: word(agent)?, event: Some(word(event)?) })
            }
            _ => None,
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let agent = hookgate_agents::find(&args.agent).context("no such agent")?;
    let mut payload = Vec::new();
    _ = stdin().read_to_end(&mut payload);
    let response =
        agent.serve(args.event.as_deref(), &payload, &Environment::current()?, |request, event| {
            match Builder::new(request.cx.clone()).build() {
                Ok(session) => session.dispatch(event),
                Err(error) => Ruling::Block(format!("hookgate could not start: {error}")).into(),
            }
        });
    stdout().write_all(response.stdout.as_bytes())?;
    stderr().write_all(response.stderr.as_bytes())?;
    Ok(response.code.into())
}
