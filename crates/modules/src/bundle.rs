//! What the compiler is asked, and what it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use hookgate_core::Failure;
use hookgate_platform::fs::decode;
use serde::{Deserialize, Serialize};

use crate::job::Job;
use crate::{Capture, catalog};

/// For each import specifier of one file, the file that it resolves to or why it does not. Built-in modules are left out.
pub(crate) type Links<File> = BTreeMap<String, Result<File, String>>;

/// All that some files import, found without running them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// By real path, the SHA-256 and the links of each file.
    pub files: BTreeMap<PathBuf, (String, Links<PathBuf>)>,
    /// The other paths whose change would change the result.
    pub consulted: BTreeSet<PathBuf>,
}

impl Scan {
    pub fn of(entries: &[PathBuf], begun: Instant) -> Result<Self, Failure> {
        serde_json::from_slice(&Job::SCAN.run(&entries, begun)?).map_err(garbled)
    }
}

/// Pinned files, to be compiled.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Sources {
    pub entries: Vec<String>,
    pub files: BTreeMap<String, Source>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Source {
    /// The real path of the original file, for error messages and `import.meta`.
    pub path: PathBuf,
    pub text: String,
    pub links: Links<String>,
}

/// Compiled modules. Their text is two lines of JSON: the entries for the client, and the units for
/// the worker.
#[derive(Debug)]
pub(crate) struct Bundle {
    /// For each entry file, how to load it or why it cannot be.
    pub entries: Vec<Result<Entry, String>>,
    pub text: String,
}

/// What the compiler has found out about one module, with all that it imports.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub unit: String,
    pub needs: Vec<Need>,
    pub placement: Placement,
    /// Whether it may have a default export.
    pub has_default: bool,
    /// Whether it reads `event.commands` or `event.paths`.
    pub reads_commands: bool,
    /// Whether it registers something, and names no event at which it could guard anything.
    pub guards_nothing: bool,
    /// Why a package that it imports cannot be loaded. Only a module that guards nothing has this; any
    /// other gets no entry.
    pub missing_package: Option<String>,
    /// An earlier module that imports the same file, where that file uses `process.env`. The file
    /// runs only once, so this module starts with the variables that it has set.
    pub env_from: Option<usize>,
}

/// Which worker a module of a bundle runs in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Placement {
    /// The one for the bundle's modules on QuickJS.
    Together,
    /// The one for those on Bun or Node.
    Runtime,
    /// One of its own.
    Alone,
}

/// Something that a module uses and that the sandbox lacks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Need {
    /// As the module spells it: `fetch`, `node:net`, `Bun.serve`.
    pub name: String,
    /// The least capable engine that has it.
    pub tier: Tier,
    /// Whether the module may work without it. Packages often use such things only on some paths.
    pub optional: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Tier {
    Embedded,
    Node,
    Bun,
}

impl Entry {
    /// What it cannot do without and the engine `above` lacks, as a list for a message. `None` stands
    /// for the sandbox.
    pub fn missing_above(&self, above: Option<Tier>) -> Option<String> {
        let lacking = self.needs.iter().filter(|need| !need.optional && Some(need.tier) > above);
        let names: Vec<_> = lacking.map(|need| format!("`{}`", need.name)).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}

impl Bundle {
    /// Compiles `entries` with all that they import, and no other file of `capture`.
    pub fn build(root: &Path, capture: &Capture, entries: &[&str]) -> Result<Self, Failure> {
        let source = |key: &str| {
            let text = decode(capture.contents.get(key)?).ok()?.into_owned();
            let links = capture.catalog.links.get(key).cloned().unwrap_or_default();
            Some((key.into(), Source { path: catalog::path_of(root, key), text, links }))
        };
        let files = capture.catalog.reached_from(entries).into_iter().filter_map(source).collect();
        let sources = Sources { entries: entries.iter().map(|&key| key.into()).collect(), files };
        Self::parse(Job::BUILD.run(&sources, Instant::now())?)
            .ok_or_else(|| garbled("it is no bundle"))
    }

    /// The bundle in `bytes`, if they are one.
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        let text = String::from_utf8(bytes).ok()?;
        Some(Self { entries: serde_json::from_str(text.split_once('\n')?.0).ok()?, text })
    }

    pub fn units(&self) -> &str {
        self.text.split_once('\n').map_or("", |(_, units)| units)
    }
}

fn garbled(error: impl std::fmt::Display) -> Failure {
    Failure::new(format!("the compiler's answer cannot be read: {error}"))
}
