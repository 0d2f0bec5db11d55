//! Modules and plugins in a plan.
//!
//! A module's hooks are known only once it is loaded. So the planner reserves a position for each
//! module, and fills them all at the end, once the workers have answered.

use std::path::Path;
use std::sync::Arc;

use hookgate_modules::{Declaration, Folders, ModuleHooks, ModuleSet, WorkersInUse};

use super::{Plan, Planned, Planner, Scope, Standing};
use crate::setup::Setup;
use crate::trust::{Probe, Workspace};
use crate::{Diagnostic, Disabled, EventKind, Failure, Verdict};

/// The modules and plugins still to be loaded, and the positions reserved for their hooks.
#[derive(Default)]
pub(super) struct Places {
    sets: Vec<ModuleSet>,
    places: Vec<Place>,
}

struct Place {
    /// How many other hooks come before it. `None` for a user's or a workspace's plugin, which runs
    /// after all workspaces' hooks.
    after: Option<usize>,
    /// The placeholder that is listed if the module is disabled or unapproved.
    stand_in: Planned,
}

impl Planner<'_> {
    /// Reserves a position for each module of `set`. A disabled module is listed, but not loaded.
    pub(super) fn add_modules(&mut self, mut set: ModuleSet, scope: &Scope, disabled: &Disabled) {
        set.declarations.retain(|declaration| {
            let mut place = self.place(declaration, scope, &set.root);
            let runs = !disabled.covers(&place.stand_in);
            place.stand_in.standing = if runs { Standing::Active } else { Standing::Disabled };
            self.modules.places.push(place);
            runs
        });
        self.modules.sets.push(set);
    }

    /// Lists a module that waits for approval.
    pub(super) fn add_unapproved(&mut self, declaration: &Declaration, scope: &Scope, root: &Path) {
        let place = self.place(declaration, scope, root);
        self.modules.places.push(place);
    }

    fn place(&self, declaration: &Declaration, scope: &Scope, root: &Path) -> Place {
        let stand_in = Planned {
            standing: Standing::Unapproved,
            file: Some(root.join(&declaration.path).into()),
            ..Planned::new(declaration.stand_in(Failure::new("it is not loaded")), scope.clone())
        };
        let goes_last = declaration.is_plugin() && *scope != Scope::Organisation;
        Place { after: (!goes_last).then_some(self.plan.hooks.len()), stand_in }
    }

    /// Loads the modules, and inserts their hooks at the reserved positions.
    pub(super) fn fill_modules(&mut self) {
        let Places { sets, places } = std::mem::take(&mut self.modules);
        let mut loaded = Vec::new().into_iter();
        if sets.iter().any(|set| !set.declarations.is_empty()) {
            let (workers, ui) = (self.setup.workers(), self.setup.ui.as_ref());
            let (all, in_use) = hookgate_modules::load(workers, sets, ui, self.is_listing);
            (self.plan.workers, loaded) = (in_use, all.into_iter());
        }
        let mut filled = Vec::new();
        for Place { after, stand_in } in places {
            let hooks = match stand_in.standing {
                Standing::Active => self.planned(loaded.next().unwrap_or_default(), &stand_in),
                Standing::Disabled | Standing::Unapproved => vec![stand_in],
            };
            filled.push((after.unwrap_or(usize::MAX), hooks));
        }
        filled.sort_by_key(|&(after, _)| after);
        let others = self.plan.hooks.len();
        for (after, hooks) in filled.into_iter().rev() {
            self.plan.hooks.splice(after.min(others)..after.min(others), hooks);
        }
    }

    fn planned(
        &mut self,
        ModuleHooks { hooks, warnings }: ModuleHooks,
        like: &Planned,
    ) -> Vec<Planned> {
        let file: Option<&Arc<Path>> = like.file.as_ref();
        if let Some(file) = file.filter(|_| self.is_listing) {
            self.plan.diagnostics.extend(warnings.into_iter().map(|warning| Diagnostic {
                code: Some(warning.code.into()),
                ..Diagnostic::new(file, warning.message)
            }));
        }
        let planned =
            |hook| Planned { file: file.cloned(), ..Planned::new(hook, like.scope.clone()) };
        hooks.into_iter().map(planned).collect()
    }
}

impl Plan {
    /// Adds to `verdict` what modules have said between events, and stops the workers that are no
    /// longer wanted.
    pub(crate) fn tend_workers(&self, setup: &Setup, event: EventKind, verdict: &mut Verdict) {
        if !self.workers.is_empty() {
            let goes_ahead = !verdict.ruling.is_block();
            setup.workers().add_mail(event, &setup.cx, goes_ahead, &mut verdict.effects);
        }
        // Looking for leftover workers costs time, so tool events skip it. But a worker whose
        // modules have lost their approval has to stop at once.
        if event == EventKind::SessionShutdown {
            setup.workers().stop_all_but(&WorkersInUse::default());
        } else if !event.has_tool() || self.workspaces.iter().any(Workspace::needs_review) {
            setup.workers().stop_all_but(&self.workers);
        }
    }

    /// Adds a diagnostic for each file here that looks like a hook and is not loaded.
    pub(super) fn name_overlooked_files(&mut self, Setup { cx, store, .. }: &Setup) {
        let entries = self.hooks.iter().filter_map(|planned| planned.entry.as_ref());
        let commands: Vec<_> = entries.map(|entry| entry.command.as_str()).collect();
        let is_named = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            commands.iter().any(|command| command.contains(&*name))
        };
        let projects = cx.project.ancestors().filter(|&root| root != store.home());
        let roots = projects.map(|root| (root, Folders::WORKSPACE));
        for (root, folders) in roots
            .chain([(store.home(), Folders::USER), (store.organisation(), Folders::ORGANISATION)])
        {
            let files = hookgate_modules::overlooked(&mut Probe::new(), root, folders);
            let unnamed = files.into_iter().filter(|(file, _)| !is_named(file));
            self.diagnostics.extend(unnamed.map(|(file, advice)| Diagnostic::new(&file, advice)));
        }
    }
}
