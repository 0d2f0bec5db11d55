//! The files that a call reads or changes, with what the disk adds to its analysis.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::resolve;
use hookgate_shell::{
    Access, AccessKind, Analysis, Command, Git, Options, Place, Target, is_listed, usual_name,
};
use walkdir::{DirEntry, WalkDir};

use crate::syntax::Usage;

/// How many files are looked at for one wildcard, or in one folder that is removed.
const MAX_FILES: usize = 20_000;
/// Folders whose files belong to tools. `rm -r node_modules` does not break `Edit(*.lock)`.
const TOOL_FOLDERS: &str = ".git node_modules target .venv venv __pycache__";
/// A search runs whatever its wildcards reach. `protect` takes denied lines out of its output.
const SEARCHES: &str = "grep rg ag ack git diff";

/// A file or folder that a call uses.
#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    /// Whether all that is under it is used too.
    pub is_tree: bool,
    /// Whether it is moved or deleted with all that is under it.
    pub is_removed: bool,
    /// The index of the command that uses it.
    pub command: Option<usize>,
}

/// The files that are used in this way, each as it is named and as what its links lead to.
/// `extra` are accesses that the analysis does not list.
pub fn used(usage: Usage, analysis: &Analysis, extra: &[Access], project: &Path) -> Vec<File> {
    let mut files = Vec::new();
    for access in analysis.local_accesses().chain(extra).filter(|it| usage.covers(it)) {
        let is_removed = access.kind == AccessKind::Move
            || (access.kind == AccessKind::Delete && access.recursive);
        let is_tree = access.recursive || is_removed;
        // A path whose start is unknown may lie in the project.
        let mut paths = vec![project.join(access.path.to_string())];
        if access.path.is_glob() && !is_search(access, analysis) {
            paths.extend(expanded(&access.path));
        }
        let real: Vec<_> = paths.iter().filter_map(|path| real_path(path, access)).collect();
        paths.extend(real);
        if is_removed {
            let contents = paths.iter().flat_map(|folder| walk(folder, false, |_| true));
            paths.extend(contents.take(MAX_FILES).collect::<Vec<_>>());
        }
        let file = |path| File { path, is_tree, is_removed, command: access.command };
        files.extend(paths.into_iter().map(file));
    }
    files
}

/// The files that `git checkout` and `git restore` are told to overwrite.
pub fn restored_by_git(analysis: &Analysis) -> impl Iterator<Item = Access> {
    let commands = analysis.commands.iter().enumerate().filter(|(_, it)| it.place == Place::Here);
    let restores = commands.filter_map(|(index, command)| {
        let git =
            Git::of(command).filter(|git| matches!(git.subcommand, "checkout" | "restore"))?;
        let options = Options::parse("source|s= b= B= staged|S worktree|W", git.args);
        let folder = git.folder(&command.cwd);
        let accesses = options.operands.iter().enumerate().filter_map(|(at, word)| {
            let mut access = Access::new(AccessKind::Write, folder.join(word.as_str()), "");
            access.command = Some(index);
            // Before `--`, a word that is no file is a branch.
            let is_file = git.subcommand == "restore"
                || options.separator.is_some_and(|separator| at >= separator)
                || access.path.exact().is_some_and(Path::is_file);
            is_file.then_some(access)
        });
        (!options.has("staged") || options.has("worktree")).then(|| accesses.collect::<Vec<_>>())
    });
    restores.flatten()
}

/// What the line's relative paths mean if `cd` fails. Nothing if its folder exists or the line makes it.
pub fn if_it_fails(cd: &Command, analysis: &Analysis) -> Vec<Access> {
    let folder = cd.args().last().map(|folder| cd.cwd.join(folder.as_str()));
    let is_missing = |folder: &Path| {
        let makes_it = |it: &Access| it.kind.changes() && it.path.exact() == Some(folder);
        !folder.is_dir() && !analysis.accesses.iter().any(makes_it)
    };
    if cd.place != Place::Here || !folder.is_some_and(|it| it.exact().is_some_and(is_missing)) {
        return Vec::new();
    }
    let moved = |access: &Access| {
        let mut access = access.clone();
        access.path = cd.cwd.join(&access.spelling.replace(['"', '\''], ""));
        access
    };
    let is_relative = |access: &&Access| {
        let start = access.spelling.trim_start_matches(['"', '\'']).chars().next();
        start.is_some_and(|c| !matches!(c, '/' | '~' | '$'))
    };
    analysis.local_accesses().filter(is_relative).map(moved).collect()
}

/// Where links lead from `path`, if that is elsewhere. Removing a link leaves its target alone.
fn real_path(path: &Path, access: &Access) -> Option<PathBuf> {
    let real = match access.kind {
        AccessKind::Delete | AccessKind::Move => resolve(path.parent()?).join(path.file_name()?),
        // A write through a link creates its target.
        _ => match fs::read_link(path) {
            Ok(target) => resolve(&path.parent()?.join(target)),
            Err(_) => resolve(path),
        },
    };
    (real != path).then_some(real)
}

fn is_search(access: &Access, analysis: &Analysis) -> bool {
    let program = access.command.map_or("", |by| usual_name(&analysis.commands[by].program));
    access.kind == AccessKind::Read
        && (is_listed(SEARCHES, program) || access.path.to_string().contains("**"))
}

/// The paths on disk that `glob` stands for.
fn expanded(glob: &Target) -> impl Iterator<Item = PathBuf> {
    let base = glob.base().filter(|_| !glob.is_unknown());
    let near = base.into_iter().flat_map(|base| walk(base, true, |path| glob.may_be_within(path)));
    near.take(MAX_FILES).filter(|path| glob.may_be(path))
}

/// All that is under `folder` and that `is_wanted`, except what is in a tool's folder. `folder` itself
/// may be a link if `follows` says so.
fn walk(
    folder: &Path,
    follows: bool,
    is_wanted: impl Fn(&Path) -> bool,
) -> impl Iterator<Item = PathBuf> {
    let is_kept = move |entry: &DirEntry| {
        let parent = entry.path().parent().and_then(Path::file_name).unwrap_or_default();
        !is_listed(TOOL_FOLDERS, &parent.to_string_lossy()) && is_wanted(entry.path())
    };
    let entries = WalkDir::new(folder).follow_root_links(follows).min_depth(1).into_iter();
    entries.filter_entry(is_kept).flatten().map(DirEntry::into_path)
}
