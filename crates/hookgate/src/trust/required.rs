//! `requireTrust`: no tool call runs while a workspace waits for a review.

use std::sync::Arc;

use hookgate_core::text::inert;

use super::Workspace;
use crate::{Answer, Handler, Hook, Matcher, Outcome, Run, Source, ToolCall, ToolInterceptor};

/// The hook that enforces the setting for `workspaces`. Those that have changed must be open.
pub(crate) fn required_trust(workspaces: &[Workspace]) -> Hook {
    let waiting = workspaces.iter().filter(|it| it.needs_review()).cloned().collect();
    let handler = Handler::Before(Arc::new(RequireTrust { waiting }));
    Hook { matcher: Matcher::whole_calls(), ..Hook::new("requireTrust", Source::Builtin, handler) }
}

struct RequireTrust {
    waiting: Vec<Workspace>,
}

impl ToolInterceptor for RequireTrust {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let mut approved = self.waiting.iter().filter_map(|it| it.approved.as_ref());
        let is_restoring = approved.any(|approved| approved.is_restored_by(call, run.cx));
        Ok(match self.waiting.first().filter(|_| !is_restoring) {
            None => Answer::pass(),
            Some(workspace) => Answer::block(format!(
                "hookgate: the hooks of {} are not approved as they stand, and `requireTrust` blocks \
                 calls until they are. The user has to run `hookgate trust` in that folder.",
                inert(&workspace.root().to_string_lossy())
            )),
        })
    }
}
