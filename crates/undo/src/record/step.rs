//! What a recorder is told.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::call::{Call, CallKey};

/// An event of an agent's session, as far as undo cares.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Step {
    /// The session has begun.
    SessionStarted,
    /// The user has sent a prompt.
    Prompted,
    /// A call is about to run, or to be put to the user.
    Before(Call),
    /// The agent is asking the user whether a call may run.
    Asked,
    /// A call has run.
    After {
        /// Which call.
        key: CallKey,
        /// The id of this event in the audit log.
        result_id: String,
        /// When it began to run, if the agent tells.
        started: Option<SystemTime>,
    },
    /// The agent's loop has ended.
    TurnEnded,
    /// The session is ending.
    SessionEnded,
}

impl Step {
    /// Whether the agent now waits for its model or its user, so that there is time to spare.
    pub(crate) fn starts_pause(&self) -> bool {
        matches!(self, Self::SessionStarted | Self::Prompted)
    }
}
