//! A call of any tool as the paths that it touches.

mod arguments;
mod content;
mod line;
mod search;
mod tool;

use std::path::{Path, PathBuf};

use hookgate_shell::{Access, AccessKind, Target};

use crate::disk::Disk;
pub use arguments::{is_loaded_by, of_arguments, only_lists_commits};
pub use content::Content;
pub use line::{of_checkout, of_line, patch_in_line};
pub use search::{
    Reader, counts_matches, globs_read, search_options, swept_folders, texts_under, working_folder,
};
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
    /// The access that it comes from, if the analysis knows of it.
    pub access: Option<&'a Access>,
}

impl<'a> Touch<'a> {
    pub fn new(kind: AccessKind, path: Target) -> Self {
        let removes = matches!(kind, AccessKind::Delete | AccessKind::Move);
        let content = if removes { Content::Gone } else { Content::Unknown };
        Self {
            kind,
            path,
            recursive: false,
            follows: !removes,
            content,
            reader: None,
            access: None,
        }
    }

    /// The path, with wildcards and gaps taken for names. That much of it is sure.
    pub fn as_written(&self) -> PathBuf {
        self.path.exact().map_or_else(|| self.path.to_string().into(), Path::to_owned)
    }

    /// The folder to look for its files in, if it is a glob with no gaps.
    pub fn glob_base(&self) -> Option<&Path> {
        self.path.base().filter(|_| self.path.is_glob() && !self.path.is_unknown())
    }

    /// This touch, and one of where the system takes a `spelling` such as `link/../a` to lead. Some
    /// programs fold `link/..` away, while the system goes up from the link's target.
    fn in_both_readings(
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
