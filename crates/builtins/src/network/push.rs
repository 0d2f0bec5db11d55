//! Finds a `.env` with a secret among what a `git push` would send.
//!
//! Git is asked for the commits that no remote has yet, and for what the same line is about to commit.

use std::path::{Path, PathBuf};

use hookgate_platform::fs::git_root;
use hookgate_platform::git::ask;
use hookgate_shell::{Command, Git, Options, Place, Word};

use super::host::is_loopback;
use super::secrets::Secrets;
use super::transfer::Transfer;
use crate::disk::read_text;
use crate::redact::is_env_file;

/// Git's pattern for the paths of a whole repository that may be `.env` files.
const ENV_FILES: &str = ":(top,glob)**/*.env*";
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
        let mut files = unpushed(root, &tips);
        files.extend(commits.then(|| about_to_be_committed(root, earlier)).into_iter().flatten());

        let kind_in = self.redact.finder(self.cx);
        let (file, _) =
            files.into_iter().find(|(file, text)| is_env_file(file) && kind_in(text).is_some())?;
        let address = ask(root, &[&["ls-remote", "--get-url", "--"], remote].concat())?;
        (address.contains(':') && !is_loopback(address.trim())).then_some(file)
    }
}

/// Each version of a `.env` that the commits up to `tips` have and no remote has, with its text.
fn unpushed(root: &Path, tips: &[&str]) -> Vec<(PathBuf, String)> {
    let args =
        [&["rev-list", "--objects", "--ignore-missing"], tips, &["--not", "--remotes", "--"]];
    let objects = ask(root, &args.concat()).unwrap_or_default();
    let named = objects.lines().filter_map(|line| line.split_once(' '));
    let versions = named.filter(|(_, name)| is_env_file(Path::new(name)));
    versions
        .filter_map(|(id, name)| Some((root.join(name), ask(root, &["cat-file", "blob", id])?)))
        .collect()
}

/// Each `.env` that is staged or that the `earlier` commands stage, with its text.
fn about_to_be_committed(root: &Path, earlier: &[Command]) -> Vec<(PathBuf, String)> {
    let args = ["status", "--porcelain", "-z", "-uall", "--ignored=matching", "--no-renames"];
    let status = ask(root, &[&args[..], &["--", ENV_FILES]].concat()).unwrap_or_default();
    let version = |entry: &str| {
        let (state, name) = entry.split_at_checked(3)?;
        let file = root.join(name);
        let is_staged = state.starts_with(['A', 'M']) || is_staged_by(earlier, &file, state);
        Some((file.clone(), read_text(&file).filter(|_| is_staged)?))
    };
    status.split_terminator('\0').filter_map(version).collect()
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
