//! The `hookgate` command. Each subcommand is one file under `commands/`, and reaches hooks only
//! through the library's public API.

#![forbid(unsafe_code)]

mod binary;
mod commands;
mod output;
mod sample;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, hook};

/// Hooks for coding agents: written once, run only as you approved them, failing closed
#[derive(Parser)]
#[command(name = "hookgate", version, styles = output::HELP_STYLES, max_term_width = 100)]
#[command(after_help = "Examples:
  hookgate setup              Register with every agent on this machine
  hookgate init               Start a hook of your own, with its tests
  hookgate trust              Review and approve this workspace's hooks
  hookgate try 'git push -f'  See what the hooks say, without running anything")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    hookgate::serve_modules_if_asked();
    hookgate_platform::process::end_commands_on_signal();
    let args: Vec<OsString> = std::env::args_os().collect();
    // Agents run `hook` twice for each tool call, and building clap's parser would slow it
    // measurably.
    let outcome = match hook::Args::parse_without_clap(&args) {
        Some(args) => hook::run(args),
        None => Cli::parse_from(args).command.run(),
    };
    outcome.unwrap_or_else(|error| {
        output::error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
