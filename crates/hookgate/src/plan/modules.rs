//! Modules and plugins in a plan.
//!
//! What hooks a module has shows only once it is loaded. So their places are kept while the plan is
//! made, and all are filled at the end, over one connection to the worker.

use std::path::Path;
use std::sync::Arc;

use hookgate_modules::{Declaration, Shelf, Visit, Wired};

use super::{Planned, Planner, Scope, Standing};
use crate::{Diagnostic, Disabled, Failure};

/// The places of modules and plugin hooks that have yet to be filled.
#[derive(Default)]
pub(super) struct Places {
    shelves: Vec<Shelf>,
    places: Vec<Place>,
}

struct Place {
    /// How many other hooks come before it. None for a plugin's, which follows all workspaces.
    after: Option<usize>,
    /// What is shown if it does not run.
    stand_in: Planned,
}

impl Planner<'_> {
    /// Keeps places for the modules of `shelf`. One that is disabled is not even loaded.
    pub(super) fn add_shelf(&mut self, mut shelf: Shelf, scope: &Scope, disabled: &Disabled) {
        shelf.declarations.retain(|declaration| {
            let mut place = self.place(declaration, scope, &shelf.root);
            let runs = !disabled.covers(&place.stand_in);
            place.stand_in.standing = if runs { Standing::Active } else { Standing::Disabled };
            self.modules.places.push(place);
            runs
        });
        self.modules.shelves.push(shelf);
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
        Place { after: (!declaration.is_plugin()).then_some(self.plan.hooks.len()), stand_in }
    }

    /// Loads the modules, and puts their hooks in the places kept.
    pub(super) fn fill_modules(&mut self) {
        let Places { shelves, places } = std::mem::take(&mut self.modules);
        let mut wired = Vec::new().into_iter();
        if shelves.iter().any(|shelf| !shelf.declarations.is_empty()) {
            let (visit, all) =
                Visit::begin(self.setup.worker().clone(), shelves, self.setup.ui.clone());
            (self.plan.visit, wired) = (Some(visit), all.into_iter());
        }
        let mut filled = Vec::new();
        for Place { after, stand_in } in places {
            let hooks = match stand_in.standing {
                Standing::Active => self.planned(wired.next().unwrap_or_default(), &stand_in),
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

    fn planned(&mut self, Wired { hooks, remarks }: Wired, like: &Planned) -> Vec<Planned> {
        let file: Option<&Arc<Path>> = like.file.as_ref();
        if let Some(file) = file.filter(|_| self.is_listing) {
            self.plan.diagnostics.extend(remarks.into_iter().map(|remark| Diagnostic {
                code: Some(remark.code.into()),
                ..Diagnostic::new(file, remark.message)
            }));
        }
        let planned =
            |hook| Planned { file: file.cloned(), ..Planned::new(hook, like.scope.clone()) };
        hooks.into_iter().map(planned).collect()
    }
}
