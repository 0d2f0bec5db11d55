//! Finds the secret in what is sent, if there is one.
//!
//! No other host gets a credential file, a private file or the whole environment. What others can
//! read must not hold any secret at all, so there the text itself is looked through.

use std::env;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_shell::{Analysis, Place, Target, is_listed};
use ignore::WalkBuilder;

use super::environment;
use super::filters::Filters;
use super::transfer::{Transfer, is_sign_in};
use crate::disk::{Disk, TOOL_FOLDERS, read_text};
use crate::flow::{Upstream, prints_environment};
use crate::private::{Excludes, PrivateFiles};
use crate::redact::{Checker, Redact, holds_secret, is_credential_file, is_printer, names_secret};
use crate::walk::Wanted;

/// How far a folder that is sent is looked into.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 50_000;
/// Programs that pick one value out of a file.
const SELECTORS: &str = "grep rg jq yq awk sed cut";

/// Judges the transfers of one call.
pub struct Secrets<'a> {
    pub analysis: &'a Analysis,
    pub cx: &'a Context,
    pub private: Option<&'a PrivateFiles>,
    pub redact: &'a Redact,
}

impl Secrets<'_> {
    /// The first secret in `transfer`, in words for a message.
    pub fn first_in(&self, transfer: &Transfer) -> Option<String> {
        let texts: Vec<_> = transfer
            .texts
            .iter()
            .map(String::as_str)
            .filter(|text| transfer.is_all_content || !self.only_signs_in(text))
            .collect();
        let checker = Checker::new(self.redact, self.cx);
        let kind_in = |text: &str| checker.kind_in(text);
        let filters = Filters {
            analysis: self.analysis,
            is_secret: &|line| kind_in(line).is_some(),
            is_private: &|file| self.is_private(file, &Disk::new(&self.cx.project)),
        };
        let is_safe = |command: &_| filters.is_safe(command);
        let upstream =
            Upstream::up_to(self.analysis, texts.iter().copied(), &transfer.files, is_safe);
        let reads = upstream.reads.iter().filter(|read| {
            let reader = read.command.map(|by| &self.analysis.commands[by]);
            read.place == Place::Here && !reader.is_some_and(crate::flow::is_summary)
        });
        let targets: Vec<_> = transfer.files.iter().chain(reads.map(|read| &read.path)).collect();
        let is_environ =
            |it: &&Target| it.to_string().ends_with("/environ") && it.is_under(Path::new("/proc"));
        if transfer.has_environment
            || upstream.commands().any(environment::is_printed_by)
            || targets.iter().any(is_environ)
        {
            return Some("the whole environment".into());
        }

        let excludes: Vec<_> =
            upstream.commands().map(Excludes::of).chain(transfer.excludes.clone()).collect();
        let files: Vec<_> = targets.iter().flat_map(|target| files_of(target, &excludes)).collect();
        let named =
            |file: &PathBuf| Some(format!("{}, {}", file.display(), self.kind_of(file, &targets)?));
        files.iter().find_map(named).or_else(|| {
            let variables = upstream
                .variables(&texts)
                .filter(|(before, _)| transfer.is_all_content || !is_sign_in(before))
                .map(|(_, name)| name);
            let published = || first_published(&texts, variables, &files, kind_in);
            let printed = || {
                upstream
                    .commands()
                    .find(|it| is_printer(it))
                    .map(|it| format!("the secret that `{it}` prints"))
            };
            transfer.is_public.then(|| published().or_else(printed))?
        })
    }

    /// Whether `text` is a field such as `Authorization: …` whose value is one token from a file.
    fn only_signs_in(&self, text: &str) -> bool {
        let unknown = |&(at, c): &(usize, char)| {
            self.analysis.sources(&text[at..at + c.len_utf8()]).next().is_some()
        };
        let mut gaps = text.char_indices().filter(unknown).peekable();
        let is_token = || {
            let upstream = Upstream::of(self.analysis, [text], &[]);
            let is_one_line = |path: &Target| {
                path.exact().and_then(read_text).is_none_or(|it| it.trim().lines().count() < 2)
            };
            upstream.commands().any(|it| is_listed(SELECTORS, &it.program))
                || (upstream.reads.iter().all(|read| is_one_line(&read.path))
                    && !upstream.commands().any(prints_environment))
        };
        match gaps.peek() {
            Some(_) => gaps.all(|(at, _)| is_sign_in(&text[..at])) && is_token(),
            None => {
                text.to_ascii_lowercase().starts_with("authorization:")
                    || text.starts_with("PRIVATE-TOKEN:")
            }
        }
    }

    fn is_private(&self, file: &Path, disk: &Disk) -> bool {
        let patterns = self.private.map(|it| it.patterns(self.cx, disk));
        patterns.is_some_and(|it| disk.spellings(file, true).iter().any(|path| it.includes(path)))
    }

    /// Why `file` must stay on the machine, if it must.
    fn kind_of(&self, file: &Path, targets: &[&Target]) -> Option<&'static str> {
        let disk = Disk::new(&self.cx.project);
        let spellings = disk.spellings(file, true);
        let is_named = targets.iter().any(|target| target.exact() == Some(file));
        let home = &self.cx.home;
        // A folder that is sent may have the keys of its tests in it.
        let is_credential =
            |path| is_credential_file(path, home) || (is_named && holds_secret(path, home));
        if spellings.iter().map(PathBuf::as_path).any(is_credential) {
            Some("a credential file")
        } else if self.is_private(file, &disk) {
            Some("a private file")
        } else {
            let is_key =
                |text: String| text.starts_with("-----BEGIN") && text.contains("PRIVATE KEY-----");
            (is_named && read_text(file).is_some_and(is_key)).then_some("a private key")
        }
    }
}

/// The first secret in the `texts`, `variables` or `files` that are published. `kind_in` finds one
/// in a text.
fn first_published<'a>(
    texts: &[&str],
    mut variables: impl Iterator<Item = &'a str>,
    files: &[PathBuf],
    kind_in: impl Fn(&str) -> Option<&'static str>,
) -> Option<String> {
    // The agent's shell may have variables that its hooks do not get.
    let is_secret = |name: &&str| match env::var(name) {
        Ok(value) => kind_in(&value).is_some(),
        Err(_) => names_secret(name),
    };
    let in_file = |file: &PathBuf| {
        Some(format!("a secret ({}) in {}", kind_in(&read_text(file)?)?, file.display()))
    };
    (kind_in(&texts.join("\n")).map(|kind| format!("a secret ({kind})")))
        .or_else(|| variables.find(is_secret).map(|name| format!("the secret in ${name}")))
        .or_else(|| files.iter().take(100).find_map(in_file))
}

/// The files that `target` stands for, without those in a folder that `excludes` leave out.
fn files_of(target: &Target, excludes: &[Excludes]) -> Vec<PathBuf> {
    let Some(base) = target.base().filter(|base| base.is_dir() && !target.is_unknown()) else {
        let path = target.exact().map_or_else(|| target.to_string().into(), Path::to_owned);
        return vec![path];
    };
    let (owned, excludes) = (target.clone(), excludes.to_vec());
    let mut walk = WalkBuilder::new(base);
    walk.standard_filters(false).max_depth(Some(MAX_DEPTH)).filter_entry(move |entry| {
        let path = entry.path();
        (owned.may_contain(path) || owned.may_be_within(path))
            && !TOOL_FOLDERS.iter().any(|name| path.ends_with(name))
            && !excludes.iter().any(|it| it.leaves_out(path))
    });
    let entries = walk.build().flatten().take(MAX_ENTRIES);
    let files = entries.filter(|entry| !entry.path().is_dir()).map(|entry| entry.into_path());
    files.filter(|file| target.may_contain(file)).collect()
}
