//! `hookgate list --contracts`: what each kind of hook can count on.
//!
//! What hookgate guarantees is a table. What the agent decides comes from the adapters' abilities.

use std::time::Duration;

use anstream::{print, println};
use anyhow::Result;
use hookgate::EventKind::{self, *};
use hookgate::Hook;
use hookgate::Source::{self, *};
use hookgate_agents::{ALL, Ability, Agent};
use serde::Serialize;

use crate::output::{self, BOLD, DIM, PLAIN, Table, WARN};

/// Something that a hook may do, and what an agent needs to carry it out as it is meant.
type Power = (&'static str, Option<Ability>);

const OBSERVE: Power = ("observe", None);
const BLOCK: Power = ("block", None);
const ASK: Power = ("ask", Some(Ability::Ask));
const ALLOW: Power = ("allow", Some(Ability::Allow));
const MODIFY: Power = ("modify", Some(Ability::RewriteArguments));
const WITHHOLD: Power = ("withhold", Some(Ability::ReplaceFailure));
const REWRITE: Power = ("rewrite", Some(Ability::ReplaceFailure));
const OBJECT: Power = ("object", Some(Ability::Feedback));
const REWORD: Power = ("modify", Some(Ability::RewritePrompt));
const SYSTEM: Power = ("change the system prompt", None);
const KEEP_GOING: Power = ("keep the agent going", Some(Ability::KeepGoing));

const fn context(event: EventKind) -> Power {
    ("add context", Some(Ability::Context(event)))
}

const LONG: Option<Duration> = Some(Hook::INTERCEPTOR_TIMEOUT);
const SHORT: Option<Duration> = Some(Hook::OBSERVER_TIMEOUT);
const SANDBOX: Option<Duration> = Some(Duration::from_secs(10));

const BLOCKS: &str = "blocks";
const WITHHOLDS: &str = "withholds";
const SKIPPED: &str = "is skipped";
const LOGGED: &str = "is logged";

type Row = (Source, EventKind, Option<Duration>, &'static str, &'static [Power]);

#[rustfmt::skip]
const CONTRACTS: [Row; 27] = [
    (Claude,  PreToolUse,       LONG,    BLOCKS,    &[BLOCK, ASK, ALLOW, MODIFY, context(PreToolUse)]),
    (Claude,  PostToolUse,      LONG,    WITHHOLDS, &[OBJECT, REWRITE, context(PostToolUse)]),
    (Claude,  UserPromptSubmit, LONG,    BLOCKS,    &[BLOCK, context(UserPromptSubmit)]),
    (Claude,  Stop,             SHORT,   LOGGED,    &[OBSERVE, KEEP_GOING]),
    (Claude,  PreCompact,       SHORT,   LOGGED,    &[OBSERVE]),
    (Claude,  SessionStart,     SHORT,   LOGGED,    &[OBSERVE, context(SessionStart)]),
    (Claude,  SessionShutdown,  SHORT,   LOGGED,    &[OBSERVE]),
    (Ai4j,    PreToolUse,       LONG,    BLOCKS,    &[BLOCK, MODIFY]),
    (Ai4j,    PostToolUse,      LONG,    WITHHOLDS, &[WITHHOLD]),
    (Ai4j,    UserPromptSubmit, LONG,    BLOCKS,    &[BLOCK, REWORD]),
    (Ai4j,    Stop,             SHORT,   LOGGED,    &[OBSERVE]),
    (Ai4j,    PreCompact,       SHORT,   LOGGED,    &[OBSERVE]),
    (Ai4j,    SessionStart,     SHORT,   LOGGED,    &[OBSERVE]),
    (Ai4j,    SessionShutdown,  SHORT,   LOGGED,    &[OBSERVE]),
    (Module,  PreToolUse,       LONG,    BLOCKS,    &[BLOCK, ASK, MODIFY, context(PreToolUse)]),
    (Module,  PostToolUse,      SHORT,   SKIPPED,   &[WITHHOLD, REWRITE, context(PostToolUse)]),
    (Module,  UserPromptSubmit, SHORT,   SKIPPED,   &[BLOCK, REWORD, context(UserPromptSubmit), SYSTEM]),
    (Module,  Stop,             SHORT,   LOGGED,    &[OBSERVE]),
    (Module,  PreCompact,       SHORT,   LOGGED,    &[OBSERVE]),
    (Module,  SessionStart,     SHORT,   LOGGED,    &[OBSERVE]),
    (Module,  SessionShutdown,  SHORT,   LOGGED,    &[OBSERVE]),
    (Plugin,  PreToolUse,       SANDBOX, BLOCKS,    &[BLOCK, ASK, MODIFY]),
    (Plugin,  PostToolUse,      SANDBOX, SKIPPED,   &[REWRITE]),
    (Plugin,  SessionStart,     SANDBOX, LOGGED,    &[OBSERVE]),
    (Plugin,  SessionShutdown,  SANDBOX, LOGGED,    &[OBSERVE]),
    (Builtin, PreToolUse,       None,    BLOCKS,    &[BLOCK, ASK]),
    (Builtin, PostToolUse,      None,    WITHHOLDS, &[REWRITE]),
];

const FOOTNOTE: &str = "
provider-owned: the agent decides. Where it cannot do a thing, hookgate takes the next safe way,
such as a block that says why in place of an ask. When an event fires, and the permission prompt
after no objection, are always provider-owned. `timeout` and `onFailure` change the defaults.";

#[derive(Serialize)]
struct Contract {
    source: Source,
    event: EventKind,
    /// In seconds.
    timeout: Option<u64>,
    failure: &'static str,
    may: Vec<&'static str>,
    #[serde(rename = "provider-owned")]
    provider_owned: Vec<&'static str>,
}

pub fn run(agent: Option<&'static Agent>, json: bool) -> Result<()> {
    let agents = agent.map_or(ALL.to_vec(), |agent| vec![agent]);
    let is_sure =
        |(_, needs): &&Power| needs.is_none_or(|it| agents.iter().all(|agent| agent.can(it)));
    let contracts = CONTRACTS.map(|(source, event, timeout, failure, powers)| Contract {
        source,
        event,
        timeout: timeout.map(|timeout| timeout.as_secs()),
        failure,
        may: powers.iter().map(|power| power.0).collect(),
        provider_owned: powers.iter().filter(|it| !is_sure(it)).map(|power| power.0).collect(),
    });
    if json {
        return output::json(&serde_json::json!({ "contracts": contracts }));
    }
    let lacking = agent.map(|agent| format!(", and not in {}", agent.title)).unwrap_or_default();
    let mut table = Table::new("", &[2]);
    table.heading(["SOURCE", "EVENT", "TIMEOUT", "A FAILURE", "A HOOK MAY"]);
    for Contract { source, event, timeout, failure, may, provider_owned } in contracts {
        table.row([
            (BOLD, source.to_string()),
            (PLAIN, event.to_string()),
            (PLAIN, timeout.map_or("-".into(), |seconds| format!("{seconds} s"))),
            (PLAIN, failure.into()),
            (PLAIN, may.join(", ")),
        ]);
        if !provider_owned.is_empty() {
            let owned = format!("provider-owned{lacking}: {}", provider_owned.join(", "));
            table
                .row([""; 4].map(|blank| (PLAIN, blank.into())).into_iter().chain([(WARN, owned)]));
        }
    }
    print!("{table}");
    println!("{DIM}{FOOTNOTE}{DIM:#}");
    Ok(())
}
