//! Whether the whole environment is among what is sent.

use hookgate_shell::{Analysis, Command, Place, Source, Word, is_listed};

use super::scripts;
use crate::flow::{environment_lines, prints_environment};
use crate::redact::names_secret;

/// Whether `command` prints the environment of this machine.
pub fn is_printed_by(command: &Command) -> bool {
    let is_jq = command.program == "jq"
        && command.args().iter().any(|it| matches!(it.as_str(), "env" | "$ENV"));
    command.place == Place::Here
        && (prints_environment(command) || is_jq || scripts::prints_environment(command))
}

/// Whether `command` is fed the environment and lets no secret of it through, as `grep LANG` and
/// `cut -d= -f1` do. `is_secret` is asked about each `NAME=value` that would get through.
pub fn is_safe_filter(
    command: &Command,
    analysis: &Analysis,
    is_secret: impl Fn(&str) -> bool,
) -> bool {
    // A program in between, such as `xargs`, may have joined the lines.
    let before = analysis.commands.element_offset(command).and_then(|at| at.checked_sub(1));
    let is_fed_by_env = before.map(|at| &analysis.commands[at]).is_some_and(|env| {
        let input = command.stdin.as_ref().map_or("", |it| it.as_str());
        is_listed("env printenv", &env.program)
            && env.args().is_empty()
            && env.env.is_empty()
            && analysis.sources(input).eq([Source::Output(env)])
    });
    is_fed_by_env && lets_no_secret_through(command, analysis, is_secret)
}

fn lets_no_secret_through(
    command: &Command,
    analysis: &Analysis,
    is_secret: impl Fn(&str) -> bool,
) -> bool {
    let args: Vec<_> = command.args().iter().map(Word::as_str).collect();
    match &*command.program {
        "cut" => matches!(&*args.concat(), "-d=-f1" | "-f1-d="),
        "grep" | "egrep" | "rg" => {
            // What a sourced file exports is not known.
            let loads = analysis.commands.iter().any(|it| is_listed("source .", &it.program));
            let Some(words) = words_searched(&args).filter(|_| !loads) else { return false };
            let mut found = environment_lines()
                .filter(|line| words.iter().any(|it| line.to_uppercase().contains(it)));
            !words.iter().any(|word| word == "KEY" || names_secret(word))
                && !found.any(|line| is_secret(&line))
        }
        _ => false,
    }
}

/// The words that a `grep` with these arguments looks for, in upper case. `None` if it may print a
/// line that has none of them.
fn words_searched(args: &[&str]) -> Option<Vec<String>> {
    let (options, patterns): (Vec<&str>, Vec<&str>) =
        args.iter().partition(|it| it.starts_with('-'));
    let words = patterns.iter().flat_map(|pattern| pattern.split('|'));
    let words: Vec<_> =
        words.map(|it| it.trim_matches(['^', '(', ')', '\\', '=']).to_uppercase()).collect();
    let is_word =
        |it: &String| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '_');
    let only_selects = options.iter().all(|it| it[1..].chars().all(|c| "iEFwnce".contains(c)));
    (only_selects && words.iter().all(is_word)).then_some(words)
}
