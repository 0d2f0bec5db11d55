//! Modules that are compiled into one bundle: those of the user or of a workspace, or the hooks of
//! one plugin.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hookgate_core::{Failure, digest};
use hookgate_platform::build_id;
use hookgate_platform::fs::remove_older_than;

use super::ModuleSet;
use crate::bundle::{Bundle, Placement};
use crate::{Declaration, cache};

const BUNDLES_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);

pub(super) struct Bundled {
    pub set: Arc<ModuleSet>,
    /// For each module's number, the position of its declaration in the set.
    pub positions: Vec<usize>,
    /// Changes with the build of hookgate, and whenever the modules or any of their files do.
    pub key: String,
}

impl Bundled {
    /// The bundles for all of the set's modules that have a file.
    pub fn all(set: &Arc<ModuleSet>) -> Vec<Self> {
        let declarations = &set.declarations;
        let loadable: Vec<_> =
            (0..declarations.len()).filter(|&at| declarations[at].file.is_ok()).collect();
        let bundled = |positions: &[usize]| {
            let root = set.root.to_string_lossy();
            let mut identity = vec![build_id(), &set.id, &root];
            identity.extend(positions.iter().map(|&at| declarations[at].name.as_str()));
            let key = digest::key(identity.join("\0"));
            Self { set: set.clone(), positions: positions.into(), key }
        };
        let plugin = |at: usize| declarations[at].plugin_name();
        loadable.chunk_by(|&a, &b| plugin(a) == plugin(b)).map(bundled).collect()
    }

    pub fn declaration(&self, module: usize) -> &Declaration {
        &self.set.declarations[self.positions[module]]
    }

    /// The bundle, compiled only if it has not been before.
    pub fn bundle(&self) -> Result<Bundle, Failure> {
        let file = self.folder().join(&self.key);
        let fits = |bundle: &Bundle| bundle.entries.len() == self.positions.len();
        if let Some(bundle) = cache::read(&file).and_then(Bundle::parse).filter(fits) {
            return Ok(bundle);
        }
        let entries = (0..self.positions.len()).filter_map(|module| self.declaration(module).key());
        let entries: Vec<_> = entries.collect();
        let bundle = Bundle::build(&self.set.root, &(self.set.capture)()?, &entries)?;
        remove_older_than(&self.folder(), BUNDLES_KEPT);
        cache::write(&file, bundle.text.as_bytes());
        Ok(bundle)
    }

    /// Where each module runs. Every event needs this, so it has a small file of its own.
    pub fn placements(&self) -> Vec<Placement> {
        let together = || vec![Placement::Together; self.positions.len()];
        if self.positions.len() == 1 || self.declaration(0).is_sandboxed() {
            return together();
        }
        let file = self.folder().join(format!("{}.placements", self.key));
        if let Some(known) = cache::read(&file).and_then(|it| serde_json::from_slice(&it).ok()) {
            return known;
        }
        // Loading them will then report the failure.
        let Ok(bundle) = self.bundle() else { return together() };
        let entries = bundle.entries.iter().map(Result::as_ref);
        let all: Vec<_> =
            entries.map(|it| it.map_or(Placement::Together, |it| it.placement)).collect();
        cache::write(&file, serde_json::json!(all).to_string().as_bytes());
        all
    }

    fn folder(&self) -> PathBuf {
        self.set.cache.join("bundles")
    }
}
