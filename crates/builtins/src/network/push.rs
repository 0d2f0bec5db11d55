//! Finds a `.env` with a secret, or a file with one of the user's keys, among what a `git push` would
//! send.
//!
//! Git is asked for the commits that no remote has yet, and for what the same line is about to commit.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use hookgate_core::text::tail;
use hookgate_platform::fs::{decode_lossy, git_root};
use hookgate_platform::git::{self, ask};
use hookgate_shell::{Command, Git, Options, Place, Word};

use super::host::is_loopback;
use super::secrets::Secrets;
use super::transfer::Transfer;
use crate::disk::read_text;
use crate::redact::{Checker, is_env_file};

/// The most versions of files that are read of the commits, and of what is about to be committed.
const MOST_FILES: usize = 2000;
/// How many are read from git at a time, and the size from which they are left out.
const BATCH: usize = 200;
const LARGE_FILE: u64 = 256 << 10;
const PUSH: &str = "dry-run|n delete|d [all]|all|branches|mirror repo= push-option|o= exec=";

impl Secrets<'_> {
    /// The first such file in words for a message, and the push that would send it.
    pub fn first_pushed(&self) -> Option<(String, Transfer)> {
        let commands = &self.analysis.commands;
        commands.iter().enumerate().find_map(|(index, command)| {
            let file = self.pushed_file(command, &commands[..index])?;
            let push = Transfer { sender: command.to_string(), ..Transfer::default() };
            Some((format!("a commit with the secrets in {}", file.display()), push))
        })
    }

    fn pushed_file(&self, command: &Command, earlier: &[Command]) -> Option<PathBuf> {
        let git = Git::of(command).filter(|git| git.subcommand == "push")?;
        let options = Options::parse(PUSH, git.args);
        if command.place != Place::Here || options.is_inert() || options.has("delete") {
            return None;
        }
        let folder = git.folder(&command.cwd);
        let root = git_root(folder.exact()?)?;
        let operands: Vec<_> = options.operands.iter().filter_map(|word| word.known()).collect();
        let (remote, refspecs) = operands.split_at(operands.len().min(1));
        let commits = subcommands(earlier, "commit").next().is_some();

        let sources = refspecs.iter().filter_map(|it| it.trim_start_matches('+').split(':').next());
        let mut tips: Vec<_> =
            sources.filter(|it| !it.is_empty() && !it.starts_with('-')).collect();
        tips.extend((refspecs.is_empty() || commits).then_some("HEAD"));
        tips.extend(options.has("all").then_some("--branches"));
        let address = ask(root, &[&["ls-remote", "--get-url", "--"], remote].concat())?;
        if !address.contains(':') || is_loopback(address.trim()) {
            return None;
        }
        let upcoming = commits.then(|| about_to_be_committed(root, earlier)).into_iter().flatten();
        let (checker, mut checked) = (Checker::new(self.redact, self.cx), BTreeSet::new());
        let mut is_new = |key: &str| checked.insert(key.to_owned()) && !is_on_a_remote(root, key);
        let mut has_secret = |file: &Path, text: &str| match is_env_file(file) {
            true => checker.has_real_secret(file, text),
            false => checker.keys_in(text).any(&mut is_new),
        };
        let mut files = upcoming.chain(unpushed(root, &tips));
        files.find(|(file, text)| has_secret(file, text)).map(|(file, _)| file)
    }
}

/// Whether the newest commit of any remote has `key`, so that a push gives nothing away.
fn is_on_a_remote(root: &Path, key: &str) -> bool {
    // Other users of the machine can see a command's arguments, so git gets only the key's end.
    let search = |commit: String| ask(root, &["grep", "-qFe", tail(key, 10), commit.trim(), "--"]);
    let newest = ask(root, &["rev-list", "-1", "--remotes"]).filter(|it| !it.is_empty());
    newest.and_then(search).is_some()
}

/// The versions of files that the commits up to `tips` have and no remote has, each with its text.
fn unpushed(root: &Path, tips: &[&str]) -> impl Iterator<Item = (PathBuf, String)> {
    let small = format!("--filter=blob:limit={LARGE_FILE}");
    let list = ["rev-list", "--objects", "--ignore-missing", &small];
    let objects = ask(root, &[&list, tips, &["--not", "--remotes", "--"]].concat());
    let named = objects.iter().flat_map(|it| it.lines()).filter_map(|line| line.split_once(' '));
    let versions = most_likely(named.map(|(id, name)| (root.join(name), id.to_owned())));
    (0..versions.len()).step_by(BATCH).flat_map(move |start| {
        let batch = &versions[start..versions.len().min(start + BATCH)];
        let ids: Vec<_> = batch.iter().map(|(_, id)| id.as_str()).collect();
        let contents = batch.iter().zip(git::objects(root, &ids).unwrap_or_default());
        let texts =
            contents.map(|((file, _), it)| (file.clone(), decode_lossy(&it).0.into_owned()));
        texts.collect::<Vec<_>>()
    })
}

/// The files that are staged or that the `earlier` commands stage, each with its text.
fn about_to_be_committed(
    root: &Path,
    earlier: &[Command],
) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let args = ["status", "--porcelain", "-z", "-uall", "--ignored=matching", "--no-renames"];
    let status = ask(root, &args).unwrap_or_default();
    let entries = status.split_terminator('\0').filter_map(|entry| entry.split_at_checked(3));
    let staged = entries.map(|(state, name)| (root.join(name), state)).filter(|(file, state)| {
        state.starts_with(['A', 'M']) || is_staged_by(earlier, file, state)
    });
    // Of a link, git commits only where it points.
    let is_small_file = |it: Metadata| it.is_file() && it.len() < LARGE_FILE;
    let small = staged.filter(|(file, _)| file.symlink_metadata().is_ok_and(is_small_file));
    let files: Vec<_> = most_likely(small).into_iter().map(|(file, _)| file).collect();
    files.into_iter().filter_map(|file| read_text(&file).map(|text| (file, text)))
}

/// As many of `files` as are read, the `.env` files first.
fn most_likely<T>(files: impl Iterator<Item = (PathBuf, T)>) -> Vec<(PathBuf, T)> {
    let mut files: Vec<_> = files.collect();
    files.sort_by_cached_key(|(file, _)| !is_env_file(file));
    files.truncate(MOST_FILES);
    files
}

/// Whether one of `commands` stages `file`, of which `git status` gives this `state`.
fn is_staged_by(commands: &[Command], file: &Path, state: &str) -> bool {
    let (is_ignored, is_tracked) = (state.starts_with('!'), !state.starts_with(['!', '?']));
    let adds = subcommands(commands, "add").any(|(command, git)| {
        let options = Options::parse("all|A force|f update|u", git.args);
        let covers = |word: &&Word| git.folder(&command.cwd).join(word.as_str()).may_contain(file);
        let is_covered = match &options.operands[..] {
            [] => options.has("all") || options.has("update"),
            paths => paths.iter().any(covers),
        };
        is_covered
            && (is_tracked || !options.has("update"))
            && (!is_ignored || options.has("force"))
    });
    let takes_all = |(_, git): (_, Git)| Options::parse("all|a message|m=", git.args).has("all");
    adds || (is_tracked && subcommands(commands, "commit").any(takes_all))
}

/// Those of `commands` that are git's `name`.
fn subcommands<'c>(
    commands: &'c [Command],
    name: &str,
) -> impl Iterator<Item = (&'c Command, Git<'c>)> {
    let gits = commands.iter().filter_map(|command| Some((command, Git::of(command)?)));
    gits.filter(move |(_, git)| git.subcommand == name)
}
