//! Whether the whole environment is among what is sent, and which single variables are.

use std::env;

use hookgate_shell::{Analysis, Command, Place, Source, Word, is_listed};

use super::scripts;
use super::transfer::is_sign_in;
use crate::flow::{Upstream, prints_environment};

/// Whether `command` prints the environment of this machine.
pub fn is_printed_by(command: &Command) -> bool {
    let is_jq = command.program == "jq"
        && command.args().iter().any(|it| matches!(it.as_str(), "env" | "$ENV"));
    command.place == Place::Here
        && (prints_environment(command) || is_jq || scripts::prints_environment(command))
}

/// Whether `command` is an `env` that the `line` pipes straight into a filter that lets no secret
/// through, as `grep LANG` or `cut -d= -f1` does. `is_secret` is asked about each `NAME=value` that
/// would get through.
pub fn is_filtered(
    command: &Command,
    analysis: &Analysis,
    line: &str,
    is_secret: impl Fn(&str) -> bool,
) -> bool {
    let is_plain = |it: &&Command| is_listed("env printenv", &it.program) && it.args().is_empty();
    // The analysis does not tell a pipe from a file or a variable, which may be read twice.
    let piped = line.replace(' ', "").matches("env|").count();
    let next =
        analysis.commands.element_offset(command).and_then(|at| analysis.commands.get(at + 1));
    let is_fed = |filter: &&Command| {
        let input = filter.stdin.as_ref().map_or("", |it| it.as_str());
        analysis.sources(input).eq([Source::Output(command)])
    };
    is_plain(&command)
        && command.env.is_empty()
        && piped >= analysis.commands.iter().filter(is_plain).count()
        && next.filter(is_fed).is_some_and(|filter| is_harmless(filter, analysis, is_secret))
}

fn is_harmless(command: &Command, analysis: &Analysis, is_secret: impl Fn(&str) -> bool) -> bool {
    let args: Vec<_> = command.args().iter().map(Word::as_str).collect();
    match &*command.program {
        "cut" => matches!(&*args.concat(), "-d=-f1" | "-f1-d="),
        "grep" | "egrep" | "rg" => {
            // What a sourced file exports is not known.
            let loads = analysis.commands.iter().any(|it| is_listed("source .", &it.program));
            let Some(words) = words_searched(&args).filter(|_| !loads) else { return false };
            let set =
                env::vars_os().map(|(name, it)| format!("{}={}", name.display(), it.display()));
            let mut found =
                set.filter(|line| words.iter().any(|it| line.to_uppercase().contains(it)));
            !words.iter().any(|word| sounds_secret(word)) && !found.any(|line| is_secret(&line))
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

/// Whether a variable's name ends as that of a secret does.
pub fn sounds_secret(name: &str) -> bool {
    name == "KEY" || ["TOKEN", "SECRET", "PASSWORD", "_KEY"].iter().any(|end| name.ends_with(end))
}

/// The variables that the shell expands in the arguments of `command`, and in its input if the line
/// spells that out. With `may_sign_in`, those that follow a name such as `Authorization:` are left out.
pub fn variables_given(
    command: &Command,
    analysis: &Analysis,
    line: &str,
    may_sign_in: bool,
) -> Vec<String> {
    let mut words: Vec<_> = command.args().iter().collect();
    let mut here_document = "";
    if let Some(input) = &command.stdin {
        // The analysis traces each unknown part of an input to its source, unless that is a variable.
        let has_variable =
            input.to_string().matches('…').count() > analysis.sources(input.as_str()).count();
        let feeders: Vec<_> = match has_variable {
            true => analysis.commands.iter().collect(),
            false => Upstream::of(analysis, [input.as_str()], &[]).commands().collect(),
        };
        let printers = feeders.into_iter().filter(|it| is_listed("echo printf", &it.program));
        words.extend(printers.flat_map(Command::args));
        here_document = line.split_once("<<").filter(|_| has_variable).map_or("", |(_, rest)| rest);
    }
    let texts = words.iter().map(|word| without_single_quoted(word.spelling()));
    let mut names = Vec::new();
    for text in texts.chain([here_document.into()]) {
        for (before, after) in text.match_indices('$').map(|(at, _)| (&text[..at], &text[at + 1..]))
        {
            if !(before.ends_with('\\') || (may_sign_in && is_sign_in(before))) {
                let is_end = |c: char| !c.is_ascii_alphanumeric() && c != '_';
                names.extend(after.trim_start_matches('{').split(is_end).next().map(String::from));
            }
        }
    }
    names
}

/// The `spelling` of a word without the `$` signs that single quotes keep from being expanded.
fn without_single_quoted(spelling: &str) -> String {
    let (mut quote, mut is_escaped) = (None, false);
    let is_kept = |&c: &char| {
        match (quote, c) {
            _ if is_escaped => {}
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped && quote != Some('\'');
        c != '$' || quote != Some('\'')
    };
    spelling.chars().filter(is_kept).collect()
}
