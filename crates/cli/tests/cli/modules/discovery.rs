//! Which files are modules, what each sees, and what a module that cannot load does.

use serde_json::{Value, json};

use super::{guard, module, saying, with_module};
use crate::assert_says;
use crate::support::Sandbox;

fn announcing(name: &str) -> String {
    guard(&format!("ctx.ui.notify('{name}')"))
}

#[test]
fn the_user_s_modules_come_first_and_none_hides_another() {
    let sandbox = Sandbox::new();
    let files = [
        "~/.hookgate/hooks/b.mjs",
        "~/.hookgate/hooks/pre/a.js",
        "~/.hookgate/hooks/pre/bash.ts",
        "~/.gjc/hooks/pre/bash.ts",
        "~/.gjc/agent/hooks/pre/bash.ts",
        ".hookgate/hooks/post/z.mts",
        ".gjc/hooks/pre/bash.ts",
    ];
    files.iter().rev().for_each(|file| _ = sandbox.write(file, announcing(file)));
    assert_eq!(sandbox.trust().shell("ls").notices(), files);
}

#[test]
fn only_a_tool_s_name_in_pre_or_post_narrows_a_module() {
    let sandbox = Sandbox::new();
    for file in [
        "bash.ts",
        "pre/*.ts",
        "pre/bash.ts",
        "pre/guard.ts",
        "pre/mcp__db__query.ts",
        "pre/ssh.ts",
        "pre/write.ts",
    ] {
        sandbox.write(&format!("~/.hookgate/hooks/{file}"), announcing(file));
    }
    assert_eq!(
        sandbox.write_call("a").notices(),
        ["bash.ts", "pre/*.ts", "pre/guard.ts", "pre/write.ts"]
    );
    let mcp =
        sandbox.claude("PreToolUse", json!({ "tool_name": "mcp__db__query", "tool_input": {} }));
    assert_eq!(mcp.notices(), ["bash.ts", "pre/*.ts", "pre/guard.ts", "pre/mcp__db__query.ts"]);
}

#[test]
fn helpers_tests_and_other_files_are_never_loaded_and_links_are() {
    let sandbox = Sandbox::new();
    for file in [
        "_util.ts",
        ".hidden.ts",
        "types.d.ts",
        "a.test.ts",
        "lib/a.ts",
        "pre/deep/a.ts",
        "dir.ts/a",
        "a.md",
        "a.sh",
    ] {
        sandbox.write(&format!("~/.hookgate/hooks/{file}"), "throw new Error('loaded');");
    }
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
    assert!(!sandbox.exists("~/.hookgate/run"), "without modules there is no worker");

    sandbox.write("~/dotfiles/guard.ts", saying("import.meta.filename"));
    std::os::unix::fs::symlink(
        "../../dotfiles/guard.ts",
        sandbox.path("~/.hookgate/hooks/link.ts"),
    )
    .unwrap();
    assert_eq!(sandbox.reason(), sandbox.path("~/dotfiles/guard.ts").to_str().unwrap());
    std::fs::remove_file(sandbox.path("~/dotfiles/guard.ts")).unwrap();
    assert_says!(sandbox.reason(), "`link.ts` failed", "missing");
}

#[test]
fn a_guard_that_cannot_load_blocks_and_says_where() {
    for (source, cause) in [
        ("\n\nexport default (api: ) => {};", "hook.ts:3)"),
        (
            "\nimport x from './gone'; export default x;",
            "cannot import \"./gone\": it is not found (at ",
        ),
        ("\nthrow new Error('at the top');", "at the top (at "),
        ("export const a = 1;", "default export is not a function"),
        ("", "default export is not a function"),
        (
            "export default async () => { await 0; throw new Error('in the factory'); };",
            "in the factory",
        ),
        (
            "export default (api) => api.on('tool_call', () => {}, { onFailure: 'deny' });",
            "onFailure",
        ),
        ("\0\0", "not UTF-8"),
    ] {
        assert_says!(
            with_module(source).reason(),
            "it cannot be loaded",
            cause,
            "hookgate disable hook.ts"
        );
    }
}

#[test]
fn a_module_that_cannot_load_blocks_only_calls_of_its_own_tool() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/.hookgate/hooks/pre/write.ts", "syntax error")
        .write("~/.hookgate/hooks/post/all.ts", "syntax error");
    assert_says!(sandbox.write_call("a").blocked(), "pre/write.ts");
    assert_eq!(
        [sandbox.shell("ls").json(), sandbox.prompt("hi").json()],
        [Value::Null, Value::Null]
    );
    let result = sandbox.shell_result("out");
    assert_says!(result.notice(), "`post/all.ts` was skipped");
    assert_eq!(result.json().as_object().unwrap().len(), 1);
}

#[test]
fn a_disabled_module_is_not_even_loaded() {
    let sandbox =
        with_module("import { writeFileSync } from 'fs'; writeFileSync('loaded', ''); throw 1;");
    sandbox.run(&["disable", "hook.ts"]).success();
    std::fs::remove_file(sandbox.path("loaded")).unwrap();
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert!(!sandbox.exists("loaded"));
    sandbox.run(&["enable", "hook.ts"]).success();
    assert_says!(sandbox.reason(), "hook.ts");
}

#[test]
fn a_file_works_as_people_save_it() {
    let source = format!("#!/usr/bin/env bun\n{}", saying("'é'")).replace('\n', "\r\n");
    let utf16: Vec<_> =
        format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{source}").into_bytes(), utf16] {
        assert_eq!(Sandbox::new().write("~/.hookgate/hooks/hook.ts", bytes).reason(), "é");
    }
}

#[test]
fn what_never_fires_is_diagnosed_and_the_rest_runs() {
    let sandbox = with_module(&module(
        "for (const name of ['turn_end', 'context', 'tool_cal']) api.on(name, () => {});
        api.registerCommand('x', {});
        api.on('tool_call', () => ({ block: true, reason: 'the rest' }));",
    ));
    assert_eq!(sandbox.reason(), "the rest");
    for command in ["list", "doctor"] {
        assert_says!(
            sandbox.run(&[command]).to_string(),
            "`turn_end` is one step of the model",
            "semantic_mismatch",
            "in_process_event_outside_hook_ir",
            "did you mean `tool_call`? [unsupported_convention_event]",
            "`api.registerCommand` does nothing",
        );
    }
}
