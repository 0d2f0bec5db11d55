//! Why `protect` does not let a call or a prompt go ahead.

use std::path::Path;

use hookgate_core::text::inert;
use hookgate_core::{Answer, Outcome, Run};

/// Why `protect` does not let a call or a prompt go ahead.
#[derive(Debug)]
pub struct Denial {
    rule: &'static str,
    reason: String,
    /// Whether `hookgate allow` can overrule it. It cannot where hookgate guards itself.
    is_waivable: bool,
}

impl Denial {
    /// One that nobody can overrule.
    pub fn new(rule: &'static str, reason: String) -> Self {
        Self { rule, reason, is_waivable: false }
    }

    /// One for a private file.
    pub fn private(reason: String) -> Self {
        Self { is_waivable: true, ..Self::new("paths", reason) }
    }

    /// One for a call that reaches more files under `folder` than can be looked at.
    pub fn too_many_files(folder: &Path) -> Self {
        let folder = folder.display();
        let reason = format!(
            "this call reaches too many files under {folder} to check. Name narrower folders."
        );
        Self::new("limit", reason)
    }

    /// The hook's answer for the `outcome` of its checks.
    pub fn answer<T>(outcome: Result<(), Self>, run: &mut Run<'_>) -> Outcome<T> {
        let Err(Self { rule, reason, is_waivable }) = outcome else { return Ok(Answer::pass()) };
        (run.rule, run.waivable) = (Some(rule.into()), is_waivable);
        Ok(Answer::block(format!("hookgate protect: {}", inert(&reason))))
    }
}
