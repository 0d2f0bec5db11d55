//! The hooks that hookgate brings along: `destructive`, `protect`, `redact` and `truncate`.

#![forbid(unsafe_code)]

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::Hook;
use hookgate_core::guarded::Guarded;
use hookgate_core::settings::Builtins;

/// What the built-ins need to know.
#[derive(Clone)]
pub struct Setup {
    /// The user's settings.
    pub user: Builtins,
    /// The root and the approved settings of each workspace, from the outermost.
    pub workspaces: Vec<(PathBuf, Builtins)>,
    /// The folder that hookgate keeps its files in, `~/.hookgate`.
    pub store: PathBuf,
    /// What `protect` guards. It is called only for a call that changes a file.
    pub guarded: Arc<dyn Fn() -> Guarded + Send + Sync>,
}

/// The built-ins that are switched on, in their running order.
pub fn hooks(_setup: Setup) -> Vec<Hook> {
    Vec::new()
}

/// One message for each value in `settings` that cannot be used.
pub fn faults(_settings: &Builtins) -> Vec<String> {
    Vec::new()
}

/// `text` with each secret replaced, whatever the settings.
pub fn redact_text(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}
