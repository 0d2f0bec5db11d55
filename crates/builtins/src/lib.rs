//! The hooks that hookgate brings along: `destructive`, `protect`, `network`, `redact` and `truncate`.
//!
//! They run at every event of every user, in a process that lives for a millisecond. So making one
//! costs next to nothing, and each does its real work only once a call or a result asks for it.
//!
//! They take the project and the home folder of a context to have their links resolved, as those of
//! a session have.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod denial;
mod destructive;
mod disk;
mod flow;
mod marker;
mod media;
mod network;
mod private;
mod protect;
mod redact;
mod touch;
mod truncate;
mod unredacted;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::guarded::{AgentProgram, Guarded};
use hookgate_core::settings::{Builtin, Builtins, options};
use hookgate_core::{Handler, Hook, Matcher, Source};
use hookgate_rules::Policy;

use destructive::Destructive;
use marker::Seal;
use network::Network;
pub use private::PrivateFiles;
use protect::Protect;
pub use redact::{Redact, Redactor, redact_text};
use truncate::Truncate;
use unredacted::RedactBefore;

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
    /// The agents' programs, which must not be run with their hooks switched off.
    pub agents: Vec<AgentProgram>,
    /// The rules that apply. Those that deny reading make files private.
    pub policies: Arc<[Policy]>,
}

impl Setup {
    fn workspace_settings(&self) -> impl Iterator<Item = &Builtins> {
        self.workspaces.iter().map(|(_, settings)| settings)
    }
}

/// The hooks of the built-ins that are switched on, in their running order. Beside them come
/// `redact` and the private files, whichever built-ins are on, since the audit log always needs them.
pub fn hooks(setup: Setup) -> (Vec<Hook>, Arc<Redact>, Option<Arc<PrivateFiles>>) {
    let seal = Arc::new(Seal::of(&setup.store));
    let private = PrivateFiles::new(&setup.user, &setup.workspaces, &setup.policies, &setup.store)
        .map(Arc::new);
    let mut redact = Redact::new(Seal::clone(&seal), &setup.store, options(&setup.user.redact));
    if let Some(private) = private.clone() {
        redact = redact.with_private_files(Arc::new(move |cx| private.existing(cx)));
    }
    let redact = Arc::new(redact);
    let hooks_of = |builtin: Builtin| {
        let hook = |handler| Hook {
            matcher: Matcher::whole_calls(),
            ..Hook::new(builtin.row().name, Source::Builtin, handler)
        };
        match builtin {
            Builtin::Destructive => {
                let stricter = setup.workspace_settings().filter_map(|it| options(&it.destructive));
                let destructive = Destructive::new(options(&setup.user.destructive), stricter);
                vec![hook(Handler::Before(Arc::new(destructive)))]
            }
            Builtin::Protect => {
                let protect = Arc::new(Protect {
                    guarded: setup.guarded.clone(),
                    agents: setup.agents.clone(),
                    store: setup.store.clone(),
                    private: private.clone(),
                    seal: seal.clone(),
                });
                let mut hooks =
                    vec![Hook { guards_hookgate: true, ..hook(Handler::Before(protect.clone())) }];
                if private.is_some() {
                    hooks.extend(
                        [Handler::After(protect.clone()), Handler::Prompt(protect)].map(hook),
                    );
                }
                hooks
            }
            Builtin::Network => {
                let allow =
                    options(&setup.user.network).map(|it| it.allow.clone()).unwrap_or_default();
                let network = Network { allow, private: private.clone(), redact: redact.clone() };
                vec![hook(Handler::Before(Arc::new(network)))]
            }
            Builtin::Redact => {
                let before = Arc::new(RedactBefore { seal: seal.clone(), redact: redact.clone() });
                let after = hook(Handler::After(redact.clone()));
                vec![hook(Handler::Before(before)), Hook { hides_secrets: true, ..after }]
            }
            Builtin::Truncate => {
                let options = options(&setup.user.truncate);
                let truncate = Truncate::new(&setup.store, redact.clone(), options);
                let after = hook(Handler::After(Arc::new(truncate)));
                // The seal keeps the marker of a cut off the disk.
                vec![hook(Handler::Before(seal.clone())), Hook { only_shortens: true, ..after }]
            }
            // It runs after the final verdict, and so is no link of the chain.
            Builtin::Undo => Vec::new(),
        }
    };
    let is_on = |builtin: &Builtin| builtin.is_on(&setup.user, setup.workspace_settings());
    let hooks = Builtin::ALL.iter().copied().filter(is_on).flat_map(hooks_of).collect();
    (hooks, redact, private)
}

/// One message for each value in `settings` that cannot be used.
pub fn faults(settings: &Builtins) -> Vec<String> {
    let rules = options(&settings.destructive).into_iter().flat_map(destructive::faults);
    let protect = options(&settings.protect).into_iter().flat_map(private::faults);
    let network = options(&settings.network).into_iter().flat_map(network::faults);
    let redact = options(&settings.redact).into_iter().flat_map(redact::faults);
    rules.chain(protect).chain(network).chain(redact).collect()
}
