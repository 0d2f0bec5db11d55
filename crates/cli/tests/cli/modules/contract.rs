//! What a handler gets, and what its answers do.

use serde_json::{Value, json};

use super::{guard, module, saying, with_module};
use crate::assert_says;
use crate::support::bash;

#[test]
fn handlers_run_in_order_are_awaited_and_the_first_block_wins() {
    let sandbox = with_module(&module(
        "const seen = [];
        await new Promise((done) => setTimeout(done, 20));
        api.on('tool_call', async () => { await Bun.sleep(20); seen.push(1); return { block: false }; });
        api.on('pre_tool_use', () => ({ block: 'yes', reason: `after ${seen}` }));
        api.on('tool_call', () => { seen.push(3); return { block: true, reason: 'too late' }; });",
    ));
    assert_eq!([sandbox.reason(), sandbox.reason()], ["after 1", "after 1,1"]);
}

#[test]
fn a_call_arrives_in_gajae_code_s_words() {
    let sandbox = with_module(&saying(
        "JSON.stringify([event, ctx.cwd, ctx.hasUI, ctx.sessionManager.getSessionId()])",
    ));
    let input = json!({ "file_path": "a.txt", "old_string": "x", "new_string": "y" });
    let fields = json!({ "tool_name": "Edit", "tool_input": input, "tool_use_id": "7" });
    let seen: Value = sandbox.claude("PreToolUse", fields).blocked().unwrap().parse().unwrap();
    let input =
        json!({ "path": sandbox.path("a.txt"), "edits": [{ "old_text": "x", "new_text": "y" }] });
    let event =
        json!({ "type": "tool_call", "toolName": "edit", "toolCallId": "7", "input": input });
    assert_eq!(seen, json!([event, sandbox.project, true, "s1"]));
}

#[test]
fn a_block_needs_no_reason_and_an_ask_carries_the_rewrite() {
    let sandbox = with_module(&guard(
        "if (event.input.command === 'ls') return { block: true };
        event.input.command += ' -n';
        return { ask: true, reason: 'Sure?' };",
    ));
    assert_eq!(sandbox.reason(), "Tool execution was blocked by an extension");
    let ran = sandbox.shell("make");
    assert_eq!(
        [ran.specific("permissionDecision"), ran.specific("permissionDecisionReason")],
        ["ask", "hookgate: the hook `hook.ts` asks: Sure?"]
    );
    assert_eq!(ran.specific("updatedInput"), json!({ "command": "make -n" }));
}

#[test]
fn a_change_in_place_does_not_escape_an_earlier_guard() {
    let sandbox = with_module(&module(
        "api.on('tool_call', ({ input }) => ({ block: input.command.includes('forbidden'), reason: 'caught' }));
        api.on('tool_call', (event) => { event.input = { command: event.input.command.replace('x', 'forbidden') }; });",
    ));
    assert_eq!(sandbox.shell("echo x").blocked().unwrap(), "caught");
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
}

#[test]
fn a_throw_blocks_every_time_and_names_the_typescript_line() {
    let sandbox = with_module(
        "interface Unused {\n  a: 1;\n}\n\nexport default (api: any): void => {\n  api.on('tool_call', (event: any) => {
            const rules = [1]\n.map((n: number) => n)\n.map(() => event.no.such);\n  });\n};",
    );
    for _ in 0..3 {
        assert_says!(
            sandbox.reason(),
            "`hook.ts` failed",
            "TypeError",
            "/.hookgate/hooks/hook.ts:9)"
        );
    }
}

#[test]
fn whatever_goes_wrong_in_a_guard_blocks() {
    for (body, cause) in [
        ("throw 'just text'", "just text"),
        ("throw null", "null"),
        ("await Promise.reject(new RangeError('later'))", "RangeError: later"),
        ("process.exit(0)", "process.exit(0)"),
        ("(function deep() { deep(); })()", "stack"),
        ("event.input.self = event.input", "circular"),
        ("event.input = 'text'", "`input` is not valid"),
        ("await api.exec('no-such-program', [])", "ENOENT"),
    ] {
        assert_says!(with_module(&guard(body)).reason(), "failed", cause);
    }
}

#[test]
fn on_failure_overrides_the_default_both_ways() {
    let sandbox = with_module(&module(
        "api.on('tool_call', () => { throw new Error('optional'); }, { onFailure: 'allow' });
        api.on('tool_result', () => { throw new Error('redactor'); }, { onFailure: 'block' });",
    ));
    let ran = sandbox.shell("ls");
    assert_eq!(ran.blocked(), None);
    assert_says!(ran.notice(), "skipped", "optional");
    let ran = sandbox.shell_result("private");
    assert_says!(ran.specific("updatedToolOutput").to_string(), "withheld");
    assert!(!ran.stdout.contains("private"));
}

#[test]
fn results_chain_and_a_failure_is_reported_and_skipped() {
    let sandbox = with_module(&module(
        "const text = (text) => [{ type: 'text', text }];
        api.on('tool_result', ({ content }) => ({ content: text(`${content[0].text} 1`), details: { n: 2 } }));
        api.on('tool_result', ({ content }) => { content[0].text = 'half done'; throw new Error('oops'); });
        api.on('tool_result', ({ content, details }) => { content[0].text += ` ${details.n}`; });
        api.on('tool_result', ({ content, isError }) => ({ content: text(`${content[0].text} ${isError}`), block: true }));",
    ));
    let ran = sandbox.shell_result("out");
    assert_eq!(ran.specific("updatedToolOutput")["stdout"], "out 1 2 false");
    assert_says!(ran.notice(), "skipped", "oops");
    assert_eq!(ran.blocked(), None);
}

#[test]
fn a_failed_tool_s_result_can_be_rewritten_too() {
    let sandbox = with_module(&module(
        "api.on('tool_result', (event) => ({ content: [{ type: 'text', text: `hidden ${event.isError}` }] }));",
    ));
    let payload = json!({
        "session_id": "s1", "cwd": sandbox.project, "hook_event_name": "AfterTool",
        "tool_name": "read_file", "tool_input": { "file_path": "a.txt" },
        "tool_response": { "llmContent": "private", "error": { "message": "private" } },
    });
    let ran = sandbox.feed(&mut sandbox.command(&["hook", "gemini"]), payload.to_string());
    assert!(ran.stdout.contains("hidden true") && !ran.stdout.contains("private"), "{ran}");
}

#[test]
fn a_prompt_gets_messages_and_a_system_prompt_but_no_block() {
    let sandbox = with_module(&module(
        "api.on('before_agent_start', ({ prompt, systemPrompt }) =>
            ({ message: { customType: 'a', content: `about ${prompt}` }, systemPrompt: [...systemPrompt, 'Be brief.'] }));
        api.on('before_agent_start', () => { throw new Error('oops'); });
        api.on('before_agent_start', ({ systemPrompt }) =>
            ({ block: true, message: { content: [{ type: 'text', text: `saw ${systemPrompt.length}` }], display: true } }));",
    ));
    let ran = sandbox.prompt("cats");
    assert_says!(ran.context(), "about cats", "saw 1", "Be brief.");
    assert_says!(ran.notice(), "oops", "saw 1");
    assert_eq!(ran.blocked(), None);
}

#[test]
fn under_our_own_names_a_module_can_block_a_prompt_and_withhold_a_result() {
    let sandbox = with_module(&module(
        "for (const event of ['user_prompt_submit', 'post_tool_use']) api.on(event, ({ type }) => ({ block: true, reason: type }));",
    ));
    assert_eq!(sandbox.prompt("hi").blocked().unwrap(), "user_prompt_submit");
    assert_says!(
        sandbox.shell_result("x").specific("updatedToolOutput").to_string(),
        "post_tool_use"
    );
}

#[test]
fn under_our_own_names_a_handler_that_throws_fails_closed_unless_it_is_optional() {
    for (options, is_closed) in [("{}", true), ("{ onFailure: 'allow' }", false)] {
        let sandbox = with_module(&module(&format!(
            "for (const event of ['user_prompt_submit', 'post_tool_use']) api.on(event, () => {{ throw 1; }}, {options});"
        )));
        assert_eq!(sandbox.prompt("hi").blocked().is_some(), is_closed);
        assert_eq!(sandbox.shell_result("x").stdout.contains("updatedToolOutput"), is_closed);
    }
}

#[test]
fn observers_are_awaited_and_cannot_change_the_course() {
    let sandbox = with_module(&format!(
        "import {{ appendFileSync }} from 'fs';\n{}",
        module(
            "for (const name of ['session_start', 'agent_end', 'turn_end', 'session_before_compact', 'session_shutdown']) {
                api.on(name, async (event) => {
                    await Bun.sleep(30);
                    appendFileSync('seen', `${event.type} ${event.messages?.[0].content[0].text ?? ''}\\n`);
                    return { block: true, cancel: true };
                });
            }
            api.on('stop', () => { throw new Error('oops'); });"
        )
    ));
    for event in ["SessionStart", "Stop", "PreCompact", "SessionEnd"] {
        assert_eq!(
            sandbox.claude(event, json!({ "last_assistant_message": "Done." })).json(),
            Value::Null
        );
    }
    assert_eq!(
        sandbox.read("seen"),
        "session_start \nagent_end Done.\nsession_before_compact \nsession_shutdown \n"
    );
}

#[test]
fn what_no_event_could_carry_goes_with_a_later_one() {
    let sandbox = with_module(&module(
        "api.on('agent_end', (_, ctx) => {
            api.sendMessage({ customType: 'note', content: 'for the model' });
            setTimeout(() => ctx.ui.notify('for the user'));
            return new Promise((done) => setTimeout(() => setTimeout(done)));
        });",
    ));
    let stop = sandbox.claude("Stop", json!({}));
    let prompt = sandbox.prompt("go on");
    assert_eq!(prompt.context(), "for the model");
    assert_eq!(stop.notice() + &prompt.notice(), "for the user");
    assert_eq!(sandbox.prompt("again").json(), Value::Null);
}

#[test]
fn entries_outlast_the_worker_and_belong_to_one_session() {
    let sandbox = with_module(&guard(
        "api.appendEntry('count', { n: ctx.sessionManager.getBranch().length });
        return { block: true, reason: ctx.sessionManager.getEntries().map((it) => it.customType + it.data.n).join() };",
    ));
    assert_eq!(sandbox.reason(), "count0");
    sandbox.claude("SessionEnd", json!({}));
    assert_eq!(sandbox.reason(), "count0,count1");
    let mut other = bash("ls");
    other["session_id"] = "s2".into();
    assert_eq!(sandbox.claude("PreToolUse", other).blocked().unwrap(), "count0");
}

#[test]
fn actions_throw_while_the_module_loads() {
    assert_says!(
        with_module(&module("api.sendMessage({ content: 'x' });")).reason(),
        "while the module loads"
    );
}

#[test]
fn exec_has_no_shell_and_always_comes_back() {
    let sandbox = with_module(&saying(
        "JSON.stringify([
            await api.exec('echo', ['$HOME', 'a; b']),
            await api.exec('sh', ['-c', 'cat; basename $PWD >&2; exit 3']),
            await api.exec('sh', ['-c', 'sleep 600 & echo early']),
            await api.exec('sleep', ['600'], { timeout: 50 }),
            await api.exec('sleep', ['600'], { signal: AbortSignal.timeout(50) }),
        ].map(Object.values))",
    ));
    let expected = json!([
        ["$HOME a; b\n", "", 0, false],
        ["", "project\n", 3, false],
        ["early\n", "", 0, false],
        ["", "", 143, true],
        ["", "", 143, true],
    ]);
    assert_eq!(sandbox.reason(), expected.to_string());
}

#[test]
fn commands_and_paths_see_through_wrappers() {
    let sandbox = with_module(&saying("JSON.stringify([event.commands.at(-1), event.paths])"));
    let seen = |ran: crate::support::Ran| ran.blocked().unwrap().parse::<Value>().unwrap();
    let last = json!({
        "program": "cp", "subcommand": null, "args": ["a b", "../c"], "cwd": sandbox.path("src"),
        "env": {}, "stdin": null, "place": "here",
    });
    let paths = json!({ "reads": [sandbox.path("src/a b")], "writes": [sandbox.path("c"), sandbox.path("c/a b")] });
    assert_eq!(seen(sandbox.shell("cd src && sudo sh -c \"cp 'a b' ../c\"")), json!([last, paths]));
    assert_eq!(
        seen(sandbox.write_call("x")),
        json!([null, { "reads": [], "writes": [sandbox.path("x")] }])
    );
}

#[test]
fn a_command_has_its_subcommand_environment_input_and_place() {
    let sandbox = with_module(&guard(
        "if (event.input.command === 'change') event.input.command = 'npm i';
        const { subcommand, env, stdin, place } = event.commands.at(-1);
        return { block: true, reason: JSON.stringify([subcommand, env, stdin, place, event.commands.unclear.map((it) => it.why)]) };",
    ));
    for (tool, line, seen) in [
        ("Bash", "A=1 git -C . push", json!(["push", { "A": "1" }, null, "here", []])),
        (
            "Bash",
            "docker exec -i db psql <<< 'select 1'",
            json!([null, {}, "select 1\n", "container", []]),
        ),
        ("Bash", "ssh prod kubectl delete pod a", json!(["delete", {}, null, "host", []])),
        ("Bash", "rm $(cat list)", json!([null, {}, null, "here", ["substitution", "value"]])),
        ("Bash", "change", json!(["install", {}, null, "here", []])),
        // Modules see this tool as `bash`, and still get the built-ins' reading of it.
        ("PowerShell", "git status", json!(["status", {}, null, "here", ["dialect"]])),
    ] {
        let fields = json!({ "tool_name": tool, "tool_input": { "command": line } });
        assert_eq!(
            sandbox.claude("PreToolUse", fields).blocked().unwrap(),
            seen.to_string(),
            "{line}"
        );
    }
}

#[test]
fn every_member_exists_and_nothing_reaches_the_agent_s_output() {
    let sandbox = with_module(&module(
        "console.log('loading');
        api.registerCommand('x', { handler() {} });
        api.registerMessageRenderer('x', () => {});
        api.zod.object({ a: api.typebox.Type.String() }).optional();
        api.on('tool_call', async (_, { ui, sessionManager, modelRegistry, isIdle, hasQueuedMessages }) => {
            console.log({ a: 1 }); console.error('b'); api.logger.warn('c'); process.stdout.write('d');
            ui.setStatus('k', ui.theme.fg('red', 'text')); ui.setEditorText(ui.getEditorText()); modelRegistry.find('x');
            for (const member of Object.values(sessionManager)) await member('id');
            const answers = await Promise.all([ui.confirm('a', 'b'), ui.select('a', ['b']), ui.input('a'), ui.editor('a'), ui.custom()]);
            ui.notify(JSON.stringify([...answers, isIdle(), hasQueuedMessages()]));
        });",
    ));
    let ran = sandbox.shell("ls");
    assert_eq!(ran.json(), json!({ "systemMessage": "[false,null,null,null,null,false,false]" }));
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_handler_can_be_registered_later() {
    let sandbox = with_module(&module(
        "api.on('session_start', () => api.on('tool_call', () => ({ block: true, reason: 'late' })));",
    ));
    assert_eq!(sandbox.shell("ls").blocked(), None);
    sandbox.claude("SessionStart", json!({}));
    assert_eq!(sandbox.reason(), "late");
}

#[test]
fn large_and_odd_text_goes_both_ways() {
    let sandbox = with_module(&module(
        "api.on('tool_result', ({ content }) => { content[0].text += '😀'.slice(0, 1); });",
    ));
    let text = "é\u{2028}\0 😀\n".repeat(100_000);
    assert!(
        sandbox.shell_result(&text).specific("updatedToolOutput")["stdout"] == text + "\u{fffd}"
    );
}

#[test]
fn no_handler_runs_before_its_turn() {
    let noting = |name| {
        guard(&format!(
            "require('fs').appendFileSync('order', '{name}' + (event.input.path?.at(-1) ?? '') + ' ');"
        ))
    };
    let sandbox = with_module(&noting("a"));
    sandbox
        .write("~/.hookgate/hooks/pre/read.ts", noting("other-tool"))
        .write("~/.hookgate/hooks/pre/z.ts", noting("b"));
    sandbox.write(".hookgate/hooks/hook.ts", noting("c"));
    sandbox.ai4j(json!({ "preToolUse": [{ "match": "bash", "command": "printf 'command ' >> order; exit 2" }] })).trust();
    sandbox.shell("ls");
    assert_eq!(sandbox.read("order"), "a b command ");

    let patch = "*** Begin Patch\n*** Add File: 1\n+x\n*** Add File: 2\n+y\n*** End Patch";
    let payload = json!({
        "session_id": "s1", "cwd": sandbox.project, "hook_event_name": "PreToolUse",
        "tool_name": "apply_patch", "tool_input": { "command": patch },
    });
    sandbox.write("order", "").feed(&mut sandbox.command(&["hook", "codex"]), payload.to_string());
    assert_eq!(sandbox.read("order"), "a1 a2 b1 b2 c1 c2 ");
}

#[test]
fn try_shows_what_a_module_logged() {
    let sandbox = with_module(&guard(
        "console.log('%s!', 'seen', { a: [1] }); await api.exec('true', []); ctx.ui.setStatus('a', 'b');",
    ));
    assert_says!(
        sandbox.run(&["try", "ls"]).stdout,
        "seen! { a: [ 1 ] }",
        "ctx.ui.setStatus does nothing"
    );
}
