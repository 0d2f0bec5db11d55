//! The job that finds all that some files import.

use std::io;
use std::path::{Path, PathBuf};

use hookgate_core::digest;
use hookgate_platform::fs::decode;

use super::resolve::{NOT_FOUND, Resolver, builtin, read};
use super::transpile::{Author, transpile};
use crate::bundle::{Links, Scan};
use crate::catalog::is_of_host;

/// From a list of real paths to a [`Scan`], both in JSON.
pub(crate) fn scan(entries: &str) -> io::Result<String> {
    let (mut waiting, resolver) = (serde_json::from_str::<Vec<PathBuf>>(entries)?, Resolver::new());
    let mut scan = Scan::default();
    while let Some(path) = waiting.pop() {
        if scan.files.contains_key(&path) {
            continue;
        }
        let bytes = read(&path)
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        let links = links(&resolver, &path, &bytes);
        waiting.extend(links.values().flatten().cloned());

        // Each consulted path costs a `stat` on every event. Inside a package, paths that were tried and
        // not found are left out, since its files change only with the whole package.
        let is_packaged = path.components().any(|name| name.as_os_str() == "node_modules");
        let misses_count = !is_packaged || links.values().any(Result::is_err);
        let consulted =
            resolver.take_consulted().into_iter().filter(|&(_, found)| found || misses_count);
        scan.consulted.extend(consulted.map(|(path, _)| path));
        scan.files.insert(path, (digest::sha256(bytes), links));
    }
    Ok(serde_json::to_string(&scan)?)
}

/// A file that does not compile imports nothing. The build reports it.
fn links(resolver: &Resolver, path: &Path, bytes: &[u8]) -> Links<PathBuf> {
    let file = decode(bytes).ok().and_then(|text| transpile("", path, &text, Author::User).ok());
    let imports = file.into_iter().flat_map(|file| file.uses.imports);
    (imports.filter(|import| builtin(&import.specifier).is_none()))
        .map(|import| {
            let link = match is_of_host(&import.specifier) {
                true => Err(NOT_FOUND.into()),
                false => resolver.resolve(path, &import.specifier, import.how),
            };
            (import.specifier, link)
        })
        .collect()
}
