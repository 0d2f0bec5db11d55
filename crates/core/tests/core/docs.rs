//! The manual's table of events is the one in the code.

use hookgate_core::event::MatchedOn;
use hookgate_core::{EventKind, Source};

fn line(event: EventKind) -> String {
    let row = event.row();
    let names = |source| match row.contract(source) {
        Some(contract) => format!("`{}`", contract.names.join("`, `")),
        None => "-".into(),
    };
    let matcher = match row.matched_on {
        MatchedOn::Nothing => "-".into(),
        MatchedOn::Tool => "the tool".into(),
        MatchedOn::Cause { field, .. } => format!("`{field}`"),
    };
    let mut powers: Vec<_> = row.contracts.iter().flat_map(|contract| contract.powers).collect();
    powers.sort();
    powers.dedup();
    let powers: Vec<_> = powers.iter().map(ToString::to_string).collect();
    let powers = if powers.is_empty() { "observe".into() } else { powers.join(", ") };
    let [claude, ai4j, module] = [Source::Claude, Source::Ai4j, Source::Module].map(names);
    format!("| `{event}` | {claude} | {ai4j} | {module} | {matcher} | {powers} |\n")
}

#[test]
fn the_table_of_events() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/command-hooks.md");
    let page = std::fs::read_to_string(path).unwrap().replace('\r', "");
    let table: String = EventKind::ALL.iter().copied().map(line).collect();
    assert!(page.contains(&table), "docs/command-hooks.md should have:\n{table}");
}

#[test]
fn an_event_is_stored_under_its_own_name() {
    for event in EventKind::ALL {
        assert_eq!(serde_json::json!(event), event.name());
    }
}
