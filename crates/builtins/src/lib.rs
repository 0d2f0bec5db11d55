//! The hooks that hookgate brings along: `destructive`, `protect`, `redact` and `truncate`.
//!
//! They run at every event of every user, in a process that lives for a millisecond. So making one
//! costs next to nothing, and each does its real work only once a call or a result asks for it.
//!
//! They take the project and the home folder of a context to have their links resolved, as those of
//! a session have.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod destructive;
mod marker;
mod media;
mod protect;
mod redact;
mod truncate;

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::guarded::Guarded;
use hookgate_core::settings::{Builtins, Setting, options};
use hookgate_core::{Handler, Hook, Matcher, Source};

use destructive::Destructive;
use marker::Seal;
use protect::Protect;
use redact::Redact;
pub use redact::{redact_part, redact_text};
use truncate::Truncate;

/// What the built-ins need to know.
#[derive(Clone)]
pub struct Setup {
    /// The user's settings.
    pub user: Builtins,
    /// The root and the approved settings of each workspace, from the outermost.
    pub workspaces: Vec<(PathBuf, Builtins)>,
    /// The folder that hookgate keeps its files in, `~/.hookgate`.
    pub store: PathBuf,
    /// What `protect` guards. It is called only for a call that changes a file.
    pub guarded: Arc<dyn Fn() -> Guarded + Send + Sync>,
}

impl Setup {
    /// Whether a built-in runs. A workspace can switch one on, and never off.
    fn is_on<T>(&self, setting: fn(&Builtins) -> &Option<Setting<T>>, by_default: bool) -> bool {
        let said = |settings| setting(settings).as_ref().map(Setting::is_on);
        said(&self.user).unwrap_or(by_default)
            || self.workspaces.iter().any(|(_, settings)| said(settings) == Some(true))
    }
}

/// The built-ins that are switched on, in their running order. `redact` and `truncate` are there
/// twice: after a tool, and before one to keep their markers off the disk.
pub fn hooks(setup: Setup) -> Vec<Hook> {
    let hook = |name: &str, handler| Hook {
        matcher: Matcher::whole_calls(),
        ..Hook::new(name, Source::Builtin, handler)
    };
    let mut hooks = Vec::new();
    if setup.is_on(|settings| &settings.destructive, true) {
        let workspaces = setup.workspaces.iter().filter_map(|(_, it)| options(&it.destructive));
        let destructive = Destructive::new(options(&setup.user.destructive), workspaces);
        hooks.push(hook("destructive", Handler::Before(Arc::new(destructive))));
    }
    if setup.is_on(|settings| &settings.protect, true) {
        hooks.push(hook("protect", Handler::Before(Arc::new(Protect::new(&setup)))));
    }
    let seal = Arc::new(Seal::of(&setup.store));
    let redact = Arc::new(Redact::new(Seal::clone(&seal), options(&setup.user.redact)));
    if setup.is_on(|settings| &settings.redact, true) {
        hooks.push(hook("redact", Handler::Before(seal.clone())));
        hooks.push(Hook { hides_secrets: true, ..hook("redact", Handler::After(redact.clone())) });
    }
    if setup.is_on(|settings| &settings.truncate, false) {
        let truncate = Truncate::new(&setup.store, redact, options(&setup.user.truncate));
        hooks.push(hook("truncate", Handler::Before(seal)));
        hooks.push(Hook {
            only_shortens: true,
            ..hook("truncate", Handler::After(Arc::new(truncate)))
        });
    }
    hooks
}

/// One message for each value in `settings` that cannot be used.
pub fn faults(settings: &Builtins) -> Vec<String> {
    let rules = options(&settings.destructive).into_iter().flat_map(destructive::faults);
    let protect = options(&settings.protect).into_iter().flat_map(protect::faults);
    let redact = options(&settings.redact).into_iter().flat_map(redact::faults);
    rules.chain(protect).chain(redact).collect()
}
