//! `hookgate list --contracts`: the timeout, failure handling and powers of each kind of hook.
//!
//! What hookgate guarantees comes from the table of events, and what the agent decides from the
//! adapters' abilities.

use anstream::{print, println};
use anyhow::Result;
use hookgate::internal::event::Power;
use hookgate::{EventKind, Source};
use hookgate_agents::{ALL, Ability, Agent};
use serde::Serialize;

use crate::output::{self, BOLD, DIM, PLAIN, Table, WARN};

const FOOTNOTE: &str = "
SOURCE is the format that a hook is written in. Each format runs under every agent.
provider-owned: some agents cannot do this. hookgate then does the nearest safe thing, such as a
block that says why in place of an ask. The agent also decides when an event fires, and whether to
ask for permission when no hook objects. `timeout` and `onFailure` change the defaults.
A module's handler is skipped when it fails on `tool_result` or `before_agent_start`. On
`post_tool_use` or `user_prompt_submit`, its failure withholds the result or blocks the prompt.";

#[derive(Serialize)]
struct Contract {
    source: Source,
    event: EventKind,
    /// In seconds.
    timeout: Option<u64>,
    failure: String,
    may: Vec<String>,
    #[serde(rename = "provider-owned")]
    provider_owned: Vec<String>,
}

/// The contracts of `event`, one for each source of hooks. A power is marked provider-owned (up to
/// the agent) if one of `agents` lacks the ability that it needs.
fn contracts(event: EventKind, agents: &[&Agent]) -> impl Iterator<Item = Contract> {
    let is_lacking = move |power: &&Power| {
        Ability::needed_for(**power, event)
            .is_some_and(|it| !agents.iter().all(|agent| agent.can(it)))
    };
    let row = event.row();
    row.contracts.iter().map(move |contract| {
        let (source, powers) = (contract.source, contract.powers.iter());
        let observe = event.moment().map(|_| "observe".into());
        Contract {
            source,
            event,
            timeout: (source != Source::Builtin).then(|| row.timeout(source).as_secs()),
            failure: row.failure(source).to_string(),
            may: observe.into_iter().chain(powers.clone().map(Power::to_string)).collect(),
            provider_owned: powers.filter(is_lacking).map(Power::to_string).collect(),
        }
    })
}

pub fn run(agent: Option<&'static Agent>, json: bool) -> Result<()> {
    let agents = agent.map_or(ALL.to_vec(), |agent| vec![agent]);
    let mut contracts: Vec<_> =
        EventKind::ALL.iter().flat_map(|&event| contracts(event, &agents)).collect();
    contracts.sort_by_key(|contract| contract.source);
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
            (PLAIN, failure),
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
