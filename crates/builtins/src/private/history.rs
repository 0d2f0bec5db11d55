//! The lines that private files had in earlier commits.
//!
//! A diff's header says whose lines follow. But `git log -p | grep KEY` and `git cat-file` print
//! old lines without it, and those are in no file on the disk. So git is asked for them.

use std::path::{Path, PathBuf};

use hookgate_platform::{fs, git};
use hookgate_shell::{Analysis, Git, is_listed};

use super::lines::Content;
use crate::flow::cuts_lines;
use crate::touch::only_lists_commits;

/// How many files are asked about, those nearest to the top first.
const MAX_FILES: usize = 100;

/// The earlier lines of `files`, if the call may have printed some without their file's name.
/// `unlabelled` are the lines of its output that name no file.
pub fn earlier_lines(
    analysis: &Analysis,
    files: &[PathBuf],
    unlabelled: &[&str],
) -> Option<Content> {
    let is_cut = analysis.commands.iter().any(cuts_lines);
    let folder = analysis.commands.iter().find_map(|command| {
        let git = Git::of(command)?;
        let may_be_old = match git.subcommand {
            "cat-file" | "grep" => !unlabelled.is_empty(),
            _ => shows_diff(&git) && unlabelled.iter().any(|line| is_cut || is_changed_line(line)),
        };
        may_be_old.then(|| git.folder(&command.cwd))
    })?;
    let root = fs::git_root(folder.exact()?)?;
    let paths = files.iter().filter_map(|file| file.strip_prefix(root).ok().and_then(Path::to_str));
    let paths: Vec<_> = paths.take(MAX_FILES).collect();
    let first = root.join(paths.first()?);
    // The options after `--unified` keep git from starting a program that the repository names.
    let log = "--literal-pathspecs log --all --max-count=200 --format= --patch --unified=0 \
        --no-color --no-ext-diff --no-textconv --no-show-signature --";
    let patches = git::ask(root, &log.split(' ').chain(paths).collect::<Vec<_>>())?;
    let lines = patches.lines().filter(|line| is_changed_line(line));
    Some(Content { path: first, text: lines.flat_map(|line| [&line[1..], "\n"]).collect() })
}

/// The repositories of which the line shows a diff.
pub fn diffed_repositories(analysis: &Analysis) -> impl Iterator<Item = PathBuf> {
    analysis.commands.iter().filter_map(|command| {
        let folder = Git::of(command).filter(shows_diff)?.folder(&command.cwd);
        fs::git_root(folder.exact()?).map(Path::to_owned)
    })
}

fn shows_diff(git: &Git<'_>) -> bool {
    is_listed("diff show log stash format-patch whatchanged", git.subcommand)
        && !only_lists_commits(git)
}

/// Whether a diff adds or removes `line`, which `grep -n` may have numbered.
fn is_changed_line(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':');
    line.starts_with(['+', '-']) && !line.starts_with("+++ ") && !line.starts_with("--- ")
}
