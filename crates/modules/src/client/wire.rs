//! From a module's registrations to hooks of the chain, which then does all ordering and decides
//! what a failure means.

use std::sync::Arc;
use std::time::Duration;

use hookgate_core::text::did_you_mean;
use hookgate_core::{EventKind, Failure, Handler, Hook, OnFailure, Source};

use super::Visit;
use super::handler::Remote;
use super::load::{self, Loaded};
use crate::Declaration;
use crate::protocol::{Listing, ModuleId, Registration, Target};

/// The longest that a handler in the sandbox may take. It has nothing to wait for.
const SANDBOX_TIMEOUT: Duration = Duration::from_secs(10);

/// Gajae-Code's events that happen inside its own process, where no hook of an agent reaches.
const IN_PROCESS_EVENTS: &str = "agent_start turn_start context session_before_switch session_switch \
    session_before_branch session_branch session.compacting session_before_tree \
    session_tree auto_compaction_start auto_compaction_end auto_retry_start auto_retry_end \
    ttsr_triggered todo_reminder goal_updated";

/// The hooks of one declaration.
#[derive(Debug, Default)]
pub struct Wired {
    /// One for each registration that can fire, or one that fails if the module is not loaded.
    pub hooks: Vec<Hook>,
    /// What of it does not work as its author meant.
    pub remarks: Vec<Remark>,
}

/// Something that a module does and that has no effect, or why it is not loaded.
#[derive(Debug)]
pub struct Remark {
    /// Gajae-Code's code for it.
    pub code: &'static str,
    /// What is amiss.
    pub message: String,
}

impl Wired {
    /// Adds its handlers to `targets`.
    pub(super) fn new(
        visit: &Arc<Visit>,
        declaration: &Declaration,
        loaded: Loaded,
        targets: &mut Vec<Target>,
    ) -> Self {
        let (module, listing) = match loaded.and_then(|loaded| as_declared(declaration, loaded)) {
            Ok(loaded) => loaded,
            Err(failure) => {
                let remarks = vec![Remark { code: "invalid_hook", message: failure.cause.clone() }];
                return Self { hooks: vec![declaration.stand_in(failure)], remarks };
            }
        };
        let mut wired = Self::default();
        for (index, registration) in listing.registrations.iter().enumerate() {
            let name = registration.event.as_str();
            let event =
                if declaration.is_plugin() { Some(declaration.event) } else { event_called(name) };
            let Some(event) = event else {
                wired.remarks.push(never_fires(name));
                continue;
            };
            let id = targets.len();
            let remote = Remote {
                visit: visit.clone(),
                id,
                has_own_name: name == event.name(),
                is_plugin: declaration.is_plugin(),
            };
            let hook = hook(declaration, registration, Handler::on(event, remote));
            targets.push(Target(module.clone(), index, hook.timeout));
            wired.hooks.push(Hook { relay: Some(id), ..hook });
        }
        wired.remarks.extend(listing.inert.iter().map(|member| Remark {
            code: "unsupported_surface",
            message: format!("`{member}` does nothing under hookgate"),
        }));
        wired
    }
}

/// A plugin's hook has to register what its manifest declares, and nothing else.
fn as_declared(
    declaration: &Declaration,
    (module, listing): (ModuleId, Listing),
) -> Result<(ModuleId, Listing), Failure> {
    match (&declaration.plugin, &listing.registrations[..]) {
        (Some(grant), [only]) if only.event == grant.registers => Ok((module, listing)),
        (Some(grant), _) => Err(load::failure(&format!(
            "runtime_mismatch: it has to register `{}` exactly once, and nothing else",
            grant.registers
        ))),
        (None, _) => Ok((module, listing)),
    }
}

fn hook(declaration: &Declaration, registration: &Registration, handler: Handler) -> Hook {
    let is_guard = handler.event() == EventKind::PreToolUse;
    let usual = handler.event().row().timeout(Source::Module);
    // No handler can be held to less than a tenth of a second, so such a number is in seconds.
    let seconds = |number: f64| if number < 100.0 { number } else { number / 1000.0 };
    let timeout = registration
        .timeout
        .map_or(usual, |it| Duration::from_secs_f64(seconds(it).clamp(0.0, 86_400.0)));
    let grant = declaration.plugin.as_ref();
    Hook {
        timeout: if grant.is_some_and(|grant| grant.sandboxed) {
            timeout.min(SANDBOX_TIMEOUT)
        } else {
            timeout
        },
        on_failure: match registration.on_failure {
            chosen if is_guard => chosen,
            Some(chosen) if grant.is_none() => Some(chosen),
            _ => Some(OnFailure::Allow),
        },
        ..declaration.hook(handler)
    }
}

/// Each event, under Gajae-Code's name and under ours.
fn names() -> impl Iterator<Item = (&'static str, EventKind)> {
    EventKind::named_in(Source::Module).flat_map(|(name, it)| [(name, it), (it.name(), it)])
}

fn event_called(name: &str) -> Option<EventKind> {
    names().find(|&(known, _)| known == name).map(|(_, event)| event)
}

fn never_fires(name: &str) -> Remark {
    let (code, why) = if name == "turn_end" {
        (
            "semantic_mismatch",
            "it is one step of the model, and not a stop; that is `agent_end`".into(),
        )
    } else if IN_PROCESS_EVENTS.split(' ').any(|known| known == name) {
        ("in_process_event_outside_hook_ir", "agents do not tell their hooks of it".into())
    } else {
        let meant = did_you_mean(name, names().map(|(known, _)| known));
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        ("unsupported_convention_event", format!("there is no such event{hint}"))
    };
    Remark { code, message: format!("`{name}` never fires: {why}") }
}
