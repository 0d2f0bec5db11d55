//! The record of an imported hook, and moving it back to the agent's settings.

use std::path::PathBuf;

use hookgate::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::{Document, Placed};
use super::{Receipt, Setup};
use crate::ALL;

/// A hook that was moved, and where it stood.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Imported {
    pub from: PathBuf,
    pub to: PathBuf,
    pub event: String,
    pub place: (usize, usize),
    pub group: Value,
    pub hook: Value,
    /// Whether `hooks.json` had it before any import.
    pub was_there: bool,
}

impl Imported {
    /// Whether `other` is the same hook: the same event, matcher, command, `args` and `if`.
    pub fn is(&self, other: &Placed) -> bool {
        let scope = |matcher| if matches!(matcher, "*" | ".*") { "" } else { matcher };
        self.event == other.event
            && scope(self.group["matcher"].as_str().unwrap_or_default()) == scope(other.matcher())
            && ["command", "args", "if"].iter().all(|key| self.hook[key] == other.value[key])
    }
}

impl Setup<'_> {
    pub(super) fn all_imported(self) -> Result<Vec<Imported>, Error> {
        let receipts = ALL.into_iter().map(|agent| Receipt::load(Setup { agent, ..self }));
        Ok(receipts
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flat_map(|it| it.imported)
            .collect())
    }

    /// Puts imported hooks back, adding the files that this touches to `documents`. A hook stays in
    /// `hooks.json` too if another agent's import relies on it.
    pub(super) fn restore(
        self,
        imported: &[Imported],
        documents: &mut Vec<Document>,
    ) -> Result<usize, Error> {
        let mut others = self.all_imported()?;
        others.retain(|other| imported.iter().all(|own| own.from != other.from));
        // Skip a hook if both its files are gone, so that a deleted project is not recreated.
        let present: Vec<_> =
            imported.iter().filter(|it| it.from.exists() || it.to.exists()).collect();
        for item in &present {
            let source = Document::among(documents, &item.from)?;
            if !source.hooks().iter().any(|hook| item.is(hook) && hook.place.0 >= item.place.0) {
                source.insert(&item.event, item.place, &item.group, &item.hook)?;
            }
        }
        for item in present.iter().filter(|item| !item.was_there) {
            let is_shared = |hook: &Placed| others.iter().any(|it| it.to == item.to && it.is(hook));
            let mut hooks = Document::among(documents, &item.to)?.hooks().into_iter();
            if let Some(hook) = hooks.find(|hook| item.is(hook) && !is_shared(hook)) {
                hook.remove(false);
            }
        }
        Ok(present.len())
    }
}
