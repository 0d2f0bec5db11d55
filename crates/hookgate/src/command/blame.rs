//! Decides whether an exception in a hook's stderr comes from the hook or from the project's code.
//!
//! A hook that crashes has failed, which blocks. But a hook that compiles or tests the project also
//! prints exceptions, and has only reported an error. The files that the report names tell them apart.

use std::path::{Path, PathBuf};

use hookgate_core::command::files_in_crash_report;
use hookgate_core::path::fold;

use crate::EventKind;
use crate::trust::is_in_hook_folder;

/// A hook that has exited with an error.
pub(super) struct FailedHook<'a> {
    pub event: EventKind,
    /// The folder that it ran in.
    pub dir: &'a Path,
    /// The files that its command runs as code.
    pub scripts: &'a [PathBuf],
    /// The event, as it was sent to the hook.
    pub payload: &'a str,
}

impl FailedHook<'_> {
    /// Whether the exception in `stderr` is about the project's code, so the hook did not crash.
    /// Before a tool runs, overlooking a crash would let the call through. So except at
    /// `PostToolUse`, the report must name a file that the call names, and none of the hook's own.
    pub fn error_is_about_project(&self, stderr: &str) -> bool {
        let files = files_in_crash_report(stderr).map(|file| fold(&self.dir.join(file)));
        let (own, others): (Vec<_>, Vec<_>) = files.partition(|file| self.is_own(file));
        let mut of_project = others.iter().filter(|file| self.is_of_project(file)).peekable();
        let is_in_project = of_project.peek().is_some();
        let is_about_the_call = of_project.any(|file| self.payload.contains(&*name_of(file)));
        match self.event {
            EventKind::PostToolUse => is_about_the_call || (own.is_empty() && is_in_project),
            _ => is_about_the_call && own.is_empty(),
        }
    }

    /// Whether `file` is the hook's own code. Scripts are compared by file name, not by path,
    /// because a script may run from its approved copy.
    fn is_own(&self, file: &Path) -> bool {
        self.scripts.iter().any(|script| script.file_name() == file.file_name())
            || is_in_hook_folder(&file.to_string_lossy())
    }

    fn is_of_project(&self, file: &Path) -> bool {
        let is_package = file.iter().any(|name| name == "node_modules" || name == "site-packages");
        file.starts_with(self.dir) && !is_package && file.is_file()
    }
}

fn name_of(file: &Path) -> std::borrow::Cow<'_, str> {
    file.file_name().unwrap_or_default().to_string_lossy()
}
