//! From a module's registrations to hooks of the chain, which then does all ordering and decides
//! what a failure means.

use std::ops::RangeFrom;
use std::sync::Arc;

use hookgate_core::text::did_you_mean;
use hookgate_core::{EventKind, Failure, Handler, Hook};

use super::group::Group;
use super::handler::{Binding, RemoteHandler};
use crate::protocol::Listing;
use crate::{Declaration, events};

/// The hooks of one module, or of one hook in a plugin's manifest.
#[derive(Debug, Default)]
pub struct ModuleHooks {
    /// One for each registration that can fire, or one that fails if the module is not loaded.
    pub hooks: Vec<Hook>,
    /// What of it does not work as its author meant.
    pub warnings: Vec<Warning>,
}

/// Something that a module does and that has no effect, or why it is not loaded.
#[derive(Debug)]
pub struct Warning {
    /// Gajae-Code's code for it.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
}

impl ModuleHooks {
    pub(super) fn failed(declaration: &Declaration, failure: Failure) -> Self {
        let warnings = vec![Warning { code: "invalid_hook", message: failure.cause.clone() }];
        Self { hooks: vec![declaration.stand_in(failure)], warnings }
    }

    pub(super) fn of_module(group: &Arc<Group>, module: usize, ids: &mut RangeFrom<usize>) -> Self {
        let declaration = group.declaration(module);
        let listing = match group.listing(module) {
            Ok(listing) => listing,
            Err(failure) => return Self::failed(declaration, failure),
        };
        let mut hooks = Vec::new();
        for (index, registration) in listing.registrations.iter().enumerate() {
            let Some(event) = events::called(&registration.event) else { continue };
            let binding =
                Binding::new(declaration, (module, index), registration, event, ids.next());
            binding.relay_id.into_iter().for_each(|id| group.add_relay(id, binding.target));
            let handler = RemoteHandler { group: group.clone(), module, binding: Some(binding) };
            hooks.push(Hook {
                timeout: binding.target.timeout,
                relay: binding.relay_id,
                on_failure: registration.on_failure.or(binding.default_on_failure(event)),
                ..declaration.hook(Handler::on(event, handler))
            });
        }
        Self { hooks, warnings: warnings(&listing) }
    }

    /// A plugin's hook is known from its manifest, so it need not be loaded until it is called.
    pub(super) fn of_plugin(group: &Arc<Group>, module: usize, is_listing: bool) -> Self {
        let declaration = group.declaration(module);
        let handler = RemoteHandler { group: group.clone(), module, binding: None };
        let warnings = match is_listing.then(|| handler.bind().and_then(|_| group.listing(module)))
        {
            Some(Err(failure)) => return Self::failed(declaration, failure),
            Some(Ok(listing)) => warnings(&listing),
            None => Vec::new(),
        };
        Self { hooks: vec![declaration.declared_hook(handler)], warnings }
    }
}

fn warnings(listing: &Listing) -> Vec<Warning> {
    let skipped = listing.skipped.iter().cloned();
    let inert = listing.inert.iter().map(|member| Warning {
        code: "unsupported_surface",
        message: format!("`{member}` does nothing under hookgate"),
    });
    let events = listing.registrations.iter().filter_map(|it| warning_of_event(&it.event));
    skipped
        .map(|message| Warning { code: "invalid_hook", message })
        .chain(events)
        .chain(inert)
        .collect()
}

fn warning_of_event(name: &str) -> Option<Warning> {
    let (code, what) = match events::called(name) {
        Some(EventKind::TurnEnd) => (
            "semantic_mismatch",
            "is one step of the model, which few agents report, and never a stop; that is `agent_end`"
                .into(),
        ),
        Some(_) => return None,
        None if events::is_in_process(name) => (
            "in_process_event_outside_hook_ir",
            "never fires: agents do not tell their hooks of it".into(),
        ),
        None => {
            let meant = did_you_mean(name, events::names().map(|(known, _)| known));
            let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            ("unsupported_convention_event", format!("never fires: there is no such event{hint}"))
        }
    };
    Some(Warning { code, message: format!("`{name}` {what}") })
}
