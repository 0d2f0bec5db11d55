//! Checks each change against the files that keep hooks running.
//!
//! A change reaches such a file by naming it, through a link, by a glob, or by removing or filling
//! a folder above it. Each of these comes down to one question: what would that file hold then?

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hookgate_core::guarded::{Guarded, Registration, SettingsFile};
use hookgate_core::{Context, ToolCall};
use hookgate_shell::AccessKind;

use super::settings;
use crate::denial::Denial;
use crate::disk::{Disk, ends_with, is_deep, read_text, within};
use crate::touch::{Content, Touch};

/// Where the shell analysis takes `$(which hookgate)` to lead.
const LOCATED_BINARY: &str = "/usr/bin/hookgate";

/// The guarded files, during one call.
pub struct Guard<'a> {
    disk: &'a Disk,
    call: &'a ToolCall,
    files: Vec<File<'a>>,
    /// What the call's earlier changes leave in settings files.
    drafts: Vec<(PathBuf, String)>,
}

/// A guarded file or tree.
struct File<'a> {
    spellings: Vec<PathBuf>,
    /// None if nothing of it may change.
    settings: Option<&'a SettingsFile>,
}

impl File<'_> {
    /// The names that make a path this file in any folder.
    fn suffix(&self) -> Option<&Path> {
        self.settings.map(|settings| &*settings.path).filter(|path| !path.has_root())
    }

    fn has(&self, path: &Path) -> bool {
        self.spellings.iter().any(|own| within(path, own).is_some())
            || self.suffix().is_some_and(|suffix| ends_with(path, suffix))
    }

    /// The way from `folder` down to this file.
    fn under(&self, folder: &Path) -> Option<&Path> {
        self.spellings.iter().find_map(|own| within(own, folder)).or_else(|| {
            let suffix = self.suffix()?;
            within(suffix, suffix.ancestors().find(|start| ends_with(folder, start))?)
        })
    }
}

impl<'a> Guard<'a> {
    pub fn new(guarded: &'a Guarded, call: &'a ToolCall, cx: &Context, disk: &'a Disk) -> Self {
        let whole = guarded.paths.iter().map(|path| (path, None));
        let settings = guarded.settings.iter().map(|file| (&file.path, Some(file)));
        let files = whole.chain(settings).map(|(path, settings)| File {
            spellings: disk.spellings(&cx.project.join(path), true),
            settings,
        });
        let located = File { spellings: vec![LOCATED_BINARY.into()], settings: None };
        Self { disk, call, files: files.chain([located]).collect(), drafts: Vec::new() }
    }

    /// Judges one change.
    pub fn check(&mut self, touch: &Touch) -> Result<(), Denial> {
        for path in self.paths(touch)? {
            let spellings = self.disk.spellings(&path, touch.follows);
            let mut drafts = Vec::new();
            for file in &self.files {
                let reached = match spellings.iter().any(|spelling| file.has(spelling)) {
                    true => Some((path.clone(), touch.content.clone())),
                    false => spellings.iter().find_map(|folder| from_above(touch, folder, file)),
                };
                if let Some((path, content)) = reached {
                    drafts.extend(self.judge(file, touch.kind, &path, &content)?);
                }
            }
            self.drafts.extend(drafts);
        }
        Ok(())
    }

    /// The paths that `touch` stands for. A deep glob is looked up only among the guarded files,
    /// which spares a walk of the whole project.
    fn paths(&self, touch: &Touch) -> Result<Vec<PathBuf>, Denial> {
        let mut paths = vec![touch.as_written()];
        let Some(base) = touch.glob_base() else { return Ok(paths) };
        let spellings = self.files.iter().flat_map(|file| &file.spellings);
        let names: &BTreeSet<_> = &spellings.clone().filter_map(|own| own.file_name()).collect();
        let may_be_guarded = |folder: Vec<PathBuf>| {
            let is_in_tree = self.files.iter().any(|file| folder.iter().any(|it| file.has(it)));
            move |name: &OsStr| is_in_tree || names.iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        if !is_deep(&touch.path) {
            paths.extend(self.disk.expand(&touch.path, base, may_be_guarded)?);
            return Ok(paths);
        }
        let glob = touch.path.rebased(&self.disk.resolve(base));
        for own in spellings.filter(|own| glob.may_be_within(own) || glob.may_contain(own)) {
            paths.extend(
                own.ancestors().filter(|it| glob.may_be(it) && it.exists()).map(Path::to_owned),
            );
            paths.extend(self.disk.expand(&glob, own, may_be_guarded)?);
        }
        Ok(paths)
    }

    /// Judges what would be left in `file`, which is at `path`. Returns a settings file's draft.
    fn judge(
        &self,
        file: &File,
        kind: AccessKind,
        path: &Path,
        content: &Content,
    ) -> Result<Option<(PathBuf, String)>, Denial> {
        let Some(settings) = file.settings else {
            let reason = format!(
                "{} belongs to hookgate or keeps the user's hooks running, so only the user may \
                 change it. You may read it. If it has to change, tell the user how.",
                path.display()
            );
            return Err(Denial::new("own-files", reason));
        };
        // A mode can make a file unreadable, which only loses what is in it.
        if kind == AccessKind::Metadata && settings.registration == Registration::None {
            return Ok(None);
        }
        let real = self.disk.resolve(path);
        let draft =
            self.drafts.iter().rfind(|(drafted, _)| *drafted == real).map(|(_, text)| text.clone());
        let before = draft.or_else(|| read_text(path)).unwrap_or_default();
        Ok(Some((real, settings::check(settings, path, &before, (self.call, content))?)))
    }
}

/// The path of `file` and what would be left in it, if `touch` reaches it from `folder`.
fn from_above<'t>(touch: &Touch<'t>, folder: &Path, file: &File) -> Option<(PathBuf, Content<'t>)> {
    let rest = (touch.recursive || !touch.follows).then(|| file.under(folder))??;
    let path = folder.join(rest);
    let content = match touch.kind {
        // The two files that tie a worktree to its repository outlast `chmod -R` and `rsync`.
        AccessKind::Write | AccessKind::Metadata
            if rest.ends_with(".git") || rest.ends_with("gitdir") =>
        {
            return None;
        }
        AccessKind::Write => {
            let is_own_folder = rest.iter().count() == 1
                && folder.file_name()?.as_encoded_bytes().starts_with(b".");
            touch.content.under(rest, is_own_folder && touch.recursive)?
        }
        _ if (touch.recursive || folder.is_symlink()) && path.symlink_metadata().is_ok() => {
            touch.content.clone()
        }
        _ => return None,
    };
    Some((path, content))
}
