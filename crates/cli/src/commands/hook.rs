//! `hookgate hook`, which agents call: reads an event from stdin and writes the reply to stdout.

use std::ffi::OsString;
use std::io::{IsTerminal, Read, Write, stderr, stdin, stdout};
use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hookgate::internal::text::inert_lines;
use hookgate::{Builder, EventKind, Session, Verdict};
use hookgate_agents::setup::{MANAGED_FLAG, guard};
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
    /// The event comes through the agent's managed settings
    #[arg(long, hide = true)]
    managed: bool,
    /// This process is already out of the agent's reach
    #[arg(long, hide = true)]
    detached: bool,
}

impl Args {
    /// Parses `hookgate hook AGENT [EVENT] [--managed]` without clap, for speed. Returns `None` for
    /// a command line that clap has to parse.
    pub fn parse_without_clap(args: &[OsString]) -> Option<Self> {
        let managed = args.last()? == MANAGED_FLAG;
        let (agent, event) = match &args[..args.len() - usize::from(managed)] {
            // Cursor and older versions of Claude Code drop the `args` of a hook in Claude Code's
            // settings, so they start hookgate with no arguments.
            [_] if std::env::var_os("CLAUDE_PROJECT_DIR").is_some() && !stdin().is_terminal() => {
                (&OsString::from("claude"), None)
            }
            [_, hook, agent] if hook == "hook" => (agent, None),
            [_, hook, agent, event] if hook == "hook" => {
                (agent, Some(event.to_str().filter(|word| !word.starts_with('-'))?.into()))
            }
            _ => return None,
        };
        Some(Self {
            agent: hookgate_agents::find(agent.to_str()?)?,
            event,
            managed,
            detached: false,
        })
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if stdin().is_terminal() {
        bail!("`hook` reads an agent's payload. To try a command, run `hookgate try 'COMMAND'`.");
    }
    let mut payload = Vec::with_capacity(8192);
    // A failed read leaves a truncated payload, which is refused below as unreadable.
    _ = stdin().take(PAYLOAD_LIMIT).read_to_end(&mut payload);

    // The thread that answers when time runs out needs both for as long as the process lives.
    let (args, payload) = (&*Box::leak(Box::new(args)), &*payload.leak());
    let response = answer_or_refuse(args, payload);
    respond(args, &response)
}

/// Fails closed: an error or a panic in hookgate itself blocks the event, if it is one that hooks
/// can block.
fn answer_or_refuse(args: &'static Args, payload: &'static [u8]) -> Response {
    let (agent, name) = (args.agent, args.event.as_deref());
    let env = match Environment::current() {
        Ok(env) => env,
        Err(error) => {
            return agent.refuse(agent.intended(name, payload), &format!("hookgate: {error}"));
        }
    };
    if let Some(time) = agent.time_to_answer() {
        refuse_after(time, args, payload, env.clone());
    }
    match catch_unwind(|| answer(args, payload, &env)) {
        Ok(Ok(response)) => response,
        Ok(Err(error)) => agent.fail(&format!("{error:#}"), name, payload, &env),
        Err(_panic) => agent.fail("crashed", name, payload, &env),
    }
}

/// Handles one event: decode, plan, chain, fit, save for undo, log, encode.
fn answer(args: &Args, payload: &[u8], env: &Environment) -> Result<Response> {
    let Some(request) = args.agent.decode(args.event.as_deref(), payload, env)? else {
        return Ok(Response::default());
    };
    // With a managed registration and the user's own, the agent sends each event twice.
    if !args.detached && request.is_duplicate(args.managed, env) {
        return Ok(Response::default());
    }
    // An earlier event may have left something that settles this one, such as output to hold back.
    let pending = request.pending(env);
    let event = match request.admit(&pending) {
        ControlFlow::Continue(event) => event,
        ControlFlow::Break(response) => return Ok(response),
    };
    if hand_over_shutdown(args, &request, payload) {
        return Ok(request.encode(Verdict::default(), &pending));
    }

    let session = session(&request, env.clone()).context("could not start")?;
    let dispatch = session.plan_event(event);
    let mut verdict = dispatch.run_chain();
    verdict.effects.notices.extend(request.outdated_notice(&pending, env));
    let verdict = request.fit(verdict, &pending);
    // The verdict is final. This saves files for undo, and logs it.
    let verdict = dispatch.finish(verdict);
    print_notices(&request, &verdict);
    Ok(request.encode(verdict, &pending))
}

/// Prints the response, and logs it if it is a refusal. The lock is never released, so only one of
/// the main thread and the timeout thread replies; the other blocks until the process ends.
fn respond(args: &Args, response: &Response) -> Result<ExitCode> {
    static TURN: Mutex<()> = Mutex::new(());
    std::mem::forget(TURN.lock());
    if let Some((event, reason)) = &response.refusal
        && let Ok(session) = Session::builder(".").agent(args.agent.name).build()
    {
        session.log_refusal(*event, reason);
    }
    response.write_reply(stdout())?;
    stderr().write_all(response.stderr.as_bytes())?;
    Ok(response.code.into())
}

/// `claude -p` and `codex exec` show no hook's message, so notices also go to their standard error.
fn print_notices(request: &Request, verdict: &Verdict) {
    let notices = &verdict.effects.notices;
    if !notices.is_empty()
        && let Some(mut terminal) = hookgate_platform::terminal::of_agent(request.agent.name)
    {
        _ = terminal.write_all(format!("{}\n", inert_lines(&notices.join("\n"))).as_bytes());
    }
}

/// Blocks the event and ends this process when `time` has passed. The chain stops commands and
/// modules before that, but it cannot interrupt a built-in or a read of a file.
fn refuse_after(time: Duration, args: &'static Args, payload: &'static [u8], env: Environment) {
    // If the thread cannot be spawned, the chain's own deadline still applies.
    _ = thread::Builder::new().spawn(move || {
        thread::sleep(time);
        let what = format!("did not finish within {} s", time.as_secs());
        let response = args.agent.fail(&what, args.event.as_deref(), payload, &env);
        _ = respond(args, &response);
        hookgate_platform::process::end_commands();
        std::process::exit(response.code.into());
    });
}

/// A session for this one event, in which `protect` also guards the agents' own settings.
fn session(request: &Request, env: Environment) -> Result<Session, hookgate::Error> {
    guard(Builder::new(request.cx.clone()).process_per_event(), env).build()
}

/// Some agents kill their hooks a second after the session ends. So the shutdown event is handed to
/// a detached hookgate process that outlives the agent. Returns whether it was handed over.
fn hand_over_shutdown(args: &Args, request: &Request, payload: &[u8]) -> bool {
    let is_shutdown = request.trigger.kind() == EventKind::SessionShutdown && !args.detached;
    let Some(shutdown_wait) = request.agent.shutdown_wait.filter(|_| is_shutdown) else {
        return false;
    };
    let Ok(mut command) = std::env::current_exe().map(Command::new) else { return false };
    command.args(["hook", "--detached", args.agent.name]).args(&args.event);
    hookgate_platform::daemon::run_detached(command, payload, shutdown_wait).is_ok()
}
