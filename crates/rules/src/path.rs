//! Matches a path against the text inside `Read(…)` or `Edit(…)`.
//!
//! The text is a line of a `.gitignore`, and its start says which folder it counts from.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_core::path::relative;
use hookgate_platform::fs::resolve;

use crate::files::File;

/// A pattern, and the folder that it counts from.
#[derive(Debug)]
pub struct PathPattern<'r> {
    pub folder: PathBuf,
    /// The pattern below the folder, without a final `/` or `/**`.
    glob: &'r str,
    /// Whether it had such an end, and so means what is in a folder.
    means_contents: bool,
    /// Whether it may start at any depth below the folder.
    floats: bool,
}

impl<'r> PathPattern<'r> {
    /// The narrow reading of `text`, which `allow` uses. `workspace` is where the rule comes from.
    pub fn narrow(text: &'r str, workspace: Option<&Path>, cx: &Context) -> Self {
        let root = workspace.unwrap_or(&cx.project);
        let from_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|it| text.strip_prefix(it));
        let (mut folder, mut glob) = match (text.strip_prefix("//"), from_home) {
            (Some(rest), _) => (top(root), rest),
            (_, Some(rest)) => (&*cx.home, rest),
            _ if text == "~" => (&*cx.home, "**"),
            _ => (root, text.trim_start_matches("./").trim_start_matches('/')),
        };
        while let Some(rest) = glob.strip_prefix("../") {
            (folder, glob) = (folder.parent().unwrap_or(folder), rest);
        }
        let inside = glob.strip_suffix("/**").or(glob.strip_suffix('/'));
        let floats = text.trim_start_matches("./") == glob && !glob.contains('/');
        let (glob, means_contents) = (inside.unwrap_or(glob), inside.is_some());
        Self { folder: folder.into(), glob, means_contents, floats }
    }

    /// Every reading of `text`, which `deny` and `ask` use.
    pub fn wide(text: &'r str, workspace: Option<&Path>, cx: &Context) -> Vec<Self> {
        let mut pattern = Self::narrow(text, workspace, cx);
        let is_relative = text.trim_start_matches("./").starts_with(pattern.glob);
        pattern.floats |= is_relative && !pattern.glob.contains('/');

        let mut folders = Vec::new();
        if text.starts_with('/') && !text.starts_with("//") {
            // Claude Code counts such a path from the folder of its own settings.
            folders.extend(workspace.is_none().then(|| cx.home.join(".claude")));
            // `/etc/hosts` in a project without `etc` was meant as an absolute path.
            let first = pattern.glob.split('/').next().filter(|name| !name.contains('*'));
            let is_absolute = first.is_some_and(|name| !pattern.folder.join(name).exists());
            folders.extend(is_absolute.then(|| top(&pattern.folder).to_owned()));
        }
        let mut patterns: Vec<_> =
            folders.into_iter().map(|folder| Self { folder, ..pattern }).collect();
        patterns.push(pattern);
        patterns
    }

    /// Whether it may cover `file`, or something in it if all of it is used. Letter case is ignored,
    /// as macOS and Windows ignore it.
    pub fn may_cover(&self, file: &File) -> bool {
        let covers = |path: String| {
            self.covers_below(&self.glob.to_lowercase(), &path.to_lowercase(), file.is_tree)
        };
        self.folders().filter_map(|folder| relative(&folder, &file.path)).any(covers)
    }

    /// Whether it covers `path`, and with `is_tree` all that is under it.
    pub fn covers(&self, path: &Path, is_tree: bool) -> bool {
        let mut paths = self.folders().filter_map(|folder| relative(&folder, path));
        paths.any(|path| self.covers_below(self.glob, &path, is_tree))
    }

    /// The folder that it counts from. An absolute pattern also counts from where the system really
    /// keeps its first name: on macOS, `/tmp` and `/etc` are links into `/private`.
    fn folders(&self) -> impl Iterator<Item = Cow<'_, Path>> {
        let first = self.glob.split('/').next().filter(|_| self.folder.parent().is_none());
        let real = first.and_then(|name| {
            let real = resolve(&self.folder.join(name));
            real.parent().filter(|_| real.ends_with(name)).map(Path::to_owned)
        });
        [Cow::from(&self.folder)].into_iter().chain(real.map(Cow::from))
    }

    /// Whether it names a path under `folder` outright, as `db/migrations/*` does under `db`.
    pub fn names_a_path_under(&self, folder: &Path) -> bool {
        let names = self.glob.split('/').take_while(|name| !name.contains(['*', '?', '[', '{']));
        let below: PathBuf = names.collect();
        let mut paths = self.folders().map(|start| start.join(&below));
        paths.any(|path| path.starts_with(folder) && path.exists())
    }

    /// The same pattern as a line of a `.gitignore` in its folder.
    pub fn to_gitignore(&self) -> String {
        let start = if self.floats { "**/" } else { "/" };
        [start, self.glob, if self.means_contents { "/**" } else { "" }].concat()
    }

    /// A pattern that matches a folder covers all that is in it.
    fn covers_below(&self, glob: &str, path: &str, is_tree: bool) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let is_candidate = (is_tree || !self.means_contents) && (glob == "**" || !path.is_empty());
        folders.chain(is_candidate.then_some(path)).any(|path| {
            let name = path.rsplit('/').next().filter(|_| self.floats);
            fast_glob::glob_match(glob, name.unwrap_or(path))
        })
    }
}

/// The root of the file system that `path` is on.
fn top(path: &Path) -> &Path {
    path.ancestors().last().unwrap_or(path)
}
