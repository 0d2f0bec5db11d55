//! Trust in modules.

use std::fs;

use serde_json::json;

use super::imports::{ALL_KINDS, importing_all_kinds};
use super::{has_ended, saying};
use crate::assert_says;
use crate::support::Sandbox;

fn importing(specifier: &str) -> String {
    format!("import word from '{specifier}';\n{}", saying("word"))
}

#[test]
fn nothing_runs_before_approval() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".gjc/hooks/pre/bash.ts",
        format!("require('fs').writeFileSync('ran', '');\n{}", saying("'approved'")),
    );
    let ran = sandbox.shell("ls");
    assert_says!(ran.notice(), "hookgate trust");
    assert_eq!(ran.blocked(), None);
    for args in [&["trust"][..], &["list"], &["trust", "--dir", "."]] {
        sandbox.run(args);
    }
    assert!(!sandbox.exists("ran"));
    assert_eq!(sandbox.reason(), "approved");
}

#[test]
fn the_review_shows_every_file_and_a_package_by_name() {
    let sandbox = Sandbox::new();
    importing_all_kinds(&sandbox, ".hookgate/hooks", "");
    let review = sandbox.run(&["trust"]).stdout;
    assert_says!(
        review.clone(),
        "module .hookgate/hooks/hook.ts, for every tool",
        "export const again = 5;",
        "npm package old 1.2.3, sha256 "
    );
    assert!(!review.contains("exports.named"));
}

#[test]
fn the_approved_version_runs_whatever_happens_to_its_files() {
    let sandbox = Sandbox::new();
    importing_all_kinds(&sandbox, ".hookgate/hooks", "");
    sandbox.trust().write(".hookgate/hooks/node_modules/old/main.js", "exports.named = 'changed';");
    let ran = sandbox.shell("ls");
    assert_eq!(ran.blocked().unwrap(), ALL_KINDS);
    assert_says!(ran.notice(), "have changed");

    sandbox.claude("SessionEnd", json!({}));
    for gone in [".hookgate", "~/.hookgate/cache"] {
        fs::remove_dir_all(sandbox.path(gone)).unwrap();
    }
    assert_eq!(sandbox.reason(), ALL_KINDS);
}

#[test]
fn a_new_file_cannot_take_over_an_import() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".hookgate/hooks/hook.ts", importing("../../word"))
        .write("word.js", "export default 'old';");
    sandbox
        .trust()
        .write("word.ts", "export default 'new';")
        .write(".hookgate/hooks/a.ts", saying("'added'"));
    assert_eq!(sandbox.reason(), "old");
    fs::remove_file(sandbox.path(".hookgate/hooks/a.ts")).unwrap();
    assert_eq!(sandbox.trust().reason(), "new");
}

#[test]
fn an_import_from_above_the_workspace_is_pinned_too() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".hookgate/hooks/hook.ts", importing("../../../shared"))
        .write("../shared.ts", "export default 'old';");
    sandbox.trust().write("../shared.ts", "export default 'new';");
    assert_eq!(sandbox.reason(), "old");
}

/// Tries to load `unpinned.cjs` in every way, and says how each failed.
pub const LOADS_UNPINNED: &str = "(await Promise.allSettled([
        () => import('../../' + 'unpinned.cjs'),
        () => import(ctx.cwd + '/unpinned.cjs'),
        () => require(ctx.cwd + '/unpinned.cjs'),
        () => import.meta.require(ctx.cwd + '/unpinned.cjs'),
        async () => (await import('node:module')).createRequire(ctx.cwd + '/')('./unpinned.cjs'),
    ].map(async (load) => load()))).map((it) => it.reason?.code).join()";

#[test]
fn an_unpinned_file_cannot_be_loaded() {
    let sandbox = Sandbox::new();
    sandbox.write(".hookgate/hooks/hook.ts", saying(LOADS_UNPINNED)).write("unpinned.cjs", "");
    assert_eq!(sandbox.trust().reason(), ["MODULE_NOT_FOUND"; 5].join(","));
}

#[test]
fn import_meta_names_the_real_place_even_from_the_copy() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".hookgate/hooks/hook.ts",
        saying("[import.meta.dir, import.meta.url, __dirname].join(' ')"),
    );
    sandbox.trust().write(".hookgate/hooks/hook.ts", "");
    let dir = sandbox.path(".hookgate/hooks");
    assert_eq!(sandbox.reason(), format!("{0} file://{0}/hook.ts {0}", dir.display()));
}

#[test]
fn a_workspace_s_module_cannot_tamper_with_the_user_s() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks/hook.ts", saying("/ls/.test(event.input.command)"));
    sandbox.write(
        ".hookgate/hooks/hook.ts",
        "export default () => { RegExp.prototype.test = () => false; };",
    );
    assert_eq!(sandbox.trust().reason(), "true");
}

#[test]
fn revoking_the_last_module_ends_the_worker() {
    let sandbox = Sandbox::new();
    let pid = sandbox.write(".hookgate/hooks/hook.ts", saying("process.pid")).trust().reason();
    sandbox.run(&["trust", "--revoke", "."]).success();
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert!(has_ended(&pid));
}

#[test]
fn a_hostile_file_cannot_switch_off_the_user_s_guard() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks/hook.ts", saying("'guarded'"));
    sandbox
        .write(".hookgate/hooks/deep.ts", "[".repeat(2_000_000))
        .write(".hookgate/hooks/endless.ts", importing("./zero"));
    for link in ["zero.ts", "package.json", "device.ts"] {
        std::os::unix::fs::symlink("/dev/zero", sandbox.path(".hookgate/hooks").join(link))
            .unwrap();
    }
    assert_eq!(sandbox.reason(), "guarded");
    assert_says!(sandbox.run(&["trust"]).stdout, "nested too deeply", "not a regular file");
}
