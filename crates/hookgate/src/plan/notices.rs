//! The notices about a plan that the user sees once per session, such as which hooks are disabled.

use std::collections::BTreeSet;

use hookgate_core::text::inert;

use super::{Plan, Standing};
use crate::Diagnostic;
use crate::trust::{State, Workspace};

impl Plan {
    pub(crate) fn notices(&self) -> Vec<String> {
        if self.all_disabled {
            let cure = "`hookgate enable --all` switches them on again.";
            let is_enforced = self.hooks.iter().any(|planned| planned.hook.is_enforced);
            let but = if is_enforced { " but your organisation's" } else { "" };
            return vec![format!("hookgate: all hooks{but} are disabled. {cure}")];
        }
        let diagnostics = self.diagnostics.iter().filter(|it| !self.is_unreviewed(it));
        (self.workspaces.iter().filter_map(Workspace::notice))
            .chain(self.disabled_notice())
            .chain(diagnostics.map(|diagnostic| format!("hookgate: {diagnostic}")))
            .collect()
    }

    fn disabled_notice(&self) -> Option<String> {
        let off = self.named().filter(|planned| planned.standing == Standing::Disabled);
        let names: BTreeSet<_> = off.map(|it| format!("`{}`", inert(&it.hook.name))).collect();
        let names = Vec::from_iter(names).join(", ");
        let cure = "`hookgate enable HOOK` switches one on again.";
        (!names.is_empty()).then(|| format!("hookgate: disabled here: {names}. {cure}"))
    }

    /// Whether `diagnostic` is from an untrusted workspace. It quotes that workspace's files, so it
    /// must not be passed on to the user or the model as a notice.
    fn is_unreviewed(&self, diagnostic: &Diagnostic) -> bool {
        let mut untrusted = self.workspaces.iter().filter(|it| it.state() == State::Untrusted);
        untrusted.any(|workspace| workspace.diagnostics().contains(diagnostic))
    }
}
