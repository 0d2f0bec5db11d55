//! Modules as they are written for Gajae-Code and pi.

use hookgate_platform::daemon::{self, Process};
use serde_json::{Value, json};

use super::outside::NEEDY;
use super::{guard, has_ended, module, saying, with_module};
use crate::assert_says;
use crate::support::{Ran, Sandbox};

#[track_caller]
fn asked(ran: &Ran) -> String {
    assert_eq!(ran.specific("permissionDecision"), "ask", "{ran}");
    ran.specific("permissionDecisionReason")
        .as_str()
        .unwrap()
        .split_once("asks: ")
        .unwrap()
        .1
        .into()
}

#[test]
fn a_value_from_the_host_s_packages_fails_only_where_a_handler_uses_it() {
    let sandbox = with_module(&format!(
        "import {{ Editor, isToolCallEventType }} from '@gajae-code/coding-agent';
        import * as tui from '@mariozechner/pi-tui';
        import {{ Type }} from 'typebox';
        class Fancy extends Editor {{}}
        const parameters = Type.Object({{ text: Type.Optional(Type.String()) }});\n{}",
        module(
            "api.registerCommand('fancy', { handler: () => new Fancy(require('@gajae-code/tui').Text) });
            api.registerTool({ parameters });
            api.registerFlag('strict', { default: true });
            api.on('tool_call', (event, ctx) => {
                ctx.ui.setWidget('a', [ctx.getSystemPrompt()]);
                if (event.input.command === 'use') tui.visibleWidth('a');
                return { block: event.input.command === 'no' && isToolCallEventType('bash', event) && api.getFlag('strict') };
            });"
        )
    ));
    // One that is installed for its types is not loaded either.
    sandbox.write("~/node_modules/@gajae-code/coding-agent/index.js", "throw new Error('loaded');");
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
    assert_says!(sandbox.shell("no").blocked(), "blocked by an extension");
    assert_says!(
        sandbox.shell("use").blocked(),
        "`visibleWidth` of @mariozechner/pi-tui",
        "hook.ts:"
    );
}

#[test]
fn a_module_that_guards_nothing_blocks_nothing_when_it_cannot_load() {
    // TypeScript drops the import where it is not used.
    let import = "import absent from 'absent';\n";
    let delegating = module("api.on('agent_end', () => {}); absent(api);");
    assert_says!(with_module(&format!("{import}{delegating}")).reason(), "cannot import");
    for (body, cause) in [
        ("api.registerCommand('a', {}); api.noSuchMember();", "TypeError"),
        ("api.on('agent_end', () => Bun.serve());", "takes `bun`"),
        ("api.registerCommand('a', { handler: () => absent() });", "cannot import \"absent\""),
    ] {
        let sandbox = with_module(&format!("{import}{}", module(body)));
        let ran = sandbox.shell("ls");
        assert_says!(ran.notice(), "`hook.ts` was skipped", cause);
        assert_eq!((ran.blocked(), sandbox.shell("ls").json()), (None, Value::Null));
        assert_says!(sandbox.run(&["list"]).to_string(), cause, "invalid_hook");
    }
}

#[test]
fn a_block_after_a_dialog_is_an_ask_with_its_text() {
    let sandbox = with_module(&guard(
        "const { command } = event.input;
        if (!ctx.hasUI) return { block: true, reason: 'no UI' };
        if (command === 'never') return { block: true, reason: 'a plain block' };
        ctx.ui.notify('before');
        const refused = {
            confirm: async () => !(await ctx.ui.confirm('Deploy?', 'It is Friday.')),
            select: async () => (await ctx.ui.select('Allow?', ['Yes', 'Always'])) !== 'Yes',
            choice: async () => (await ctx.ui.select('Go on?', ['Yes', 'No, and never ask', 'No'])) === 'No',
            skip: async () => (await ctx.ui.select('Run?', ['Run it', 'Skip'])) === 'Skip',
            insist: async () => { while (!(await ctx.ui.select('Which?', ['a', 'b']))); },
            offer: async () => await ctx.ui.confirm('Format first?'),
        };
        if (!(await refused[command]())) return;
        ctx.ui.notify('The user said no.');
        return { block: true, reason: 'Blocked by user' };",
    ));
    let ran = sandbox.shell("confirm");
    assert_eq!([asked(&ran), ran.notice()], ["Deploy?\nIt is Friday.", "before"]);
    assert_eq!(
        [asked(&sandbox.shell("select")), asked(&sandbox.shell("choice"))],
        ["Allow?", "Go on?"]
    );
    assert_eq!(asked(&sandbox.shell("skip")), "Run?");
    assert_says!(sandbox.shell("insist").blocked(), "nobody can answer");
    assert_eq!(sandbox.shell("offer").json(), json!({ "systemMessage": "before" }));
    assert_says!(sandbox.shell("never").blocked(), "a plain block");

    let payload = json!({
        "session_id": "s1", "cwd": sandbox.project, "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": { "command": "confirm" },
    });
    let ran = sandbox.feed(&mut sandbox.command(&["hook", "codex"]), payload.to_string());
    assert_says!(ran.to_string(), "no UI");
}

#[test]
fn agent_start_follows_each_prompt_that_passes() {
    let sandbox = with_module(&module(
        "api.on('agent_start', ({ type }, ctx) => ctx.ui.notify(type));
        api.on('user_prompt_submit', ({ prompt }, ctx) => (ctx.ui.notify(prompt), { block: prompt === 'no' }));",
    ));
    assert_eq!(sandbox.prompt("yes").notices(), ["yes", "agent_start"]);
    assert_eq!(sandbox.prompt("no").notices(), ["no"]);
}

#[test]
fn the_events_of_other_agents_can_be_observed() {
    let sandbox = with_module(&module(
        "for (const name of ['notification', 'subagent_stop', 'session_compact', 'permission_request'])
            api.on(name, (event) => (require('fs').writeFileSync('seen', JSON.stringify(event)), { block: true }));",
    ));
    for (event, fields, seen) in [
        (
            "Notification",
            json!({ "notification_type": "idle_prompt", "message": "Hi" }),
            json!({ "type": "notification", "reason": "idle_prompt", "message": "Hi" }),
        ),
        (
            "SubagentStop",
            json!({ "agent_type": "Explore", "agent_id": "7" }),
            json!({ "type": "subagent_stop", "agentType": "Explore", "agentId": "7", "messages": [] }),
        ),
        (
            "PostCompact",
            json!({ "trigger": "manual", "compact_summary": "So far" }),
            json!({ "type": "session_compact", "reason": "manual", "compactionEntry": { "summary": "So far" }, "fromExtension": false }),
        ),
        (
            "PermissionRequest",
            json!({ "tool_name": "Bash", "tool_input": { "command": "ls" } }),
            json!({ "type": "permission_request", "toolName": "bash", "toolCallId": "", "input": { "command": "ls" } }),
        ),
    ] {
        assert_eq!(sandbox.claude(event, fields).json(), Value::Null);
        assert_eq!(sandbox.read("seen").parse::<Value>().unwrap(), seen);
    }
}

#[test]
fn a_folder_s_index_is_a_module_unless_it_is_a_helper() {
    let sandbox = Sandbox::new();
    let announcing = |name: &str| guard(&format!("ctx.ui.notify('{name}')"));
    for (file, source) in [
        ("gate/index.ts", format!("import '../lib';\n{}", announcing("gate"))),
        ("lib/index.ts", announcing("imported")),
        ("types/index.ts", "throw new Error('loaded'); export const a = 1;".into()),
        ("_old/index.ts", announcing("old")),
        ("pre/bash/index.js", announcing("bash")),
        ("pre/write/index.js", announcing("write")),
    ] {
        sandbox.write(&format!(".hookgate/hooks/{file}"), source);
    }
    assert_eq!(sandbox.trust().shell("ls").notices(), ["gate", "bash"]);
}

#[test]
fn files_that_look_like_hooks_are_named() {
    let sandbox = Sandbox::new();
    let overlooked = [
        ".hookgate/hooks.jsonc",
        ".hookgate/hooks/g.cjs",
        ".hookgate/hooks/hooks.json",
        ".hookgate/hooks/guards/bash.ts",
        ".gjc/hooks/pre/bash.sh",
        "~/.hookgate/hooks.yaml",
        "~/.hookgate/guard.ts",
    ];
    overlooked.iter().for_each(|file| _ = sandbox.write(file, ""));
    // Where letter case does not count, these two are loaded.
    sandbox.write("~/.hookgate/Hooks.json", "{}").write(".hookgate/hooks/Pre/a.ts", guard(""));
    let cased = ["Hooks.json", "Pre/a.ts"].into_iter().filter(|_| !sandbox.exists(".HOOKGATE"));
    let command = json!({ "type": "command", "command": "node .hookgate/hooks/script.cjs" });
    sandbox
        .write(
            ".hookgate/hooks.json",
            json!({ "hooks": { "Stop": [{ "hooks": [command] }] } }).to_string(),
        )
        .write(".hookgate/hooks/script.cjs", "")
        .write(".hookgate/hooks/lib/used.cjs", "")
        .write(".hookgate/hooks/a.ts", format!("import './lib/used.cjs';\n{}", guard("")));
    for command in ["list", "doctor"] {
        let said = sandbox.run(&[command]).to_string();
        let files =
            overlooked.iter().map(|file| file.trim_start_matches("~/")).chain(cased.clone());
        assert_eq!(said.matches("is not loaded:").count(), files.clone().count(), "{said}");
        files.for_each(|file| assert_says!(said.clone(), file));
    }
}

fn unreferenced_children(runtime: &str, needs: &str) {
    for spawn in [
        "require('child_process').spawn('sleep', ['60'], { stdio: 'ignore' })",
        "Bun.spawn(['sleep', '60'])",
    ] {
        let says = format!("[process.pid, (child = {spawn}).pid, child.unref()]");
        let sandbox = with_module(&format!("{needs}let child;\n{}", saying(&says)));
        let said = sandbox.shell_under(runtime, "ls").blocked().unwrap();
        let pids: Vec<_> = said.split(',').collect();
        sandbox.claude("SessionEnd", json!({})).success();
        assert!(has_ended(pids[0]), "{said}");
        assert!(Process::find(pids[1].parse().unwrap()).is_some(), "{runtime}: {spawn}");
        daemon::signal(pids[1].parse().unwrap(), 9).unwrap();
    }
}

#[test]
fn a_child_that_was_unreferenced_outlives_the_session() {
    unreferenced_children("quickjs", "");
}

#[test]
#[ignore = "needs Bun and Node"]
fn it_does_on_bun_and_node_too() {
    ["bun", "node"].into_iter().for_each(|runtime| unreferenced_children(runtime, NEEDY));
}
