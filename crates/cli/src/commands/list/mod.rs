//! `hookgate list`: every hook that applies here, in running order.

mod contracts;

use std::process::ExitCode;

use anstream::{print, println};
use anstyle::Style;
use anyhow::Result;
use hookgate::internal::Workspace;
use hookgate::internal::{Plan, Planned, PlannedRule, Scope, Standing};
use hookgate::trust::State;
use hookgate_agents::{Agent, Environment, agent_plugins};
use serde_json::{Value, json};

use crate::output::{self, BAD, BOLD, DIM, GOOD, PLAIN, Table, WARN, short_path};

/// The origin of a hook that no file declares.
pub const BUILT_IN: &str = "built-in";

/// Show every hook and rule that applies here, in running order
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate list
  hookgate list --contracts                What each kind of hook may do
  hookgate list --contracts --agent codex  The same under one agent")]
pub struct Args {
    /// Instead, show for each source and event the timeout, what a failure does and what a hook may do
    #[arg(long)]
    contracts: bool,
    /// The agent to show the contracts for
    #[arg(long, requires = "contracts", value_parser = super::agent_parser(|_| true))]
    agent: Option<&'static Agent>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.contracts {
        return contracts::run(args.agent, args.json).map(|()| ExitCode::SUCCESS);
    }
    let mut plan = super::session_here()?.plan();
    plan.hooks.extend(plan.undo.take().map(|undo| undo.planned));
    plan.hooks.sort_by_key(|planned| planned.hook.event());
    let plugins = agent_plugins(&Environment::current()?);
    if args.json {
        let mut list = as_json(&plan);
        list["agentPlugins"] = json!(plugins);
        output::json(&list)?;
    } else {
        show(&plan);
        plugins.iter().for_each(|plugin| println!("\n{plugin}"));
    }
    Ok(ExitCode::SUCCESS)
}

fn show(plan: &Plan) {
    let mut table = Table::default();
    table.heading(["EVENT", "HOOK", "TOOLS", "SOURCE", "STATE"]);
    for planned in &plan.hooks {
        let (hook, matcher) = (&planned.hook, planned.hook.matcher.to_string());
        table.row([
            (PLAIN, hook.event().to_string()),
            (BOLD, hook.name.clone()),
            (PLAIN, if hook.event().has_tool() || matcher != "*" { matcher } else { "-".into() }),
            (PLAIN, origin(planned)),
            state_cell(plan, planned),
        ]);
    }
    print!("{table}");
    if !plan.rules.is_empty() {
        print!("\n{}", rule_table(plan));
    }
    if plan.named().all(|planned| planned.scope == Scope::Builtin) {
        println!("\n{DIM}You have no hooks of your own here. `hookgate init` makes one.{DIM:#}");
    }
    warnings(plan, false).iter().for_each(|warning| output::warning(warning));
}

fn rule_table(plan: &Plan) -> Table {
    let mut table = Table::default();
    table.heading(["LIST", "RULE", "SOURCE", "STATE", "MATCHES"]);
    for PlannedRule { action, rule, planned, .. } in &plan.rules {
        let matches = rule.described();
        table.row([
            (PLAIN, action.to_string()),
            (BOLD, rule.name().into()),
            (PLAIN, origin(planned)),
            state_cell(plan, planned),
            (DIM, if matches == rule.name() { String::new() } else { matches }),
        ]);
    }
    table
}

fn state_cell(plan: &Plan, planned: &Planned) -> (Style, String) {
    let style = match (planned.standing, state_of(plan, planned)) {
        (_, Some(State::Damaged)) => BAD,
        (Standing::Active, None | Some(State::Trusted)) => GOOD,
        _ => WARN,
    };
    (style, state(plan, planned).into())
}

fn as_json(plan: &Plan) -> Value {
    let hook = |planned: &Planned| {
        let hook = &planned.hook;
        json!({
            "event": hook.event(),
            "name": hook.name,
            "tools": hook.matcher.to_string(),
            "source": hook.source,
            "file": planned.file.as_deref().map(|file| file.to_string_lossy()),
            "scope": scope_name(planned),
            "workspace": planned.scope.workspace().map(|root| root.to_string_lossy()),
            "command": planned.entry.as_ref().map(|entry| &entry.command),
            "timeout": hook.timeout.as_secs_f64(),
            "onFailure": hook.on_failure,
            "state": state(plan, planned),
            "runs": planned.standing == Standing::Active,
        })
    };
    let rule = |PlannedRule { action, rule, planned, .. }: &PlannedRule| {
        json!({
            "list": action,
            "name": rule.name(),
            "rule": rule,
            "file": planned.file.as_deref().map(|file| file.to_string_lossy()),
            "scope": scope_name(planned),
            "workspace": planned.scope.workspace().map(|root| root.to_string_lossy()),
            "state": state(plan, planned),
            "runs": planned.standing == Standing::Active,
        })
    };
    let workspace = |it: &Workspace| json!({ "root": it.root().to_string_lossy(), "state": it.state(), "problem": it.problem() });
    json!({
        "hooks": Value::from_iter(plan.hooks.iter().map(hook)),
        "rules": Value::from_iter(plan.rules.iter().map(rule)),
        "workspaces": Value::from_iter(plan.workspaces.iter().map(workspace)),
        "diagnostics": plan.diagnostics,
    })
}

fn scope_name(planned: &Planned) -> &'static str {
    match planned.scope {
        Scope::Organisation => "organisation",
        Scope::User => "user",
        Scope::Workspace(_) => "workspace",
        _ => BUILT_IN,
    }
}

/// The text of the STATE column: whether the hook runs, and its trust status.
fn state(plan: &Plan, planned: &Planned) -> &'static str {
    match (planned.standing, state_of(plan, planned)) {
        (Standing::Disabled, _) => "disabled",
        (_, Some(State::Damaged)) => "damaged",
        (Standing::Unapproved, Some(State::Changed)) => "changed: not approved",
        (Standing::Unapproved, _) => "untrusted",
        (Standing::Active, Some(State::Changed)) => "changed: runs as approved",
        (Standing::Active, Some(_)) => "trusted",
        (Standing::Active, None) if planned.scope == Scope::Organisation => "enforced",
        (Standing::Active, None) => "on",
    }
}

/// The trust state of a hook's workspace, or `None` if it is not a workspace's hook.
pub fn state_of(plan: &Plan, planned: &Planned) -> Option<State> {
    let root = planned.scope.workspace()?;
    plan.workspaces.iter().find(|it| it.root() == root).map(Workspace::state)
}

/// The file that declares a hook.
pub fn origin(planned: &Planned) -> String {
    planned.file.as_deref().map_or(BUILT_IN.into(), short_path)
}

/// Warnings about unapproved workspaces, disabled hooks and config errors.
pub fn warnings(plan: &Plan, unreviewed: bool) -> Vec<String> {
    let unapproved = plan.workspaces.iter().filter(|_| !unreviewed).filter_map(unapproved);
    let off = "all hooks are disabled; `hookgate enable --all` switches them on again";
    let off = plan.all_disabled.then(|| off.into());
    unapproved.chain(off).chain(plan.diagnostics.iter().map(ToString::to_string)).collect()
}

/// A warning if the workspace is untrusted or changed, or its trust record is damaged.
pub fn unapproved(workspace: &Workspace) -> Option<String> {
    let root = short_path(workspace.root());
    let state = match workspace.state() {
        State::Untrusted => format!("{root} is untrusted, so its hooks do not run"),
        State::Changed => format!("the hooks of {root} have changed, so they run as last approved"),
        State::Damaged => format!("the trust record of {root} is damaged"),
        _ => return None,
    };
    let problem = workspace.problem().map(|it| format!("\n  {it}")).unwrap_or_default();
    Some(format!(
        "{state}{problem}\n  Review them with `hookgate trust`. To run them as they are, `try` and \
         `test` take --unreviewed."
    ))
}
