//! `hookgate completions`: tab completion, from the same definitions that parse the command line.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script that completes hookgate's commands in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eval \"$(hookgate completions bash)\"                               In ~/.bashrc
  eval \"$(hookgate completions zsh)\"                                In ~/.zshrc, after compinit
  hookgate completions fish | source                                In config.fish
  hookgate completions powershell | Out-String | Invoke-Expression  In $PROFILE")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    // Generate into a buffer, because `clap_complete` panics if it writes to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "hookgate", &mut script);
    anstream::print!("{}", String::from_utf8(script)?);
    Ok(ExitCode::SUCCESS)
}
