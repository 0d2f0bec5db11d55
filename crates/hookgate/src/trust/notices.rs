//! What the user is told of a workspace that needs a review.

use std::fs;

use hookgate_core::text::inert;

use super::{State, Workspace};

impl Workspace {
    /// Whether the user has said no to its present files.
    pub fn is_declined(&self) -> bool {
        let declined = fs::read_to_string(self.cache.join(DECLINED)).ok();
        declined.is_some_and(|id| self.present.id.as_ref() == Ok(&id))
    }

    /// What the user should hear once per session.
    pub(crate) fn notice(&self) -> Option<String> {
        let root = self.root().to_string_lossy();
        let root = inert(&root);
        let news = match self.state() {
            State::NoHooks | State::Trusted | State::Damaged => return None,
            _ if self.is_declined() => return None,
            State::Untrusted => {
                format!("{root} has hooks that you have not approved, so they do not run")
            }
            State::Changed => format!(
                "the hooks of {root} have changed, so the version that you last approved runs"
            ),
        };
        Some(match &self.present.id {
            Err(problem) => format!("hookgate: {news}. {}", inert(problem)),
            // With the id, each further change is news again.
            Ok(id) if self.state() == State::Changed => {
                format!("hookgate: {news}. Review the change ({}) with `hookgate trust`.", &id[..7])
            }
            Ok(_) => format!("hookgate: {news}. Review them with `hookgate trust`."),
        })
    }
}

/// In a workspace's cache, the id of the version that the user said no to.
pub(super) const DECLINED: &str = "declined";
