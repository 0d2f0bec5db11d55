//! Modules that need Bun or Node.

use super::imports::{ALL_KINDS, importing_all_kinds};
use super::trust::LOADS_UNPINNED;
use super::{guard, has_ended, module, saying, with_module};
use crate::assert_says;
use crate::support::{Sandbox, bash};

/// What makes a module need one of them.
pub const NEEDY: &str = "import 'node:net';\n";
const RUNTIMES: [&str; 2] = ["bun", "node"];

#[test]
fn with_neither_installed_it_has_failed_and_names_what_it_needs() {
    for (source, need) in [
        (saying("await fetch('')"), "`fetch`, which takes `bun` or `node`"),
        (format!("{NEEDY}{}", saying("1")), "`node:net`"),
        (
            format!("import fs from 'fs';\n{}", saying("fs.createReadStream")),
            "`node:fs.createReadStream`",
        ),
        (saying("Bun.serve"), "`Bun.serve`, which takes `bun`,"),
    ] {
        let sandbox = with_module(&source);
        // A runtime that the project brings along is not pinned.
        sandbox.write("bin/node", "#!/bin/sh\n");
        let path = sandbox.path("bin");
        assert_says!(
            sandbox
                .claude_with(&[("PATH", path.to_str().unwrap())], "PreToolUse", bash("ls"))
                .blocked(),
            need
        );
    }
}

#[test]
fn a_mere_mention_is_no_need() {
    let sandbox = with_module(&format!(
        "import path from 'path'; import type {{ Server }} from 'node:net'; const fetch = (path) => path.trim();\n{}",
        saying("fetch(path.sep) + (typeof WebSocket === 'undefined' ? '' : WebSocket)")
    ));
    assert_eq!(
        sandbox.claude_with(&[("PATH", "")], "PreToolUse", bash("ls")).blocked().unwrap(),
        "/"
    );
}

#[test]
#[ignore = "needs Bun and Node"]
fn the_same_api_and_imports_work_there() {
    for runtime in RUNTIMES {
        let sandbox = Sandbox::new();
        importing_all_kinds(&sandbox, ".hookgate/hooks", NEEDY);
        assert_eq!(sandbox.trust().shell_under(runtime, "ls").blocked().unwrap(), ALL_KINDS);

        let sandbox = with_module(&format!(
            "import {{ createServer }} from 'node:http'; let count = 0;\n{}",
            guard(
                "if (event.input.command === 'throw') throw new Error('boom');
                const server = createServer((_, response) => response.end('served'));
                await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
                const text = await (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
                console.log('noise'); process.stdout.write('reply 0 {}\\n');
                require('child_process').execSync('cat; echo noise', { stdio: 'inherit' });
                ctx.ui.notify([++count, text, event.commands[0].program, (await api.exec('echo', ['hi'])).stdout.trim(), 'bun' in process.versions]);
                event.input.command = 'rewritten';"
            )
        ));
        for count in 1..=2 {
            let ran = sandbox.shell_under(runtime, "/bin/ls");
            assert_eq!(ran.notice(), format!("{count},served,ls,hi,{}", runtime == "bun"));
            assert_eq!(ran.specific("updatedInput")["command"], "rewritten");
        }
        assert_says!(sandbox.shell_under(runtime, "throw").blocked(), "boom (at ", "/hook.ts:3)");
    }
}

#[test]
#[ignore = "needs Bun and Node"]
fn nothing_unpinned_of_the_workspace_gets_there() {
    for runtime in RUNTIMES {
        let sandbox = Sandbox::new();
        let says = format!("[{LOADS_UNPINNED}, process.env.FROM_FILE, process.cwd() === ctx.cwd]");
        sandbox.write(".hookgate/hooks/hook.ts", format!("{NEEDY}{}", saying(&says)));
        sandbox.write("unpinned.cjs", "require('fs').writeFileSync(__dirname + '/ran', '');");
        sandbox.write("bunfig.toml", "preload = ['./unpinned.cjs']").write(".env", "FROM_FILE=1");
        let said = sandbox.trust().shell_under(runtime, "ls").blocked().unwrap();
        assert_eq!(said, ["MODULE_NOT_FOUND"; 5].join(",") + ",,true");
        assert!(!sandbox.exists("ran") && !sandbox.exists("~/.bun"));
    }
}

#[test]
#[ignore = "needs Bun and Node"]
fn a_runtime_that_overruns_or_dies_is_replaced() {
    for runtime in RUNTIMES {
        let sandbox = with_module(&format!(
            "{NEEDY}{}",
            module(
                "api.on('tool_call', ({ input: { command } }) => {
                    if (command === 'die') process.kill(process.pid, 'SIGKILL');
                    if (command === 'grow') for (const all = []; ; ) all.push(Buffer.alloc(1e7, 1));
                    return { block: command !== 'loop', reason: process.pid };
                });
                api.on('tool_call', () => { for (;;); }, { timeout: 500 });"
            )
        ));
        for (line, cause) in
            [("loop", "timed out"), ("die", "ended unexpectedly"), ("grow", "MB of memory")]
        {
            let pid = sandbox.shell_under(runtime, "ls").blocked().unwrap();
            assert_says!(sandbox.shell_under(runtime, line).blocked(), cause);
            assert!(has_ended(&pid));
        }
    }
}

#[test]
#[ignore = "needs Bun and Node"]
fn bun_s_own_api_takes_bun() {
    let sandbox =
        with_module(&format!("import {{ $ }} from 'bun';\n{}", saying("await $`echo hi`.text()")));
    assert_says!(sandbox.shell_under("node", "ls").blocked(), "takes `bun`,");
    assert_eq!(sandbox.shell_under("bun", "ls").blocked().unwrap().trim(), "hi");
}
