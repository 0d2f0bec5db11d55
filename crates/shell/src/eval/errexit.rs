//! `set -e`, with which a shell exits when a command fails.

use std::mem;

use super::{Result, Shell};
use crate::Word;

/// The slot that exists while the option is on. It is not exported, so no new shell inherits it.
const ERREXIT: &str = "set -e";

impl Shell<'_> {
    /// Follows `-e`, `+e`, `-o errexit` and `+o errexit` in the arguments of `set` or of a shell.
    pub fn apply_errexit_options(&mut self, args: &[Word]) -> Result {
        let mut words = args.iter().map(Word::as_str);
        while let Some(word) = words.next().filter(|&it| it.starts_with(['-', '+']) && it != "--") {
            if word.starts_with("--") {
                continue;
            }
            let name = if word.contains(['o', 'O']) { words.next() } else { None };
            if word.contains('e') || name == Some("errexit") {
                self.set_errexit(word.starts_with('-'))?;
            }
        }
        Ok(())
    }

    pub fn set_errexit(&mut self, is_on: bool) -> Result {
        match (is_on, self.save(ERREXIT)) {
            (true, _) => self.set(ERREXIT, "on"),
            (false, Some(_)) => self.restore(ERREXIT, None),
            (false, None) => Ok(()),
        }
    }

    /// Does `work` as a condition, where `set -e` is ignored, even inside functions and subshells.
    pub(super) fn as_condition<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = mem::replace(&mut self.is_in_condition, true);
        let result = work(self);
        self.is_in_condition = outer;
        result
    }

    /// Whether a failure here ends the shell, whichever branches led here.
    pub(super) fn exits_on_failure(&self) -> bool {
        // PowerShell and `cmd` are followed with the variables of the shell that starts them.
        !self.is_in_condition && !self.has_run_windows && self.state.is_always(ERREXIT, "on")
    }
}
