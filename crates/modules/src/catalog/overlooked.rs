//! Files that look like hooks and are not loaded, for `hookgate list` and `hookgate doctor`.
//!
//! They are named and not loaded, since a `.cjs` file or a subfolder may as well be a command's script
//! or a helper, which would fail as a module and block every call.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::canonicalize;

use super::discover::{EXTENSIONS, is_helper};
use super::{Capture, Folders, Reader, key_of};

/// The endings of code that cannot be a module, but can be made one.
const NEAR_MODULES: [&str; 4] = ["cjs", "cts", "jsx", "tsx"];
const SCRIPTS: [&str; 7] = ["sh", "bash", "zsh", "py", "rb", "pl", "ps1"];
/// How many levels of subfolders are looked at.
const MAX_DEPTH: usize = 3;

/// The files under `root` that may be meant as hooks and that no module imports, each with what to do
/// about it.
pub fn overlooked(
    reader: &mut dyn Reader,
    root: &Path,
    folders: Folders,
) -> Vec<(PathBuf, String)> {
    let own = root.join(".hookgate");
    let (config, hooks) = (own.join("hooks.json"), own.join("hooks"));
    let mut found = Vec::new();
    for path in entries(&own).into_iter().chain(entries(&hooks)) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
        let is_config = ["json", "jsonc", "json5", "yaml", "yml", "toml", "local.json", "json.txt"]
            .contains(&extension);
        // Where letter case does not count, the file is loaded as it is.
        let is = |real: &Path| canonicalize(real).ok() == canonicalize(&path).ok();
        let advice = match stem {
            "hook" | "hooks" if is_config && !is(&config) => "only `.hookgate/hooks.json` is read",
            "hook" | "hooks" if path.is_dir() && !is(&hooks) => "modules go in `.hookgate/hooks`",
            _ if path.parent() == Some(&own) && EXTENSIONS.contains(&extension) => {
                "modules go in `.hookgate/hooks`"
            }
            _ => continue,
        };
        found.push((path, advice));
    }
    for folder in folders.modules {
        find_code(&root.join(folder), 0, &mut found);
    }
    if let (false, Ok(real_root)) = (found.is_empty(), canonicalize(root)) {
        let capture = Capture::of(reader, &real_root, folders);
        let is_declared = |path: &Path| {
            capture.catalog.declarations.iter().any(|module| root.join(&module.path) == path)
        };
        let is_imported = |path: &Path| {
            let key = canonicalize(path).ok().and_then(|real| key_of(&real_root, &real));
            key.is_some_and(|key| capture.contents.contains_key(&key))
        };
        found.retain(|(path, _)| !is_declared(path) && !is_imported(path));
    }
    found.into_iter().map(|(path, advice)| (path, format!("it is not loaded: {advice}"))).collect()
}

fn find_code(folder: &Path, depth: usize, found: &mut Vec<(PathBuf, &str)>) {
    for path in entries(folder) {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_among = |endings: &[&str]| endings.contains(&&*extension.to_lowercase());
        let advice = if path.is_dir() {
            if depth < MAX_DEPTH {
                find_code(&path, depth + 1, found);
            }
            continue;
        } else if EXTENSIONS.contains(&&*extension) {
            "a module is directly in the hooks folder, in `pre/` or in `post/`, or is a folder's `index.ts`"
        } else if is_among(&EXTENSIONS) || is_among(&NEAR_MODULES) {
            "a module ends in `.ts`, `.mts`, `.js` or `.mjs`"
        } else if is_among(&SCRIPTS) && (folder.ends_with("pre") || folder.ends_with("post")) {
            "a script runs only as a command in `.hookgate/hooks.json`"
        } else {
            continue;
        };
        found.push((path, advice));
    }
}

/// What a folder holds, by name and without helpers.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let hooks = all.filter(|entry| !is_helper(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = hooks.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
