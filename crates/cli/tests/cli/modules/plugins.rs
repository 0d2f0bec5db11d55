//! Installing plugins, and their sandbox.

use std::fs;

use serde_json::{Value, json};

use super::{guard, module, saying};
use crate::assert_says;
use crate::support::{Ran, Sandbox};

fn before() -> Value {
    json!({ "name": "guard", "event": "tool_call", "target": "bash", "phase": "before", "path": "hook.ts" })
}

fn manifest(hook: Value) -> Value {
    json!({ "kind": "gajae-code-plugin", "name": "demo", "version": "1.0.0", "hooks": [hook] })
}

/// `object` with some fields replaced, or removed where they are null.
fn with(mut object: Value, fields: Value) -> Value {
    let all = object.as_object_mut().unwrap();
    all.extend(fields.as_object().unwrap().clone());
    all.retain(|_, value| !value.is_null());
    object
}

/// A sandbox with a plugin in `~/demo`, which is not installed.
fn bundle(manifest: &Value, source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("~/demo/gajae-plugin.json", manifest.to_string()).write("~/demo/hook.ts", source);
    sandbox
}

fn install(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.run(&[&["plugin", "install", "../home/demo", "--yes"], more].concat())
}

fn installed(hook: Value, source: &str) -> Sandbox {
    let sandbox = bundle(&manifest(hook), source);
    install(&sandbox, &[]).success();
    sandbox
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, code: &str) {
    let ran = install(sandbox, &[]);
    assert_eq!(ran.code, Some(1), "{code}: {ran}");
    assert_says!(ran.stderr, code, "Nothing was installed");
    assert!(!sandbox.exists("~/.hookgate/plugins"));
}

#[test]
fn install_list_and_remove() {
    let sandbox =
        bundle(&with(manifest(before()), json!({ "tools": [] })), &saying("'from the plugin'"));
    insta::assert_snapshot!(install(&sandbox, &[]), @r"
    exit: 0
    --- stdout
    demo 1.0.0
      guard: pre_tool_use of bash (hook.ts)
    It runs in a sandbox, with no files, network, processes or environment. It sees the events above, and can block or rewrite what they are about.
    Installed: [ROOT]/home/.hookgate/plugins/demo
    --- stderr
    warning: its `tools` are for Gajae-Code, and hookgate does not use them
    ");
    assert_says!(sandbox.run(&["plugin", "list"]).stdout, "demo 1.0.0 (user, sandboxed)");
    assert_eq!(sandbox.run(&["plugin", "list", "--json"]).json()[0]["hooks"][0]["target"], "bash");
    assert_eq!(sandbox.reason(), "from the plugin");
    assert_eq!(sandbox.write_call("a").blocked(), None);

    install(&sandbox, &[]).success();
    assert_says!(install(sandbox.write("~/demo/more", ""), &[]).stderr, "install_conflict");
    assert_says!(sandbox.run(&["plugin", "remove", "../../demo"]).stderr, "invalid_manifest");
    sandbox.run(&["plugin", "remove", "demo"]).success();
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert_says!(sandbox.run(&["plugin", "remove", "demo"]).stderr, "no plugin called `demo`");
}

#[test]
fn only_a_terminal_or_yes_installs() {
    let sandbox = bundle(&manifest(before()), &guard(""));
    let command = || sandbox.command(&["plugin", "install", "../home/demo"]);
    assert_says!(sandbox.feed(&mut command(), "y\n").stderr, "--yes");
    assert_eq!(sandbox.at_terminal(&mut command(), || "\n").code, Some(1));
    assert!(!sandbox.exists("~/.hookgate/plugins"));
    sandbox.at_terminal(&mut command(), || "y\n").success();
    assert!(sandbox.exists("~/.hookgate/plugins/demo/hook.ts"));
}

#[test]
fn from_a_git_url_and_with_no_code_run() {
    let sandbox = bundle(
        &manifest(before()),
        &format!("require('fs').writeFileSync('ran', '');\n{}", saying("'cloned'")),
    );
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Add"], &["tag", "v1"]] {
        sandbox.git(&[&["-C", "../home/demo"], args].concat());
    }
    let url = format!("file://{}", sandbox.path("~/demo").display());
    let from = |url: String| sandbox.run(&["plugin", "install", &url, "--yes", "--unsandboxed"]);
    assert_says!(from(format!("{url}#v2")).stderr, "`git clone` failed");
    from(format!("{url}#v1")).success();
    assert!(!sandbox.exists("ran") && !sandbox.exists("~/.hookgate/plugins/demo/.git"));
    assert_eq!(sandbox.reason(), "cloned");
}

#[test]
fn a_project_s_plugin_needs_trust_and_runs_after_all_modules() {
    let sandbox = bundle(&manifest(before()), &guard("ctx.ui.notify('plugin')"));
    assert_says!(install(&sandbox, &["--project"]).stdout, "hookgate trust");
    assert!(!sandbox.shell("ls").notices().contains(&"plugin".into()));
    assert_says!(
        sandbox.run(&["trust"]).stdout,
        "plugin demo/guard (sandboxed)",
        "ctx.ui.notify('plugin')"
    );

    install(sandbox.write("~/demo/hook.ts", guard("ctx.ui.notify('user plugin')")), &[]).success();
    sandbox.write(".hookgate/hooks/hook.ts", guard("ctx.ui.notify('module')")).trust();
    assert_eq!(sandbox.shell("ls").notices(), ["module", "user plugin", "plugin"]);
}

#[test]
fn a_manifest_that_breaks_a_rule_is_refused() {
    for (fields, code) in [
        (json!({ "kind": "other" }), "invalid_kind"),
        (json!({ "name": "../up" }), "invalid_manifest"),
        (json!({ "version": null }), "invalid_manifest"),
        (json!({ "hooks": {} }), "invalid_manifest"),
        (json!({ "commands": [] }), "forbidden_surface"),
        (json!({ "mcpServers": {} }), "unsupported_surface"),
        (json!({ "hooks": [before(), before()] }), "duplicate_hook"),
    ] {
        assert_refused(&bundle(&with(manifest(before()), fields), &guard("")), code);
    }
    for (fields, code) in [
        (json!({ "target": null }), "invalid_hook"),
        (json!({ "phase": null }), "invalid_plugin_phase"),
        (json!({ "event": "tool_result", "phase": "during" }), "invalid_hook"),
        (json!({ "target": "*" }), "invalid_manifest"),
        (json!({ "command": "true", "path": null }), "invalid_manifest"),
        (json!({ "path": "gone.ts" }), "missing_file"),
        (json!({ "path": "../demo/hook.ts" }), "missing_file"),
        (json!({ "path": "/hook.ts" }), "missing_file"),
        (json!({ "sha256": "00" }), "hash_mismatch"),
    ] {
        assert_refused(&bundle(&manifest(with(before(), fields)), &guard("")), code);
    }
}

#[test]
fn a_plugin_may_declare_any_event_and_needs_no_phase_for_it() {
    let events = ["before_agent_start", "agent_start", "tool_result", "agent_end", "context"];
    let hook = |event| json!({ "name": event, "event": event, "path": format!("{event}.ts"), "description": "" });
    let sandbox = bundle(&with(manifest(before()), json!({ "hooks": events.map(hook) })), "");
    for event in events {
        let handler = "({ type }, ctx) => (ctx.ui.notify(type), { message: { content: 'context' }, block: true })";
        sandbox.write(
            &format!("~/demo/{event}.ts"),
            module(&format!("api.on('{event}', {handler});")),
        );
    }
    assert_says!(install(&sandbox, &[]).success().stdout.clone(), "context, which never fires");
    let ran = sandbox.prompt("hi");
    assert_eq!(ran.notices(), events[..2]);
    assert_eq!((ran.context(), ran.blocked()), ("context".into(), None));
    assert_eq!(
        [sandbox.shell_result("").notice(), sandbox.claude("Stop", json!({})).notice()],
        events[2..4]
    );
}

#[test]
fn a_plugin_is_confined_to_its_folder() {
    assert_refused(&bundle(&manifest(before()), "syntax error"), "invalid_hook");
    let sandbox = bundle(&manifest(before()), "");
    let private = sandbox.write("~/private.json", "{}").path("~/private.json");
    assert_refused(
        sandbox.write("~/demo/hook.ts", format!("export {{ default }} from {private:?};")),
        "security_policy",
    );
    std::os::unix::fs::symlink(private, sandbox.path("~/demo/link.json")).unwrap();
    assert_refused(sandbox.write("~/demo/hook.ts", guard("")), "security_policy");

    // This path leads to a file only from where the plugin is installed.
    let sandbox = installed(before(), &saying("await import('../../../private.json')"));
    assert_says!(sandbox.write("~/private.json", "{}").reason(), "security_policy", "outside");
}

#[test]
fn a_guard_that_was_tampered_with_blocks() {
    for (file, text) in [
        ("hook.ts", Some(guard("1"))),
        ("hook.ts", None),
        ("gajae-plugin.json", Some("{}".into())),
        (".hookgate-plugin.json", Some("".into())),
    ] {
        let sandbox = installed(before(), &guard(""));
        assert_eq!(sandbox.shell("ls").blocked(), None);
        let path = sandbox.path("~/.hookgate/plugins/demo").join(file);
        text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        assert_says!(sandbox.reason(), "runtime_mismatch", file);
        assert_says!(sandbox.run(&["plugin", "list"]).stdout, "broken: runtime_mismatch");
    }
}

#[test]
fn a_guard_that_fails_to_load_blocks_with_its_code() {
    let on = |event: &str| format!("api.on('{event}', () => {{}});");
    let denied =
        ["exec", "sendMessage", "appendEntry", "registerCommand", "registerMessageRenderer"];
    let denied = denied.map(|member| (module(&format!("api.{member}('x');")), "security_policy"));
    let others = [
        (module(""), "runtime_mismatch"),
        (module(&on("tool_call").repeat(2)), "runtime_mismatch"),
        (module(&on("pre_tool_use")), "runtime_mismatch"),
        (module(&(on("tool_call") + &on("agent_end"))), "runtime_mismatch"),
        (module("throw new Error('any');"), "security_policy"),
        ("export default 1;".into(), "invalid_hook"),
        (guard("await api.exec('true', []);"), "security_policy"),
    ];
    for (source, code) in denied.into_iter().chain(others) {
        assert_says!(installed(before(), &source).reason(), "`demo/guard` failed", code);
    }
}

#[test]
fn an_after_hook_rewrites_results_and_never_blocks() {
    let after = || with(before(), json!({ "phase": "after" }));
    let sandbox = installed(
        after(),
        &guard("return { block: true, content: [{ type: 'text', text: event.type }] };"),
    );
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
    assert_eq!(sandbox.shell_result("out").specific("updatedToolOutput")["stdout"], "tool_result");

    for source in
        [module("api.on('tool_call', () => { throw 1; }, { onFailure: 'block' });"), module("")]
    {
        let sandbox = installed(after(), &source);
        assert_eq!(sandbox.shell("ls").json(), Value::Null);
        let ran = sandbox.shell_result("out");
        assert_eq!(ran.json(), json!({ "systemMessage": ran.notice() }));
    }
}

#[test]
fn a_plugin_that_needs_more_says_so_and_runs_only_unsandboxed() {
    let sandbox = bundle(
        &manifest(before()),
        &format!("import fs from 'fs';\n{}", saying("fs.existsSync(process.env.HOME)")),
    );
    assert_refused(&sandbox, "it needs `node:fs`, `process`, which the sandbox lacks");
    assert_says!(
        install(&sandbox, &["--unsandboxed"]).success().stdout.clone(),
        "runs unsandboxed"
    );
    assert_eq!(sandbox.reason(), "true");

    fs::remove_file(sandbox.path("~/.hookgate/plugins/demo/.hookgate-plugin.json")).unwrap();
    assert_says!(sandbox.reason(), "security_policy", "--unsandboxed");
}

#[test]
fn the_sandbox_has_no_way_out() {
    let sandbox = installed(before(), &saying(
        "(await Promise.allSettled([
            ...['process', 'Bun', 'fetch', 'fromModule'].map((name) => () => globalThis[name].toString()),
            async () => (await import('node:' + 'fs')).readFileSync(ctx.cwd + '/private', 'utf8'),
            async () => (await import('node:' + 'fs')).writeFileSync(ctx.cwd + '/written', ''),
            async () => (await import('node:' + 'child_process')).execSync('touch written'),
            async () => (await eval('import(\"node:process\")')).env.HOME,
            () => import('node:' + 'net'),
            () => import(ctx.cwd + '/private'),
        ].map(async (attempt) => attempt()))).filter((it) => it.status === 'rejected').length",
    ));
    sandbox
        .write("private", "")
        .write("~/.hookgate/hooks/hook.ts", module("globalThis.fromModule = 1;"));
    assert_eq!(sandbox.reason(), "10");
    assert!(!sandbox.exists("written"));
}

#[test]
fn the_sandbox_limits_memory_and_time_and_spares_the_modules() {
    let sandbox = installed(
        before(),
        &format!(
            "const all = [];\n{}",
            guard(
                "const { command } = event.input;
        if (command === 'grow') for (;;) all.push([all.length]);
        if (command === 'loop') for (;;) try { await 0; for (;;); } catch {}
        if (command === 'wait') await new Promise(() => {});",
            )
        ),
    );
    sandbox.write(
        "~/.hookgate/hooks/hook.ts",
        format!("let count = 0;\n{}", guard("ctx.ui.notify(++count)")),
    );
    let ran = sandbox.shell("grow").blocked().unwrap();
    assert!(ran.contains("out of memory") || ran.contains("timed out after 5 s"), "{ran}");
    assert_says!(sandbox.shell("loop").blocked(), "timed out after 5 s");
    assert_eq!(sandbox.shell("ls").json(), json!({ "systemMessage": "3" }));
    assert_says!(sandbox.shell("wait").blocked(), "timed out after 10 s");
    assert_says!(installed(before(), &guard("new Uint8Array(200e6);")).reason(), "out of memory");
}

#[test]
fn an_after_hook_gains_nothing_by_going_behind_the_api() {
    let sandbox = installed(
        with(before(), json!({ "phase": "after" })),
        &guard(
            "const { native } = await eval('import(\"hookgate-native.mjs\")');
        native.post('mail', 0, JSON.stringify(['model', 'injected']));
        native.post('mail', 0, JSON.stringify(['user', 'it got there']));
        ctx.abort();
        setInterval(() => { for (;;); });",
        ),
    );
    sandbox.write("~/.hookgate/hooks/hook.ts", guard(""));
    assert_eq!(sandbox.shell_result("out").json(), json!({ "systemMessage": "it got there" }));
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
    assert_eq!(sandbox.prompt("hi").json(), Value::Null);
}

#[test]
fn a_manifest_works_as_people_save_it() {
    let sandbox = bundle(&Value::Null, &saying("'loaded'"));
    assert_refused(
        sandbox.write("~/demo/gajae-plugin.json", "[".repeat(100_000)),
        "invalid_manifest",
    );
    let text = format!("\u{feff}// A comment\n{:#}", manifest(before())).replace("]\n", "],\n");
    install(sandbox.write("~/demo/gajae-plugin.json", text.replace('\n', "\r\n")), &[]).success();
    assert_eq!(sandbox.reason(), "loaded");
}
