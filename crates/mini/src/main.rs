//! `hookgate-agent`: a small coding agent, and the example of embedding hookgate.
//!
//! This file builds the session and reads prompts, and `agent/` sends each event and acts on its
//! verdict. The other files are what any agent needs. All of it is blocking code, so that a turn
//! reads from top to bottom; only `interrupt.rs` knows of the runtime that the model library wants.

#![forbid(unsafe_code)]

mod agent;
mod conversation;
mod halt;
mod interrupt;
mod model;
mod terminal;
mod tools;
mod ui;

use std::io::stdin;
use std::process::ExitCode;

use clap::Parser;
use hookgate::Session;
use hookgate::trust::Consent;

use crate::agent::Agent;
use crate::halt::Halt;
use crate::model::Model;

const COMMANDS: &str = "/compact summarises the conversation, /undo takes back the last change to \
                        files, Ctrl-C cancels a turn, and /exit or Ctrl-D ends the session.";

/// A small coding agent that runs hookgate's hooks, in the current folder
#[derive(Parser)]
#[command(name = "hookgate-agent", version, max_term_width = 100)]
#[command(after_help = "Examples:
  hookgate-agent --model claude-sonnet-4-6
  hookgate-agent --model qwen3 --base-url http://localhost:11434/v1 -p 'Fix the failing test'")]
struct Args {
    /// Run this one prompt and exit
    #[arg(short, long, allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Run commands and change files without asking. Hooks still block and ask, and still need your
    /// approval
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    model: model::Args,
}

fn main() -> ExitCode {
    // Modules run in a second process, which is this program started again.
    hookgate::serve_modules_if_asked();
    run(Args::parse()).unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn run(args: Args) -> anyhow::Result<ExitCode> {
    let model = Model::new(args.model)?;
    let mut builder = Session::builder(".")
        .agent("hookgate-agent")
        .session_id(format!("{:032x}", fastrand::u128(..)))
        .ask_trust(|review| {
            review.ask(stdin().lock(), anstream::stderr()).unwrap_or(Consent::Unanswered)
        });
    if terminal::is_present() {
        builder = builder.ui(ui::Terminal);
    }
    let session = builder.build()?;

    interrupt::listen();
    let mut agent = Agent::start(session, model, args.yes);
    let code = match args.prompt {
        Some(prompt) => conclude(agent.turn(&prompt)),
        None => chat(&mut agent),
    };
    agent.end();
    Ok(code)
}

/// Takes one prompt a line until the input ends.
fn chat(agent: &mut Agent) -> ExitCode {
    if terminal::is_present() {
        terminal::note(COMMANDS);
    }
    loop {
        interrupt::clear();
        let line = match terminal::read_line("> ") {
            Ok(Some(line)) => line,
            Ok(None) => return ExitCode::SUCCESS,
            // Ctrl-C at the prompt shows the help instead of exiting: it may have been meant for a
            // turn that had just ended, and exiting would lose the conversation.
            Err(_) if terminal::is_present() => "/help".into(),
            Err(halt) => return conclude(Err(halt)),
        };
        let outcome = match line.trim() {
            "" => continue,
            "/exit" | "/quit" => return ExitCode::SUCCESS,
            "/compact" => agent.compact("manual"),
            "/undo" => {
                agent.undo();
                continue;
            }
            word if is_command(word) => {
                terminal::note(COMMANDS);
                continue;
            }
            prompt => agent.turn(prompt),
        };
        let failed = matches!(outcome, Err(Halt::Failed(_) | Halt::Overflow(_)));
        conclude(outcome);
        if failed {
            terminal::note("The conversation is kept. Send any message to go on.");
        }
    }
}

fn is_command(line: &str) -> bool {
    line.strip_prefix('/').is_some_and(|word| word.chars().all(char::is_alphabetic))
}

/// Tells the user why a turn ended early, if it did, and returns the matching exit code.
fn conclude(outcome: Result<(), Halt>) -> ExitCode {
    let Err(halt) = outcome else { return ExitCode::SUCCESS };
    match halt {
        Halt::Cancelled | Halt::Hook(_) => terminal::notice(&halt.to_string()),
        Halt::Failed(_) | Halt::Overflow(_) => terminal::error(&halt.to_string()),
    }
    if matches!(halt, Halt::Cancelled) { interrupt::EXIT_CODE.into() } else { ExitCode::FAILURE }
}
