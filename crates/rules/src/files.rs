//! The files that a call reads or changes, with what the disk adds to its analysis.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::resolve;
use hookgate_shell::{Access, AccessKind, Analysis, Git, Options, Place, is_listed, usual_name};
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
pub fn used(usage: Usage, analysis: &Analysis, project: &Path) -> Vec<File> {
    let mut files = Vec::new();
    let restored: Vec<_> = restored_by_git(analysis).collect();
    for access in analysis.local_accesses().chain(&restored).filter(|it| usage.covers(it)) {
        let is_removed = access.kind == AccessKind::Move
            || (access.kind == AccessKind::Delete && access.recursive);
        let is_tree = access.recursive || is_removed;
        // A path whose start is unknown may lie in the project.
        let mut paths = vec![project.join(access.path.to_string())];
        if is_removed || (access.path.is_glob() && !is_search(access, analysis)) {
            paths.extend(found_on_disk(access, is_removed));
        }
        let real: Vec<_> = paths.iter().filter_map(|path| real_path(path, access)).collect();
        paths.extend(real);
        let file = |path| File { path, is_tree, is_removed, command: access.command };
        files.extend(paths.into_iter().map(file));
    }
    files
}

/// The files that `git checkout` and `git restore` are told to overwrite.
fn restored_by_git(analysis: &Analysis) -> impl Iterator<Item = Access> {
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

/// The paths that the wildcards of `access` stand for, and with `whole_trees` all under them.
fn found_on_disk(access: &Access, whole_trees: bool) -> Vec<PathBuf> {
    let target = &access.path;
    let Some(base) = target.base().filter(|_| !target.is_unknown()) else { return Vec::new() };
    let is_meant = |path: &Path| match whole_trees {
        true => path.ancestors().any(|folder| target.may_be(folder)),
        false => target.may_be(path),
    };
    let is_worth_a_look = |entry: &DirEntry| {
        let folder = entry.path().parent().and_then(Path::file_name).unwrap_or_default();
        let is_in_tool_folder = is_listed(TOOL_FOLDERS, &folder.to_string_lossy());
        !is_in_tool_folder && (target.may_be_within(entry.path()) || is_meant(entry.path()))
    };
    let walk = WalkDir::new(base).follow_root_links(target.is_glob()).min_depth(1);
    let entries = walk.into_iter().filter_entry(is_worth_a_look).flatten().take(MAX_FILES);
    entries.map(DirEntry::into_path).filter(|path| is_meant(path)).collect()
}
