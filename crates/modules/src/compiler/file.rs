//! One file of a bundle: compiled, with each import resolved to a unit, and then linked.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use hookgate_core::digest;

use super::resolve::builtin;
use super::rewrite::{How, Import, placeholder};
use super::transpile::{Author, Transpiled, line_at, transpile};
use super::{UNIT_PREFIX, Unit, runtime_unit};
use crate::bundle::{Source, Sources};
use crate::catalog::{is_left_to_host, package_of};

/// Built-in modules whose shim serves on every engine.
const ALWAYS_SHIMMED: [&str; 2] = ["bun", "node:module"];

/// A file, compiled and not yet linked.
pub(super) struct File {
    path: PathBuf,
    /// Whether it belongs to an npm package.
    pub is_packaged: bool,
    pub compiled: Transpiled,
    /// For each of its imports, a unit or a built-in module.
    targets: Vec<Option<String>>,
    /// Why no module that reaches it can be loaded.
    pub problem: Option<String>,
    /// Whether that is only for want of npm packages, so that the file itself is known.
    pub lacks_only_packages: bool,
}

pub(super) fn unit_name(key: &str) -> String {
    format!("{UNIT_PREFIX}{}.mjs", &digest::key(key)[..16])
}

fn builtin_target(specifier: &str) -> Option<String> {
    builtin(specifier).map(|name| {
        if ALWAYS_SHIMMED.contains(&name.as_str()) { runtime_unit(&name) } else { name }
    })
}

impl File {
    pub fn of_user(key: &str, Source { path, text, links }: &Source, sources: &Sources) -> Self {
        let (compiled, mut problem) = match transpile(&unit_name(key), path, text, Author::User) {
            Ok(compiled) => (compiled, None),
            Err(problem) => (Transpiled::default(), Some(problem)),
        };
        let mut lacks_only_packages = problem.is_none();
        let target = |Import { specifier, how, offset, .. }: &Import| {
            let why = match (builtin_target(specifier), links.get(specifier)) {
                (Some(builtin), _) => return Some(builtin),
                (_, Some(Ok(key))) if sources.files.contains_key(key) => {
                    return Some(unit_name(key));
                }
                (_, Some(Err(_))) if is_left_to_host(specifier) => {
                    return Some(unit_name(specifier));
                }
                (_, Some(Ok(_))) => "it is not UTF-8 text",
                (_, Some(Err(why))) => why,
                (_, None) => "it is not pinned",
            };
            // A failed `import()` or `require` throws only when it runs, and the module may catch that.
            if *how == How::Static {
                lacks_only_packages &= !specifier.starts_with(['.', '/', '#', '~']);
                let place = format!("{}:{}", path.display(), line_at(text, *offset));
                problem.get_or_insert(format!("cannot import \"{specifier}\": {why} (at {place})"));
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
            lacks_only_packages,
        }
    }

    /// The stand-in for a package of the module's host: see `runtime/api/host.ts`.
    pub fn of_host(specifier: &str) -> Self {
        let code =
            format!("module.exports = __hookgate.host({});", serde_json::Value::from(specifier));
        let compiled = Transpiled { code, is_commonjs: true, ..Transpiled::default() };
        Self {
            path: specifier.into(),
            is_packaged: true,
            compiled,
            targets: Vec::new(),
            problem: None,
            lacks_only_packages: true,
        }
    }

    pub fn of_runtime(path: &str, text: &str) -> Result<Self, String> {
        let compiled = transpile(&runtime_unit(path), Path::new(path), text, Author::Runtime)?;
        let beside = |specifier: &str| {
            hookgate_core::path::fold(&Path::new(path).with_file_name("").join(specifier))
        };
        let target = |import: &Import| {
            builtin(&import.specifier)
                .or_else(|| Some(runtime_unit(beside(&import.specifier).to_str()?)))
        };
        let targets = compiled.uses.imports.iter().map(target).collect();
        Ok(Self {
            path: path.into(),
            is_packaged: false,
            compiled,
            targets,
            problem: None,
            lacks_only_packages: true,
        })
    }

    /// Whether it names this member of anything, or imports something of this name.
    pub fn names(&self, member: &str) -> bool {
        let uses = &self.compiled.uses;
        uses.members.contains(member) || uses.imports.iter().any(|it| it.names.contains(member))
    }

    pub fn may_have_default(&self) -> bool {
        self.compiled.is_commonjs || self.compiled.exports.contains("default")
    }

    pub fn imports(&self) -> impl Iterator<Item = (&Import, &str)> {
        let all = self.compiled.uses.imports.iter().zip(&self.targets);
        all.filter_map(|(import, target)| Some((import, target.as_deref()?)))
    }

    /// Its unit. `wanted` are the names that other files read from it.
    pub fn link<'a>(&'a self, name: &str, mut wanted: BTreeSet<&'a str>) -> Unit {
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
