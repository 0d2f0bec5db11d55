//! The subcommands.

mod disable;
pub mod hook;
mod trust;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use hookgate::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    Trust(trust::Args),
    /// Switch a hook off, such as one that is broken
    #[command(after_help = "Examples:\n  hookgate disable guard.py\n  hookgate disable --all")]
    Disable(disable::Args),
    /// Switch a disabled hook on again
    #[command(after_help = "Examples:\n  hookgate enable guard.py\n  hookgate enable --all")]
    Enable(disable::Args),
    Hook(hook::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Trust(args) => trust::run(args),
            Self::Disable(args) => disable::run(&args, true),
            Self::Enable(args) => disable::run(&args, false),
            Self::Hook(args) => hook::run(args),
        }
    }
}

/// The project folder of a command that the user types.
fn here() -> Result<PathBuf> {
    std::env::current_dir().context("the working folder is gone; change to another one")
}

/// A session in that folder.
fn session_here() -> Result<Session> {
    Ok(Session::builder(here()?).build()?)
}
