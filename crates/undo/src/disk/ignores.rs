//! Which folders of a project git ignores. Ignored files are covered, so only folders are asked about.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use hookgate_platform::fs::{decode_lossy, resolve};
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::git;
use super::status::read_file;
use crate::node::Stamp;

/// The ignore rules of one project.
#[derive(Debug)]
pub(crate) struct Ignores {
    root: PathBuf,
    rules: HashMap<PathBuf, Rules>,
    /// The folders whose rules have been read since they last may have changed.
    fresh: HashSet<PathBuf>,
    /// What git has said of each repository that it was asked about.
    tracked: HashMap<PathBuf, Tracked>,
}

/// The ignored folders of a repository that hold tracked files, and its index at the time.
#[derive(Debug)]
struct Tracked {
    folders: HashSet<PathBuf>,
    index: Option<Stamp>,
}

/// The rules that one folder adds.
#[derive(Debug)]
struct Rules {
    text: String,
    matcher: Gitignore,
    /// Whether it is a repository's root, so that no rules from above apply.
    is_repository: bool,
}

impl Ignores {
    pub fn new(root: &Path) -> Self {
        let (rules, fresh, tracked) = Default::default();
        Self { root: root.into(), rules, fresh, tracked }
    }

    /// Has the rules read again when they are next needed. Only changed ones are compiled again.
    pub fn expire_rules(&mut self) {
        self.fresh.clear();
    }

    /// Has git asked again what it tracks.
    pub fn expire_tracked(&mut self) {
        self.tracked.clear();
    }

    /// Asks git again wherever its index has been written, and tells whether an ignored folder has
    /// gained its first tracked file.
    pub fn tracks_new_folder(&mut self) -> bool {
        let is_stale = |root: &PathBuf, it: &mut Tracked| it.index != git::index_stamp(root);
        let stale: Vec<_> = self.tracked.extract_if(is_stale).collect();
        let mut has_new = false;
        for (root, old) in stale {
            self.expire_rules();
            has_new |= !self.tracked_in(&root).is_subset(&old.folders);
        }
        has_new
    }

    /// Whether `folder` is ignored and holds no tracked file. Its parent must not be such a folder.
    pub fn leaves_out(&mut self, folder: &Path) -> bool {
        let in_ignored = |parent| self.tracked.values().any(|it| it.folders.contains(parent));
        (folder.parent().is_some_and(in_ignored) || self.matches(folder))
            && !self.is_tracked(folder)
    }

    fn matches(&mut self, folder: &Path) -> bool {
        for above in self.folders_above(folder) {
            let rules = self.rules_of(above);
            match rules.matcher.matched(folder.strip_prefix(above).unwrap_or(folder), true) {
                Match::None if !rules.is_repository => {}
                verdict => return verdict.is_ignore(),
            }
        }
        false
    }

    fn is_tracked(&mut self, folder: &Path) -> bool {
        let root = self.folders_above(folder).find(|above| self.rules_of(above).is_repository);
        root.is_some_and(|root| self.tracked_in(root).contains(folder))
    }

    /// The ignored folders that hold tracked files, in the repository at `root`.
    fn tracked_in(&mut self, root: &Path) -> &HashSet<PathBuf> {
        if !self.tracked.contains_key(root) {
            let (index, mut folders) = (git::index_stamp(root), HashSet::new());
            for file in git::tracked_though_ignored(root) {
                let mut above: Vec<_> =
                    file.ancestors().skip(1).take_while(|&it| it != root).collect();
                while above.pop_if(|it| !folders.contains(*it) && !self.matches(it)).is_some() {}
                folders.extend(above.into_iter().map(PathBuf::from));
            }
            self.tracked.insert(root.into(), Tracked { folders, index });
        }
        &self.tracked[root].folders
    }

    /// The folders of the project that hold `folder`, the nearest first.
    fn folders_above<'a>(&self, folder: &'a Path) -> impl Iterator<Item = &'a Path> + use<'a> {
        let depth = folder.strip_prefix(&self.root).map_or(0, |rest| rest.components().count());
        folder.ancestors().skip(1).take(depth)
    }

    fn rules_of(&mut self, folder: &Path) -> &Rules {
        if !self.fresh.contains(folder) {
            self.fresh.insert(folder.into());
            let is_repository = folder.join(".git").exists();
            let global = (is_repository || folder == self.root).then(gitconfig_excludes_path);
            let files = [
                global.flatten().map(|file| resolve(&file)),
                is_repository.then(|| git::exclude_file(folder)),
                Some(folder.join(".gitignore")),
            ];
            // Of two rules that match, the later one counts.
            let contents = files.iter().flatten().filter_map(|file| read_file(file, 0).ok());
            let text: String = contents.map(|it| decode_lossy(&it).0.into_owned() + "\n").collect();
            let old = self.rules.remove(folder).filter(|old| old.text == text);
            let matcher = old.map_or_else(|| compile(&text), |old| old.matcher);
            self.rules.insert(folder.into(), Rules { text, matcher, is_repository });
        }
        &self.rules[folder]
    }
}

/// A rule that makes no sense ignores nothing, as in git.
fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    text.lines().for_each(|line| _ = builder.add_line(None, line));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
