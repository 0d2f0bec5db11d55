//! Which modules and plugin hooks a folder has, and which files they are made of.

mod capture;
mod discover;
mod hosts;
mod keys;
mod overlooked;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use hookgate_core::format::gajae;
use hookgate_core::text::inert;
use hookgate_core::{EventKind, Failure, Handler, Hook, Matcher, OnFailure, Source};
use hookgate_core::{LifecycleObserver, PromptInterceptor, ToolInterceptor};
use serde::{Deserialize, Serialize};

pub use capture::{Capture, Reader};
pub use discover::Folders;
pub(crate) use hosts::is_left_to_host;
#[cfg(feature = "engine")]
pub(crate) use hosts::is_of_host;
pub use keys::path_of;
pub(crate) use keys::{key_of, package_of};
pub use overlooked::overlooked;

use crate::bundle::Links;
use crate::plugin::PluginHook;

/// The modules and plugin hooks under one root. Files go by their *key*: their path from the root.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// The modules in running order, then the hooks of each plugin.
    pub declarations: Vec<Declaration>,
    /// The file that each import resolves to. This is pinned too, so nothing is resolved at run time.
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
    /// The key of its file, or why it cannot be loaded. For a link, that is the key of the target.
    pub(crate) file: Result<String, String>,
    /// Its event according to its folder or its plugin's manifest. If it cannot be loaded, it fails there.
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
