//! The notice that a registration is not the one that this release would write.

use hookgate_core::EventKind;

use super::{Setup, Status};
use crate::{Environment, Pending, Request};

impl Request {
    /// Tells the user to run `setup`, once in a session, if hookgate's entries need that. Only the
    /// start of a session looks, so other events pay nothing.
    pub fn outdated_notice(&self, pending: &Pending, env: &Environment) -> Option<String> {
        if self.trigger.kind() != EventKind::SessionStart {
            return None;
        }
        let (agent, binary) = (self.agent, std::env::current_exe().ok()?);
        let setup = Setup { agent, binary: binary.to_str()?, env, is_managed: agent.is_managed() };
        let status = setup.status().ok()?;
        (matches!(status, Status::Partial(_)) && pending.is_first("outdated")).then(|| {
            format!(
                "hookgate: its entries in {} are incomplete, edited or out of date, so some events \
                 may meet no hook. Run `{}`.",
                setup.file().display(),
                setup.command(),
            )
        })
    }
}
