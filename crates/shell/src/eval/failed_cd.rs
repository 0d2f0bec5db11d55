//! A `cd` to a folder that is not there, which leaves the shell where it was.
//!
//! `cd missing; rm -rf *` empties the folder that the line started in, and `cd missing && rm -rf *`
//! does nothing. So such a `cd` is followed like any other, and the state from before it is set
//! aside until it is known what comes next. Under [`set -e`](super::errexit), only the traps do.

use std::mem;
use std::path::Path;

use super::state::State;
use super::{Result, Shell};
use crate::{Access, AccessKind, Command, Place, Word, is_listed};

/// Programs that make no folder, or only those that the analysis lists as their accesses.
const KNOWN_PROGRAMS: &str =
    "[ cat cd chdir cp du echo find grep ls mkdir mv printf pushd rm rmdir stat test";

impl Shell<'_> {
    /// Sets `before` aside, if the folder that the shell has just entered is not there.
    pub(super) fn check_cd(&mut self, before: State) -> Result {
        self.budget.note(self.analysis.accesses.len() + self.analysis.commands.len());
        let is_here = self.place == Place::Here;
        // The disk says nothing about a line whose own folder is not on it.
        let fails = self.cwd().exact().is_some_and(|folder| is_here && self.is_missing(folder))
            && self.environment.cwd.is_dir();
        if fails && self.exits_on_failure() {
            return self.run_traps_in(before);
        }
        self.failed_cds.extend(fails.then_some(before));
        Ok(())
    }

    /// Follows the traps as if the shell exited in `state`.
    fn run_traps_in(&mut self, state: State) -> Result {
        let traps = self.traps.clone();
        self.subshell(|shell| {
            (shell.state, shell.traps) = (state, traps);
            Ok(())
        })
    }

    /// Adds the states that failed `cd`s have left, for a command that runs after a failure too.
    pub(super) fn merge_failed_cds(&mut self) -> Result {
        mem::take(&mut self.failed_cds).into_iter().try_for_each(|state| self.merge(state))
    }

    /// Goes back to where a failed `cd` has left the shell. This is for PowerShell and `cmd`, which
    /// are followed in only one folder at a time.
    pub fn settle_failed_cd(&mut self, runs_after_failure: bool) {
        if let Some(state) = self.failed_cds.drain(..).next().filter(|_| runs_after_failure) {
            self.state = state;
        }
    }

    /// Whether there is no `folder`, going by the disk and by what the line has done so far.
    fn is_missing(&self, folder: &Path) -> bool {
        let removes = |access: &Access| {
            matches!(access.kind, AccessKind::Delete | AccessKind::Move)
                && access.path.exact().is_some_and(|path| folder.starts_with(path))
        };
        let removal = self.analysis.local_accesses().filter(|access| removes(access)).last();
        if removal.is_none() && folder.is_dir() {
            return false;
        }
        let since = removal.map_or(0, |access| access.commands_before);
        let mut accesses =
            self.analysis.local_accesses().filter(|it| it.command.is_some_and(|by| by >= since));
        !accesses.any(|access| may_make(access, folder))
            && !self.analysis.commands[since..].iter().any(|command| names(command, folder))
    }
}

/// Whether `access` may make `folder`, as `mkdir` or unpacking an archive does.
fn may_make(access: &Access, folder: &Path) -> bool {
    matches!(access.kind, AccessKind::Write | AccessKind::Metadata)
        && (access.path.may_be_within(folder)
            || (access.kind == AccessKind::Write
                && access.recursive
                && access.path.may_contain(folder)))
}

/// Whether `command` may make `folder` because it is given its name, as `git clone` or `cargo new` is.
fn names(command: &Command, folder: &Path) -> bool {
    let below = command.cwd.exact().and_then(|cwd| folder.strip_prefix(cwd).ok()).unwrap_or(folder);
    let is_named = |word: &Word| {
        let path = word.as_str().trim_end_matches('/').trim_end_matches(".git");
        path.rsplit(['/', '=', ':']).next().is_some_and(|last| below.iter().any(|it| it == last))
    };
    !is_listed(KNOWN_PROGRAMS, &command.program) && command.args().iter().any(is_named)
}
