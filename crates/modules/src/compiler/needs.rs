//! What a file uses that not every engine has.
//!
//! What the shims have is read from their own exports, so there is no list to keep up to date.

use std::collections::BTreeSet;

use super::resolve::builtin;
use super::rewrite::{How, Import, Uses};
use crate::bundle::{Need, Tier};

/// Built-in modules that only compute, and so work in the sandbox.
const PURE_MODULES: &str = "buffer events module path timers timers/promises url util";

/// Modules whose default export has more members than the module has exports.
const OPEN_MODULES: [&str; 2] = ["node:events", "node:process"];

/// Globals of Node and Bun that the embedded engine lacks.
const NODE_GLOBALS: &str = "fetch Request Headers FormData Blob File WebSocket EventSource crypto Intl \
    WebAssembly ReadableStream WritableStream TransformStream CompressionStream DecompressionStream \
    TextEncoderStream TextDecoderStream EventTarget MessageChannel BroadcastChannel";
const BUN_GLOBALS: &str = "Worker HTMLRewriter";

/// The exports of the shim for a built-in module, if it has one.
pub(super) type Shims<'a> = &'a dyn Fn(&str) -> Option<&'a BTreeSet<String>>;

/// The needs of one file. A module seldom uses all of a package, so a package's needs are optional,
/// except for the built-in modules that it imports statically.
pub(super) fn of(uses: &Uses, is_packaged: bool, shims: Shims<'_>) -> Vec<Need> {
    let imported = uses.imports.iter().flat_map(|import| of_import(import, is_packaged, shims));
    let global = |name: &String| {
        let (global, member) = name.split_once('.').unwrap_or((name, ""));
        // Code often checks for a member of `process`, and has a fallback.
        let is_tried = uses.tested.contains(global) || name.starts_with("process.");
        let tier = tier_of_global(global, member, shims)?;
        Some(Need { name: name.clone(), tier, optional: is_packaged || is_tried })
    };
    imported.chain(uses.globals.iter().filter_map(global)).collect()
}

fn of_import(import: &Import, is_packaged: bool, shims: Shims<'_>) -> Vec<Need> {
    let Some(name) = builtin(&import.specifier) else { return Vec::new() };
    let optional = is_packaged && import.how != How::Static;
    let tier = if name.starts_with("bun") { Tier::Bun } else { Tier::Node };
    let Some(exports) = shims(&name) else { return vec![Need { name, tier, optional }] };

    let is_open = OPEN_MODULES.contains(&name.as_str());
    let missing = import.names.iter().filter(|&it| !exports.contains(it) && it != "default");
    let mut needs: Vec<_> = missing
        .map(|member| Need {
            name: format!("{name}.{member}"),
            tier,
            optional: is_packaged || is_open,
        })
        .collect();
    if !is_in(PURE_MODULES, name.trim_start_matches("node:")) {
        needs.push(Need { name, tier: Tier::Embedded, optional });
    }
    needs
}

fn tier_of_global(global: &str, member: &str, shims: Shims<'_>) -> Option<Tier> {
    let lacks = |shim| shims(shim).is_none_or(|exports| !exports.contains(member));
    match global {
        "process" | "Bun" if member.is_empty() => Some(Tier::Embedded),
        "process" => lacks("node:process").then_some(Tier::Node),
        "Bun" => lacks("bun").then_some(Tier::Bun),
        _ if is_in(BUN_GLOBALS, global) => Some(Tier::Bun),
        _ => is_in(NODE_GLOBALS, global).then_some(Tier::Node),
    }
}

fn is_in(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
