//! What a session was built with, from which each event's plan is made.

use std::sync::{Arc, OnceLock};

use hookgate_core::guarded::{AgentProgram, Guarded};
use hookgate_modules::Workers;

use crate::{Context, Hook, Store, Ui};

/// The builder's settings, and the session's module workers.
pub(crate) struct Setup {
    pub cx: Context,
    pub store: Store,
    /// The embedding program's own hooks.
    pub hooks: Vec<Hook>,
    pub guarded: Vec<Arc<dyn Fn() -> Guarded + Send + Sync>>,
    #[cfg_attr(not(feature = "builtins"), expect(dead_code, reason = "it is for `protect`"))]
    pub agents: Vec<AgentProgram>,
    pub unreviewed: bool,
    pub ui: Option<Arc<dyn Ui>>,
    pub process_per_event: bool,
    pub worker: OnceLock<Arc<Workers>>,
}

impl Setup {
    /// The session's module workers, which need not be running.
    pub fn workers(&self) -> &Arc<Workers> {
        let workers = || Arc::new(Workers::new(self.store.dir(), &self.cx, self.process_per_event));
        self.worker.get_or_init(workers)
    }
}
