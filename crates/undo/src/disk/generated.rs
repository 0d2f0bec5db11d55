//! Telling the folders that programs fill from those in which people keep their work.

use std::path::Path;

use hookgate_shell::is_listed;

/// Folders that a package manager or a compiler fills, and can fill again.
const REBUILDABLE: &str = "node_modules .venv venv __pycache__ .tox .mypy_cache .pytest_cache \
    .ruff_cache .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .dart_tool";
/// `target` is an everyday word, so it is such a folder only beside one of these.
const TARGET_MAKERS: &str = "Cargo.toml pom.xml build.sbt project.clj dbt_project.yml";

/// The usual names of folders for a build's output, dependencies, reports, logs and scratch files.
const GENERATED: &str = "_build _site bin bower_components build cache coverage deps DerivedData \
    dist dist-newstyle gen generated htmlcov Library lightning_logs log logs Logs mlruns obj out \
    playwright-report Pods site storybook-static target temp Temp test-results tmp vendor wandb \
    zig-out";
/// Files that show a folder to be a cache, a build, a Python environment or a database server's.
const MARKS: &str =
    "CACHEDIR.TAG CMakeCache.txt conda-meta pyvenv.cfg PG_VERSION ibdata1 WiredTiger PKG-INFO";

/// Whether nothing is lost with `folder`, so that it is not saved even if a call names it.
pub(crate) fn is_rebuildable(folder: &Path) -> bool {
    match name_of(folder) {
        "target" => TARGET_MAKERS.split(' ').any(|file| folder.with_file_name(file).exists()),
        name => is_listed(REBUILDABLE, name),
    }
}

/// Whether programs write in `folder`, which git ignores. An editor or a server may do that at any
/// time, and its changes would then pass for a call's. Hidden folders such as `.idea` are a tool's.
pub(crate) fn is_generated(folder: &Path) -> bool {
    let name = name_of(folder);
    name.starts_with('.')
        || is_listed(GENERATED, name)
        || is_rebuildable(folder)
        || MARKS.split(' ').any(|file| folder.join(file).exists())
        || super::git::is_linked_worktree(folder)
}

fn name_of(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
