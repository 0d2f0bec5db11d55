//! The rules of one file, with where they come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_core::Context;

use crate::matching::List;
use crate::path::PathPattern;
use crate::syntax::{Pattern, Specifier, Usage};
use crate::{Permissions, Rule};

/// The rules of one `hooks.json`.
#[derive(Debug, Clone)]
pub struct Policy {
    /// The rules.
    pub permissions: Arc<Permissions>,
    /// The file, which is read again only to tell the line of a broken rule.
    pub file: Arc<Path>,
    /// The workspace that its paths count from. Without one, they count from the project folder.
    pub workspace: Option<Arc<Path>>,
}

/// The files that one `Read` rule in `deny` makes private.
#[derive(Debug, Clone)]
pub struct DeniedRead {
    /// The rule's name.
    pub rule: String,
    /// The folder that the lines count from.
    pub folder: PathBuf,
    /// The lines of a `.gitignore` in that folder: the rule's pattern, then its exceptions.
    pub lines: Vec<String>,
}

impl Policy {
    /// The files that its `deny` rules keep from being read, whatever the circumstances.
    pub fn denied_reads(&self, cx: &Context) -> Vec<DeniedRead> {
        let list = self.list(&self.permissions.deny);
        let patterns = |text| PathPattern::wide(text, list.workspace, cx);
        let mut denied = Vec::new();
        for (index, rule) in list.rules.iter().enumerate() {
            let Some(text) = unconditional_read(rule) else { continue };
            for pattern in patterns(text) {
                let exceptions = list.exceptions(index, Usage::Read).flat_map(patterns);
                let exceptions = exceptions.filter(|it| it.folder == pattern.folder);
                let mut lines = vec![pattern.to_gitignore()];
                lines.extend(exceptions.map(|it| format!("!{}", it.to_gitignore())));
                denied.push(DeniedRead { rule: rule.name().into(), folder: pattern.folder, lines });
            }
        }
        denied
    }

    pub(crate) fn list<'a>(&'a self, rules: &'a [Rule]) -> List<'a> {
        List { rules, workspace: self.workspace.as_deref() }
    }
}

fn unconditional_read(rule: &Rule) -> Option<&str> {
    // Most rules are about commands, and need not be parsed for this.
    let text = Some(rule.text()).filter(|text| !text.starts_with("Bash("))?;
    match Pattern::parse(text).ok()?.specifier {
        _ if rule.details().is_some_and(|details| details.has_conditions()) => None,
        Specifier::Path(Usage::Read, text) => text.filter(|text| !text.starts_with('!')),
        _ => None,
    }
}
