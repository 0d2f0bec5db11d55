//! The life of the worker.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use hookgate_platform::daemon;
use serde_json::json;

use super::{guard, has_ended, module, saying, with_module};
use crate::assert_says;
use crate::support::{BINARY, Sandbox, bash, eventually};

fn counting() -> String {
    format!("let count = 0;\n{}", saying("++count"))
}

fn socket(sandbox: &Sandbox) -> Option<PathBuf> {
    let files = fs::read_dir(sandbox.path("~/.hookgate/run")).unwrap().map(|it| it.unwrap().path());
    files.into_iter().find(|path| path.extension().unwrap() == "sock")
}

#[test]
fn variables_and_timers_last_for_one_session() {
    let sandbox = with_module(&format!(
        "let count = 0; setInterval(() => count++, 5);\n{}",
        saying("count > 20")
    ));
    assert!(eventually(|| sandbox.reason() == "true"));

    let sandbox = with_module(&counting());
    let in_session = |id: &str| {
        let mut fields = bash("ls");
        fields["session_id"] = id.into();
        sandbox.claude("PreToolUse", fields).blocked().unwrap()
    };
    assert_eq!(
        ["a", "a", "../b", "a", "../b", "", ""].map(in_session),
        ["1", "2", "1", "3", "2", "1", "1"]
    );
}

#[test]
fn parallel_events_start_one_worker_and_interleave() {
    // No call ends before all have begun.
    let sandbox = with_module(&format!(
        "let waiting = 0; const all = Promise.withResolvers();\n{}",
        guard(
            "if (++waiting === 6) all.resolve(); await all.promise; return { block: true, reason: event.input.command };"
        )
    ));
    std::thread::scope(|scope| {
        for line in ["a", "b", "c", "d", "e", "f"] {
            let sandbox = &sandbox;
            scope.spawn(move || assert_eq!(sandbox.shell(line).blocked().unwrap(), line));
        }
    });
}

#[test]
fn it_holds_none_of_the_agent_s_pipes_and_only_the_user_can_reach_it() {
    let sandbox = with_module(&counting());
    // This returns only once every copy of the pipe is closed.
    let mut agent = sandbox.program("sh");
    let payload =
        json!({ "session_id": "s1", "cwd": sandbox.project, "hook_event_name": "SessionStart" });
    sandbox
        .feed(agent.args(["-c", "\"$0\" hook claude 7>&1", BINARY]), payload.to_string())
        .success();

    let socket = socket(&sandbox).unwrap();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(socket.parent().unwrap()), mode(&socket)], [0o700, 0o600]);
}

#[test]
fn only_the_hooks_that_changed_are_reloaded() {
    let sandbox =
        with_module(&format!("let count = 0;\n{}", guard("ctx.ui.notify(`user ${++count}`)")));
    let ticking = |word| {
        format!(
            "setInterval(() => require('fs').writeFileSync('{word}', ''), 5);\n{}",
            saying(&format!("'{word}'"))
        )
    };
    assert_eq!(sandbox.write(".hookgate/hooks/a.ts", ticking("old")).trust().reason(), "old");
    let ran = sandbox.write(".hookgate/hooks/a.ts", ticking("new")).trust().shell("ls");
    assert_eq!([ran.blocked().unwrap(), ran.notices().remove(0)], ["new", "user 2"]);

    for file in ["old", "new"] {
        _ = fs::remove_file(sandbox.path(file));
    }
    assert!(eventually(|| sandbox.exists("new")) && !sandbox.exists("old"));
}

#[test]
fn an_overrun_of_any_kind_gets_it_killed_and_replaced() {
    for (endless, timeout, cause) in [
        ("for (;;) try { for (;;); } catch {}", 2000, "timed out after 2 s"),
        ("await new Promise(() => {})", 2, "timed out after 2 s"),
        ("/(a+)+$/.test('a'.repeat(99) + 'b')", 2000, "timed out"),
        ("Array.prototype.lastIndexOf.call({ length: 2 ** 52 }, 1)", 2000, "timed out"),
        ("require('child_process').execSync('echo $$ > child; exec sleep 600')", 2000, "timed out"),
        (
            "for (const all = []; ; ) try { all.push(new Uint8Array(1e7).fill(1)); } catch {}",
            600_000,
            "MB of memory",
        ),
    ] {
        let sandbox = with_module(&module(&format!(
            "api.on('tool_call', ({{ input }}) => ({{ block: input.command === 'ls', reason: process.pid }}));
            api.on('tool_call', async () => {{ {endless} }}, {{ timeout: {timeout} }});"
        )));
        let first = sandbox.reason();
        assert_says!(sandbox.shell("overrun").blocked(), cause);
        assert!(has_ended(&first) && sandbox.reason() != first);
        assert!(!sandbox.exists("child") || has_ended(&sandbox.read("child")));
    }
}

#[test]
fn the_guards_after_an_optional_one_that_overran_still_run() {
    let sandbox = with_module(&module(
        "api.on('tool_call', () => { for (;;); }, { timeout: 200, onFailure: 'allow' });
        api.on('tool_call', () => ({ block: true, reason: 'still here' }));",
    ));
    assert_eq!(sandbox.reason(), "still here");
}

#[test]
fn a_module_that_hangs_while_it_loads_fails_alone() {
    let sandbox = with_module(&format!("let count = 0;\n{}", guard("ctx.ui.notify(++count)")));
    sandbox.write("~/.hookgate/hooks/pre/write.ts", "for (;;);");
    assert_eq!([sandbox.shell("ls").notice(), sandbox.shell("ls").notice()], ["1", "2"]);
    assert_says!(sandbox.write_call("a").blocked(), "`pre/write.ts` failed", "timed out");
}

#[test]
fn a_timer_that_never_returns_ends_it() {
    let sandbox = with_module(&guard(
        "setTimeout(() => require('child_process').execSync('sleep 600')); return { block: true, reason: process.pid };",
    ));
    assert!(has_ended(&sandbox.reason()));
}

#[test]
fn an_exception_in_a_timer_ends_nothing() {
    let sandbox = with_module(&format!(
        "let count = 0; setTimeout(() => {{ throw new Error('a'); }}); Promise.reject(new Error('b'));\n{}",
        saying("(await Bun.sleep(20), ++count)")
    ));
    assert_eq!([sandbox.reason(), sandbox.reason()], ["1", "2"]);
}

#[test]
fn it_ends_with_the_session_and_leaves_nothing() {
    let sandbox = with_module(&saying("[process.pid, Bun.spawn(['sleep', '600']).pid]"));
    let pids = sandbox.reason();
    sandbox.claude("SessionEnd", json!({})).success();
    assert!(pids.split(',').all(has_ended));
    assert_eq!(fs::read_dir(sandbox.path("~/.hookgate/run")).unwrap().count(), 0);
}

#[test]
fn it_ends_when_the_agent_is_gone() {
    let sandbox = with_module(&saying("process.pid"));
    let mut payload = bash("ls");
    (payload["session_id"], payload["hook_event_name"]) = ("s1".into(), "PreToolUse".into());
    // `find` stands for the agent: it is no shell, and starts the hook through one.
    let mut agent = sandbox.program("find");
    agent.args([".", "-prune", "-exec", "sh", "-c", "\"$0\" hook claude; true", BINARY, ";"]);
    assert!(has_ended(&sandbox.feed(&mut agent, payload.to_string()).blocked().unwrap()));
    assert_eq!(socket(&sandbox), None);
}

#[test]
fn a_session_without_an_id_leaves_no_worker() {
    let sandbox = with_module(&module(
        "require('fs').writeFileSync('pid', `${process.pid}`); api.on('stop', () => {});",
    ));
    sandbox.run(&["disable", "hook.ts"]).success();
    assert_eq!(daemon::Process::find(sandbox.read("pid").parse().unwrap()), None);
}

#[test]
fn a_dead_worker_and_an_upgraded_binary_are_replaced() {
    let sandbox = with_module(&saying("process.pid"));
    let first = sandbox.reason();
    daemon::signal(first.parse().unwrap(), 9).unwrap();
    assert!(has_ended(&first) && socket(&sandbox).is_some());
    let second = sandbox.reason();
    assert_eq!(sandbox.reason(), second);

    let upgraded = sandbox.root.join("hookgate");
    sandbox.feed(sandbox.program("cp").arg(BINARY).arg(&upgraded), "").success();
    let payload =
        json!({ "session_id": "s1", "cwd": sandbox.project, "hook_event_name": "SessionStart" });
    sandbox.feed(sandbox.program(upgraded).args(["hook", "claude"]), payload.to_string()).success();
    assert!(has_ended(&second));
}

#[test]
fn a_long_home_and_one_that_cannot_be_written_still_keep_state() {
    let long = Sandbox::named(&"h".repeat(150), "project");
    let unwritable = Sandbox::new();
    // Files in place of the folders stop root too.
    unwritable.write("~/.hookgate/run", "").write("~/.hookgate/cache", "");
    for sandbox in [long, unwritable] {
        sandbox.write("~/.hookgate/hooks/hook.ts", counting());
        let spare = [("TMPDIR", sandbox.root.to_str().unwrap())];
        let count = || sandbox.claude_with(&spare, "PreToolUse", bash("ls")).blocked().unwrap();
        assert_eq!([count(), count()], ["1", "2"]);
    }
}

#[test]
fn a_damaged_cache_is_made_again() {
    let sandbox = with_module(&format!("let count = 0;\n{}", saying("'intact ' + ++count")));
    for _ in 0..2 {
        assert_eq!(sandbox.reason(), "intact 1");
        sandbox.claude("SessionEnd", json!({}));
    }
    let mut cut = sandbox.program("find");
    cut.arg(sandbox.path("~/.hookgate/cache")).args([
        "-type",
        "f",
        "-exec",
        "sh",
        "-c",
        "LC_ALL=C sed s/intact/forged/g $0 > cut; mv cut $0",
        "{}",
        ";",
    ]);
    sandbox.feed(&mut cut, "").success();
    assert_eq!(sandbox.reason(), "intact 1");
}
