//! Giving commands the approved files in place of the changed ones.
//!
//! Where a command can have mounts of its own, it finds the approved files at their usual paths, and
//! nothing else is different for it. Elsewhere it runs from a [`Mirror`].

use std::io;
use std::path::Path;

use hookgate_platform::process::Isolation;

use super::Changes;
use super::mirror::Mirror;
use super::view::{Content, View};
use crate::trust::{Place, Version};

/// How commands get at the approved files.
#[derive(Debug)]
pub(in crate::trust) enum Substitute {
    /// The view is mounted over the changed paths.
    Mounts(Mounted),
    /// Commands are pointed at the view, and the changed files are refused.
    Mirror(Mirror),
}

#[derive(Debug)]
pub(in crate::trust) struct Mounted {
    view: View,
    isolation: Isolation,
}

impl Substitute {
    /// Prepares the best way that this system has. `files` are the stored copies.
    ///
    /// # Errors
    /// If it has no way to keep the changed files from running.
    pub fn new(
        version: &Version,
        place: &Place,
        changes: &Changes,
        files: &Path,
        cache: &Path,
    ) -> io::Result<Self> {
        let content = Content { paths: changes, files };
        let mounted = || {
            let (view, mounts) = View::for_mounting(&cache.join("views"), content)?;
            io::Result::Ok(Mounted { isolation: Isolation::mounting(&mounts)?, view })
        };
        mounted()
            .map(Self::Mounts)
            .or_else(|_| Mirror::new(version, place, content, cache).map(Self::Mirror))
    }

    /// What commands have to run in.
    pub fn isolation(&self) -> Option<&Isolation> {
        match self {
            Self::Mounts(mounted) => Some(&mounted.isolation),
            Self::Mirror(mirror) => mirror.isolation.as_ref(),
        }
    }

    /// Keeps the approved files there for a command that outlives this event.
    pub fn keep(&self) {
        match self {
            Self::Mounts(Mounted { view, .. }) | Self::Mirror(Mirror { view, .. }) => view.keep(),
        }
    }
}
