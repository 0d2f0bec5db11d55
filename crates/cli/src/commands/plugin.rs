//! `hookgate plugin`: installing, listing and removing plugins.

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, anyhow, bail};
use hookgate::audit::ActionKind;
use hookgate::internal::Workspace;
use hookgate::internal::config::{Config, Entry};
use hookgate::internal::plugin::{self, Candidate, Declared, Installed};
use hookgate::text::inert;
use hookgate::{Source, Store};
use hookgate_platform::fs::resolve;
use serde_json::{Value, json};

use crate::output::{self, DIM, GOOD, path};

/// Install, list and remove plugins, whose hooks run in a sandbox
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate plugin install ./no-force-push
  hookgate plugin install https://example.com/guards.git#v2 --project
  hookgate plugin list
  hookgate plugin remove no-force-push")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check a plugin and copy it in. None of its code runs
    Install(Install),
    /// List the plugins that apply here
    List {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a plugin
    Remove {
        /// The plugin's name
        name: String,
        /// Remove this folder's plugin, and not the user's
        #[arg(long)]
        project: bool,
    },
}

#[derive(clap::Args)]
struct Install {
    /// A folder with a gajae-plugin.json or a hooks/hooks.json, or a git URL with an optional #BRANCH or #TAG
    #[arg(value_name = "PATH|GIT-URL")]
    source: String,
    /// Install it for this folder, and not for the user
    #[arg(long)]
    project: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Let it use files, processes, the network and the environment, with all your rights
    #[arg(long)]
    unsandboxed: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::of_user()?;
    match args.action {
        Action::Install(args) => return install(&store, &args),
        Action::List { json } => list(&store, json)?,
        Action::Remove { name, project } => remove(&store, &name, project)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn root(store: &Store, project: bool) -> Result<PathBuf> {
    Ok(if project { resolve(&super::here()?) } else { store.home().into() })
}

fn install(store: &Store, args: &Install) -> Result<ExitCode> {
    let refused = |error| anyhow!("{error}\nNothing was installed.");
    let root = root(store, args.project)?;
    let candidate = plugin::fetch(&args.source).map_err(refused)?;
    let commands = commands(candidate.commands.as_deref());
    let commands =
        commands.map_err(|error| anyhow!("invalid_hook: {error}\nNothing was installed."))?;
    describe(&candidate, &commands, args.unsandboxed);
    if let Some(needs) = candidate.needs.as_ref().filter(|_| !args.unsandboxed) {
        bail!(
            "security_policy: it needs {needs}, which the sandbox lacks.\nNothing was installed. If you \
             have read its code and trust it with all your rights, install it with --unsandboxed."
        );
    }
    if !args.yes && !confirm()? {
        println!("Not installed.");
        return Ok(ExitCode::FAILURE);
    }
    let folder = candidate.install(&root, !args.unsandboxed).map_err(refused)?;
    let facts = json!({ "installed": folder.to_string_lossy(), "source": args.source, "unsandboxed": args.unsandboxed });
    super::log_action(store, ActionKind::Plugin, Some(&root), facts);
    println!("{GOOD}Installed:{GOOD:#} {}", path(&folder));
    remind_of_trust(store, &root);
    Ok(ExitCode::SUCCESS)
}

/// Parses the command hooks of a Claude Code plugin from the JSON `text` that declares them.
fn commands(text: Option<&str>) -> Result<Config, hookgate::Error> {
    Config::parse(Source::Claude, Path::new("its hooks"), text.unwrap_or_default().as_bytes())
}

fn describe(Candidate { manifest, needs, .. }: &Candidate, commands: &Config, unsandboxed: bool) {
    println!("{} {}", manifest.name, manifest.version);
    manifest.hooks.iter().for_each(|hook| println!("  {}", hook_line(hook)));
    commands.entries.iter().for_each(|entry| println!("  {entry}"));
    let faults =
        commands.faults.iter().cloned().chain(commands.entries.iter().filter_map(Entry::fault));
    faults.for_each(|fault| output::warning(&fault));
    let host = if commands.entries.is_empty() { "Gajae-Code" } else { "Claude Code" };
    for surface in &manifest.unused {
        output::warning(&format!("its `{surface}` are for {host}, and hookgate does not use them"));
    }
    match (unsandboxed, needs) {
        (true, Some(needs)) => {
            println!("It needs {}, and runs unsandboxed, with all your rights.", inert(needs))
        }
        (true, None) => println!("It runs unsandboxed, with all your rights."),
        (false, Some(_)) => {}
        (false, None) => println!(
            "It runs in a sandbox, with no files, network, processes or environment. It sees the events \
             above, and can block or rewrite what they are about."
        ),
    }
}

fn hook_line(hook: &Declared) -> String {
    let event = match hook.fires_on() {
        Ok(Some(event)) => event.name().into(),
        _ => format!("{}, which never fires under hookgate", hook.event),
    };
    let tool = hook.target.as_ref().map(|tool| format!(" of {tool}")).unwrap_or_default();
    format!("{}: {event}{tool} {DIM}({}){DIM:#}", hook.name, inert(&hook.path))
}

fn confirm() -> Result<bool> {
    if !stdin().is_terminal() {
        bail!("there is no terminal to ask at, so nothing was installed. Add --yes to install it.");
    }
    super::confirm("Install it?")
}

fn remind_of_trust(store: &Store, root: &Path) {
    if Workspace::find(store, root).iter().any(|it| it.root() == root && it.needs_review()) {
        println!(
            "That is a change to this workspace's hooks. It takes effect after `hookgate trust`."
        );
    }
}

/// The folders whose plugins apply here, in running order.
fn roots(store: &Store) -> Result<Vec<PathBuf>> {
    let workspaces = Workspace::find(store, &super::here()?);
    Ok([store.home()]
        .into_iter()
        .chain(workspaces.iter().map(Workspace::root))
        .map(Into::into)
        .collect())
}

fn list(store: &Store, as_json: bool) -> Result<()> {
    let roots = roots(store)?;
    let found =
        roots.iter().flat_map(|root| plugin::installed(root).into_iter().map(move |it| (root, it)));
    let all: Vec<_> =
        found.map(|(root, it)| ((root != store.home()).then_some(root.as_path()), it)).collect();
    if as_json {
        return output::json(
            &all.iter().map(|(workspace, it)| to_json(*workspace, it)).collect::<Value>(),
        );
    }
    if all.is_empty() {
        println!("No plugins are installed. `hookgate plugin install PATH` installs one.");
    }
    for (workspace, plugin @ Installed { name, manifest, sandboxed, problem, .. }) in &all {
        let scope = workspace.map_or("user".into(), |root| path(root).to_string());
        let version = manifest.as_ref().map_or("?", |manifest| &manifest.version);
        let place = if *sandboxed { "sandboxed" } else { "unsandboxed" };
        println!("{} {version} {DIM}({scope}, {place}){DIM:#}", inert(name));
        manifest.iter().flat_map(|it| &it.hooks).for_each(|hook| println!("  {}", hook_line(hook)));
        command_hooks(plugin).iter().for_each(|entry| println!("  {entry}"));
        problem.iter().for_each(|problem| println!("  broken: {}", inert(&problem.to_string())));
    }
    Ok(())
}

fn command_hooks(plugin: &Installed) -> Vec<Entry> {
    commands(plugin.commands.as_deref()).unwrap_or_default().entries
}

fn to_json(workspace: Option<&Path>, plugin: &Installed) -> Value {
    json!({
        "name": plugin.name,
        "version": plugin.manifest.as_ref().map(|manifest| &manifest.version),
        "workspace": workspace.map(Path::to_string_lossy),
        "sandboxed": plugin.sandboxed,
        "hooks": plugin.manifest.as_ref().map_or(&[][..], |manifest| &manifest.hooks),
        "commands": command_hooks(plugin),
        "problem": plugin.problem.as_ref().map(ToString::to_string),
    })
}

fn remove(store: &Store, name: &str, project: bool) -> Result<()> {
    // Without `--project`, remove the user's plugin if there is one, or else the nearest
    // workspace's.
    let mut roots = roots(store)?;
    roots[1..].reverse();
    for root in roots.iter().skip(project.into()) {
        if plugin::remove(root, name)? {
            super::log_action(store, ActionKind::Plugin, Some(root), json!({ "removed": name }));
            println!("Removed: {name}");
            remind_of_trust(store, root);
            return Ok(());
        }
    }
    bail!(
        "no plugin called `{name}` is installed here. `hookgate plugin list` shows those that are."
    )
}
