//! Judging each event once where hookgate is registered twice: in the managed settings and the user's.
//!
//! The managed registration always judges, so nothing of the user's can take its turn. The user's
//! stands down only once the managed one has run in that session, since an agent may ignore its
//! managed file, as Claude Code does when a server manages its settings.

use hookgate_core::{EventKind, digest};
use hookgate_platform::fs::{mark, remove_older_than};

use crate::pending::KEPT;
use crate::{Environment, Request};

impl Request {
    /// Whether another registration judges this event. `is_managed` tells which one it came through.
    pub fn is_duplicate(&self, is_managed: bool, env: &Environment) -> bool {
        let sessions = env.store("cache/managed");
        let marker = sessions.join(digest::key([self.agent.name, &self.cx.session].join("\0")));
        // At the start of a session, both run at once. No guard depends on that event.
        let is_start = self.trigger.kind() == EventKind::SessionStart;
        if !is_managed {
            return (is_start || marker.exists()) && self.agent.is_managed();
        }
        if mark(&marker) {
            remove_older_than(&sessions, KEPT);
        }
        false
    }
}
