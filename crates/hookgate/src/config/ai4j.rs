//! `.ai4j/workspace.json`.

use hookgate_core::text::did_you_mean;
use serde::Deserialize;

use super::events::{Events, Listed};
use super::{Config, Entry};
use crate::json::Object;
use crate::{EventKind, OnFailure, Source};

#[derive(Default, Deserialize)]
#[serde(expecting = "an object with the key `hooks`")]
pub(super) struct File {
    hooks: Option<Events<Command>>,
    /// AI4J's settings that are not about hooks.
    #[serde(flatten)]
    others: Object,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a hook such as {\"command\": \"python3 guard.py\"}")]
struct Command {
    command: Option<String>,
    r#match: Option<String>,
    timeout: Option<f64>,
    on_failure: Option<OnFailure>,
    #[serde(flatten)]
    unknown: Object,
}

impl Listed for Command {
    const SOURCE: Source = Source::Ai4j;
}

impl File {
    pub fn into_config(self) -> Config {
        let Events { items, faults } = self.hooks.unwrap_or_default();
        let mut config = Config { faults, ..Config::default() };
        let mut near_misses = self.others;
        let is_event =
            |key: &String| EventKind::named_in(Source::Ai4j).any(|(name, _)| name == key);
        near_misses.retain(|key, value| {
            let holds_events = value.as_object().is_some_and(|inner| inner.keys().any(is_event));
            is_event(key) || holds_events || did_you_mean(key, ["hooks"]).is_some()
        });
        config.name_unknown("", &near_misses, &["hooks"]);

        for (name, event, hook) in items {
            let place = format!("in a `{name}` hook, ");
            config.name_unknown(
                &place,
                &hook.unknown,
                &["command", "match", "timeout", "onFailure"],
            );
            let Some(command) = hook.command.filter(|command| !command.trim().is_empty()) else {
                config.faults.push(format!("a `{name}` hook has no `command`"));
                continue;
            };
            let matcher = hook.r#match.filter(|_| event.has_tool()).unwrap_or_default();
            let entry = Entry {
                matcher: matcher.trim().into(),
                timeout: hook.timeout,
                on_failure: hook.on_failure,
                ..Entry::new(Source::Ai4j, event, command)
            };
            config.entries.push(entry);
        }
        config
    }
}
