//! What a worker gives its engine.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value, json};

use super::shared::Shared;
use crate::compiler::{UNIT_PREFIX, Unit, Units};

/// The code to run, and a way to answer.
#[derive(Clone)]
pub(super) struct Host {
    pub shared: Arc<Shared>,
    pub units: Arc<Units>,
}

impl Host {
    /// `Setup` in `runtime/api/engine.ts`.
    pub fn setup(&self) -> Value {
        let launch = &self.shared.launch;
        // Of the runtime's units, the loader needs to know only those that call it.
        let is_known =
            |name: &str, unit: &Unit| name.starts_with(UNIT_PREFIX) || !unit.links.is_empty();
        let known = self.units.iter().filter(|(name, unit)| is_known(name, unit));
        let units = known.map(|(name, Unit { path, script, links, .. })| {
            (name.clone(), json!({ "path": path, "commonjs": script.is_some(), "links": links }))
        });
        json!({
            "session": launch.session,
            "project": launch.project,
            "home": launch.home,
            "journal": launch.journal.as_ref().filter(|_| !launch.is_plugin),
            "plugin": launch.is_plugin,
            "alone": launch.names.len() == 1,
            "units": Value::Object(units.collect()),
        })
    }

    pub fn post(&self, kind: &str, id: u32, json: &str) {
        self.shared.post(kind, id, &self.located(json));
    }

    /// `json` with the source's path for each unit's name, and its line for `:line:column`.
    fn located<'a>(&self, json: &'a str) -> Cow<'a, str> {
        let (mut located, mut done) = (String::new(), 0);
        for (at, _) in json.match_indices(UNIT_PREFIX) {
            if let Some((length, place)) = self.place(&json[at..]) {
                let place = Value::from(place).to_string();
                located.extend([json[done..at].trim_end_matches("./"), &place[1..place.len() - 1]]);
                done = at + length;
            }
        }
        if done == 0 { json.into() } else { (located + &json[done..]).into() }
    }

    /// If `text` begins with a unit's name, and perhaps a line and a column: the length of that part,
    /// and the same place in the source.
    fn place(&self, text: &str) -> Option<(usize, String)> {
        let head = &text[..text.floor_char_boundary(64)];
        let name = head.split_inclusive(".mjs").next()?;
        let unit = self.units.get(name)?;
        let position = || {
            let (line, rest) = head[name.len()..].strip_prefix(':')?.split_once(':')?;
            let column = rest.split(|c: char| !c.is_ascii_digit()).next()?;
            let source_line = unit.source_line(line.parse().ok()?, column.parse().ok()?);
            Some((line.len() + column.len() + 2, format!(":{source_line}")))
        };
        let (length, line) = position().unwrap_or_default();
        Some((name.len() + length, format!("{}{line}", unit.path.display())))
    }
}
