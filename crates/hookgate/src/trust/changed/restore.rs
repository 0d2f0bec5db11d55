//! The calls that put approved files back. A hook that fails because its files have changed must not
//! block its own cure.

use std::path::{Path, PathBuf};

use hookgate_core::path::fold;
use hookgate_core::vocabulary::Field;
use hookgate_platform::fs::{git_root, resolve};
use hookgate_platform::process::git;
use hookgate_shell::{Analysis, Command, Word, quote};

use super::{Change, Changes};
use crate::config::{AI4J_FILE, HOOKS_FILE};
use crate::trust::Version;
use crate::trust::probe::Probe;
use crate::{Context, Edit, Tool, ToolCall};

/// The shell line that undoes `changes`, from the stored copies in `files`.
pub(in crate::trust) fn line(changes: &Changes, files: &Path) -> String {
    let word = |path: &Path| quote(&path.to_string_lossy()).into_owned();
    let mut steps = Vec::new();
    for (path, change) in changes {
        let mut step = |step| steps.extend((!steps.contains(&step)).then_some(step));
        if path.is_symlink() || *change == Change::New {
            step(format!("rm {}", word(path)));
        }
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            step(format!("mkdir -p {}", word(folder)));
        }
        match change {
            Change::File(name) => step(format!("cp -p {} {}", word(&files.join(name)), word(path))),
            Change::Link(target) => step(format!("ln -s {} {}", word(target), word(path))),
            Change::New => {}
        }
    }
    steps.join(" && ")
}

/// Tells whether a call does nothing but undo some of `changes`.
pub(in crate::trust) struct Check<'a> {
    pub version: &'a Version,
    pub changes: &'a Changes,
    pub cx: &'a Context,
}

impl Check<'_> {
    pub fn is_restoring(&self, call: &ToolCall) -> bool {
        let path = || call.path().map(|path| self.cx.resolve(path));
        match call.tool() {
            Some(Tool::Write) => (path().zip(call.text(Field::Content)))
                .is_some_and(|(path, text)| self.is_approved(&path, text.as_bytes())),
            Some(Tool::Edit) => path().is_some_and(|path| {
                let before = read(&path).and_then(|bytes| String::from_utf8(bytes).ok());
                let after = before.and_then(|text| call.edits().iter().try_fold(text, edited));
                after.is_some_and(|text| self.is_approved(&path, text.as_bytes()))
            }),
            Some(Tool::Patch) => {
                let parts = call.parts();
                !parts.is_empty() && parts.iter().all(|part| self.is_restoring(part))
            }
            Some(Tool::Shell) => self.cx.analysis(call).is_ok_and(|it| self.is_restoring_line(&it)),
            _ => false,
        }
    }

    fn is_restoring_line(&self, line: &Analysis) -> bool {
        let is_step = |command: &Command| {
            let words: Option<Vec<_>> = command.words.iter().map(Word::known).collect();
            words.zip(command.cwd.exact()).is_some_and(|(it, cwd)| self.is_restoring_step(&it, cwd))
        };
        // A redirection could write to any other file.
        let mut written = line.accesses.iter().filter(|access| access.kind.changes());
        let is_expected = |path: &Path| {
            self.is_on_the_way(path) || path.ancestors().any(|it| self.change_at(it).is_some())
        };
        (line.unclear.is_empty() && line.assigned.is_empty() && !line.commands.is_empty())
            && line.commands.iter().all(is_step)
            && written.all(|access| access.path.exact().is_some_and(is_expected))
    }

    fn is_restoring_step(&self, words: &[&str], cwd: &Path) -> bool {
        let path = |word: &str| fold(&cwd.join(word));
        match *words {
            ["cd", _] => true,
            ["cp", from, to] | ["cp", "-p" | "-f", from, to] => {
                read(&path(from)).is_some_and(|bytes| self.is_approved(&path(to), &bytes))
            }
            ["ln", "-s", target, link] => {
                self.change_at(&path(link)) == Some(&Change::Link(target.into()))
            }
            ["rm", file] | ["rm", "-f", file] => (self.change_at(&path(file)))
                .is_some_and(|change| *change == Change::New || path(file).is_symlink()),
            ["mkdir", "-p", folder] => self.is_on_the_way(&path(folder)),
            ["git", "restore" | "checkout", ref args @ ..] => {
                self.is_restoring_by_git(args, cwd).unwrap_or_default()
            }
            _ => false,
        }
    }

    /// Asks git which files `git restore` or `git checkout` would write, and with what.
    fn is_restoring_by_git(&self, args: &[&str], cwd: &Path) -> Option<bool> {
        let (source, paths) = match *args {
            ["--source" | "-s", source, ref paths @ ..] => (Some(source), paths),
            [first, ref paths @ ..] if first != "--" && !self.is_on_the_way(&cwd.join(first)) => {
                (Some(first.trim_start_matches("--source=")), paths)
            }
            _ => (None, args),
        };
        let paths = paths.strip_prefix(&["--"]).unwrap_or(paths);
        if paths.is_empty() || source.iter().chain(paths).any(|word| word.starts_with('-')) {
            return None;
        }
        let diff = ["diff", "--name-only", "--no-renames", "--no-relative", "-z"];
        let names = git(cwd, &[&diff, source.as_slice(), &["--"], paths].concat())?;
        let (names, top) = (String::from_utf8(names).ok()?, git_root(cwd)?);
        let restores = |name: &str| {
            let blob = git(cwd, &["cat-file", "blob", &format!("{}:{name}", source.unwrap_or(""))]);
            // What a config says does not count until it is approved.
            [HOOKS_FILE, AI4J_FILE].iter().any(|config| Path::new(name).ends_with(config))
                || blob.is_some_and(|bytes| self.is_approved(&top.join(name), &bytes))
        };
        Some(!names.is_empty() && names.split_terminator('\0').all(restores))
    }

    /// Whether `bytes` are what was approved at `path`, which has changed.
    fn is_approved(&self, path: &Path, bytes: &[u8]) -> bool {
        matches!(self.change_at(path), Some(Change::File(name)) if self.version.files[name].matches(bytes))
    }

    fn change_at(&self, path: &Path) -> Option<&Change> {
        self.changes.get(path).or_else(|| self.changes.get(&resolve_folder(path)?))
    }

    /// Whether a changed path is at or below `path`.
    fn is_on_the_way(&self, path: &Path) -> bool {
        let path = resolve(path);
        self.changes.keys().any(|changed| changed.starts_with(&path))
    }
}

/// `path` with the links above it resolved, as when a project is opened through a link.
fn resolve_folder(path: &Path) -> Option<PathBuf> {
    Some(resolve(path.parent()?).join(path.file_name()?))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    Some(Probe::new().read(path).ok()??.0)
}

/// `text` after `edit`. Agents' tools delete a whole line with its line break.
fn edited(text: String, edit: &Edit<'_>) -> Option<String> {
    let line = format!("{}\n", edit.old);
    let is_whole_line = text.starts_with(&line) || text.contains(&format!("\n{line}"));
    let old = if edit.new.is_empty() && is_whole_line { &line } else { edit.old };
    let count = if edit.all == Some(true) { usize::MAX } else { 1 };
    text.contains(old).then(|| text.replacen(old, edit.new, count))
}
