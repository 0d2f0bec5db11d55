//! `hookgate trust`: approving and revoking a workspace's hooks.

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, anyhow};
use hookgate::Store;
use hookgate::audit::ActionKind;
use hookgate::internal::{self, Workspace, trusted_folders};
use hookgate::trust::{Consent, Review, State};
use hookgate_platform::fs::resolve;
use serde_json::json;

use crate::output::{self, BAD, DIM, GOOD, path};

/// Review and approve this workspace's hooks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate trust             Show the hooks here, and ask
  hookgate trust --dir .     Approve them as they are now, without a question (for CI)
  hookgate trust --check     Exit with 1 unless they are approved as they stand
  hookgate trust --revoke .  Forget every approved version")]
pub struct Args {
    /// Approve the hooks that this folder has now, without a question
    #[arg(long, visible_alias = "add", value_name = "PATH", group = "action")]
    dir: Option<PathBuf>,
    /// Stop trusting this folder
    #[arg(long, visible_alias = "remove", value_name = "PATH", group = "action")]
    revoke: Option<PathBuf>,
    /// Change nothing, and exit with 1 unless every workspace here is approved as it stands
    #[arg(long, group = "action")]
    check: bool,
    /// List the trusted folders
    #[arg(long, group = "action")]
    list: bool,
    /// Print the list as JSON
    #[arg(long, requires = "list")]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::of_user()?;
    match args {
        Args { dir: Some(dir), .. } => approve(&store, &dir)?,
        Args { revoke: Some(dir), .. } => revoke(&store, &dir)?,
        Args { list: true, json: true, .. } => output::json(&trusted_folders(&store)?)?,
        Args { list: true, .. } => list(&store)?,
        Args { check: true, .. } => return check(&store),
        Args { .. } => return review_here(&store),
    }
    Ok(ExitCode::SUCCESS)
}

fn review(store: &Store, dir: &Path) -> Result<Review> {
    let mut review =
        Review::of(store, dir).map_err(|error| anyhow!("{error}\nNothing was approved."))?;
    let (env, root) = (hookgate_agents::Environment::current()?, review.root().to_owned());
    for finding in hookgate_agents::ALL.iter().flat_map(|agent| agent.switched_off(&env, &root)) {
        review.warn(finding.problem);
    }
    Ok(review)
}

fn review_here(store: &Store) -> Result<ExitCode> {
    let here = super::here()?;
    let workspaces = Workspace::find(store, &here);
    if workspaces.iter().all(|workspace| workspace.state() == State::NoHooks) {
        workspaces
            .iter()
            .flat_map(Workspace::diagnostics)
            .for_each(|it| output::warning(&it.to_string()));
        println!("There are no hooks to approve in {} or above it.", path(&here));
    }
    let mut all_trusted = true;
    for workspace in &workspaces {
        if workspace.needs_review() {
            all_trusted &= ask(store, workspace).unwrap_or_else(|error| {
                output::error(&error.to_string());
                false
            });
        } else if workspace.state() == State::Trusted {
            println!("Already trusted, and unchanged: {}", path(workspace.root()));
        }
    }
    Ok(if all_trusted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check(store: &Store) -> Result<ExitCode> {
    let here = super::here()?;
    let mut workspaces = Workspace::find(store, &here);
    workspaces.retain(|workspace| workspace.state() != State::NoHooks);
    if workspaces.is_empty() {
        println!("There are no hooks to approve in {} or above it.", path(&here));
    }
    for workspace in &workspaces {
        let style = if workspace.needs_review() { BAD } else { GOOD };
        println!("{style}{}:{style:#} {}", workspace.state(), path(workspace.root()));
        workspace.problem().into_iter().for_each(output::warning);
    }
    if workspaces.iter().any(Workspace::needs_review) {
        println!(
            "Review with `hookgate trust`, or approve in a script with `hookgate trust --dir PATH`."
        );
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn ask(store: &Store, workspace: &Workspace) -> Result<bool> {
    if let Some(damage) = workspace.problem().filter(|_| workspace.state() == State::Damaged) {
        output::warning(&format!(
            "the trust record is damaged, and approving repairs it: {damage}"
        ));
    }
    let review = review(store, workspace.root())?;
    let consent = review.ask(stdin().lock(), anstream::stdout())?;
    review.conclude(consent)?;
    if consent == Consent::Yes {
        log(store, review.root(), "approved");
    }
    let root = path(review.root());
    match consent {
        Consent::Yes => println!("{GOOD}Trusted:{GOOD:#} {root}"),
        _ if stdin().is_terminal() => println!("Not approved: {root}"),
        _ => println!(
            "\nNot approved, as there is no terminal to ask at. Run `hookgate trust` in one, or \
             `hookgate trust --dir {root}` in a script."
        ),
    }
    Ok(consent == Consent::Yes)
}

fn approve(store: &Store, dir: &Path) -> Result<()> {
    let review = review(store, dir)?;
    review.approve()?;
    log(store, review.root(), "approved");
    println!("{GOOD}Trusted:{GOOD:#} {}", path(review.root()));
    anstream::print!("{:#}", review.summary());
    Ok(())
}

fn revoke(store: &Store, dir: &Path) -> Result<()> {
    let was_listed = internal::revoke(store, dir)?;
    let root = resolve(&std::path::absolute(dir)?);
    if was_listed {
        log(store, &root, "revoked");
    }
    println!(
        "{} {}",
        if was_listed { "Revoked:" } else { "Directory was not trusted:" },
        path(&root)
    );
    for workspace in Workspace::find(store, &root) {
        if let Some(main) = workspace.inherits_from().filter(|_| workspace.root() == root) {
            let main = path(main);
            output::warning(&format!(
                "as a git worktree, it still runs what is approved for {main}"
            ));
        }
    }
    Ok(())
}

fn log(store: &Store, root: &Path, change: &str) {
    super::log_action(
        store,
        ActionKind::Trust,
        Some(root),
        json!({ change: root.to_string_lossy() }),
    );
}

fn list(store: &Store) -> Result<()> {
    let listed = trusted_folders(store)?;
    match listed.len() {
        0 => println!("No trusted workspace directories."),
        count => println!("Trusted workspace directories ({count}):"),
    }
    for folder in listed {
        let remark = match (folder.by_ai4j, folder.pinned) {
            (true, _) => "  (in AI4J's list: its .ai4j hooks only)",
            (false, false) => "  (listed, but nothing is approved)",
            (false, true) => "",
        };
        println!("  {}{DIM}{remark}{DIM:#}", path(&folder.path));
    }
    Ok(())
}
