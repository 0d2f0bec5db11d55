//! What a file uses that not every engine has.
//!
//! What the shims have is read from their own exports, so there is no list to keep up to date.

use std::collections::BTreeSet;

use super::resolve::builtin;
use super::rewrite::{How, Uses};
use crate::bundle::{Need, Tier};

/// Built-in modules that only compute, and so work in the sandbox.
const PURE_MODULES: &str = "buffer events module path timers timers/promises url util";

/// Modules whose default export has more members than the module has exports.
const OPEN_MODULES: [&str; 2] = ["node:events", "node:process"];

/// Globals of Node and Bun that the embedded engine lacks.
const NODE_GLOBALS: &str = "fetch Request Headers FormData Blob File WebSocket EventSource crypto Intl \
    WebAssembly ReadableStream WritableStream TransformStream CompressionStream DecompressionStream \
    TextEncoderStream TextDecoderStream EventTarget MessageChannel BroadcastChannel";
const BUN_GLOBALS: [&str; 2] = ["Worker", "HTMLRewriter"];

/// The needs of one file. `shim` gives the exports of the shim for a built-in module.
pub(super) fn of<'a>(
    uses: &Uses,
    is_packaged: bool,
    shim: impl Fn(&str) -> Option<&'a BTreeSet<String>>,
) -> Vec<Need> {
    let is_in = |words: &str, name: &str| words.split(' ').any(|word| word == name);
    let mut needs = Vec::new();
    for import in &uses.imports {
        let Some(name) = builtin(&import.specifier) else { continue };
        // A package loads much that it uses only in some of its functions.
        let optional = is_packaged && import.how != How::Static;
        let outside = if name.starts_with("bun") { Tier::Bun } else { Tier::Node };
        let Some(exports) = shim(&name) else {
            needs.push(Need { name, tier: outside, optional });
            continue;
        };
        let is_open = OPEN_MODULES.contains(&name.as_str());
        for member in import.names.iter().filter(|&it| !exports.contains(it) && it != "default") {
            needs.push(Need {
                name: format!("{name}.{member}"),
                tier: outside,
                optional: is_packaged || is_open,
            });
        }
        if !is_in(PURE_MODULES, name.trim_start_matches("node:")) {
            needs.push(Need { name, tier: Tier::Embedded, optional });
        }
    }
    for name in &uses.globals {
        let (global, member) = name.split_once('.').unwrap_or((name, ""));
        let tier = match global {
            "process" | "Bun" if member.is_empty() => Tier::Embedded,
            "Bun" if shim("bun").is_some_and(|exports| exports.contains(member)) => continue,
            "Bun" => Tier::Bun,
            _ if BUN_GLOBALS.contains(&global) => Tier::Bun,
            _ if is_in(NODE_GLOBALS, global) => Tier::Node,
            _ => continue,
        };
        needs.push(Need {
            name: name.clone(),
            tier,
            optional: is_packaged || uses.tested.contains(global),
        });
    }
    needs
}
