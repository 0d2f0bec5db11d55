//! The TypeScript of `runtime/`: the API, and the parts of Node and Bun that QuickJS lacks. It is
//! compiled into every bundle, by the same steps as a module.

const PREFIX: &str = "hookgate-";

macro_rules! files {
    ($($path:literal)*) => {
        [$(($path, include_str!(concat!("../../runtime/", $path)))),*]
    };
}

/// Each file with its path.
pub(super) fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    files![
        "embedded.ts" "outside.ts" "native.ts" "bun.ts"
        "api/call.ts" "api/context.ts" "api/engine.ts" "api/env.ts" "api/event.ts" "api/exec.ts"
        "api/host.ts" "api/loader.ts" "api/located.ts" "api/main.ts" "api/module.ts" "api/pi.ts"
        "api/session.ts" "api/ui.ts"
        "node/buffer.ts" "node/child_process.ts" "node/events.ts" "node/fs.ts" "node/fs-promises.ts"
        "node/module.ts" "node/os.ts" "node/path.ts" "node/process.ts" "node/timers.ts"
        "node/timers-promises.ts" "node/url.ts" "node/util.ts"
        "child/pipes.ts" "child/spawn.ts"
        "web/abort.ts" "web/clone.ts" "web/encoding.ts" "web/readable.ts" "web/response.ts"
        "web/url.ts"
    ]
    .into_iter()
}

/// The unit of the file at `path`. A built-in module's name, such as `node:fs`, gives that of its shim.
pub(crate) fn runtime_unit(path: &str) -> String {
    format!("{PREFIX}{}.mjs", path.trim_end_matches(".ts").replace(['/', '\\', ':'], "-"))
}

pub(super) fn owns(unit: &str) -> bool {
    unit.starts_with(PREFIX)
}
