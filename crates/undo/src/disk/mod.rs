//! Reading the disk. Nothing here writes to it, or knows of calls.

pub(crate) mod case;
mod generated;
pub(crate) mod git;
mod ignores;
mod index;
mod parallel;
mod scan;
mod status;

use std::path::{Path, PathBuf};

use hookgate_platform::fs::resolve;

pub(crate) use generated::{is_generated, is_rebuildable};
pub(crate) use ignores::Ignores;
pub(crate) use index::{Index, Update};
pub(crate) use scan::{Depth, Scan, Start};
pub(crate) use status::{Keep, Status, changed_at};

/// `path` with the links in its folder resolved. Its last part stays, even if that is a link.
pub(crate) fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(resolve(path.parent()?).join(path.file_name()?))
}
