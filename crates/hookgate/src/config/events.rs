//! Parses the `hooks` object of `hooks.json` or `workspace.json`, which maps event names to lists.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use hookgate_core::text::suggestion;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::json::Object;
use crate::{EventKind, Source};

/// An item in an event's list: a matcher group in Claude Code's format, or a command in AI4J's.
pub(super) trait Listed {
    /// The format, whose names for the events apply.
    const SOURCE: Source;
}

/// The parsed `hooks` object. Unlike a map, it keeps both lists if an event's key appears twice.
pub(super) struct Events<T> {
    pub items: Vec<(&'static str, EventKind, T)>,
    pub faults: Vec<String>,
}

impl<T> Default for Events<T> {
    fn default() -> Self {
        Self { items: Vec::new(), faults: Vec::new() }
    }
}

impl<'de, T: Listed + Deserialize<'de>> Deserialize<'de> for Events<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EventsVisitor(PhantomData))
    }
}

struct EventsVisitor<T>(PhantomData<T>);

impl<'de, T: Listed + Deserialize<'de>> Visitor<'de> for EventsVisitor<T> {
    type Value = Events<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let example = EventKind::PreToolUse.row().name_in(T::SOURCE).unwrap_or_default();
        write!(f, "an object with a list for each event, such as `{example}`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut events = Events::default();
        let known = EventKind::named_in(T::SOURCE);
        while let Some(key) = map.next_key::<String>()? {
            if let Some((name, kind)) = known.clone().find(|(name, _)| *name == key) {
                let list = map.next_value::<Option<Vec<Option<T>>>>()?;
                events
                    .items
                    .extend(list.into_iter().flatten().flatten().map(|it| (name, kind, it)));
            // AI4J writes `"empty": false` among the events.
            } else if !map.next_value::<Value>()?.is_boolean() || key != "empty" {
                let hint = suggestion(&key, known.clone().map(|(name, _)| name));
                events
                    .faults
                    .push(format!("`{key}` is no event that hookgate runs hooks for{hint}"));
            }
        }
        Ok(events)
    }
}

impl<T: Listed + JsonSchema> JsonSchema for Events<T> {
    fn schema_name() -> Cow<'static, str> {
        "Events".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let list = generator.subschema_for::<Vec<T>>().to_value();
        let properties: Object =
            EventKind::named_in(T::SOURCE).map(|(name, _)| (name.into(), list.clone())).collect();
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}
