//! Private files: those that `protect.paths` or a `Read` rule in `deny` keeps from the model.
//!
//! The [`patterns`] say which files they are, and the [`listing`] which of them exist. A call that
//! names one is blocked by [`calls`], and a prompt that attaches one by [`prompts`]. What a search
//! or a diff will show is never predicted: it runs, and [`output`] takes the file's lines out.

mod calls;
mod excludes;
mod faults;
mod history;
mod labels;
mod lines;
mod listing;
mod output;
mod patterns;
mod prompts;
mod search;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_core::Context;
use hookgate_core::settings::{Builtins, options};
use hookgate_rules::Policy;

use crate::disk::Disk;
pub use calls::check as check_call;
pub use excludes::Excludes;
pub use faults::faults;
pub use output::without_private_lines;
use patterns::Patterns;
pub use prompts::{Attachments, check_prompt_text};

/// What the settings say about private files.
pub struct PrivateFiles {
    /// Each list of `protect.paths`, with the root of its workspace. The user's has none.
    lists: Vec<(Option<PathBuf>, Vec<String>)>,
    /// The rules, if any of them denies reading.
    policies: Option<Arc<[Policy]>>,
    /// The folder in which the listings of large projects are kept.
    cache: PathBuf,
}

impl PrivateFiles {
    /// `None` if the settings make no file private.
    pub(crate) fn new(
        user: &Builtins,
        workspaces: &[(PathBuf, Builtins)],
        policies: &Arc<[Policy]>,
        store: &Path,
    ) -> Option<Self> {
        let workspaces = workspaces.iter().map(|(root, settings)| (Some(root), settings));
        let lists = [(None, user)].into_iter().chain(workspaces).filter_map(|(root, settings)| {
            let paths = &options(&settings.protect)?.paths;
            (!paths.is_empty()).then(|| (root.cloned(), paths.clone()))
        });
        let lists: Vec<_> = lists.collect();
        let mut denials = policies.iter().flat_map(|policy| &policy.permissions.deny);
        let policies = denials.any(|it| it.text().starts_with("Read")).then(|| policies.clone());
        (!lists.is_empty() || policies.is_some()).then(|| Self {
            lists,
            policies,
            cache: store.join("cache/private"),
        })
    }

    /// The patterns, as they apply in the project of `cx`.
    pub(crate) fn patterns(&self, cx: &Context, disk: &Disk) -> Patterns {
        let mut patterns = Patterns::new(cx, disk);
        for (workspace, lines) in &self.lists {
            patterns.add_paths(lines, workspace.as_deref(), disk);
        }
        for policy in self.policies.iter().flat_map(|policies| policies.iter()) {
            policy.denied_reads(cx).iter().for_each(|it| patterns.add_denied_read(it, disk));
        }
        patterns
    }

    /// The private files that exist in the project, or wherever else a pattern points.
    pub(crate) fn existing(&self, cx: &Context) -> Vec<PathBuf> {
        listing::existing(&self.patterns(cx, &Disk::new(&cx.project)), &self.cache)
    }

    /// Whether `text` has a line of a private file, or mentions one that an agent may have attached.
    pub fn are_in(&self, text: &str, cx: &Context) -> bool {
        let disk = Disk::new(&cx.project);
        let attachments = Attachments { patterns: &self.patterns(cx, &disk), cx, disk: &disk };
        attachments.check("", text).is_err() || prompts::has_private_line(self, text, cx)
    }
}

impl fmt::Debug for PrivateFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateFiles").field("lists", &self.lists).finish_non_exhaustive()
    }
}
