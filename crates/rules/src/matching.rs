//! Whether a call may do what a `deny` or `ask` rule, or a hook's `if`, is about.

use std::path::Path;

use hookgate_core::path::relative;
use hookgate_core::text::{inert, shorten};

use crate::call::Call;
use crate::conditions::{self, Holds, Subject};
use crate::files::File;
use crate::path::PathPattern;
use crate::syntax::{Invalid, Pattern, Specifier, Usage, named_argument};
use crate::{Rule, command, tool, wildcard};

/// The most bytes of a command or a path that a message repeats.
const MAX_SHOWN: usize = 200;

/// A list of rules from one file.
#[derive(Clone, Copy)]
pub struct List<'r> {
    pub rules: &'r [Rule],
    /// The workspace that the file belongs to. None for the user's.
    pub workspace: Option<&'r Path>,
}

impl<'r> List<'r> {
    /// The first rule that `call` matches, with the part of the call that does, in words for a
    /// message. A rule that does not parse matches all that it could be about.
    pub fn first_match(self, call: &Call<'_>) -> Option<(&'r Rule, Result<String, Invalid>)> {
        self.rules.iter().enumerate().find_map(|(index, rule)| {
            let found = match Pattern::parse(rule.text()) {
                Ok(pattern) => self.find(index, pattern, call).map(Ok),
                Err(invalid) => could_concern(&invalid, call).then_some(Err(invalid)),
            };
            Some((rule, found?))
        })
    }

    /// Whether a rule after the one at `index`, such as `Read(!.env.example)`, takes `file` out.
    pub fn excepts(self, index: usize, usage: Usage, file: &File, call: &Call<'_>) -> bool {
        self.exceptions(index, usage).any(|text| {
            PathPattern::wide(text, self.workspace, call.cx).iter().any(|it| it.may_cover(file))
        })
    }

    /// The paths of the `!` rules after the one at `index`.
    pub fn exceptions(self, index: usize, usage: Usage) -> impl Iterator<Item = &'r str> {
        let later = self.rules[index + 1..].iter().filter(|rule| rule.text().contains('!'));
        later.filter_map(move |rule| match Pattern::parse(rule.text()).ok()?.specifier {
            Specifier::Path(other, Some(text)) if other == usage => text.strip_prefix('!'),
            _ => None,
        })
    }

    fn find(self, index: usize, pattern: Pattern<'_>, call: &Call<'_>) -> Option<String> {
        let holds =
            |subject: Subject<'_>| conditions::hold(&self.rules[index], subject, call) != Holds::No;
        let whole_call = |matches: bool| {
            let summary = || call.tool.command().unwrap_or(&call.tool.name);
            (matches && holds(Subject::Call)).then(|| quoted(summary()))
        };
        match pattern.specifier {
            Specifier::Path(usage, text) => {
                let is_meant = |file: &File| {
                    !self.excepts(index, usage, file, call) && holds(Subject::File(file))
                };
                let path = &self.find_file(usage, text, call, is_meant)?.path;
                let shown = relative(&call.cx.project, path).filter(|it| !it.is_empty());
                let verb = if usage == Usage::Read { "reading" } else { "changing" };
                Some(format!(
                    "{verb} {}",
                    quoted(&shown.unwrap_or_else(|| path.display().to_string()))
                ))
            }
            // A tool that is not known, such as an MCP server's, may run commands too.
            Specifier::Command(text) if pattern.tool == "Bash" && call.tool.tool().is_none() => {
                let at = find_command(text, call, |at| holds(Subject::Command(at)))?;
                Some(format!("`{}`", call.analysis.commands[at]))
            }
            _ if !tool::is_named(pattern.tool, call.tool) => None,
            Specifier::Command(text) => {
                match find_command(text, call, |at| holds(Subject::Command(at))) {
                    Some(at) => Some(quoted(&call.analysis.commands[at].to_string())),
                    None => whole_call(matches_whole_line(text, call)),
                }
            }
            Specifier::Any => whole_call(true),
            Specifier::Domain(host) => {
                whole_call(tool::hosts(call.tool).iter().any(|it| tool::is_host(host, it)))
            }
            Specifier::MainArgument(text) => whole_call(tool::has_main_argument(text, call.tool)),
            Specifier::Argument(name, value) => whole_call(
                tool::has_argument(name, value, call.tool)
                    // The name of a plugin's subagent has a colon too.
                    || tool::has_main_argument(&format!("{name}:{value}"), call.tool),
            ),
        }
    }

    fn find_file<'c>(
        self,
        usage: Usage,
        text: Option<&str>,
        call: &'c Call<'_>,
        is_meant: impl Fn(&File) -> bool,
    ) -> Option<&'c File> {
        let files = call.files(usage);
        if files.is_empty() || text.is_some_and(|text| text.starts_with('!')) {
            return None;
        }
        let Some(text) = text else { return files.iter().find(|file| is_meant(file)) };
        let patterns = PathPattern::wide(text, self.workspace, call.cx);
        let covers = |pattern: &PathPattern<'_>, file: &File| {
            pattern.may_cover(file) || (file.is_removed && pattern.names_a_path_under(&file.path))
        };
        files.iter().find(|file| patterns.iter().any(|it| covers(it, file)) && is_meant(file))
    }
}

/// The index of a command that `text` matches and that `is_meant`. If `text` has several commands,
/// the others have to follow that one.
fn find_command(text: &str, call: &Call<'_>, is_meant: impl Fn(usize) -> bool) -> Option<usize> {
    let mut commands = call.analysis.commands.iter().enumerate();
    let mut first = None;
    for (pattern, is_piped) in command::split(text) {
        let (at, _) = commands.find(|&(at, command)| {
            (!is_piped || command.stdin.is_some())
                && pattern.may_match(command, call.forms(at))
                && (first.is_some() || is_meant(at))
        })?;
        first.get_or_insert(at);
    }
    first
}

/// Matches what is no part of any command: a redirection, or an argument of the tool such as
/// `run_in_background:true`.
fn matches_whole_line(text: &str, call: &Call<'_>) -> bool {
    if let Some((name, value)) = named_argument(text).filter(|&(_, value)| value != "*") {
        return tool::has_argument(name, value, call.tool);
    }
    let is_about_syntax = text.bytes().any(|c| matches!(c, b'<' | b'>' | b'(' | b'&'));
    (is_about_syntax || (text == "*" && call.analysis.commands.is_empty()))
        && wildcard::matches_words(text, call.tool.command().unwrap_or_default().trim())
}

fn could_concern(invalid: &Invalid, call: &Call<'_>) -> bool {
    invalid.tool.as_deref().is_none_or(|name| match Usage::of_tool(name) {
        Some(usage) => call.analysis.local_accesses().any(|access| usage.covers(access)),
        None => tool::is_named(name, call.tool),
    })
}

fn quoted(text: &str) -> String {
    format!("`{}`", inert(&shorten(text, MAX_SHOWN)))
}
