//! `hookgate doctor`: whether hooks would really fire here. It runs none of them.

pub mod script;
mod undo;

use std::collections::BTreeSet;
use std::process::ExitCode;

use anstream::println;
use anyhow::Result;
use hookgate::Store;
use hookgate::internal::Workspace;
use hookgate::internal::{Plan, Scope, Standing};
use hookgate::text::inert;
use hookgate::trust::State;
use hookgate_agents::setup::{Finding, Setup, Status};
use hookgate_agents::{ALL, Agent, Environment, agent_plugins};
use serde::Serialize;

use crate::binary::Binary;
use crate::output::{self, BAD, GOOD};

/// Check that hooks would really fire here, and say how to cure what would not
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate doctor        Every agent that you use, this folder's trust, and each hook
  hookgate doctor codex  Of the agents, just this one
It exits with 1 if it finds anything.")]
pub struct Args {
    /// The agents [default: all that have a settings folder]
    #[arg(value_name = "AGENT", value_parser = super::agent_parser(|_| true))]
    agents: Vec<&'static Agent>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// The result of checking one subject, such as an agent or a workspace.
#[derive(Serialize)]
struct Check {
    subject: String,
    /// The text to show if there are no findings.
    #[serde(skip)]
    healthy: String,
    findings: Vec<Finding>,
}

impl Check {
    fn new(subject: &str, healthy: &str, findings: impl IntoIterator<Item = Finding>) -> Self {
        Self {
            subject: subject.into(),
            healthy: healthy.into(),
            findings: Vec::from_iter(findings),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let env = &Environment::current()?;
    let binary = &Binary::find(env)?.path;
    let mut agents = args.agents.clone();
    if agents.is_empty() {
        agents.extend(ALL.into_iter().filter(|agent| agent.folder(env).is_dir()));
    }
    let session = super::session_here()?;
    let plan = session.plan();

    let mut checks: Vec<_> = agents
        .iter()
        .map(|&it| agent(Setup { agent: it, binary, env, is_managed: it.is_managed() }))
        .collect();
    if checks.is_empty() {
        let finding = Finding::new("hookgate is registered with no agent", "Run `hookgate setup`.");
        checks.push(Check::new("Agents", "", [finding]));
    }
    checks.extend(organisation(&plan, session.store()));
    checks.extend(plan.workspaces.iter().map(workspace));
    checks.push(hooks(&plan, env));
    checks.push(match undo::check(&session.history()) {
        _ if !plan.undo.as_ref().is_some_and(|undo| undo.is_active()) => {
            Check::new("Undo", "off", [])
        }
        Ok(state) => Check::new("Undo", &state, []),
        Err(finding) => Check::new("Undo", "", [finding]),
    });

    let healthy = checks.iter().all(|check| check.findings.is_empty());
    let plugins = agent_plugins(env);
    if args.json {
        output::json(
            &serde_json::json!({ "ok": healthy, "checks": checks, "agentPlugins": plugins }),
        )?;
    } else {
        checks.iter().for_each(show);
        plugins.iter().for_each(|plugin| println!("{plugin}"));
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(Check { subject, healthy, findings }: &Check) {
    match findings.is_empty() {
        true => println!("{GOOD}{}:{GOOD:#} {healthy}", inert(subject)),
        false => println!("{BAD}{}:{BAD:#}", inert(subject)),
    }
    findings.iter().for_each(output::finding);
}

fn agent(setup: Setup<'_>) -> Check {
    let mut findings = setup.check(&setup.env.cwd);
    if findings.is_empty()
        && let Ok(Status::Whole(binary)) = &setup.status()
        && let Err(error) = (Setup { binary, ..setup }).probe()
    {
        findings.push(Finding::new(
            format!("a test event did not get through {binary}: {error}"),
            format!("Install hookgate again, and run `{}`.", setup.command()),
        ));
    }
    let healthy = match setup.agent.verified {
        true if setup.is_managed => "hooks fire, from its managed settings",
        true => "hooks fire",
        false => "registered; this adapter is not verified against the real agent",
    };
    Check::new(setup.agent.title, healthy, findings)
}

/// Lists what the organisation's config enforces, if anything. Errors in that config are reported
/// by [`hooks`].
fn organisation(plan: &Plan, store: &Store) -> Option<Check> {
    let enforced = plan.named().filter(|planned| planned.scope == Scope::Organisation);
    let names = Vec::from_iter(BTreeSet::from_iter(enforced.map(|it| it.hook.name.as_str())));
    let subject = format!("Organisation {}", store.organisation().display());
    let summary = format!("enforces {}", inert(&names.join(", ")));
    (!names.is_empty()).then(|| Check::new(&subject, &summary, []))
}

fn workspace(workspace: &Workspace) -> Check {
    let problem = match workspace.state() {
        State::Untrusted => Some("it is not trusted, so its hooks do not run"),
        State::Changed => Some("its hooks have changed, and the last approved version still runs"),
        State::Damaged => Some("its trust record is damaged, so every call is blocked"),
        _ => None,
    };
    let finding = problem.map(|problem| {
        let detail = workspace.problem().map(|it| format!(" ({it})")).unwrap_or_default();
        Finding::new(format!("{problem}{detail}"), "Run `hookgate trust` to review it.")
    });
    let subject = format!("Workspace {}", workspace.root().display());
    Check::new(&subject, &workspace.state().to_string(), finding)
}

fn hooks(plan: &Plan, env: &Environment) -> Check {
    let mut findings: Vec<_> = (plan.diagnostics.iter())
        .map(|it| Finding::new(it, format!("Correct it in {}.", it.file.display())))
        .collect();
    if plan.all_disabled {
        findings.push(Finding::new("all hooks are disabled", "Run `hookgate enable --all`."));
    }
    for planned in &plan.hooks {
        let name = &planned.hook.name;
        let disabled = (planned.standing == Standing::Disabled && !plan.all_disabled)
            .then(|| Finding::new("it is disabled", format!("Run `hookgate enable {name}`.")));
        for Finding { problem, cure } in script::check(planned, env).into_iter().chain(disabled) {
            let finding = Finding::new(format!("the hook `{name}`: {problem}"), cure);
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
    }
    Check::new("Hooks", "nothing amiss", findings)
}
