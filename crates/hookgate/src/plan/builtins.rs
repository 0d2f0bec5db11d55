//! Adds the built-ins to a plan, and lists the paths that `protect` has to guard.

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::guarded::Guarded;
use hookgate_core::settings::{self, Builtin, Builtins, options};
use hookgate_rules::Policy;

use super::{Layer, Plan, Planned, Planner, Scope, Standing};
use crate::setup::Setup;
use crate::trust::Workspace;
use crate::{EventKind, Failure, Handler, Hook, Source};

#[cfg(feature = "builtins")]
pub(crate) use hookgate_builtins::faults;

/// The `undo` built-in in a [`Plan`](crate::Plan). It runs after the final verdict, and so is not
/// among the hooks.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlannedUndo {
    /// Its name and whether it is on. The hook inside is a placeholder for listings, and never
    /// runs.
    pub planned: Planned,
    /// The limits for its store.
    pub limits: settings::Undo,
}

impl PlannedUndo {
    /// Whether calls are recorded.
    pub fn is_active(&self) -> bool {
        self.planned.standing == Standing::Active
    }
}

impl Planner<'_> {
    /// Adds the built-ins that the organisation switches on, with only the organisation's options,
    /// and then those of the user and the workspaces. They are separate hooks, so no user or
    /// workspace setting can loosen the organisation's.
    pub(super) fn add_builtins(
        &mut self,
        layers: &[Layer; 2],
        workspaces: &[Workspace],
        policies: &Arc<[Policy]>,
    ) {
        let [mut enforced, mut own] = layers
            .each_ref()
            .map(|it| it.summary().map(|it| it.builtins.clone()).unwrap_or_default());
        let settings = |it: &Workspace| Some((it.root().into(), it.builtins()?.clone()));
        let of_workspaces: Vec<_> = workspaces.iter().filter_map(settings).collect();
        let is_empty = |settings: &Builtins| *settings == Builtins::default();
        let adds_nothing = is_empty(&own) && of_workspaces.iter().all(|(_, it)| is_empty(it));
        for &builtin in Builtin::ALL {
            match enforced.switch(builtin) {
                Some(true) if adds_nothing => own.switch_off(builtin),
                Some(true) => {}
                Some(false) | None => enforced.switch_off(builtin),
            }
        }

        let (setup, guarded) = (self.setup, guarded(self.setup, layers, workspaces));
        let scopes =
            [(Scope::Organisation, enforced, Vec::new()), (Scope::Builtin, own, of_workspaces)];
        for (scope, settings, of_workspaces) in scopes {
            let is_on = |it: Builtin| it.is_on(&settings, of_workspaces.iter().map(|(_, it)| it));
            if !Builtin::ALL.iter().copied().any(is_on) {
                continue;
            }
            let file =
                (scope == Scope::Organisation).then(|| scope.hooks_file(&setup.store).into());
            let planned =
                |hook| Planned { file: file.clone(), ..Planned::new(hook, scope.clone()) };
            if self.plan.undo.is_none() && is_on(Builtin::Undo) && cfg!(feature = "builtins") {
                let never_run =
                    Handler::on(EventKind::PreToolUse, Failure::new("it is only listed"));
                let hook = Hook::new(Builtin::Undo.row().name, Source::Builtin, never_run);
                let limits = options(&settings.undo).cloned().unwrap_or_default();
                self.plan.undo = Some(PlannedUndo { planned: planned(hook), limits });
            }
            let hooks = hooks(
                &mut self.plan,
                setup,
                settings,
                of_workspaces,
                policies.clone(),
                guarded.clone(),
            );
            self.plan.hooks.extend(hooks.into_iter().map(planned));
        }
    }
}

/// Works out what `protect` guards. It is called only for a call that changes a file.
type FindGuarded = Arc<dyn Fn() -> Guarded + Send + Sync>;

fn guarded(setup: &Setup, layers: &[Layer], workspaces: &[Workspace]) -> FindGuarded {
    let imports: Vec<_> = layers.iter().flat_map(|layer| layer.imports.clone()).collect();
    let heirs = workspaces.iter().filter(|it| it.inherits_from().is_some());
    let heirs: Vec<PathBuf> = heirs.map(|it| it.root().into()).collect();
    let (store, project, programs) =
        (setup.store.clone(), setup.cx.project.clone(), setup.guarded.clone());
    Arc::new(move || {
        let home = store.home();
        let mut paths = vec![store.dir().into(), store.hooks_file(), store.ai4j_trust_list()];
        paths.push(store.organisation().into());
        paths.extend_from_slice(&imports);
        // Guard a git worktree's link to its repository. Without it, the worktree would lose the
        // hooks that it inherits.
        paths.extend(heirs.iter().flat_map(|root| crate::trust::Place::ties(root)));
        for folder in hookgate_modules::Folders::USER.modules.iter().map(|it| home.join(it)) {
            add_links(&folder, 1, &mut paths);
            paths.push(folder);
        }
        // Most users have no `hooks.json`, and checking that first costs only one system call.
        let entries =
            store.hooks_file().exists().then(|| super::layer::entries(&Scope::User, &store).ok());
        for entry in entries.flatten().unwrap_or_default() {
            for file in crate::command::executed(&entry.line(&project), &project, home).files {
                let below_home = file.path.strip_prefix(home).ok().and_then(|path| path.to_str());
                let folder = file
                    .path
                    .parent()
                    .filter(|_| below_home.is_some_and(crate::trust::is_in_hook_folder));
                paths.push(folder.unwrap_or(&file.path).into());
            }
        }
        let ours = Guarded { paths, ..Default::default() };
        programs.iter().fold(ours, |all, more| all.merge(more()))
    })
}

#[cfg(feature = "builtins")]
fn hooks(
    plan: &mut Plan,
    setup: &Setup,
    user: Builtins,
    workspaces: Vec<(PathBuf, Builtins)>,
    policies: Arc<[Policy]>,
    guarded: FindGuarded,
) -> Vec<Hook> {
    let (hooks, redact, private) = hookgate_builtins::hooks(hookgate_builtins::Setup {
        user,
        workspaces,
        store: setup.store.dir().into(),
        guarded,
        agents: setup.agents.clone(),
        policies,
    });
    plan.redact.push(redact);
    plan.private.extend(private);
    hooks
}

/// Adds the symlinks in `folder` and `depth` levels below it, such as a dotfiles manager makes.
/// Their targets are the user's hooks too, and need the same protection.
fn add_links(folder: &std::path::Path, depth: usize, paths: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_symlink() => paths.push(entry.path()),
            Ok(kind) if kind.is_dir() && depth > 0 => add_links(&entry.path(), depth - 1, paths),
            _ => {}
        }
    }
}

#[cfg(not(feature = "builtins"))]
pub(crate) fn faults(_: &Builtins) -> Vec<String> {
    Vec::new()
}

/// Without the `builtins` feature, a built-in that a config switches on becomes a failing hook.
#[cfg(not(feature = "builtins"))]
fn hooks(
    _: &mut Plan,
    _: &Setup,
    user: Builtins,
    workspaces: Vec<(PathBuf, Builtins)>,
    _: Arc<[Policy]>,
    _: FindGuarded,
) -> Vec<Hook> {
    let all = || workspaces.iter().map(|(_, settings)| settings).chain([&user]);
    let asked = Builtin::ALL.iter().filter(|&&it| all().any(|said| said.switch(it) == Some(true)));
    let missing = || Failure::new("this program was built without hookgate's `builtins` feature");
    let hook = |builtin: &Builtin| {
        let row = builtin.row();
        Some(Hook::new(row.name, Source::Builtin, Handler::on(row.guards?, missing())))
    };
    asked.filter_map(hook).collect()
}
