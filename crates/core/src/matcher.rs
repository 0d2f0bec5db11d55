//! Which events of its kind a hook wants.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::{Tool, ToolCall, ToolResult, Vocabulary};

/// Claude Code's matchers for `Bash` also get calls of `Monitor`, which runs a shell line too. The
/// hook sees them under the name that it asked for.
const MONITOR: (&str, &str) = ("Monitor", "Bash");
/// Claude Code's `Agent` was once called `Task`, and matchers may still call it so.
const AGENT: (&str, &str) = ("Agent", "Task");

/// Selects tools by name, or observed events by their cause. The default takes everything.
#[derive(Debug, Clone, Default)]
pub struct Matcher {
    pattern: Pattern,
    vocabulary: Option<&'static Vocabulary>,
    failed: Option<bool>,
    whole_patches: bool,
    filter: Option<Arc<dyn CallFilter>>,
}

/// Selects calls by what they would do, as a hook's `if` does. It displays as it was written.
pub trait CallFilter: fmt::Debug + fmt::Display + Send + Sync {
    /// Whether any part of `call` may be what the hook is for.
    fn takes(&self, call: &ToolCall) -> bool;

    /// Whether the filter certainly matches all of `call`. Only then does the hook's approval
    /// count: a hook for `Bash(git *)` has not judged the rest of `git status; make deploy`.
    fn covers(&self, call: &ToolCall) -> bool;
}

#[derive(Debug, Clone, Default)]
enum Pattern {
    #[default]
    Any,
    Name(String),
    /// Exact names, between `|` or `,`.
    Names(String),
    /// An unanchored JavaScript regular expression.
    Regex(String),
}

impl Matcher {
    /// The one tool that `vocabulary` calls `name`. A blank name or `*` is every tool.
    pub fn name(vocabulary: &'static Vocabulary, name: &str) -> Self {
        let pattern = match name.trim() {
            "" | "*" => Pattern::Any,
            name => Pattern::Name(name.into()),
        };
        Self { pattern, vocabulary: Some(vocabulary), ..Self::default() }
    }

    /// A matcher as Claude Code reads it: plain names and `A|B` are exact, and anything else is a
    /// regular expression.
    pub fn pattern(vocabulary: &'static Vocabulary, pattern: &str) -> Self {
        let is_plain = |c: u8| c.is_ascii_alphanumeric() || b"_-|, ".contains(&c);
        let pattern = match pattern.trim() {
            "" | "*" | ".*" => Pattern::Any,
            names if names.bytes().all(is_plain) => Pattern::Names(names.into()),
            regex => Pattern::Regex(regex.into()),
        };
        Self { pattern, vocabulary: Some(vocabulary), ..Self::default() }
    }

    /// Every tool, with a patch as one call instead of its parts.
    pub fn whole_calls() -> Self {
        Self { whole_patches: true, ..Self::default() }
    }

    /// This matcher for failed tools only, or only for those that succeeded.
    #[must_use]
    pub fn only_if_failed(self, failed: bool) -> Self {
        Self { failed: Some(failed), ..self }
    }

    /// This matcher for only those of its calls that `filter` takes.
    #[must_use]
    pub fn filtered(self, filter: Option<Arc<dyn CallFilter>>) -> Self {
        Self { filter, ..self }
    }

    /// Whether the hook's approval of `call` counts.
    pub(crate) fn may_approve(&self, call: &ToolCall) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.covers(call))
    }

    /// What is wrong with the pattern, if anything is. A faulty one matches nothing.
    pub fn fault(&self) -> Option<String> {
        let Pattern::Regex(regex) = &self.pattern else { return None };
        compile(regex).err()
    }

    /// The exact names that it lists.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let (one, several) = match &self.pattern {
            Pattern::Name(name) => (Some(name.as_str()), None),
            Pattern::Names(names) => (None, Some(names.split(['|', ',']).map(str::trim))),
            Pattern::Any | Pattern::Regex(_) => (None, None),
        };
        one.into_iter().chain(several.into_iter().flatten())
    }

    /// Whether it takes this tool name or cause.
    pub fn matches(&self, word: &str) -> bool {
        match &self.pattern {
            Pattern::Any => true,
            Pattern::Name(_) | Pattern::Names(_) => self.names().any(|name| name == word),
            Pattern::Regex(regex) => {
                word.contains(leading_literal(regex))
                    && compile(regex).is_ok_and(|regex| regex.find(word).is_some())
            }
        }
    }

    /// Whether it takes this result.
    pub fn matches_result(&self, result: &ToolResult) -> bool {
        self.failed.is_none_or(|failed| failed == result.is_error)
    }

    /// The name under which it knows the tool of `call`.
    pub fn name_of<'a>(&self, call: &'a ToolCall) -> &'a str {
        call.name_in(self.vocabulary.unwrap_or(call.vocabulary))
    }

    /// What the hook gets to see of `call`: all of it, some of the `parts` of a patch, or nothing.
    pub fn select<'a>(&self, call: &'a ToolCall, parts: &'a [ToolCall]) -> Vec<&'a ToolCall> {
        let takes = |call: &&ToolCall| {
            let name = self.name_of(call);
            self.matches(name)
                || call.aliases.iter().any(|alias| self.matches(alias))
                || [MONITOR, AGENT].iter().any(|it| it.0 == name && self.matches(it.1))
        };
        let wants_patch = || call.tool() == Some(Tool::Patch) && self.names_patch();
        let whole = parts.is_empty() || self.whole_patches || wants_patch();
        let candidates = if whole { std::slice::from_ref(call) } else { parts };
        let passes = |call: &&ToolCall| self.filter.as_ref().is_none_or(|it| it.takes(call));
        candidates.iter().filter(takes).filter(passes).collect()
    }

    /// A [selected](Self::select) call, under the name that the hook asked for.
    pub(crate) fn shown<'a>(&self, call: &'a ToolCall) -> Cow<'a, ToolCall> {
        let (name, (monitor, bash)) = (self.name_of(call), MONITOR);
        let others = call.aliases.iter().map(String::as_str);
        let mut others = others.chain((name == monitor).then_some(bash));
        match others.find(|other| !self.matches(name) && self.matches(other)) {
            Some(other) => Cow::Owned(ToolCall { name: other.into(), ..call.clone() }),
            None => Cow::Borrowed(call),
        }
    }

    fn names_patch(&self) -> bool {
        let patch = self.vocabulary.and_then(|vocabulary| vocabulary.spell(Tool::Patch));
        patch.is_some_and(|row| match &self.pattern {
            Pattern::Regex(regex) => regex.contains(row.name) && self.matches(row.name),
            _ => self.names().any(|name| name == row.name),
        })
    }
}

/// Compiles `regex` unless it has too many groups. The regex compiler is recursive, and a pattern
/// from an unapproved file must not be able to overflow the stack.
fn compile(regex: &str) -> Result<regress::Regex, String> {
    const LIMIT: usize = 256;
    if regex.matches(['(', '|']).count() > LIMIT {
        return Err(format!("it has more than {LIMIT} groups and alternatives"));
    }
    regress::Regex::new(regex).map_err(|error| error.to_string())
}

/// A literal prefix that every match of `regex` contains, which may be empty. Testing for it first
/// usually avoids compiling the regex.
fn leading_literal(regex: &str) -> &str {
    if regex.contains('|') {
        return "";
    }
    let regex = regex.trim_start_matches('^');
    let end = regex.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(regex.len());
    let last_is_optional = regex[end..].starts_with(['?', '*', '{']);
    &regex[..end.saturating_sub(last_is_optional.into())]
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pattern {
            Pattern::Any => f.write_str("*")?,
            Pattern::Name(text) | Pattern::Names(text) | Pattern::Regex(text) => {
                f.write_str(text)?
            }
        }
        self.filter.iter().try_for_each(|filter| write!(f, " if {filter}"))?;
        if self.failed == Some(true) { f.write_str(" (failed)") } else { Ok(()) }
    }
}
