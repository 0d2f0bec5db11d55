//! The conditions of a rule: `branch`, `env` and `input`.

use std::fs::File as OpenFile;
use std::io::Read;
use std::path::Path;

use hookgate_core::json;
use hookgate_platform::fs::decode_lossy;
use hookgate_shell::{Analysis, Command, Input, Place, Source, Word};

use crate::call::Call;
use crate::files::File;
use crate::{Rule, wildcard};

/// How much is read of a file that a command gets as its standard input.
const MAX_INPUT: u64 = 16 << 20;

/// Whether conditions hold. `deny` and `ask` apply in doubt, and `allow` does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    No,
    Perhaps,
    Yes,
}

/// The part of a call that a rule has matched.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Call,
    /// The command at this index of the analysis.
    Command(usize),
    File(&'a File),
}

/// Whether all conditions of `rule` hold for `subject`.
pub fn hold(rule: &Rule, subject: Subject<'_>, call: &Call<'_>) -> Holds {
    let Some(details) = rule.details() else { return Holds::Yes };
    let index = match subject {
        Subject::Call => None,
        Subject::Command(index) => Some(index),
        Subject::File(file) => file.command,
    };
    let command = index.map(|index| &call.analysis.commands[index]);

    let env = details.env.iter().map(|(name, wanted)| fits(wanted, variable(name, command)));
    let input = details.input.iter().map(|wanted| has_input(wanted, command, call));
    let branch = details.branch.iter().map(|wanted| {
        let Call { analysis, cx, branches, .. } = call;
        let branches = match subject {
            Subject::Call => branches.checked_out(analysis, 0, &cx.cwd_of(call.tool)),
            Subject::Command(index) => branches.of_command(analysis, index),
            Subject::File(file) => branches.checked_out(analysis, index.unwrap_or(0), &file.path),
        };
        fits(wanted, branches)
    });
    let mut overall = Holds::Yes;
    for holds in env.chain(input).chain(branch) {
        overall = overall.min(holds);
        if overall == Holds::No {
            break;
        }
    }
    overall
}

/// Whether something that has each of `values` in turn is like `pattern`. None is an unknown value.
fn fits(pattern: &str, values: Vec<Option<String>>) -> Holds {
    let answers = values.iter().map(|value| match value {
        Some(value) if wildcard::matches(pattern, value) => Holds::Yes,
        Some(_) => Holds::No,
        None => Holds::Perhaps,
    });
    answers.reduce(|a, b| if a == b { a } else { Holds::Perhaps }).unwrap_or(Holds::No)
}

/// The values that the variable may have: those that the line gives it, or else the agent's.
fn variable(name: &str, command: Option<&Command>) -> Vec<Option<String>> {
    let assigned = command.iter().flat_map(|it| it.env.iter()).filter(|(other, _)| other == name);
    let mut values: Vec<_> = assigned.map(|(_, value)| value.known().map(String::from)).collect();
    if values.is_empty() && command.is_none_or(|command| command.place == Place::Here) {
        values.extend(std::env::var_os(name).map(|value| Some(value.to_string_lossy().into())));
    }
    values
}

/// Matches all arguments together with the standard input, and then each of these alone.
fn has_input(pattern: &str, command: Option<&Command>, call: &Call<'_>) -> Holds {
    let mut parts = Vec::new();
    if let Some(command) = command {
        parts.extend(command.args().iter().map(Word::to_string));
        parts.extend(command.stdin.iter().flat_map(|input| texts_of(input, &call.analysis)));
    } else {
        json::map_strings(&call.tool.input.clone().into(), &mut |_, text| {
            parts.push(text.into());
            None
        });
    }
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let pattern = plain(pattern);
    let fits = |text: &String| wildcard::matches(&pattern, &plain(text));
    match fits(&parts.join(" ")) {
        true => Holds::Yes,
        false if parts.iter().any(fits) => Holds::Perhaps,
        false => Holds::No,
    }
}

/// The text of a standard input, and of the files that it comes from.
fn texts_of<'a>(input: &'a Input, analysis: &'a Analysis) -> impl Iterator<Item = String> {
    let files = analysis.sources(input.as_str()).filter_map(|source| match source {
        Source::File(access) if access.place == Place::Here => start_of(access.path.exact()?),
        _ => None,
    });
    files.chain([input.to_string()])
}

fn start_of(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for a writer.
    let file = path.is_file().then(|| OpenFile::open(path))?.ok()?;
    file.take(MAX_INPUT).read_to_end(&mut bytes).ok()?;
    Some(decode_lossy(&bytes).0.into_owned())
}
