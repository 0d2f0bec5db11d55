//! A call of any tool as the paths that it touches.

mod arguments;
mod diff;
mod line;
mod tool;

use std::path::{Path, PathBuf};

use hookgate_shell::{AccessKind, Target};

use super::content::Content;
use super::disk::Disk;
use super::search::Reader;
pub use arguments::of_arguments;
pub use diff::of_diffs;
pub use line::{of_checkout, of_line, patch_in_line};
pub use tool::of_tool;

/// One use of one path, or of all that a glob stands for.
#[derive(Clone)]
pub struct Touch<'a> {
    pub kind: AccessKind,
    pub path: Target,
    /// Whether it is done to all that is under the path too.
    pub recursive: bool,
    /// Whether it is done to what a link at the end of the path leads to.
    pub follows: bool,
    /// What is there afterwards.
    pub content: Content<'a>,
    /// Who reads it, in case that is only a search.
    pub reader: Option<Reader<'a>>,
}

impl<'a> Touch<'a> {
    fn new(kind: AccessKind, path: Target) -> Self {
        let removes = matches!(kind, AccessKind::Delete | AccessKind::Move);
        let content = if removes { Content::Gone } else { Content::Unknown };
        Self { kind, path, recursive: false, follows: !removes, content, reader: None }
    }

    /// The path, with wildcards and gaps taken for names. That much of it is sure.
    pub fn as_written(&self) -> PathBuf {
        self.path.exact().map_or_else(|| self.path.to_string().into(), Path::to_owned)
    }

    /// The folder to look for its files in, if it is a glob with no gaps.
    pub fn glob_base(&self) -> Option<&Path> {
        self.path.base().filter(|_| self.path.is_glob() && !self.path.is_unknown())
    }

    /// Programs fold `link/..` away, and the system climbs from where the link leads: both count.
    fn and_climbed(
        self,
        cwd: &Path,
        spelling: &str,
        disk: &Disk,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let climbs = spelling.trim_start_matches(['.', '/']).contains("/..");
        let climbed = climbs.then(|| Target::of(&disk.resolve(&cwd.join(spelling))));
        climbed.map(|path| Self { path, ..self.clone() }).into_iter().chain([self])
    }
}
