//! The side that runs in the process of the event.
//!
//! It is on the path of every event, so where a worker is up and has its modules, all that happens is
//! a connection, a greeting and the event. A plugin's worker is not even contacted unless one of its
//! hooks is called, so it cannot delay any other event.

mod bundled;
mod connection;
mod engine;
mod group;
mod handler;
mod hooks;
mod load;
mod messages;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::{Failure, Ui};

pub use hooks::{ModuleHooks, Warning};
pub use workers::Workers;

use crate::{Capture, Declaration};
use group::Group;

/// The modules and plugin hooks of one root that may run.
pub struct ModuleSet {
    /// Changes whenever any of their files does.
    pub id: String,
    /// The folder that their paths start from.
    pub root: PathBuf,
    /// A folder for their compiled code.
    pub cache: PathBuf,
    /// The modules and hooks, in a [`Catalog`](crate::Catalog)'s order.
    pub declarations: Vec<Declaration>,
    /// Reads their approved files. It is called only when they have to be compiled.
    pub capture: Box<dyn Fn() -> Result<Capture, Failure> + Send + Sync>,
}

/// The workers that one event's modules live in. See [`Workers::stop_all_but`].
#[derive(Debug, Default)]
pub struct WorkersInUse(Vec<String>);

impl WorkersInUse {
    /// Whether the event has no module and no plugin.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Gives the hooks of each declaration of `sets`, in order, loading the modules that are not loaded
/// yet. Plugins are loaded only for a listing, which shows their faults.
pub fn load(
    workers: &Arc<Workers>,
    sets: Vec<ModuleSet>,
    ui: Option<&Arc<dyn Ui>>,
    is_listing: bool,
) -> (Vec<ModuleHooks>, WorkersInUse) {
    let (mut all, mut in_use, mut relay_ids) = (Vec::new(), Vec::new(), 0..);
    for set in sets.into_iter().map(Arc::new) {
        let groups = Group::all(workers, &set, ui);
        in_use.extend(groups.iter().map(|group| group.id.clone()));
        for (position, declaration) in set.declarations.iter().enumerate() {
            let home = groups.iter().find_map(|group| Some((group, group.number_of(position)?)));
            all.push(match home {
                Some((group, module)) if declaration.is_plugin() => {
                    ModuleHooks::of_plugin(group, module, is_listing)
                }
                Some((group, module)) => ModuleHooks::of_module(group, module, &mut relay_ids),
                None => {
                    let problem = declaration.file.as_ref().err().map_or("", String::as_str);
                    ModuleHooks::failed(declaration, load::failure(problem))
                }
            });
        }
    }
    (all, WorkersInUse(in_use))
}
