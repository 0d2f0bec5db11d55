//! Matches one command against the text inside `Bash(…)`.

use std::borrow::Cow;

use hookgate_shell::{Command, Invocation, Word, usual_name};

use crate::forms::{Forms, as_written, file_name, joined};
use crate::options;
use crate::wildcard::{self, matches_words, without_further_words};

/// A pattern for one command, such as `NODE_ENV=production npm run *`.
#[derive(Debug, Clone, Copy)]
pub struct CommandPattern<'r> {
    /// The assignments at its start.
    assignments: &'r str,
    /// The program and its arguments.
    words: &'r str,
}

impl<'r> CommandPattern<'r> {
    pub fn new(text: &'r str) -> Self {
        let text = text.trim();
        let is_assignment = |word: &&str| {
            word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
                .starts_with('=')
        };
        let length = text.split_inclusive(' ').take_while(is_assignment).map(str::len).sum();
        let (assignments, words) = text.split_at(length);
        Self { assignments, words }
    }

    /// Whether `command`, which has these `forms`, is one that the pattern means.
    pub fn may_match(&self, command: &Command, forms: &Forms) -> bool {
        let fits = |pattern: &str| forms.texts.iter().any(|text| matches_words(pattern, text));
        let fits_in_any_order = |pattern: &str| {
            let Some((start, wanted)) = leading_words_and_options(pattern) else { return false };
            // The `-c` of `git -c *` is not that of `git switch -c`.
            let is_global = !start.contains(' ') && command.subcommand().is_some();
            !forms.passes_arguments_on
                && (!is_global || wanted.starts_with("--"))
                && fits(&format!("{start} *"))
                && options::are_among(wanted, command.args())
        };
        let fits_usual_form = |usual: String| fits(&usual) || fits_in_any_order(&usual);
        (self.words.is_empty()
            || fits(self.words)
            || in_usual_form(&without_stray_colon(self.words), forms).is_some_and(fits_usual_form))
            && self.has_its_variables(command)
    }

    /// Whether the pattern fits `command` exactly as that is written, quotes and all.
    pub fn matches_as_written(&self, command: &Command) -> bool {
        // Claude Code takes a star before `:*` literally, so it must not widen an approval here.
        let has_literal_star = self.words.strip_suffix(":*").is_some_and(|it| it.contains('*'));
        let climbs = command.words.first().is_some_and(|program| program.as_str().contains(".."));
        matches_words(self.words, &as_written(command))
            && !has_literal_star
            && (!climbs || self.literal_words() > 0)
            && self.has_its_variables(command)
    }

    /// How many words at its start have no wildcard.
    pub fn literal_words(&self) -> usize {
        let words = without_further_words(self.words).unwrap_or(self.words);
        words.split_whitespace().take_while(|word| !word.contains('*')).count()
    }

    fn has_its_variables(&self, command: &Command) -> bool {
        let assignments = self.assignments.split_whitespace().filter_map(|it| it.split_once('='));
        assignments.into_iter().all(|(name, wanted)| {
            let wanted = wanted.trim_end_matches(":*").trim_matches(['"', '\'']);
            let mut values = command.env.iter().filter(|(other, _)| other == name);
            values.any(|(_, value)| wildcard::matches(wanted, &value.to_string()))
        })
    }
}

/// `pattern` without quotes, and with the usual names of its program and subcommands:
/// `pip install *` for `python3 -m pip install *`. None if its program has none of `forms`.
fn in_usual_form(pattern: &str, forms: &Forms) -> Option<String> {
    let start = without_further_words(pattern);
    let mut words = start.unwrap_or(pattern).split_ascii_whitespace();
    let mut program = file_name(words.next()?);
    if usual_name(program) == "python" && words.clone().next() == Some("-m") {
        program = words.nth(1)?;
    }
    // `docker-compose` becomes `docker compose`, so only the name before a dash is compared.
    let stem = usual_name(program).split('-').next()?.as_bytes();
    let has_stem = |form: &String| {
        form.as_bytes().get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem))
    };
    if program.contains('*') || !forms.texts.iter().any(has_stem) {
        return None;
    }
    let program = program.to_ascii_lowercase();
    let args: Vec<Word> = words.map(|word| word.replace(['"', '\''], "").into()).collect();
    // The pattern's own options must stay, and an invocation would drop those that it passes.
    let before_options = args.iter().take_while(|it| !it.as_str().starts_with('-')).count();
    let invocation = Invocation::of(&program, &args[..before_options]);
    let rest = &args[before_options - invocation.args.len()..];
    Some(joined(&invocation.path.join(" "), rest) + start.map_or("", |_| " *"))
}

/// `git:push *` and `git push:* --force` would match nothing, and evidently mean a space.
fn without_stray_colon(pattern: &str) -> Cow<'_, str> {
    match pattern.split_once(':') {
        Some((start, rest)) if rest.starts_with("* ") => {
            format!("{start} *{} *", rest[2..].trim_end_matches([' ', '*'])).into()
        }
        Some((program, rest)) if rest != "*" && !program.contains(' ') => {
            format!("{program} {rest}").into()
        }
        _ => pattern.into(),
    }
}

/// The two halves of a pattern such as `git push --force *`, without its final ` *`. None for one
/// without options, with a wildcard before them, or that takes no further words.
fn leading_words_and_options(pattern: &str) -> Option<(&str, &str)> {
    let (start, options) = pattern.split_at(pattern.find(" -")?);
    let options = options.strip_suffix(" *").or(options.ends_with('*').then_some(options))?;
    (!start.contains('*')).then_some((start, options.trim_start()))
}

/// The patterns of the commands in `text`, such as `curl * | sh`. Each comes with whether it has to
/// read from a pipe.
pub fn split(text: &str) -> impl Iterator<Item = (CommandPattern<'_>, bool)> {
    let (mut quote, mut previous) = (None, ' ');
    let is_operator = move |c| {
        let is_escaped = std::mem::replace(&mut previous, c) == '\\';
        match (quote, c) {
            _ if is_escaped => {}
            (None, '"' | '\'') => quote = Some(c),
            (None, '|' | ';') => return true,
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        false
    };
    let mut follows_pipe = false;
    let pieces = text.split_inclusive(is_operator).flat_map(|piece| piece.split(" && "));
    pieces.filter_map(move |piece| {
        let command = piece.trim_end_matches(['|', ';']).trim();
        let ends_in_pipe = piece.ends_with('|') && !command.is_empty();
        let is_piped = std::mem::replace(&mut follows_pipe, ends_in_pipe);
        (!command.is_empty()).then(|| (CommandPattern::new(command), is_piped))
    })
}
