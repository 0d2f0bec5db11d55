//! Which modules and plugin hooks a folder has, and which files they are made of.

mod capture;
mod discover;
mod overlooked;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Component, Path, PathBuf};

use hookgate_core::format::gajae;
use hookgate_core::text::inert;
use hookgate_core::{EventKind, Failure, Handler, Hook, Matcher, OnFailure, Source};
use hookgate_core::{LifecycleObserver, PromptInterceptor, ToolInterceptor};
use serde::{Deserialize, Serialize};

pub use capture::{Capture, Reader};
pub use discover::Folders;
pub use overlooked::overlooked;

use crate::bundle::Links;
use crate::plugin::PluginHook;

/// The modules and plugin hooks under one root. Files go by their *key*: their path from the root.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// The modules in running order, then the hooks of each plugin.
    pub declarations: Vec<Declaration>,
    /// What each file's imports were found to mean. It is pinned too, so nothing is resolved later.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) links: BTreeMap<String, Links<String>>,
    /// The npm packages that are imported, by the key of their folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) packages: BTreeMap<String, Package>,
}

/// An npm package, as far as modules import it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Package {
    /// The name that it is installed under.
    pub name: String,
    /// The version that it claims.
    pub version: String,
    /// A digest of the files that are imported, and of where their own imports lead.
    pub sha256: String,
}

/// A module, or one hook of a plugin, as it is known without running it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    /// What its hooks are called.
    pub name: String,
    /// The path from the root that it was found at.
    pub path: String,
    /// The key of its file, which differs for a link, or why it cannot be loaded.
    pub(crate) file: Result<String, String>,
    /// The event that it is taken to be for while it is not loaded.
    pub(crate) event: EventKind,
    /// The one tool that it sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tool: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) plugin: Option<PluginHook>,
}

impl Catalog {
    /// Whether it has no module and no plugin.
    pub fn is_empty(&self) -> bool {
        self.declarations.is_empty()
    }

    /// The keys of all its files.
    pub fn files(&self) -> BTreeSet<&str> {
        self.reached_from(
            &self.declarations.iter().filter_map(Declaration::key).collect::<Vec<_>>(),
        )
    }

    /// The keys of its files that belong to an npm package, which a review need not show.
    pub fn packaged_files(&self) -> BTreeSet<&str> {
        let mut files = self.files();
        let is_entry = |key| self.declarations.iter().any(|it| it.key() == Some(key));
        files.retain(|&key| package_of(key).is_some() && !is_entry(key));
        files
    }

    pub(crate) fn reached_from<'a>(&'a self, entries: &[&'a str]) -> BTreeSet<&'a str> {
        let (mut reached, mut waiting) = (BTreeSet::new(), entries.to_vec());
        while let Some(key) = waiting.pop() {
            if reached.insert(key) {
                let links = self.links.get(key).into_iter().flat_map(Links::values);
                waiting.extend(links.flatten().map(String::as_str));
            }
        }
        reached
    }
}

/// For a review, a line each: the modules, where their imports lead, and the packages. A changed link
/// can change what runs without changing any file.
impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |text: String| writeln!(f, "{}", inert(&text));
        self.declarations.iter().try_for_each(|declaration| line(declaration.to_string()))?;
        for (from, links) in self.links.iter().filter(|(key, _)| package_of(key).is_none()) {
            for (specifier, link) in links {
                let to = match link {
                    Err(_) if is_left_to_host(specifier) => "a stand-in for its host's package",
                    Ok(to) | Err(to) => to,
                };
                line(format!("{from} imports \"{specifier}\": {to}"))?;
            }
        }
        self.packages.values().try_for_each(|Package { name, version, sha256 }| {
            line(format!("npm package {name} {version}, sha256 {sha256}"))
        })
    }
}

impl Declaration {
    pub(crate) fn key(&self) -> Option<&str> {
        self.file.as_deref().ok()
    }

    /// Whether it is a hook of a plugin.
    pub fn is_plugin(&self) -> bool {
        self.plugin.is_some()
    }

    pub(crate) fn plugin_name(&self) -> Option<&str> {
        self.plugin.as_ref().map(|hook| hook.plugin.as_str())
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.plugin.as_ref().is_some_and(|hook| hook.sandboxed)
    }

    /// Whether it is the `index.ts` of a folder among the hooks.
    pub(crate) fn is_folder(&self) -> bool {
        !self.is_plugin() && discover::is_index(&self.path)
    }

    /// The hook that holds its place in the chain while it is not loaded.
    pub fn stand_in(&self, failure: Failure) -> Hook {
        self.declared_hook(failure)
    }

    /// Its hook for the declared event. Only a guard blocks by failing.
    pub(crate) fn declared_hook<T>(&self, code: T) -> Hook
    where
        T: ToolInterceptor + PromptInterceptor + LifecycleObserver + 'static,
    {
        let on_failure = (self.event != EventKind::PreToolUse).then_some(OnFailure::Allow);
        Hook { on_failure, ..self.hook(Handler::on(self.event, code)) }
    }

    pub(crate) fn hook(&self, handler: Handler) -> Hook {
        let source = if self.is_plugin() { Source::Plugin } else { Source::Module };
        let matcher = match handler.event().has_tool() {
            true => Matcher::name(&gajae::VOCABULARY, self.tool.as_deref().unwrap_or_default()),
            false => Matcher::default(),
        };
        Hook { matcher, ..Hook::new(&self.name, source, handler) }
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tool = self.tool.as_deref().unwrap_or("every tool");
        let mut line = match &self.plugin {
            None => format!("module {}, for {tool}", self.path),
            Some(PluginHook { sandboxed, .. }) => {
                let place = if *sandboxed { "sandboxed" } else { "NOT SANDBOXED" };
                let tool = if self.event.has_tool() { &format!(" of {tool}") } else { "" };
                format!("plugin {} ({place}): {} on {}{tool}", self.name, self.path, self.event)
            }
        };
        match &self.file {
            Ok(key) if *key == self.path => {}
            Ok(key) => line += &format!(" (a link to {key})"),
            Err(problem) => line += &format!(" (it cannot be loaded: {problem})"),
        }
        f.write_str(&line)
    }
}

/// In a key, this stands for `..`, so that the copy of a file from outside stays inside the store.
const UP: &str = "(up)";

/// The key of the file at the real `path`.
pub(crate) fn key_of(root: &Path, path: &Path) -> Option<String> {
    let (ups, below) = root
        .ancestors()
        .enumerate()
        .find_map(|(ups, dir)| Some((ups, path.strip_prefix(dir).ok()?)))?;
    let name = |component| match component {
        Component::Normal(name) => name.to_str().filter(|&name| name != UP),
        _ => None,
    };
    let names = std::iter::repeat_n(Some(UP), ups).chain(below.components().map(name));
    names.collect::<Option<Vec<_>>>().map(|names| names.join("/"))
}

/// Where the file with this key is, or was.
pub fn path_of(root: &Path, key: &str) -> PathBuf {
    let mut path = root.to_owned();
    for name in key.split('/') {
        if name == UP { _ = path.pop() } else { path.push(name) }
    }
    path
}

/// The key of the npm package's folder that the file is in, and the package's name.
pub(crate) fn package_of(key: &str) -> Option<(&str, &str)> {
    const PACKAGES: &str = "node_modules/";
    let is_folder = |&(at, _): &(usize, _)| at == 0 || key[..at].ends_with('/');
    let start = key.rmatch_indices(PACKAGES).find(is_folder)?.0 + PACKAGES.len();
    let (length, _) = key[start..].match_indices('/').nth(key[start..].starts_with('@').into())?;
    Some((&key[..start + length], &key[start..start + length]))
}

/// Whether an import names a package of Gajae-Code or pi. These are the agent itself, so one that is
/// installed is there for its types and is never loaded.
pub(crate) fn is_of_host(specifier: &str) -> bool {
    const HOSTS: [&str; 4] =
        ["@gajae-code/", "@oh-my-pi/", "@mariozechner/pi-", "@earendil-works/pi-"];
    HOSTS.iter().any(|prefix| specifier.starts_with(prefix))
}

/// Whether those agents would provide an import that is not found: their own packages, and the schema
/// library for their tools.
pub(crate) fn is_left_to_host(specifier: &str) -> bool {
    let package = specifier.trim_start_matches("@sinclair/").split('/').next();
    is_of_host(specifier) || package == Some("typebox")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_leads_back_to_its_file_and_never_out_of_a_copy() {
        let root = Path::new("/work/app");
        for (path, key) in [("/work/app/a/b.ts", "a/b.ts"), ("/work/lib/c.ts", "(up)/lib/c.ts")] {
            assert_eq!(key_of(root, Path::new(path)).as_deref(), Some(key));
            assert_eq!(path_of(root, key), Path::new(path));
        }
        assert_eq!(key_of(root, Path::new("/work/app/(up)/lib/c.ts")), None);
    }

    #[test]
    fn the_innermost_package_counts() {
        let nested = "node_modules/a/node_modules/@b/c";
        assert_eq!(package_of(&format!("{nested}/lib/d.js")), Some((nested, "@b/c")));
        assert_eq!(package_of("my_node_modules/a/b.js"), None);
        assert_eq!(package_of("node_modules/loose.js"), None);
    }
}
