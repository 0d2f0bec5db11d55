//! The job that compiles pinned files into a bundle. It reads no file: all is in its request.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use hookgate_core::digest;

use super::resolve::builtin;
use super::rewrite::{How, Import, placeholder};
use super::transpile::{Author, Transpiled, line_at, transpile};
use super::{UNIT_PREFIX, Unit, Units, needs, runtime, runtime_unit};
use crate::bundle::{Entry, Source, Sources};
use crate::catalog::package_of;

/// Built-in modules whose shim serves on every engine.
const ALWAYS_SHIMMED: [&str; 2] = ["bun", "node:module"];

/// A file, compiled and not yet linked.
struct File {
    path: PathBuf,
    is_packaged: bool,
    compiled: Transpiled,
    /// For each of its imports, a unit or a built-in module.
    targets: Vec<Option<String>>,
    /// Why no module that reaches it can be loaded.
    problem: Option<String>,
}

/// From [`Sources`] in JSON to the text of a [`Bundle`](crate::bundle::Bundle).
pub(crate) fn build(sources: &str) -> io::Result<String> {
    let sources: Sources = serde_json::from_str(sources)?;
    let mut files: BTreeMap<_, _> = (sources.files.iter())
        .map(|(key, source)| (unit_name(key), File::of_user(key, source, &sources)))
        .collect();
    for (path, text) in runtime::files() {
        files.insert(runtime_unit(path), File::of_runtime(path, text).map_err(io::Error::other)?);
    }
    let entries: Vec<_> = sources.entries.iter().map(|key| entry(&files, unit_name(key))).collect();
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

fn unit_name(key: &str) -> String {
    format!("{UNIT_PREFIX}{}.mjs", &digest::key(key)[..16])
}

fn builtin_target(specifier: &str) -> Option<String> {
    builtin(specifier).map(|name| {
        if ALWAYS_SHIMMED.contains(&name.as_str()) { runtime_unit(&name) } else { name }
    })
}

/// What it takes to load `unit` with all that it imports.
fn entry(files: &BTreeMap<String, File>, unit: String) -> Result<Entry, String> {
    let shim = |name: &str| files.get(&runtime_unit(name)).map(|file| &file.compiled.exports);
    let (mut seen, mut waiting, mut all) = (BTreeSet::new(), vec![unit.as_str()], BTreeSet::new());
    while let Some(name) = waiting.pop() {
        if !name.starts_with(UNIT_PREFIX) || !seen.insert(name) {
            continue;
        }
        let file = files.get(name).ok_or("its file is not UTF-8 text")?;
        file.problem.clone().map_or(Ok(()), Err)?;
        all.extend(needs::of(&file.compiled.uses, file.is_packaged, &shim));
        waiting.extend(file.imports().map(|(_, target)| target));
    }
    Ok(Entry { needs: all.into_iter().collect(), unit })
}

impl File {
    fn of_user(key: &str, Source { path, text, links }: &Source, sources: &Sources) -> Self {
        let (compiled, mut problem) = match transpile(&unit_name(key), path, text, Author::User) {
            Ok(compiled) => (compiled, None),
            Err(problem) => (Transpiled::default(), Some(problem)),
        };
        let target = |Import { specifier, how, offset, .. }: &Import| {
            let why = match (builtin_target(specifier), links.get(specifier)) {
                (Some(builtin), _) => return Some(builtin),
                (_, Some(Ok(key))) if sources.files.contains_key(key) => {
                    return Some(unit_name(key));
                }
                (_, Some(Ok(_))) => "it is not UTF-8 text",
                (_, Some(Err(why))) => why,
                (_, None) => "it is not pinned",
            };
            // The other kinds throw when they run, and the module may expect that.
            if *how == How::Static && problem.is_none() {
                let place = format!("{}:{}", path.display(), line_at(text, *offset));
                problem = Some(format!("cannot import \"{specifier}\": {why} (at {place})"));
            }
            None
        };
        let targets = compiled.uses.imports.iter().map(target).collect();
        Self {
            path: path.clone(),
            is_packaged: package_of(key).is_some(),
            compiled,
            targets,
            problem,
        }
    }

    fn of_runtime(path: &str, text: &str) -> Result<Self, String> {
        let compiled = transpile(&runtime_unit(path), Path::new(path), text, Author::Runtime)?;
        let beside = |specifier: &str| {
            hookgate_core::path::fold(&Path::new(path).with_file_name("").join(specifier))
        };
        let target = |import: &Import| {
            builtin(&import.specifier)
                .or_else(|| Some(runtime_unit(beside(&import.specifier).to_str()?)))
        };
        let targets = compiled.uses.imports.iter().map(target).collect();
        Ok(Self { path: path.into(), is_packaged: false, compiled, targets, problem: None })
    }

    fn imports(&self) -> impl Iterator<Item = (&Import, &str)> {
        let all = self.compiled.uses.imports.iter().zip(&self.targets);
        all.filter_map(|(import, target)| Some((import, target.as_deref()?)))
    }

    /// Its unit. `wanted` are the names that other files read from it.
    fn link<'a>(&'a self, name: &str, mut wanted: BTreeSet<&'a str>) -> Unit {
        let (mut code, mut links) = (self.compiled.code.clone(), BTreeMap::new());
        for (index, (import, target)) in
            self.compiled.uses.imports.iter().zip(&self.targets).enumerate()
        {
            match (import.how, target) {
                (_, None) => {}
                (How::Static, Some(target)) => {
                    let specifier =
                        if target.contains(':') { target } else { &format!("./{target}") };
                    code = code.replace(
                        &placeholder(name, index),
                        &specifier.escape_default().to_string(),
                    );
                }
                (_, Some(target)) => _ = links.insert(import.specifier.clone(), target.clone()),
            }
        }
        let mut unit = Unit {
            path: self.path.clone(),
            code,
            script: None,
            links,
            lines: self.compiled.lines.clone(),
        };
        if self.compiled.is_commonjs {
            wanted.extend(self.compiled.uses.assigned.iter().map(String::as_str));
            unit.script = Some(format!("(function (exports, module) {{{}\n}})", unit.code));
            unit.code = facade(name, wanted);
        }
        unit
    }
}

/// The ES module through which a CommonJS unit is imported.
fn facade(unit: &str, mut names: BTreeSet<&str>) -> String {
    names.insert("default");
    let mut code = format!("const all = __hookgate.importCommonJs({unit:?});");
    for (index, name) in names.into_iter().map(serde_json::Value::from).enumerate() {
        _ = write!(code, "const _{index} = all[{name}]; export {{ _{index} as {name} }};");
    }
    code
}
