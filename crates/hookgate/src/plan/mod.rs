//! Which hooks apply here and now, in their running order: the organisation's, the user's, each
//! workspace's from the outermost, the embedding program's, and the built-ins, which thus see the
//! final call and output.

mod builtins;
mod layer;
mod modules;
mod notices;
mod planned;
mod rules;

use std::path::Path;
use std::sync::Arc;

use hookgate_core::text::inert;
use hookgate_modules::WorkersInUse;
use hookgate_rules::Filter;

pub use builtins::PlannedUndo;
pub(crate) use builtins::faults as builtin_faults;
pub use planned::{Planned, Scope, Standing};
pub use rules::PlannedRule;

use self::layer::Layer;
use crate::command::{self, Site};
use crate::config::{AI4J_FILE, Entry};
use crate::setup::Setup;
use crate::trust::{Approved, Capture, State, Version, Workspace, required_trust};
use crate::{Diagnostic, Disabled, EventKind, EventRef, Failure, Handler, Hook, Source};

/// The hooks that apply, with the workspaces and config problems found while collecting them.
#[derive(Debug, Default)]
pub struct Plan {
    /// The hooks in running order, those that do not run included.
    pub hooks: Vec<Planned>,
    /// The rules. Those of one file run as one of the hooks, called `permissions`.
    pub rules: Vec<PlannedRule>,
    /// The `undo` built-in, unless the settings switch it off.
    pub undo: Option<PlannedUndo>,
    /// The workspaces, the outermost first.
    pub workspaces: Vec<Workspace>,
    /// What is amiss in the hook sources.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the user has switched all hooks off.
    pub all_disabled: bool,
    /// The workers of its modules and plugins.
    workers: WorkersInUse,
    /// The `redact` settings of each layer, even where `redact` is off. The log is redacted with
    /// them.
    #[cfg(feature = "builtins")]
    pub(crate) redact: Vec<Arc<hookgate_builtins::Redact>>,
    /// The private files of each layer, whose text the log leaves out.
    #[cfg(feature = "builtins")]
    pub(crate) private: Vec<Arc<hookgate_builtins::PrivateFiles>>,
    /// Whether any file went into this plan. If so, it may be out of date by the next event.
    pub(crate) is_from_files: bool,
}

/// What a plan is made for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// Running this event. Hooks from files are left out if it concerns none of them.
    Running(EventRef<'a>),
    /// Showing to the user: also the hooks that wait for approval, and every diagnostic.
    Listing,
}

struct Planner<'a> {
    setup: &'a Setup,
    is_listing: bool,
    plan: Plan,
    modules: modules::Places,
}

impl Plan {
    pub(crate) fn make(setup: &Setup, purpose: Purpose<'_>) -> Self {
        let (store, is_listing) = (&setup.store, matches!(purpose, Purpose::Listing));
        let mut planner =
            Planner { setup, is_listing, plan: Self::default(), modules: <_>::default() };
        let disabled = planner.load_disabled();
        let mut layers = Layer::all(store, is_listing);
        let mut workspaces = Workspace::survey(store, &setup.cx.project);
        let is_from_files =
            !(layers.iter().all(Layer::is_empty) && workspaces.is_empty() && disabled.is_empty());

        // Load the hooks of all scopes or of none: one hook can change a call's tool, so that
        // another scope's hook then matches it.
        let is_needed = match purpose {
            Purpose::Listing => true,
            Purpose::Running(event) => {
                (setup.unreviewed || !disabled.is_empty())
                    || setup.hooks.iter().any(|hook| hook.event() == event.kind())
                    || layers.iter().any(|layer| layer.may_concern(event))
                    || workspaces.iter().any(|workspace| workspace.may_concern(event))
            }
        };
        if is_needed {
            layers.iter_mut().for_each(|layer| planner.add_layer(layer, &disabled));
            workspaces.iter_mut().for_each(|workspace| planner.add_workspace(workspace, &disabled));
            planner.fill_modules();
        }
        let policies = planner.add_rules(&layers, &workspaces, &disabled);
        planner.require_trust(&layers, &workspaces);
        let of_program = setup.hooks.iter().map(|hook| Planned::new(hook.clone(), Scope::Program));
        planner.plan.hooks.extend(of_program);
        planner.add_builtins(&layers, &workspaces, &policies);

        let Planner { mut plan, .. } = planner;
        let of_layers = layers.iter().flat_map(Layer::diagnostics);
        let of_workspaces = workspaces.iter().flat_map(Workspace::diagnostics);
        plan.diagnostics.splice(..0, of_layers.chain(of_workspaces).cloned());
        let undo = plan.undo.iter_mut().map(|undo| &mut undo.planned);
        for planned in plan.hooks.iter_mut().chain(undo) {
            planned.hook.is_enforced = planned.scope == Scope::Organisation;
            disabled.apply_to(planned);
        }
        if is_listing {
            plan.name_overlooked_files(setup);
        }
        Self { workspaces, is_from_files, all_disabled: disabled.all, ..plan }
    }

    /// Everything that can be listed or disabled by name: the hooks, then the rules, then `undo`.
    pub fn named(&self) -> impl Iterator<Item = &Planned> + Clone {
        let rules = self.rules.iter().map(|rule| &rule.planned);
        self.hooks.iter().chain(rules).chain(self.undo.iter().map(|undo| &undo.planned))
    }

    /// The hooks that run. A [`Step`](crate::Step)'s `index` is a position in this sequence.
    pub fn running(&self) -> impl Iterator<Item = &Planned> {
        self.hooks.iter().filter(|planned| planned.standing == Standing::Active)
    }
}

impl Planner<'_> {
    fn add_layer(&mut self, layer: &mut Layer, disabled: &Disabled) {
        let (Setup { store, cx, .. }, scope) = (self.setup, &layer.scope);
        let site = if *scope == Scope::Organisation { Site::Organisation } else { Site::User };
        match layer.may_have_commands().then(|| layer::entries(scope, store)) {
            None => {}
            Some(Ok(entries)) => self.add_commands(&entries, scope, Some(site(cx.project.clone()))),
            Some(Err(error)) => {
                let failure =
                    Failure::new(error.to_string()).with_cure("The user has to fix that file.");
                self.add_broken("hooks.json", scope, &scope.hooks_file(store), &failure);
            }
        }
        if let Some(modules) = layer.modules.take() {
            self.add_modules(modules, scope, disabled);
        }
    }

    /// Puts `requireTrust` before all other hooks, if a layer sets it.
    fn require_trust(&mut self, layers: &[Layer], workspaces: &[Workspace]) {
        let layer = layers.iter().find(|layer| layer.requires_trust() && !self.setup.unreviewed);
        if let Some(Layer { scope, .. }) = layer {
            let file = Some(scope.hooks_file(&self.setup.store).into());
            let planned = Planned::new(required_trust(workspaces), scope.clone());
            self.plan.hooks.insert(0, Planned { file, ..planned });
        }
    }

    fn add_workspace(&mut self, workspace: &mut Workspace, disabled: &Disabled) {
        let Setup { store, unreviewed, .. } = self.setup;
        workspace.open(store);
        let root: Arc<Path> = workspace.root().into();
        let scope = Scope::Workspace(root.clone());

        let mut waiting = None;
        if workspace.needs_review() && (*unreviewed || self.is_listing) {
            match (Capture::now(&root, store.home()), unreviewed) {
                (Ok(capture), true) => {
                    workspace.approved =
                        Some(Arc::new(Approved::unreviewed(store, &workspace.place, capture)));
                }
                (Ok(capture), false) => waiting = Some(capture.version),
                (Err(error), true) => {
                    let failure = Failure::new(error.to_string()).with_cure("Fix that file.");
                    return self.add_broken("workspace", &scope, &root, &failure);
                }
                (Err(_), false) => {}
            }
        }

        if let Some(approved) = &workspace.approved {
            let site = Site::Workspace(approved.clone());
            self.add_commands(&approved.version.entries, &scope, Some(site));
            if !approved.version.modules.is_empty() {
                self.add_modules(approved.module_set(store), &scope, disabled);
            }
        } else if workspace.state() == State::Damaged {
            let (place, problem) =
                (root.to_string_lossy(), workspace.problem().unwrap_or_default());
            let cause =
                format!("the trust record of {} is damaged: {}", inert(&place), inert(problem));
            let cure = "The user has to run `hookgate trust` in that folder.";
            self.add_broken("trust", &scope, &root, &Failure::new(cause).with_cure(cure));
        }
        if let Some(present) = waiting {
            let approved = workspace.approved.as_ref().map(|approved| &approved.version);
            self.add_waiting(present, approved.unwrap_or(&Version::default()), &root);
        }
    }

    /// Lists as unapproved the hooks and rules that are in the current files but not in `approved`.
    fn add_waiting(&mut self, mut present: Version, approved: &Version, root: &Arc<Path>) {
        let scope = Scope::Workspace(root.clone());
        present.entries.retain(|entry| !approved.entries.contains(entry));
        self.add_commands(&present.entries, &scope, None);
        self.add_unapproved_rules(&present.permissions, &approved.permissions, &scope);
        for module in &present.modules.declarations {
            if !approved.modules.declarations.contains(module) {
                self.add_unapproved(module, &scope, root);
            }
        }
    }

    /// Adds command hooks. Without a `site` they are unapproved: they are listed, and never run.
    fn add_commands(&mut self, entries: &[Arc<Entry>], scope: &Scope, site: Option<Site>) {
        let batch = self.plan.hooks.len();
        let site = site.map(Arc::new);
        let claude_file: Arc<Path> = scope.hooks_file(&self.setup.store).into();
        let ai4j_file: Option<Arc<Path>> = scope.workspace().map(|it| it.join(AI4J_FILE).into());
        for (entry, name) in entries.iter().zip(command::names(entries)) {
            let (handler, standing) = match &site {
                Some(site) => (
                    command::handler(entry.clone(), site.clone(), self.setup.store.clone()),
                    Standing::Active,
                ),
                None => (
                    Handler::on(entry.event, Failure::new("it is not approved")),
                    Standing::Unapproved,
                ),
            };
            let is_claude = entry.source == Source::Claude;
            let hook = command::hook(name, entry, handler);
            let filter = entry.r#if.as_deref().map(|rule| {
                Arc::new(Filter::new(rule, scope.workspace().map(Into::into), &self.setup.cx)) as _
            });
            let matcher = hook.matcher.filtered(filter);
            self.plan.hooks.push(Planned {
                hook: Hook { matcher, batch: is_claude.then_some(batch), ..hook },
                scope: scope.clone(),
                standing,
                file: if is_claude { Some(claude_file.clone()) } else { ai4j_file.clone() },
                entry: Some(entry.clone()),
            });
        }
    }

    /// Adds failing hooks in place of a source that cannot be read. It may have held guards, so
    /// events are blocked rather than let through.
    fn add_broken(&mut self, name: &str, scope: &Scope, file: &Path, failure: &Failure) {
        for event in EventKind::ALL.iter().copied().filter(|event| event.intercepts()) {
            let hook = Hook::new(name, Source::Builtin, Handler::on(event, failure.clone()));
            self.plan
                .hooks
                .push(Planned { file: Some(file.into()), ..Planned::new(hook, scope.clone()) });
        }
        if self.is_listing {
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
}
