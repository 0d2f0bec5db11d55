//! Modules that share a bundle and a global object: those of a shelf, or the hooks of one plugin.

use std::time::Duration;

use hookgate_core::{Failure, digest};
use hookgate_platform::fs::remove_older_than;

use super::Shelf;
use crate::bundle::Bundle;
use crate::protocol::ModuleId;
use crate::{Declaration, cache};

const BUNDLES_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);

pub(super) struct Group<'a> {
    /// Changes whenever its members or any of their files do.
    pub key: String,
    pub shelf: &'a Shelf,
    pub members: Vec<&'a Declaration>,
}

impl<'a> Group<'a> {
    /// The groups of all modules that have a file, in their order.
    pub fn all(shelves: &'a [Shelf]) -> Vec<Self> {
        let plugin = |it: &'a Declaration| it.plugin.as_ref().map(|grant| &grant.plugin);
        let mut groups = Vec::new();
        for shelf in shelves {
            let loadable: Vec<_> = shelf.declarations.iter().filter(|it| it.file.is_ok()).collect();
            for members in loadable.chunk_by(|a, b| plugin(a) == plugin(b)) {
                let root = shelf.root.to_string_lossy();
                let mut identity = vec![&shelf.id, &*root];
                identity.extend(members.iter().map(|member| member.name.as_str()));
                let key = digest::key(identity.join("\0"));
                groups.push(Self { key, shelf, members: members.into() });
            }
        }
        groups
    }

    pub fn modules(&self) -> impl Iterator<Item = ModuleId> {
        (0..self.members.len()).map(|index| (self.key.clone(), index))
    }

    /// Its bundle for this `build` of the program, compiled only if it has not been before.
    pub fn bundle(&self, build: &str) -> Result<Bundle, Failure> {
        let dir = self.shelf.cache.join("bundles");
        let file = dir.join(format!("{}-{build}", self.key));
        let fits = |bundle: &Bundle| bundle.entries.len() == self.members.len();
        if let Some(bundle) = cache::read(&file).and_then(Bundle::parse).filter(fits) {
            return Ok(bundle);
        }
        let entries: Vec<_> = self.members.iter().filter_map(|member| member.key()).collect();
        let bundle = Bundle::build(&self.shelf.root, &(self.shelf.capture)()?, &entries)?;
        remove_older_than(&dir, BUNDLES_KEPT);
        cache::write(&file, bundle.text.as_bytes());
        Ok(bundle)
    }
}
