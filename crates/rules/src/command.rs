//! Matches one command against the text inside `Bash(…)`.
//!
//! `/usr/bin/git -C . push` is `git push`. So a command is written out in each of its [`forms`], and
//! a pattern that fits any of them matches.

use hookgate_shell::{AccessKind, Analysis, Command, Invocation, Word, usual_name};

use crate::wildcard::{self, matches_words, without_further_words};

/// How many words may be options and their values, before the subcommand of an unknown program.
const MAX_GLOBAL_WORDS: usize = 12;

/// A pattern for one command, such as `NODE_ENV=production npm run *`.
#[derive(Debug, Clone, Copy)]
pub struct CommandPattern<'r> {
    /// The assignments at its start.
    assignments: &'r str,
    /// The program and its arguments.
    pub words: &'r str,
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
    pub fn may_match(&self, command: &Command, forms: &[String]) -> bool {
        let fits = |pattern: &str| forms.iter().any(|form| matches_words(pattern, form));
        (self.words.is_empty()
            || fits(self.words)
            || self.in_usual_form(forms).is_some_and(|usual| fits(&usual)))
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

    /// The pattern without quotes, and with the usual names of its program and subcommands:
    /// `pip install *` for `python3 -m pip install *`. None if its program has none of `forms`.
    fn in_usual_form(&self, forms: &[String]) -> Option<String> {
        let start = without_further_words(self.words);
        let mut words = start.unwrap_or(self.words).split_ascii_whitespace();
        let mut program = file_name(words.next()?);
        if usual_name(program) == "python" && words.clone().next() == Some("-m") {
            program = words.nth(1)?;
        }
        // `docker-compose` becomes `docker compose`, so only the name before a dash is compared.
        let stem = usual_name(program).split('-').next()?.as_bytes();
        let has_stem = |form: &String| {
            form.as_bytes().get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem))
        };
        if program.contains('*') || !forms.iter().any(has_stem) {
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

/// The ways to write the command at `index`, each with single spaces between its words.
pub fn forms(analysis: &Analysis, index: usize) -> Vec<String> {
    let command = &analysis.commands[index];
    let (program, args) = (usual_name(&command.program), command.args());
    let invocation = command.invocation();
    let mut forms = vec![
        as_written(command),
        command.to_string(),
        joined(program, args),
        joined(&invocation.path.join(" "), invocation.args),
    ];
    if invocation.path.len() == 1 {
        forms.extend(possible_subcommands(args).map(|at| joined(program, &args[at..])));
    }
    // `python3 ./manage.py flush` is `python manage.py flush`, and `manage.py flush` too.
    let is_script = |word: &Word| {
        let mut own = analysis.accesses.iter().filter(|access| access.command == Some(index));
        own.any(|access| access.kind == AccessKind::Execute && access.spelling == word.spelling())
    };
    let may_be_script = |word: &Word| word.as_str().contains(['.', '/']) && is_script(word);
    if let Some(at) = args.iter().take(MAX_GLOBAL_WORDS).position(may_be_script) {
        let script = joined(file_name(&args[at].to_string()), &args[at + 1..]);
        forms.extend([format!("{program} {script}"), script]);
    }
    forms.dedup();
    forms
}

/// Where the subcommand may be after leading options, if it is not known which of them take a value.
fn possible_subcommands(args: &[Word]) -> impl Iterator<Item = usize> {
    let is_option = |at: usize| args[at].as_str().starts_with('-');
    let may_be_value =
        move |at: usize| at > 0 && is_option(at - 1) && !args[at - 1].as_str().contains('=');
    (1..args.len().min(MAX_GLOBAL_WORDS))
        .take_while(move |&at| is_option(at - 1) || may_be_value(at - 1))
        .filter(move |&at| !is_option(at))
}

fn as_written(command: &Command) -> String {
    command.words.iter().map(Word::spelling).collect::<Vec<_>>().join(" ")
}

fn joined(program: &str, args: &[Word]) -> String {
    args.iter().fold(program.to_owned(), |words, arg| words + " " + &arg.to_string())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
