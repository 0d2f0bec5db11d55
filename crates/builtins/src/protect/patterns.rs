//! One list of `protect.paths`, read as git reads a `.gitignore`, in any letter case.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern, PatternError};
use hookgate_core::text::inert;
use hookgate_core::{Context, settings};

use super::disk::{Disk, within};

/// `*` stops at a slash and takes a leading dot.
pub const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// The patterns of the user or of one workspace.
pub struct Patterns<'a> {
    rules: Vec<Rule<'a>>,
    /// The spellings of the project folder. No bare name is about that or a folder above it.
    project: Vec<PathBuf>,
}

struct Rule<'a> {
    written: &'a str,
    glob: Pattern,
    /// The folders that it counts from.
    roots: Vec<PathBuf>,
    /// Whether it is about a path from a root. Else it is about a name anywhere under one.
    is_anchored: bool,
    only_folders: bool,
    is_exception: bool,
}

/// One message for each pattern in `options` that cannot be read.
pub fn faults(options: &settings::Protect) -> impl Iterator<Item = String> {
    options.paths.iter().filter_map(|written| {
        let PatternError { msg, .. } = compile(written.trim_start_matches('!')).err()?;
        let written = inert(written);
        Some(format!("`{written}` in `builtins.protect.paths` is taken as a plain name: {msg}"))
    })
}

/// Turns what git allows and the `glob` crate does not into what it does.
fn compile(pattern: &str) -> Result<Pattern, PatternError> {
    let names = pattern.split('/').map(|name| match name {
        "**" => name.to_owned(),
        _ => {
            let (mut glob, mut chars) = (String::new(), name.chars());
            while let Some(c) = chars.next() {
                match c {
                    '\\' => glob.extend(chars.next().map(|c| Pattern::escape(&c.to_string()))),
                    '*' if glob.ends_with('*') => {}
                    '^' if glob.ends_with('[') => glob.push('!'),
                    c => glob.push(c),
                }
            }
            glob
        }
    });
    Pattern::new(&names.collect::<Vec<_>>().join("/"))
}

impl<'a> Patterns<'a> {
    /// The list of the workspace at `root`, or else the user's, whose names count in every folder
    /// and whose paths count from the project folder, or from the top.
    pub fn new(list: &'a [String], root: Option<&Path>, cx: &Context, disk: &Disk) -> Self {
        let rule = |written: &'a str| {
            let pattern = written.strip_prefix('!').unwrap_or(written);
            let trimmed = pattern.trim_end_matches('/');
            let (roots, glob) = match (trimmed.strip_prefix("~/"), root) {
                (Some(rest), _) => (vec![&*cx.home], rest),
                (None, Some(root)) => (vec![root], trimmed),
                (None, None) if !trimmed.contains('/') => (vec![Path::new("")], trimmed),
                (None, None) if trimmed.starts_with('/') || trimmed.starts_with("**/") => {
                    (vec![&cx.project, cx.project.ancestors().last()?], trimmed)
                }
                (None, None) => (vec![&*cx.project], trimmed),
            };
            let glob = glob.strip_prefix("./").unwrap_or(glob).trim_start_matches('/');
            Some(Rule {
                written,
                glob: compile(glob).or_else(|_| Pattern::new(&Pattern::escape(glob))).ok()?,
                roots: roots.into_iter().flat_map(|root| disk.spellings(root, true)).collect(),
                is_anchored: trimmed.contains('/'),
                only_folders: pattern.ends_with('/'),
                is_exception: pattern.len() < written.len(),
            })
        };
        let lines = list.iter().map(|line| line.trim());
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self { rules: lines.filter_map(rule).collect(), project: disk.spellings(&cx.project, true) }
    }

    /// The pattern that makes `path` private, by itself or by a folder above it.
    pub fn covering(&self, path: &Path, is_folder: bool) -> Option<&'a str> {
        let mut above = path.ancestors().skip(1);
        self.matching(path, is_folder).or_else(|| above.find_map(|it| self.matching(it, true)))
    }

    /// The pattern that makes `path` itself private. The last one that matches decides.
    fn matching(&self, path: &Path, is_folder: bool) -> Option<&'a str> {
        let holds_project = || self.project.iter().any(|it| within(it, path).is_some());
        let applies =
            |rule: &&Rule| rule.matches(path, is_folder) && (rule.is_anchored || !holds_project());
        let rule = self.rules.iter().rfind(applies)?;
        (!rule.is_exception).then_some(rule.written)
    }

    /// Whether something under `folder` could be private.
    pub fn may_be_under(&self, folder: &Path) -> bool {
        self.rules.iter().filter(|rule| !rule.is_exception).any(|rule| {
            let names = rule.glob.as_str().split('/').filter(|_| rule.is_anchored);
            let plain: PathBuf = names.take_while(|name| !name.contains(['*', '?', '['])).collect();
            let mut starts = rule.roots.iter().map(|root| root.join(&plain));
            starts.any(|start| within(folder, &start).or(within(&start, folder)).is_some())
        })
    }
}

impl Rule<'_> {
    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        // A path whose start is unknown may be under any root.
        let unknown_start = path.iter().next().filter(|_| !path.has_root()).map(Path::new);
        let roots = self.roots.iter().map(PathBuf::as_path).chain(unknown_start);
        let mut rests = roots.filter_map(|root| within(path, root));
        (is_folder || !self.only_folders)
            && rests.any(|rest| {
                let Some(name) = rest.file_name() else { return false };
                let subject = if self.is_anchored { rest.as_os_str() } else { name };
                self.glob.matches_with(&subject.to_string_lossy(), MATCHING)
            })
    }
}
