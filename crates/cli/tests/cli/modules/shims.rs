//! The embedded engine's `node:*`, `Bun` and web globals, held against the real ones.
//!
//! `shims.ts` tries them all, and `shims.json` is what Node and Bun both make of it.

use serde_json::Value;

use super::outside::NEEDY;
use super::with_module;
use crate::support::{Ran, Sandbox, bash};

const TRIAL: &str = include_str!("shims.ts");

#[track_caller]
fn check(sandbox: &Sandbox, ran: &Ran) {
    assert_eq!(ran.blocked(), None);
    let actual: Value = sandbox.read("results.json").parse().unwrap();
    let expected: Value = include_str!("shims.json").parse().unwrap();
    for (case, value) in actual.as_object().unwrap() {
        assert_eq!(*value, expected[case], "{case}");
    }
    assert_eq!(actual, expected);
}

#[test]
fn on_the_embedded_engine() {
    let sandbox = with_module(TRIAL);
    check(&sandbox, &sandbox.claude_with(&[("PATH", "/usr/bin:/bin")], "PreToolUse", bash("ls")));
    let scratch = std::fs::read_dir(sandbox.path("~/.hookgate/run")).unwrap();
    assert_eq!(scratch.count(), 2, "it has to have run without Bun and Node");
}

#[test]
#[ignore = "needs Bun and Node"]
fn on_bun_and_node() {
    for runtime in ["bun", "node"] {
        let sandbox = with_module(&format!("{NEEDY}{TRIAL}"));
        check(&sandbox, &sandbox.shell_under(runtime, "ls"));
    }
}
