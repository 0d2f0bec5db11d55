//! The git branches that a command is about.
//!
//! They come as a list: none outside a repository, and several for a push that updates
//! several. `None` stands for one whose name cannot be known before the line runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::git_root;
use hookgate_platform::git;
use hookgate_shell::{Analysis, Command, Git, Options, Place, Word};

const PUSH: &str = "[all]|all|branches|mirror tags delete|d repo= receive-pack|exec= \
    push-option|o= recurse-submodules= force-with-lease? signed?";
const SWITCH: &str = "[new]|b|B|c|C|create|force-create|orphan= detach|d track|t conflict=";

/// Finds branches, and remembers which one each repository has checked out.
#[derive(Default)]
pub struct Branches(RefCell<BTreeMap<PathBuf, Option<String>>>);

impl Branches {
    /// The branches that the command at `index` updates if it is a `git push`, else the current one.
    pub fn of_command(&self, analysis: &Analysis, index: usize) -> Vec<Option<String>> {
        let command = &analysis.commands[index];
        let folder = folder_of(command);
        let current = || match (&folder, command.place) {
            (Some(folder), _) => self.checked_out(analysis, index, folder),
            (None, Place::Here) => vec![None],
            (None, Place::Container | Place::Host) => Vec::new(),
        };
        let Some(git) = Git::of(command).filter(|git| git.subcommand == "push") else {
            return current();
        };

        let options = Options::parse(PUSH, git.args);
        let destinations = folder.as_deref().and_then(push_destinations);
        let destination = |branch: Option<String>| {
            let known =
                destinations.iter().flatten().find(|(local, _)| Some(local) == branch.as_ref());
            known.map(|(_, remote)| remote.clone()).or(branch)
        };
        let of_current = || current().into_iter().map(destination).collect();
        let all = || match &destinations {
            Some(all) => all.iter().map(|(local, _)| Some(local.clone())).collect(),
            None => vec![None],
        };
        let updated = |refspec: &&Word| {
            let text = refspec.as_str().trim_start_matches('+');
            let (is_explicit, name) = text.split_once(':').map_or((false, text), |it| (true, it.1));
            let name = name.trim_start_matches("refs/").trim_start_matches("heads/");
            let word = Word::from(name);
            match word.known() {
                Some("HEAD" | "@") => current(),
                _ if name.is_empty() || name.contains('*') || word.is_glob() => all(),
                Some(name) if is_explicit || options.has("delete") => vec![Some(name.into())],
                Some(name) => vec![destination(Some(name.into()))],
                None if analysis.commands.iter().any(prints_current_branch) => of_current(),
                None => vec![None],
            }
        };
        match options.operands.get(1..).unwrap_or_default() {
            _ if options.has("all") => all(),
            [] if options.has("tags") => Vec::new(),
            [] => of_current(),
            refspecs => refspecs.iter().flat_map(updated).collect(),
        }
    }

    /// The branch of the repository around `path`, after the commands before `index` have run.
    pub fn checked_out(
        &self,
        analysis: &Analysis,
        index: usize,
        path: &Path,
    ) -> Vec<Option<String>> {
        let Some(root) = git_root(path) else { return Vec::new() };
        let mut earlier = analysis.commands[..index].iter().rev();
        earlier
            .find_map(|command| switches_to(command, root))
            .unwrap_or_else(|| self.head(root).into_iter().map(Some).collect())
    }

    fn head(&self, root: &Path) -> Option<String> {
        self.0.borrow_mut().entry(root.into()).or_insert_with(|| read_head(root)).clone()
    }
}

/// The branch that `command` checks out in the repository at `root`, if it checks one out.
fn switches_to(command: &Command, root: &Path) -> Option<Vec<Option<String>>> {
    let git = Git::of(command).filter(|git| matches!(git.subcommand, "checkout" | "switch"))?;
    let folder = folder_of(command).filter(|folder| git_root(folder) == Some(root))?;
    let options = Options::parse(SWITCH, git.args);
    let is_file = |name| git.subcommand == "checkout" && folder.join(name).exists();
    let name = match (options.value("new"), &options.operands[..]) {
        _ if options.has("detach") => return Some(Vec::new()),
        (Some(new), _) => new.known(),
        (None, [one]) if options.separator != Some(0) && !is_file(one.as_str()) => {
            let name = one.known().filter(|&name| name != "-");
            let tracked = name.filter(|_| options.has("track")).and_then(|it| it.split_once('/'));
            tracked.map(|(_remote, name)| name).or(name)
        }
        _ => return None,
    };
    Some(vec![name.map(String::from)])
}

/// The folder on this machine that `command` works in, if it is known.
fn folder_of(command: &Command) -> Option<PathBuf> {
    let folder =
        Git::of(command).map_or_else(|| command.cwd.clone(), |git| git.folder(&command.cwd));
    folder.exact().filter(|_| command.place == Place::Here).map(Path::to_owned)
}

fn prints_current_branch(command: &Command) -> bool {
    let asks = |word: &Word| matches!(word.as_str(), "--show-current" | "--abbrev-ref" | "--short");
    command.program == "git" && command.args().iter().any(asks)
}

/// The branch that is checked out at `root`. Reading it spares a process for most repositories.
fn read_head(root: &Path) -> Option<String> {
    let head = fs::read_to_string(root.join(".git/HEAD")).ok();
    // A worktree has no such file, and one with reftables has a placeholder in it.
    let name = match head.filter(|head| !head.contains("/.invalid")) {
        Some(head) => head.strip_prefix("ref: ")?.to_owned(),
        None => git::ask(root, &["symbolic-ref", "--quiet", "HEAD"])?,
    };
    Some(name.trim_end().strip_prefix("refs/heads/")?.into())
}

/// Each local branch, with the remote one that pushing it updates. Settings such as `push.default`
/// can make the two differ.
fn push_destinations(folder: &Path) -> Option<Vec<(String, String)>> {
    let format = "--format=%(refname:lstrip=2) %(push:lstrip=3)";
    let list = git::ask(folder, &["for-each-ref", format, "refs/heads"])?;
    let pairs = list.lines().filter_map(|line| line.split_once(' '));
    let pair = |(local, remote): (&str, &str)| {
        (local.into(), if remote.is_empty() { local } else { remote }.into())
    };
    Some(pairs.map(pair).collect())
}
