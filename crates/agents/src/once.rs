//! Judging each event once where hookgate is registered twice: in the managed settings and the user's.
//!
//! The managed registration always runs the hooks, so the user's settings cannot bypass it. The
//! user's registration skips events only once the managed one has run in that session, since an
//! agent may ignore its managed file, as Claude Code does when a server manages its settings.

use hookgate_core::{EventKind, digest};
use hookgate_platform::fs::{mark, remove_older_than};

use crate::pending::KEPT;
use crate::{Environment, Request};

impl Request {
    /// Whether another registration judges this event. `is_managed` tells which one it came through.
    pub fn is_duplicate(&self, is_managed: bool, env: &Environment) -> bool {
        let sessions = env.store("cache/managed");
        let marker = || sessions.join(digest::key([self.agent.name, &self.cx.session].join("\0")));
        // At `SessionStart` both registrations run at once, so the marker may not exist yet. The
        // user's skips that event anyway, which is safe because no guard depends on it.
        let is_start = self.trigger.kind() == EventKind::SessionStart;
        if !is_managed {
            return self.agent.is_managed() && (is_start || marker().exists());
        }
        if mark(&marker()) {
            remove_older_than(&sessions, KEPT);
        }
        false
    }
}
