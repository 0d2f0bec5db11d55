//! Choosing what runs a module.

use std::env;
use std::path::{Path, PathBuf};

use hookgate_core::{Context, Failure};
use hookgate_platform::fs::resolve;
use hookgate_platform::posix;

use crate::Declaration;
use crate::bundle::{Entry, Tier};
use crate::protocol::EngineKind;

/// The embedded engine if that is enough for `entry`, and else an installed Bun or Node.
pub(super) fn choose(
    declaration: &Declaration,
    entry: &Entry,
    root: &Path,
    cx: &Context,
) -> Result<EngineKind, Failure> {
    if declaration.is_sandboxed() {
        return entry.missing_above(None).map_or(Ok(EngineKind::Sandbox), |needs| {
            Err(Failure::new(format!("security_policy: it needs {needs}, which the sandbox lacks"))
                .with_cure(
                    "The user can install the plugin again with `--unsandboxed`, or remove it.",
                ))
        });
    }
    if entry.needs.iter().all(|need| need.tier == Tier::Embedded) {
        return Ok(EngineKind::Embedded);
    }
    let find = |name| find(name, [root, &cx.project], &cx.home);
    if let Some(bun) = find("bun") {
        return Ok(EngineKind::Bun(bun));
    }
    let (engine, tier) = match find("node") {
        Some(node) => (EngineKind::Node(node), Tier::Node),
        None => (EngineKind::Embedded, Tier::Embedded),
    };
    let Some(needs) = entry.missing_above(Some(tier)) else { return Ok(engine) };
    let runtimes =
        if entry.missing_above(Some(Tier::Node)).is_some() { "`bun`" } else { "`bun` or `node`" };
    Err(Failure::new(format!("it uses {needs}, which takes {runtimes}, and none is on the PATH"))
        .with_cure(format!(
            "The user can install {runtimes}, or switch the hook off with `hookgate disable {}`.",
            declaration.name
        )))
}

/// Finds a program on the PATH. Folders inside a workspace are skipped, since nothing there is pinned.
fn find(name: &str, workspaces: [&Path; 2], home: &Path) -> Option<PathBuf> {
    let is_in_workspace =
        |dir: &Path| workspaces.iter().any(|it| dir.starts_with(it) && !home.starts_with(it));
    env::split_paths(&env::var_os("PATH")?)
        .filter(|dir| dir.is_absolute() && !is_in_workspace(&resolve(dir)))
        .map(|dir| dir.join(name).with_extension(env::consts::EXE_EXTENSION))
        .find(|program| program.is_file() && posix::access(program, 1).is_ok())
}
