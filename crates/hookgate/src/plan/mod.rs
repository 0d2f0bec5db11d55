//! Which hooks apply here and now, in their running order: the user's, each workspace's from the
//! outermost, the embedding program's, and the built-ins, which thus see the final call and output.

mod builtins;
mod modules;
mod planned;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use hookgate_core::settings::Builtins;
use hookgate_core::text::inert;
use hookgate_modules::Visit;
use hookgate_platform::fs::if_present;

pub(crate) use builtins::faults as builtin_faults;
pub use planned::{Planned, Scope, Standing};

use crate::command::{self, Site};
use crate::config::{AI4J_FILE, Config, Entry, HOOKS_FILE};
use crate::error::At;
use crate::session::Setup;
use crate::trust::{Approved, Capture, State, Workspace, user_shelf};
use crate::{Diagnostic, Disabled, Error, EventKind, Failure, Handler, Hook, Source};

/// The hooks that apply, and what was found on the way to them.
#[derive(Debug, Default)]
pub struct Plan {
    /// The hooks in running order, those that do not run included.
    pub hooks: Vec<Planned>,
    /// The workspaces, the outermost first.
    pub workspaces: Vec<Workspace>,
    /// What is amiss in the hook sources.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the user has switched all hooks off.
    pub all_disabled: bool,
    /// The connection to the worker, if any module runs.
    pub(crate) visit: Option<Arc<Visit>>,
}

/// What a plan is made for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Running events: only what is cheap to know.
    Running,
    /// Showing to the user: also the hooks that wait for approval, and every diagnostic.
    Listing,
}

struct Planner<'a> {
    setup: &'a Setup,
    purpose: Purpose,
    plan: Plan,
    modules: modules::Places,
}

impl Plan {
    pub(crate) fn make(setup: &Setup, purpose: Purpose) -> Self {
        let mut planner =
            Planner { setup, purpose, plan: Self::default(), modules: <_>::default() };
        let disabled = planner.load_disabled();
        let (user_entries, user_builtins) = planner.add_user();
        if let Some(shelf) = user_shelf(&setup.store) {
            planner.add_shelf(shelf, &Scope::User, &disabled);
        }
        let workspaces = Workspace::find_resolved(&setup.store, &setup.cx.project);
        let approved: Vec<_> =
            workspaces.iter().filter_map(|it| planner.add_workspace(it, &disabled)).collect();
        planner.fill_modules();
        let own = setup.hooks.iter().cloned();
        planner.plan.hooks.extend(own.map(|hook| Planned::new(hook, Scope::Program)));
        let builtins = builtins::hooks(setup, user_builtins, user_entries, &approved).into_iter();
        planner.plan.hooks.extend(builtins.map(|hook| Planned::new(hook, Scope::Builtin)));
        planner.switch_off(&disabled);
        Self { workspaces, ..planner.plan }
    }

    /// The hooks that run. A [`Step`](crate::Step)'s index counts these.
    pub fn running(&self) -> impl Iterator<Item = &Planned> {
        self.hooks.iter().filter(|planned| planned.standing == Standing::Active)
    }

    /// Whether any file had a part in it. If one did, it may be out of date by the next event.
    pub(crate) fn is_from_files(&self) -> bool {
        let declared =
            |planned: &Planned| planned.file.is_some() || planned.standing != Standing::Active;
        !self.workspaces.is_empty() || self.visit.is_some() || self.hooks.iter().any(declared)
    }

    /// What the user should hear once per session.
    pub(crate) fn notices(&self) -> Vec<String> {
        let mut off: Vec<_> =
            (self.hooks.iter().filter(|planned| planned.standing == Standing::Disabled))
                .map(|planned| format!("`{}`", inert(&planned.hook.name)))
                .collect();
        off.sort();
        off.dedup();
        if self.all_disabled {
            return vec![
                "hookgate: all hooks are disabled. `hookgate enable --all` switches them on again."
                    .into(),
            ];
        }
        let disabled = (!off.is_empty()).then(|| {
            format!(
                "hookgate: disabled here: {}. `hookgate enable HOOK` switches one on again.",
                off.join(", ")
            )
        });
        // A repository's own words reach neither user nor model before it is trusted.
        let is_heard = |diagnostic: &&Diagnostic| {
            let unapproved = |it: &Workspace| it.approved.is_none() && it.state() != State::NoHooks;
            !self
                .workspaces
                .iter()
                .any(|it| unapproved(it) && it.diagnostics().contains(diagnostic))
        };
        (self.workspaces.iter().filter_map(Workspace::notice))
            .chain(disabled)
            .chain(
                self.diagnostics
                    .iter()
                    .filter(is_heard)
                    .map(|diagnostic| format!("hookgate: {diagnostic}")),
            )
            .collect()
    }
}

impl Planner<'_> {
    fn add_user(&mut self) -> (Vec<Arc<Entry>>, Builtins) {
        let file = self.setup.store.hooks_file();
        let read = || -> Result<Option<Config>, Error> {
            let bytes = if_present(fs::read(&file)).at(&file)?;
            bytes.map(|bytes| Config::parse(Source::Claude, &file, &bytes)).transpose()
        };
        let Config { entries, builtins, mut faults } = read()
            .unwrap_or_else(|error| {
                let failure = Failure::new(inert(&error.to_string()).to_string());
                self.add_broken(
                    "hooks.json",
                    Scope::User,
                    &file,
                    &failure.with_cure("The user has to fix that file."),
                );
                None
            })
            .unwrap_or_default();

        faults.extend(builtins.faults().into_iter().chain(builtin_faults(&builtins)));
        if self.purpose == Purpose::Listing {
            faults.extend(entries.iter().filter_map(Entry::matcher_fault));
        }
        self.plan.diagnostics.extend(faults.into_iter().map(|fault| Diagnostic::new(&file, fault)));
        let entries: Vec<_> = entries.into_iter().map(Arc::new).collect();
        self.add_commands(&entries, &Scope::User, Some(Site::User(self.setup.cx.project.clone())));
        (entries, builtins)
    }

    /// Adds a workspace's hooks, and gives the version that runs.
    fn add_workspace(
        &mut self,
        workspace: &Workspace,
        disabled: &Disabled,
    ) -> Option<Arc<Approved>> {
        let (store, root) = (&self.setup.store, workspace.root());
        let scope = Scope::Workspace(root.into());
        self.plan.diagnostics.extend_from_slice(workspace.diagnostics());

        let mut approved = workspace.approved.clone();
        let mut waiting = None;
        if workspace.needs_review() && (self.setup.unreviewed || self.purpose == Purpose::Listing) {
            match (Capture::now(root, store.home()), self.setup.unreviewed) {
                (Ok(capture), true) => {
                    approved =
                        Some(Arc::new(Approved::unreviewed(store, &workspace.place, capture)))
                }
                (Ok(capture), false) => waiting = Some(capture.version),
                (Err(error), true) => {
                    let failure = Failure::new(error.to_string()).with_cure("Fix that file.");
                    self.add_broken("workspace", scope, root, &failure);
                    return None;
                }
                (Err(_), false) => {}
            }
        }

        if let Some(approved) = &approved {
            self.add_commands(
                &approved.version.entries,
                &scope,
                Some(Site::Workspace(approved.clone())),
            );
            if !approved.version.modules.is_empty() {
                self.add_shelf(approved.shelf(store), &scope, disabled);
            }
        } else if workspace.state() == State::Damaged {
            let (place, problem) =
                (root.to_string_lossy(), workspace.problem().unwrap_or_default());
            let failure = Failure::new(format!(
                "the trust record of {} is damaged: {}",
                inert(&place),
                inert(problem)
            ))
            .with_cure("The user has to run `hookgate trust` in that folder.");
            self.add_broken("trust", scope.clone(), root, &failure);
        }
        if let Some(mut version) = waiting {
            version.entries.retain(|entry| {
                approved.as_ref().is_none_or(|it| !it.version.entries.contains(entry))
            });
            self.add_commands(&version.entries, &scope, None);
            let known = approved.iter().flat_map(|it| &it.version.modules.declarations);
            for module in &version.modules.declarations {
                if !known.clone().any(|known| known == module) {
                    self.add_unapproved(module, &scope, root);
                }
            }
        }
        approved
    }

    /// Without a `site`, the hooks are only there to be listed.
    fn add_commands(&mut self, entries: &[Arc<Entry>], scope: &Scope, site: Option<Site>) {
        let batch = self.plan.hooks.len();
        let site = site.map(Arc::new);
        let [claude_file, ai4j_file]: [Arc<Path>; 2] = [HOOKS_FILE, AI4J_FILE]
            .map(|file| scope.workspace().unwrap_or(self.setup.store.home()).join(file).into());
        for (entry, name) in entries.iter().zip(command::names(entries)) {
            let (handler, standing) = match &site {
                Some(site) => (command::handler(entry.clone(), site.clone()), Standing::Active),
                None => (
                    Handler::on(entry.event, Failure::new("it is not approved")),
                    Standing::Unapproved,
                ),
            };
            let is_claude = entry.source == Source::Claude;
            self.plan.hooks.push(Planned {
                hook: Hook {
                    batch: is_claude.then_some(batch),
                    ..command::hook(name, entry, handler)
                },
                scope: scope.clone(),
                standing,
                file: Some(if is_claude { claude_file.clone() } else { ai4j_file.clone() }),
                entry: Some(entry.clone()),
            });
        }
    }

    /// Stands in for hooks that cannot be known, and so may have been guards.
    fn add_broken(&mut self, name: &str, scope: Scope, file: &Path, failure: &Failure) {
        for event in EventKind::ALL.into_iter().filter(|event| event.intercepts()) {
            let hook = Hook::new(name, Source::Builtin, Handler::on(event, failure.clone()));
            self.plan
                .hooks
                .push(Planned { file: Some(file.into()), ..Planned::new(hook, scope.clone()) });
        }
        if self.purpose == Purpose::Listing {
            self.plan
                .diagnostics
                .push(Diagnostic::new(file, format!("every call is blocked: {failure}")));
        }
    }

    fn load_disabled(&mut self) -> Disabled {
        Disabled::load(&self.setup.store).unwrap_or_else(|error| {
            let message = format!(
                "no hook is disabled, as this cannot be read ({error}); run `hookgate enable --all`"
            );
            self.plan.diagnostics.push(Diagnostic::new(&self.setup.store.disabled(), message));
            Disabled::default()
        })
    }

    fn switch_off(&mut self, disabled: &Disabled) {
        self.plan.all_disabled = disabled.all;
        for planned in &mut self.plan.hooks {
            if planned.standing == Standing::Active && disabled.covers(planned) {
                planned.standing = Standing::Disabled;
            }
        }
    }
}
