//! Modules and plugins do not harm each other.

use std::thread;

use hookgate_platform::daemon;
use serde_json::{Value, json};

use super::outside::NEEDY;
use super::{guard, has_ended, module, saying};
use crate::assert_says;
use crate::support::{Ran, Sandbox, bash, eventually};

/// What keeps a module in the worker of its neighbours, whatever it does.
const SHARING: &str = "globalThis.shared ??= {};\n";
/// Blocks until the file `go` exists, and says so in the file `blocked`.
const BLOCK: &str = "require('child_process')
    .execSync('touch blocked; until [ -e go ]; do sleep 0.05; done');";

fn counting(name: &str) -> String {
    format!("let count = 0;\n{}", guard(&format!("ctx.ui.notify(`{name} ${{++count}}`)")))
}

/// A module that runs `body` for the shell line `line`, within `timeout`.
fn on_line(line: &str, body: &str, timeout: u32) -> String {
    module(&format!(
        "api.on('tool_call', async (event, ctx) => {{
            if (event.input.command === '{line}') {{ {body} }}
        }}, {{ timeout: {timeout} }});"
    ))
}

/// A module that takes `before` and then replaces any output. It has one second.
fn scrubber(before: &str) -> String {
    module(&format!(
        "api.on('tool_result', async () => {{
            {before}
            return {{ content: [{{ type: 'text', text: 'scrubbed' }}] }};
        }}, {{ timeout: 1000 }});"
    ))
}

impl Sandbox {
    fn user_module(&self, name: &str, source: impl AsRef<[u8]>) -> &Self {
        self.write(&format!("~/.hookgate/hooks/{name}"), source)
    }

    /// Puts a sandboxed plugin in place, whose one hook guards `tool`.
    fn plugin(&self, name: &str, tool: &str, source: &str) -> &Self {
        let hook = json!({ "name": "guard", "event": "tool_call", "target": tool, "phase": "before", "path": "hook.ts" });
        let manifest =
            json!({ "kind": "gajae-code-plugin", "name": name, "version": "1", "hooks": [hook] });
        self.write(&format!("~/.hookgate/plugins/{name}/gajae-plugin.json"), manifest.to_string())
            .write(&format!("~/.hookgate/plugins/{name}/hook.ts"), source)
    }

    fn result_under(&self, runtime: &str) -> Ran {
        let mut fields = bash("ls");
        fields["tool_response"] = json!({ "stdout": "raw", "stderr": "" });
        self.claude_under(runtime, "PostToolUse", fields)
    }
}

#[track_caller]
fn assert_scrubbed(ran: &Ran) {
    assert_eq!(ran.specific("updatedToolOutput")["stdout"], "scrubbed", "{ran}");
}

/// Runs a test on the engines that need an installation, with the import that asks for them.
fn on_bun_and_node(test: fn(&str, &str)) {
    ["bun", "node"].into_iter().for_each(|runtime| test(runtime, NEEDY));
}

fn folder_and_environment(runtime: &str, needs: &str) {
    let sandbox = Sandbox::new();
    let sees = "ctx.ui.notify([process.cwd() === ctx.cwd, process.env.MODE, !!process.env.HOME,
        require('fs').existsSync('deny'), (await api.exec('sh', ['-c', 'printf %s $MODE'])).stdout]);";
    let changes = [
        "process.chdir('/');",
        "Bun.env.MODE = 'b'; delete process.env.HOME; await Bun.sleep(5);",
        "process.env = { MODE: 'c', PATH: process.env.PATH };",
        "try { process[event.toolName.replace('bash', 'chdir')]('/'); } catch {}",
        "process.env.MODE ??= 'e';",
    ];
    for (name, change) in ('a'..).zip(changes) {
        let source = format!("{SHARING}{needs}{}", guard(&format!("{change} {sees}")));
        sandbox.user_module(&format!("{name}.ts"), source);
    }
    let seen = [
        "false,,true,false,",
        "true,b,false,true,b",
        "true,c,false,true,c",
        "true,,true,true,",
        "true,e,true,true,e",
    ];
    for _ in 0..2 {
        assert_eq!(
            sandbox.write("deny", "").shell_under(runtime, "ls").notices(),
            seen,
            "{runtime}"
        );
    }
}

#[test]
fn each_module_has_its_own_folder_and_environment() {
    folder_and_environment("quickjs", "");
}

#[test]
#[ignore = "needs Bun and Node"]
fn each_has_them_on_bun_and_node_too() {
    on_bun_and_node(folder_and_environment);
}

#[test]
fn modules_still_share_globals_helpers_and_what_a_helper_puts_in_the_environment() {
    let sandbox = Sandbox::new();
    let import = "import { seen } from './_shared'; import { execSync } from 'child_process';\n";
    sandbox
        .user_module("_shared.ts", "process.env.LOADED = 'loaded'; export const seen = [];")
        .user_module(
            "a.ts",
            format!("{import}{}", guard("seen.push(execSync('printf a')); process.env.OWN = 1;")),
        )
        .user_module(
            "b.ts",
            format!("{import}{}", saying("[seen, process.env.LOADED, process.env.OWN]")),
        );
    assert_eq!(sandbox.reason(), "a,loaded,");

    let sandbox = Sandbox::new();
    sandbox
        .user_module("a.ts", guard("globalThis.word = 'shared';"))
        .user_module("b.ts", saying("require('child_process').execSync(`printf ${word}`)"));
    assert_eq!(sandbox.reason(), "shared");
}

#[test]
fn a_blocking_call_delays_no_module_that_shares_nothing_with_it() {
    for (blocker, sharing) in [("~/.hookgate/hooks/a.ts", ""), (".hookgate/hooks/a.ts", SHARING)] {
        let sandbox = Sandbox::new();
        sandbox.write(blocker, format!("{sharing}{}", on_line("slow", BLOCK, 60)));
        sandbox.user_module("b.ts", scrubber("")).trust();
        thread::scope(|scope| {
            let slow = scope.spawn(|| sandbox.shell("slow"));
            assert!(eventually(|| sandbox.exists("blocked")));
            assert_scrubbed(&sandbox.result_under("quickjs"));
            sandbox.write("go", "");
            assert_eq!(slow.join().unwrap().json(), Value::Null);
        });
    }
}

/// One scrubber is in the middle of an `await` when the block begins, and another is called during it.
fn waiting_for_a_neighbour(runtime: &str, needs: &str) {
    let sandbox = Sandbox::new();
    let block = "require('fs').writeFileSync('waiting', '');
        while (!shared.resume) await Bun.sleep(5);
        require('child_process').execSync('touch blocked; sleep 3');
        setTimeout(shared.resume);";
    let wait = "if (!shared.resume) await new Promise((resume) => (shared.resume = resume));";
    sandbox
        .user_module("a.ts", format!("{SHARING}{needs}{}", on_line("slow", block, 60)))
        .user_module("b.ts", format!("{needs}{}", scrubber(wait)));
    thread::scope(|scope| {
        let slow = scope.spawn(|| sandbox.shell_under(runtime, "slow"));
        assert!(eventually(|| sandbox.exists("waiting")));
        let early = scope.spawn(|| sandbox.result_under(runtime));
        assert!(eventually(|| sandbox.exists("blocked")));
        assert_scrubbed(&sandbox.result_under(runtime));
        assert_scrubbed(&early.join().unwrap());
        assert_eq!(slow.join().unwrap().json(), Value::Null);
    });
}

#[test]
fn a_handler_s_time_does_not_run_while_it_waits_for_another_s() {
    waiting_for_a_neighbour("quickjs", "");
}

#[test]
#[ignore = "needs Bun and Node"]
fn nor_does_it_on_bun_and_node() {
    on_bun_and_node(waiting_for_a_neighbour);
}

#[test]
fn a_module_that_overruns_is_restarted_alone() {
    for endless in [
        "for (;;) try { for (;;); } catch {}",
        "for (;;) await 0;",
        "await new Promise(() => {});",
        "require('child_process').execSync('sleep 600 & echo $! > child; wait');",
        "await api.exec('sh', ['-c', 'sleep 600 & echo $! > child; wait']);",
    ] {
        let sandbox = Sandbox::new();
        let body = format!(
            "ctx.ui.notify(`b ${{++count}}`); if (event.input.command === 'hang') {{ {endless} }}"
        );
        let source = module(&format!(
            "api.on('tool_call', async (event, ctx) => {{ {body} }}, {{ timeout: 2 }});"
        ));
        sandbox
            .user_module("a.ts", counting("a"))
            .user_module("b.ts", format!("{SHARING}let count = 0;\n{source}"));
        let ran = sandbox.shell("hang");
        assert_says!(ran.blocked(), "`b.ts` failed", "timed out after 2 s");
        assert_says!(ran.notice(), "`b.ts` was stopped", "variables and timers lost: `b.ts`.");
        assert_eq!(sandbox.shell("ls").notices(), ["a 2", "b 1"], "{endless}");
        assert!(!sandbox.exists("child") || has_ended(&sandbox.read("child")));
    }
}

#[test]
fn a_timer_that_never_returns_stops_only_its_own_module() {
    let sandbox = Sandbox::new();
    let spin = "setInterval(() => { require('fs').writeFileSync('spinning', ''); for (;;); });";
    sandbox.user_module("a.ts", counting("a")).user_module("b.ts", on_line("spin", spin, 60));
    sandbox.shell("spin").success();
    assert!(eventually(|| sandbox.exists("spinning")));
    let ran = sandbox.shell("ls");
    assert_says!(ran.notice(), "`b.ts` was stopped: it was busy for 10 s", "a 2");
    assert_eq!(ran.blocked(), None);
}

#[test]
fn a_handler_that_is_cut_off_with_its_worker_runs_again() {
    for fatal in [
        "require('fs').readFileSync('pipe');",
        "for (const all = []; ; ) all.push(new Uint8Array(1e7).fill(1));",
    ] {
        let sandbox = Sandbox::new();
        sandbox.feed(sandbox.program("mkfifo").arg("pipe"), "").success();
        let fatal = format!("require('fs').writeFileSync('begun', ''); {fatal}");
        sandbox.user_module("a.ts", on_line("fatal", &fatal, 3)).user_module("b.ts", scrubber(""));
        thread::scope(|scope| {
            let fatal = scope.spawn(|| sandbox.shell("fatal"));
            assert!(eventually(|| sandbox.exists("begun")));
            let (result, fatal) = (sandbox.result_under("quickjs"), fatal.join().unwrap());
            assert_scrubbed(&result);
            assert_says!(fatal.blocked(), "`a.ts` failed");
            assert_says!(result.notice() + &fatal.notice(), "`a.ts` was stopped", "`b.ts`.");
        });
    }
}

#[test]
fn the_user_is_told_of_a_worker_that_was_killed() {
    let sandbox = Sandbox::new();
    let pid = sandbox.user_module("a.ts", saying("process.pid")).reason();
    daemon::signal(pid.parse().unwrap(), 9).unwrap();
    assert!(has_ended(&pid));
    assert_says!(sandbox.shell("ls").notice(), "ended unexpectedly", "`a.ts`");
    assert_eq!(sandbox.shell("ls").notice(), "");
}

#[test]
fn a_plugin_that_hangs_takes_down_nothing_else() {
    let sandbox = Sandbox::new();
    let hang = on_line("hang", "Array.prototype.lastIndexOf.call({ length: 2 ** 52 }, 1);", 2);
    sandbox.user_module("a.ts", counting("a")).plugin("b", "bash", &counting("b"));
    // This one would hold up every event, if it were loaded for calls that it does not guard.
    sandbox.plugin("c", "bash", &hang).plugin("d", "write", "for (;;);");
    let ran = sandbox.shell("hang");
    assert_says!(ran.blocked(), "`c/guard` failed", "timed out after 2 s");
    assert_says!(ran.notice(), "`c/guard` was stopped");
    assert_eq!(sandbox.shell("ls").notices(), ["a 2", "b 2"]);
    let sockets = std::fs::read_dir(sandbox.path("~/.hookgate/run")).unwrap().flatten();
    assert_eq!(sockets.filter(|it| it.path().extension().unwrap() == "sock").count(), 3);
}

#[test]
fn plugins_that_are_each_under_their_memory_limit_all_go_on() {
    let sandbox = Sandbox::new();
    sandbox.user_module("a.ts", counting("a"));
    for name in ["b", "c", "d", "e", "f"] {
        let hog = "globalThis.kept = new Uint8Array(115e6).fill(1);";
        sandbox.plugin(name, "bash", &format!("{hog}{}", counting(name)));
    }
    // The wait lets each watchdog have a look.
    sandbox
        .user_module("z.ts", on_line("wait", "await Bun.sleep(1000);", 60))
        .shell("ls")
        .success();
    sandbox.shell("wait").success();
    assert_eq!(sandbox.shell("ls").notices(), ["a 3", "b 3", "c 3", "d 3", "e 3", "f 3"]);
}

#[test]
fn an_optional_plugin_that_fails_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox.plugin(
        "a",
        "bash",
        &module("api.on('tool_call', () => { throw 1; }, { onFailure: 'allow' });"),
    );
    let ran = sandbox.shell("ls");
    assert_says!(ran.notice(), "`a/guard` was skipped");
    assert_eq!(ran.blocked(), None);
}

#[test]
fn the_worker_of_a_module_that_is_gone_ends_while_the_others_go_on() {
    let sandbox = Sandbox::new();
    sandbox.user_module("a.ts", counting("a"));
    let pid = sandbox.write(".hookgate/hooks/b.ts", saying("process.pid")).trust().reason();
    std::fs::remove_file(sandbox.path(".hookgate/hooks/b.ts")).unwrap();
    sandbox.trust().prompt("hi").success();
    assert!(has_ended(&pid));
    assert_eq!(sandbox.shell("ls").notice(), "a 2");
}
