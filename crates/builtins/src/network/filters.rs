//! Filters that are given secrets and let none through, as in `env | grep LANG`.

use std::path::Path;

use hookgate_shell::{AccessKind, Analysis, Command, Place, Source, Word, is_listed};

use crate::disk::read_text;
use crate::flow::{environment_lines, reads_by};
use crate::redact::{is_env_file, names_secret, sets_secret};

/// Judges the filters of one line.
pub struct Filters<'a> {
    pub analysis: &'a Analysis,
    /// Whether a `NAME=value` has a secret.
    pub is_secret: &'a dyn Fn(&str) -> bool,
    pub is_private: &'a dyn Fn(&Path) -> bool,
}

impl Filters<'_> {
    /// Whether `command` is given the environment or a `.env` and lets no secret of it through, as
    /// `grep ^PORT` and `cut -d= -f1` do.
    pub fn is_safe(&self, command: &Command) -> bool {
        let args: Vec<_> = command.args().iter().map(Word::as_str).collect();
        if self.is_fed_by_env(command) {
            // What a sourced file exports is not known.
            let loads = self.analysis.commands.iter().any(|it| is_listed("source .", &it.program));
            return cuts_names(command, &args)
                || (!loads && self.finds_no_secret(command, &args, environment_lines()));
        }
        let Some((args, text)) = args.split_last().map(|it| it.1).zip(self.env_file_of(command))
        else {
            return false;
        };
        // `cut` prints all of a line with no `=`, such as one of a private key.
        let is_cut = |line: &str| line.contains('=') || line.starts_with('#') || line.is_empty();
        let mut names = text.lines().filter_map(|line| line.split('=').next());
        (cuts_names(command, args) && text.lines().all(is_cut) && !names.any(self.is_secret))
            || self.finds_no_secret(command, args, text.lines().map(String::from))
    }

    fn is_fed_by_env(&self, command: &Command) -> bool {
        // A program in between, such as `xargs`, may have joined the lines.
        let before =
            self.analysis.commands.element_offset(command).and_then(|at| at.checked_sub(1));
        before.map(|at| &self.analysis.commands[at]).is_some_and(|env| {
            let input = command.stdin.as_ref().map_or("", |it| it.as_str());
            is_listed("env printenv", &env.program)
                && env.args().is_empty()
                && env.env.is_empty()
                && self.analysis.sources(input).eq([Source::Output(env)])
        })
    }

    /// The text of the `.env` that is the last argument of `command`, and all that it reads.
    fn env_file_of(&self, command: &Command) -> Option<String> {
        let reads: Vec<_> =
            reads_by(self.analysis, self.analysis.commands.element_offset(command)).collect();
        let [Source::File(read)] = reads[..] else { return None };
        let path = read.path.exact().filter(|it| is_env_file(it) && !(self.is_private)(it))?;
        let mut writes = self.analysis.accesses.iter().filter(|it| it.kind == AccessKind::Write);
        let is_as_on_disk = read.place == Place::Here && !writes.any(|it| it.path.may_be(path));
        (is_as_on_disk && command.args().last()?.spelling() == read.spelling)
            .then(|| read_text(path))?
    }

    /// Whether `command` is a search that finds no secret among `lines`.
    fn finds_no_secret(
        &self,
        command: &Command,
        args: &[&str],
        lines: impl Iterator<Item = String>,
    ) -> bool {
        let is_search = is_listed("grep egrep rg", &command.program);
        let Some(words) = words_searched(args).filter(|_| is_search) else { return false };
        let mut found =
            lines.filter(|line| words.iter().any(|it| line.to_uppercase().contains(it)));
        !words.iter().any(|word| word == "KEY" || names_secret(word))
            && !found.any(|line| sets_secret(&line) || (self.is_secret)(&line))
    }
}

/// Whether `command` with these `args` prints only what is before each line's first `=`.
fn cuts_names(command: &Command, args: &[&str]) -> bool {
    command.program == "cut" && matches!(&*args.concat(), "-d=-f1" | "-f1-d=")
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
