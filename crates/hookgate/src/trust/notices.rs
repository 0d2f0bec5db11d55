//! What the user is told of a workspace, and what they have said or seen already.

use std::fs;

use hookgate_core::text::inert;
use hookgate_platform::fs::write_cache;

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

    /// Says so, once, if another approved version is in place than the last time.
    pub(crate) fn take_switch_notice(&self) -> Option<String> {
        let id = self.present.id.as_ref().ok().filter(|_| self.state() == State::Trusted)?;
        let file = self.cache.join(IN_USE);
        if fs::read_to_string(&file).ok().as_ref().or(self.latest.as_ref()) == Some(id) {
            return None;
        }
        _ = write_cache(&file, id.as_bytes());
        let which = if self.latest.as_ref() == Some(id) { "the latest" } else { "an earlier" };
        let root = self.root().to_string_lossy();
        Some(format!(
            "hookgate: the hooks of {} switched to {which} approved version.",
            inert(&root)
        ))
    }
}

/// In a workspace's cache, the id of the version that the user said no to.
pub(super) const DECLINED: &str = "declined";
/// There too, the id of the version that the user knows to be running, if not the latest.
pub(super) const IN_USE: &str = "in-use";
