//! The line that is being judged, with what the disk adds to its analysis.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use hookgate_core::Context;
use hookgate_shell::{AccessKind, Analysis, Command, Place, Source, Target, Word, is_listed};

use super::deletes::Places;

/// A larger file of SQL or of code is not read, and neither are more files for one command.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 8;

pub struct Line<'a> {
    pub analysis: &'a Analysis,
    cx: &'a Context,
    cwd: PathBuf,
    places: OnceCell<Places>,
}

impl<'a> Line<'a> {
    pub fn new(analysis: &'a Analysis, cx: &'a Context, cwd: PathBuf) -> Self {
        Self { analysis, cx, cwd, places: OnceCell::new() }
    }

    /// Finding the project takes system calls, and most lines do not need it.
    pub fn places(&self) -> &Places {
        self.places.get_or_init(|| Places::new(self.cx, &self.cwd))
    }

    /// All the text that `command` may send on: each of `args`, its input, the files that are fed
    /// to it, and the files with one of these `endings` that it names.
    ///
    /// Clients differ in which option takes the text, but no host or user is called `DROP TABLE x`.
    pub fn texts<'c>(
        &self,
        command: &'c Command,
        args: &'c [Word],
        endings: &str,
    ) -> Vec<Cow<'c, str>> {
        let input = command.stdin.as_ref().map(|input| input.as_str());
        let given: Vec<_> =
            args.iter().map(|arg| without_option(arg.as_str())).chain(input).collect();
        let sources = given.iter().flat_map(|text| self.analysis.sources(text));
        let fed = sources.filter_map(|source| match source {
            Source::File(access) if access.place == Place::Here => Some(access.path.clone()),
            _ => None,
        });
        let is_output = |at: usize| {
            at > 0
                && args.get(at - 1).is_some_and(|option| is_listed("-o --output", option.as_str()))
        };
        let named = (given.iter().enumerate())
            .filter(|(at, _)| command.place == Place::Here && !is_output(*at))
            .filter_map(|(_, text)| file_named(text))
            .filter(|name| name.rsplit_once('.').is_some_and(|(_, it)| is_listed(endings, it)))
            .map(|name| command.cwd.join(name));
        let files = fed.chain(named).take(MAX_FILES).filter_map(|path| self.content(&path));
        let files: Vec<_> = files.map(Cow::Owned).collect();
        given.into_iter().map(Cow::Borrowed).chain(files).collect()
    }

    /// What the line writes to `path`, or else what is there now.
    fn content(&self, path: &Target) -> Option<String> {
        let accesses = self.analysis.local_accesses();
        let mut writes = accesses.filter(|it| it.kind == AccessKind::Write && it.path == *path);
        if let Some(first) = writes.next() {
            return Some(
                [first].into_iter().chain(writes).filter_map(|it| it.text.as_deref()).collect(),
            );
        }
        let path = path.exact()?;
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
        hookgate_platform::fs::read_text(path).ok()?
    }
}

/// The value in `--execute=VALUE` or `-eVALUE`. Any other argument is its own value.
fn without_option(arg: &str) -> &str {
    let is_long = |name: &str| name.starts_with("--") && !name.contains(char::is_whitespace);
    match (arg.split_once('='), arg.as_bytes()) {
        (Some((name, value)), _) if is_long(name) => value,
        (_, [b'-', letter, ..]) if letter.is_ascii_alphabetic() => &arg[2..],
        _ => arg,
    }
}

/// The file in `a.sql`, `@a.sql`, or a client's command to run one, such as `.read a.sql`.
fn file_named(text: &str) -> Option<&str> {
    let text = text.trim().trim_end_matches(';');
    match text.split_once(' ') {
        Some((verb, name)) => is_listed(r".read \i \ir \. source SOURCE", verb).then_some(name),
        None => Some(text.trim_start_matches('@')),
    }
}
