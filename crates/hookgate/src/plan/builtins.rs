//! The built-ins, and what `protect` has to guard for the library.

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::settings::{self, Builtin, Builtins, options};
use hookgate_rules::Policy;

use super::{Planned, Scope, Standing};
use crate::setup::Setup;
use crate::trust::Workspace;
use crate::{Disabled, EventKind, Failure, Handler, Hook, Source};

#[cfg(feature = "builtins")]
pub(crate) use hookgate_builtins::faults;

/// The `undo` built-in in a [`Plan`](crate::Plan). It runs after the final verdict, and so is not
/// among the hooks.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlannedUndo {
    /// Its name and whether it runs. This hook is never run.
    pub planned: Planned,
    /// The user's limits for its store.
    pub limits: settings::Undo,
}

impl PlannedUndo {
    /// `None` if the settings switch it off, or this build lacks it.
    pub(super) fn new(
        user: &Builtins,
        workspaces: &[Workspace],
        disabled: &Disabled,
    ) -> Option<Self> {
        let is_on = Builtin::Undo.is_on(user, workspaces.iter().filter_map(Workspace::builtins));
        (is_on && cfg!(feature = "builtins")).then(|| {
            let never_run = Handler::on(EventKind::PreToolUse, Failure::new("it is only listed"));
            let hook = Hook::new(Builtin::Undo.row().name, Source::Builtin, never_run);
            let mut planned = Planned::new(hook, Scope::Builtin);
            if disabled.covers(&planned) {
                planned.standing = Standing::Disabled;
            }
            Self { planned, limits: options(&user.undo).cloned().unwrap_or_default() }
        })
    }

    /// Whether calls are recorded.
    pub fn is_active(&self) -> bool {
        self.planned.standing == Standing::Active
    }
}

/// `imports` are the files that the user's modules import.
#[cfg(feature = "builtins")]
pub(super) fn hooks(
    setup: &Setup,
    user: Builtins,
    workspaces: &[Workspace],
    _: Arc<[Policy]>,
    imports: Vec<PathBuf>,
) -> Vec<Hook> {
    let heirs = workspaces.iter().filter(|it| it.inherits_from().is_some());
    let heirs: Vec<PathBuf> = heirs.map(|it| it.root().into()).collect();
    let (store, project, programs) =
        (setup.store.clone(), setup.cx.project.clone(), setup.guarded.clone());
    let guarded = move || {
        let home = store.home();
        let mut paths = vec![store.dir().into(), store.hooks_file(), store.ai4j_trust_list()];
        paths.extend_from_slice(&imports);
        // Cut off from its repository, a worktree would lose the hooks that it inherits.
        paths.extend(heirs.iter().flat_map(|root| crate::trust::Place::ties(root)));
        for folder in hookgate_modules::Folders::USER.modules.iter().map(|it| home.join(it)) {
            add_links(&folder, 1, &mut paths);
            paths.push(folder);
        }
        // Most users have no such file, which this tells with one system call.
        let entries = store.hooks_file().exists().then(|| super::user::entries(&store).ok());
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
        let ours = hookgate_core::guarded::Guarded { paths, ..Default::default() };
        programs.iter().fold(ours, |all, more| all.merge(more()))
    };
    let settings = |it: &Workspace| Some((it.root().into(), it.builtins()?.clone()));
    hookgate_builtins::hooks(hookgate_builtins::Setup {
        user,
        workspaces: workspaces.iter().filter_map(settings).collect(),
        store: setup.store.dir().into(),
        guarded: Arc::new(guarded),
        agents: setup.agents.clone(),
    })
}

/// Adds the links in `folder` and `depth` levels below it, such as a dotfiles manager makes. What
/// they lead to is the user's hooks too.
#[cfg(feature = "builtins")]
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

/// A built-in that a config asks for, and that this build lacks, has failed.
#[cfg(not(feature = "builtins"))]
pub(super) fn hooks(
    _: &Setup,
    user: Builtins,
    workspaces: &[Workspace],
    _: Arc<[Policy]>,
    _: Vec<PathBuf>,
) -> Vec<Hook> {
    let all = || workspaces.iter().filter_map(Workspace::builtins).chain([&user]);
    let asked = Builtin::ALL.iter().filter(|&&it| all().any(|said| said.switch(it) == Some(true)));
    let missing = || Failure::new("this program was built without hookgate's `builtins` feature");
    let hook = |builtin: &Builtin| {
        let row = builtin.row();
        Some(Hook::new(row.name, Source::Builtin, Handler::on(row.guards?, missing())))
    };
    asked.filter_map(hook).collect()
}
