//! The job that compiles pinned files into a bundle. It reads no file: all is in its request.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::file::{File, unit_name};
use super::{Units, entries, runtime, runtime_unit};
use crate::bundle::Sources;
use crate::catalog::is_left_to_host;

/// From [`Sources`] in JSON to the text of a [`Bundle`](crate::bundle::Bundle).
pub(crate) fn build(sources: &str) -> io::Result<String> {
    let sources: Sources = serde_json::from_str(sources)?;
    let specifiers = sources.files.values().flat_map(|source| source.links.keys());
    let mut files: BTreeMap<_, _> = (specifiers.filter(|it| is_left_to_host(it)))
        .map(|specifier| (unit_name(specifier), File::of_host(specifier)))
        .collect();
    for (key, source) in &sources.files {
        files.insert(unit_name(key), File::of_user(key, source, &sources));
    }
    for (path, text) in runtime::files() {
        files.insert(runtime_unit(path), File::of_runtime(path, text).map_err(io::Error::other)?);
    }
    let entry_units: Vec<_> = sources.entries.iter().map(|key| unit_name(key)).collect();
    let entries = entries::of(&files, &entry_units);
    let mut wanted: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (import, target) in files.values().flat_map(File::imports) {
        wanted.entry(target).or_default().extend(import.names.iter().map(String::as_str));
    }
    let units: Units = (files.iter())
        .map(|(name, file)| {
            (name.clone(), file.link(name, wanted.remove(name.as_str()).unwrap_or_default()))
        })
        .collect();
    Ok(format!("{}\n{}", serde_json::to_string(&entries)?, serde_json::to_string(&units)?))
}
