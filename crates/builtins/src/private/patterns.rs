//! The patterns that make files private. Each is a line of a `.gitignore`, in any letter case.
//!
//! A line is compiled only when a path has its longest plain part, so most events compile none.

use std::cell::OnceCell;
use std::fmt;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_rules::DeniedRead;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::disk::{Disk, within};
use crate::walk::Wanted;

/// The characters that are no plain part of a name.
const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

/// All patterns that apply in one project.
pub struct Patterns {
    /// An exception counts only within its own list, so a workspace cannot undo the user's.
    lists: Vec<Vec<Pattern>>,
    project: PathBuf,
    home: PathBuf,
    /// The spellings of the project folder. No bare name is about that or a folder above it.
    project_spellings: Vec<PathBuf>,
}

/// One pattern. It displays as where the user wrote it.
pub struct Pattern {
    written: String,
    is_rule: bool,
    /// The line, without a leading `!`.
    line: String,
    is_exception: bool,
    /// The folders that it counts from. An empty one stands for any folder.
    roots: Vec<PathBuf>,
    /// Text in lower case that every matching path has.
    plain_part: String,
    matcher: OnceCell<Gitignore>,
}

impl Patterns {
    pub fn new(cx: &Context, disk: &Disk) -> Self {
        let project_spellings = disk.spellings(&cx.project, true);
        Self {
            lists: Vec::new(),
            project: cx.project.clone(),
            home: cx.home.clone(),
            project_spellings,
        }
    }

    /// Adds the `protect.paths` of the `workspace` with this root, or else the user's.
    pub fn add_paths(&mut self, list: &[String], workspace: Option<&Path>, disk: &Disk) {
        let lines = list.iter().map(|line| line.trim());
        let patterns = lines.filter(|it| !it.is_empty() && !it.starts_with('#')).map(|written| {
            let (roots, line) =
                self.rooted(written.strip_prefix('!').unwrap_or(written), workspace);
            let roots = roots.iter().flat_map(|root| disk.spellings(root, true)).collect();
            Pattern::new(written, &line, written.starts_with('!'), roots)
        });
        self.lists.push(patterns.collect());
    }

    /// Adds what one `Read` rule denies.
    pub fn add_denied_read(&mut self, denied: &DeniedRead, disk: &Disk) {
        let roots = disk.spellings(&denied.folder, true);
        let pattern = |line: &String| Pattern {
            is_rule: true,
            ..Pattern::new(
                &denied.rule,
                line.trim_start_matches('!'),
                line.starts_with('!'),
                roots.clone(),
            )
        };
        self.lists.push(denied.lines.iter().map(pattern).collect());
    }

    /// The folders that `written` counts from, and the line that it is in them.
    fn rooted(&self, written: &str, workspace: Option<&Path>) -> (Vec<PathBuf>, String) {
        let root = workspace.unwrap_or(&self.project);
        let top = root.ancestors().last().unwrap_or(root);
        let from_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|it| written.strip_prefix(it));
        let is_absolute = match workspace {
            Some(_) => [root, &self.home].iter().any(|it| Path::new(written).starts_with(it)),
            None => written.starts_with('/') || written.starts_with("**/"),
        };
        if !written.trim_end_matches('/').contains('/') && from_home.is_none() {
            return (vec![workspace.unwrap_or(Path::new("")).into()], written.into());
        }
        let (mut root, mut rest) = from_home.map_or((root, written), |rest| (&self.home, rest));
        rest = rest.trim_start_matches("./").trim_start_matches('/');
        while let Some(below) = rest.strip_prefix("../") {
            (root, rest) = (root.parent().unwrap_or(root), below);
        }
        let roots = [root].into_iter().chain(is_absolute.then_some(top));
        (roots.map(Path::to_owned).collect(), format!("/{rest}"))
    }

    /// The pattern that makes `path` private, by itself or by a folder above it.
    pub fn covering(&self, path: &Path, is_folder: bool) -> Option<&Pattern> {
        let lower = path.to_string_lossy().to_ascii_lowercase();
        let may_match = |it: &&Pattern| lower.contains(&it.plain_part);
        let mut lists = self
            .lists
            .iter()
            .filter(|list| list.iter().any(|it| !it.is_exception && may_match(&it)));
        lists.find_map(|list| {
            (0..).zip(Path::new(&lower).ancestors()).find_map(|(height, path)| {
                let applies = |it: &&Pattern| {
                    it.matches(path, is_folder || height > 0)
                        && !(it.is_bare_name() && self.holds_project(path))
                };
                // The last line that matches decides.
                list.iter().filter(may_match).rfind(applies).filter(|it| !it.is_exception)
            })
        })
    }

    /// Where to look for the private files that exist. A pattern that could match anywhere in the
    /// home folder is looked for only in the project.
    pub fn starts(&self) -> Vec<PathBuf> {
        let mut starts: Vec<_> = (self.scopes())
            .map(|(start, depth)| {
                let is_everywhere = depth == usize::MAX && self.home.starts_with(&start);
                if is_everywhere || start.starts_with(&self.project) {
                    self.project.clone()
                } else {
                    start
                }
            })
            .collect();
        starts.sort();
        starts.dedup_by(|later, earlier| later.starts_with(earlier));
        starts
    }

    /// Text that tells these patterns from any others.
    pub fn identity(&self) -> String {
        let all = self.lists.iter().flatten();
        let lines: Vec<_> = all.map(|it| (it.is_exception, &it.line, &it.roots)).collect();
        format!("{:?}", (&self.project, lines))
    }

    /// For each pattern, the path that its matches are at or under, and how far under it.
    fn scopes(&self) -> impl Iterator<Item = (PathBuf, usize)> {
        self.lists.iter().flatten().filter(|it| !it.is_exception).flat_map(|pattern| {
            let names =
                pattern.line.split('/').filter(|it| !it.is_empty() && !pattern.is_bare_name());
            let plain: PathBuf = names.clone().take_while(|name| !name.contains(SPECIAL)).collect();
            let depth = match pattern.is_bare_name() || pattern.line.contains("**") {
                true => usize::MAX,
                false => names.count() - plain.iter().count(),
            };
            pattern.roots.iter().map(move |root| (root.iter().chain(&plain).collect(), depth))
        })
    }

    fn holds_project(&self, folder: &Path) -> bool {
        self.project_spellings.iter().any(|project| within(project, folder).is_some())
    }
}

impl Wanted for Patterns {
    fn includes(&self, file: &Path) -> bool {
        self.covering(file, false).is_some()
    }

    fn may_be_under(&self, folder: &Path) -> bool {
        let reaches = |(start, depth): (PathBuf, usize)| {
            within(&start, folder).is_some()
                || within(folder, &start).is_some_and(|rest| rest.iter().count() < depth)
        };
        self.scopes().any(reaches) || self.covering(folder, true).is_some()
    }
}

impl Pattern {
    fn new(written: &str, line: &str, is_exception: bool, roots: Vec<PathBuf>) -> Self {
        let before_choices = line.split(['[', '{', '\\']).next().unwrap_or_default();
        let plain_part = before_choices.split(['*', '?', '/']).max_by_key(|part| part.len());
        Self {
            written: written.into(),
            is_rule: false,
            line: line.into(),
            is_exception,
            roots,
            plain_part: plain_part.unwrap_or_default().to_ascii_lowercase(),
            matcher: OnceCell::new(),
        }
    }

    /// Whether it is about a name at any depth, and not about a path from its root.
    fn is_bare_name(&self) -> bool {
        !self.line.trim_end_matches('/').contains('/')
    }

    /// Whether it matches `path` itself, which is in lower case.
    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        // A path whose start is unknown may be under any root.
        let unknown_start = path.iter().next().filter(|_| !path.has_root()).map(Path::new);
        let roots = self.roots.iter().map(PathBuf::as_path).chain(unknown_start);
        let compiled = || {
            let line = self.line.to_ascii_lowercase();
            let as_plain_name =
                |_| compile(&line.replace('[', "\\[").replace('{', "\\{").replace('}', "\\}"));
            compile(&line).or_else(as_plain_name).unwrap_or_else(|_| Gitignore::empty())
        };
        let mut rests = roots.filter_map(|root| within(path, root));
        rests.any(|rest| {
            rest.file_name().is_some()
                && self.matcher.get_or_init(compiled).matched(rest, is_folder).is_ignore()
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_rule {
            true => write!(f, "the rule `{}`", self.written),
            false => write!(f, "`{}` in protect.paths", self.written),
        }
    }
}

/// The matcher for one line of a `.gitignore`.
pub fn compile(line: &str) -> Result<Gitignore, ignore::Error> {
    GitignoreBuilder::new(".").allow_unclosed_class(false).add_line(None, line)?.build()
}

/// Whether the `glob` of an option such as `--exclude` matches the end of `path`. `None` if it is no glob.
pub fn is_matched(glob: &str, path: &Path) -> Option<bool> {
    let line = format!("**/{}", glob.trim_start_matches("./").trim_matches('/'));
    Some(compile(&line).ok()?.matched(path, true).is_ignore())
}
