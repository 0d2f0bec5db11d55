//! Known values: the secrets that the agent can reach, which are then found in any layout.
//!
//! They are read from where they are for each event, and live only in this process's memory.

pub mod files;
mod forms;
mod given;
mod index;
pub mod pairs;
mod plain;
pub mod project;
mod reshaped;
mod setting;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use hookgate_core::{Context, ToolCall};
use hookgate_shell::Analysis;

use super::class::Class;
use super::guessable::is_guessable;
use super::lookalike::is_lookalike;
use super::random::{has_digit, is_random, wordiness};
use super::{encoded, shapes};
use crate::disk::read_small_text;
use crate::touch::swept_folders;
pub use given::given_values;
use index::Index;
use plain::Plain;
pub use setting::sets_secret;
use setting::{is_named_secret, is_secret_in_env_file};

/// The length from which a random value is a key, and hardly a password that a person chose.
const SHORTEST_KEY: usize = 20;

/// A set of known values.
#[derive(Default)]
pub struct Known {
    /// Those that are replaced wherever they stand.
    distinctive: Index,
    /// Those that are short or everyday words.
    plain: Vec<Plain>,
    /// Those without a name that would pass for a fixture or for code, and are not distinctive.
    /// They are replaced where they have a secret's shape.
    lookalikes: Vec<String>,
    has_punctuation: bool,
    /// The project's files that have been read.
    files: BTreeSet<PathBuf>,
}

impl fmt::Debug for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Known").finish_non_exhaustive()
    }
}

impl Known {
    /// The secrets in the environment, the project's `.env` files, the user's credential files and
    /// some `listed` files. A `call` leads to the files that it uses.
    pub fn learn(cx: &Context, call: Option<&ToolCall>, listed: Vec<PathBuf>) -> Self {
        let analysis = call.and_then(|call| cx.analysis(call).ok());
        let mut known = Self::default();
        for (name, value) in env::vars_os() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
            known.add_named(name, value);
            if value.contains("://") || value.contains('\n') {
                known.add_shapes(value, "");
            }
        }
        let mut files = files::around_call(cx, analysis.as_deref());
        files.extend(listed);
        files::of_user(&cx.home).for_each(|path| known.add_file(&path));
        files.iter().for_each(|path| known.add_file(path));
        Self { files, ..known }
    }

    /// Adds what is needed for the output of a shell `line`, which may have values without names.
    pub fn expect_output_of(&mut self, line: &str, analysis: &Analysis, home: &Path) {
        let drops_names = reshaped::may_drop_names(analysis);
        if drops_names {
            let mut swept = project::env_files_under(swept_folders(analysis));
            swept.retain(|path| !self.files.contains(path));
            swept.iter().for_each(|path| self.add_file(path));
        }
        let others = reshaped::files(analysis, drops_names)
            .filter(|path| !files::may_hold_secrets(path, home));
        for text in others.filter_map(|path| read_small_text(path, reshaped::LARGEST_FILE)) {
            let values = shapes_in(&text).filter(|value| !is_lookalike(value));
            values.for_each(|value| self.add("", value));
        }
        plain::expect_in_output(&mut self.plain, line, analysis, home);
    }

    /// Whether the file at `path` has a value that would be learnt.
    pub fn is_any_in(path: &Path) -> bool {
        let mut known = Self::default();
        known.add_file(path);
        !(known.distinctive.is_empty() && known.plain.is_empty())
    }

    fn add_file(&mut self, path: &Path) {
        let Some(text) = files::read(path) else { return };
        let (is_env_file, plain_before) = (files::is_env_file(path), self.plain.len());
        let lines = text.split_inclusive(['\n', '\r']);
        let rest: String = lines.filter(|line| !self.add_line(line, is_env_file)).collect();
        // A word that is also the user's name is a default.
        if self.plain.len() > plain_before {
            let users = pairs::user_names(&text);
            self.plain.extract_if(plain_before.., |it| users.contains(&*it.value)).for_each(drop);
        }
        // A private key holds its public key too, which is no secret.
        let public =
            text.starts_with("-----").then(|| files::read(&path.with_added_extension("pub")));
        self.add_shapes(&rest, &public.flatten().unwrap_or_default());
        // A file with one word in it, such as `~/.vault-token`, is all secret.
        if pairs::pair(text.trim()).is_none() && !text.trim().contains(char::is_whitespace) {
            self.add_named("secret", text.trim());
        }
    }

    /// Adds the secret that `line` sets, and tells whether that is all there is to learn from it.
    /// Most lines are one secret under its name, and need no search for shapes.
    fn add_line(&mut self, line: &str, is_in_env_file: bool) -> bool {
        let Some((name, value)) = pairs::pair(line) else { return false };
        let is_all = line.trim().len() < name.len() + value.len() + 16 && !value.contains(' ');
        if is_in_env_file && is_all && forms::is_only_form(name, value) {
            self.add_token(line, value);
            return true;
        }
        let is_secret = match is_in_env_file {
            true => is_secret_in_env_file(name, value),
            false => is_named_secret(name, value),
        };
        if is_secret {
            self.add(name, value);
        }
        is_secret && is_all
    }

    /// Adds the long `token` that `line` of a `.env` sets, if it is a secret. To judge it takes longer
    /// than to look for it, so that waits until a text may have it.
    fn add_token(&mut self, line: &str, token: &str) {
        let line = line.to_owned();
        self.has_punctuation |= !Class::NAME.covers(token);
        self.distinctive
            .add_if(token, move || sets_secret(&line) || shapes_in(&line).next().is_some());
    }

    /// Adds `value` if `name` says that it is a secret.
    fn add_named(&mut self, name: &str, value: &str) {
        if is_named_secret(name, value) {
            self.add(name, value);
        }
    }

    /// Adds the secrets in `text` that their shape gives away, unless `public` has them too.
    fn add_shapes(&mut self, text: &str, public: &str) {
        for value in shapes_in(text) {
            if is_distinctive(value) && !public.contains(value) {
                self.add("", value);
            } else if is_lookalike(value) || is_guessable(value) {
                self.lookalikes.push(value.into());
            }
        }
    }

    /// Adds `value`, and what programs make of it when they read it.
    fn add(&mut self, name: &str, value: &str) {
        self.has_punctuation |= !Class::NAME.covers(value);
        if !is_distinctive(value) {
            return self.plain.push(Plain::new(name, value));
        }
        self.distinctive.add(value);
        for form in forms::others(name, value).iter().filter(|form| is_distinctive(form)) {
            self.has_punctuation |= !Class::NAME.covers(form);
            self.distinctive.add(form);
        }
    }

    /// Adds the values that [`given_values`] has found.
    pub fn add_given(&mut self, given: &[(String, String)]) {
        given.iter().for_each(|(name, value)| self.add(name, value));
    }

    /// Whether `value` is one of the values.
    pub fn has(&self, value: &str) -> bool {
        self.is_in(value.as_bytes())
            || self.plain.iter().any(|it| it.value == value)
            || self.lookalikes.iter().any(|it| it == value)
    }

    /// Whether an escaped value could look different from the value.
    pub fn may_be_escaped(&self) -> bool {
        self.has_punctuation
    }

    /// Whether binary data holds one of the values.
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.distinctive.find(bytes).next().is_some()
    }

    /// Where the long and random values are in `text`, whole. Two tokens may share most of theirs.
    pub fn find_keys<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let is_key = |value: &str| {
            value.len() >= SHORTEST_KEY && wordiness(value) < 50 && self.distinctive.contains(value)
        };
        self.distinctive.find(text.as_bytes()).filter(move |at| is_key(&text[at.clone()]))
    }

    /// Where the values are in `text`.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let plain = self.plain.iter().flat_map(|it| it.find(text));
        self.distinctive.find(text.as_bytes()).chain(plain).collect()
    }
}

/// The values in `text` that have a secret's shape.
fn shapes_in(text: &str) -> impl Iterator<Item = &str> {
    let secrets = shapes::secrets(text, &encoded::long_runs(text));
    secrets.into_iter().map(|secret| &text[secret.range])
}

/// Whether ordinary text is unlikely to have `value` in it by chance.
fn is_distinctive(value: &str) -> bool {
    let is_words = !has_digit(value) && const { Class::NAME.and(".: ") }.covers(value);
    match value.len() {
        ..index::SHORTEST => false,
        ..16 if is_words => {
            is_random(value) && value.bytes().skip(1).any(|c| c.is_ascii_uppercase())
        }
        _ => true,
    }
}
