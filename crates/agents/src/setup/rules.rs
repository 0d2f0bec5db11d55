//! Copying an agent's own `deny` and `ask` rules to `hooks.json`, and taking the copies out again.
//!
//! Unlike a hook, a rule stays in the agent's settings too. It does no harm twice, and the agent
//! enforces it in places that no hook sees.

use std::path::PathBuf;

use hookgate::Error;
use hookgate::internal::config::Action;
use serde::{Deserialize, Serialize};

use super::document::Document;

/// One of the agent's rules.
#[derive(Debug)]
pub struct FoundRule {
    /// Its list and its text.
    pub summary: String,
    /// Why it is not copied, if it is not.
    pub skipped: Option<String>,
}

/// A rule that `import` added to a `hooks.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct CopiedRule {
    pub from: PathBuf,
    pub to: PathBuf,
    list: String,
    rule: String,
}

/// Adds the rules of `source` that `target` lacks. Returns all that were found, and the copies.
pub(super) fn copy(
    source: &Document,
    target: &Document,
) -> Result<(Vec<FoundRule>, Vec<CopiedRule>), Error> {
    let (mut found, mut copied) = (Vec::new(), Vec::new());
    for action in [Action::Deny, Action::Ask] {
        let list = action.to_string();
        for rule in source.rules(&list) {
            if target.rules(&list).contains(&rule) {
                continue;
            }
            let fault = action.fault_of(&rule.as_str().into());
            let skipped = fault.map(|fault| format!("in hooks.json, it {fault}"));
            let summary = format!("{list}: {rule}");
            if skipped.is_none() {
                target.append_rule(&list, &rule)?;
                let (from, to) = (source.path.clone(), target.path.clone());
                copied.push(CopiedRule { from, to, list: list.clone(), rule });
            }
            found.push(FoundRule { summary, skipped });
        }
    }
    Ok((found, copied))
}

/// Takes the copies out, adding the files that this touches to `documents`. A rule that has since
/// left the agent's settings stays, as its copy is the only one.
pub(super) fn take_back(copies: &[CopiedRule], documents: &mut Vec<Document>) -> Result<(), Error> {
    for CopiedRule { from, to, list, rule } in copies.iter().filter(|it| it.to.exists()) {
        if Document::among(documents, from)?.rules(list).contains(rule) {
            Document::among(documents, to)?.remove_rule(list, rule);
        }
    }
    Ok(())
}
