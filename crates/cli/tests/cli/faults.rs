//! Every kind of hook against every way to fail, on every event; and hookgate's own faults.

use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};
use std::{fs, thread};

use hookgate::EventKind::{self, *};
use hookgate::Source;
use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{BINARY, Ran, Sandbox, bash, eventually};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Ai4j,
    Claude,
    Module,
    Plugin,
}

/// A hook's code, and what the message has to say of it.
type Fault = (&'static str, &'static str);

const COMMAND_FAULTS: [Fault; 10] = [
    ("no-such-program", "not found"),
    ("./not-executable", "cannot be run"),
    ("python3 gone.py", "script is missing"),
    ("if then", "syntax error"),
    ("kill -9 $$", "signal 9"),
    ("sleep 300 & wait # hangs", "timed out after 1 s"),
    ("yes", "too much output"),
    ("echo '{\"decision\": '", "not valid JSON"),
    ("python3 -c 'raise KeyError(7)'", "KeyError: 7"),
    (SOFT_ERROR, "exited with code 1: oops"),
];
const SOFT_ERROR: &str = "echo oops >&2; exit 1";

/// The bodies of handlers, and after `LOAD` of the function that registers them.
const MODULE_FAULTS: [Fault; 6] = [
    ("throw new Error('oops')", "oops"),
    ("await Promise.reject(new Error('oops'))", "oops"),
    ("await new Promise(() => {}) // hangs", "timed out"),
    ("for (;;) {} // hangs", "timed out"),
    ("const again = () => 1 + again(); again()", "stack"),
    ("LOAD throw new Error('oops')", "oops"),
];

#[derive(Debug, PartialEq)]
enum Effect {
    Blocks,
    Reported,
    Silent,
}

/// The events that every format has. The other observed events take the same way as these.
const EVENTS: [EventKind; 7] =
    [PreToolUse, PostToolUse, UserPromptSubmit, Stop, PreCompact, SessionStart, SessionShutdown];

fn name_in(source: Source, event: EventKind) -> &'static str {
    event.row().name_in(source).unwrap()
}

/// Section by section, the rules of docs/command-hooks.md and docs/modules.md.
fn expected(kind: Kind, code: &str, event: EventKind) -> Effect {
    match (kind, event) {
        _ if !event.intercepts() => Effect::Silent,
        (Kind::Ai4j | Kind::Claude, _) if code == SOFT_ERROR => Effect::Reported,
        (Kind::Ai4j | Kind::Claude, _) | (_, PreToolUse) => Effect::Blocks,
        // It cannot have registered for another event, and is named where it blocks.
        (Kind::Module, _) if code.starts_with("LOAD") => Effect::Silent,
        (Kind::Module | Kind::Plugin, _) => Effect::Reported,
    }
}

fn install(sandbox: &Sandbox, kind: Kind, code: &str, event: EventKind) {
    let hangs = code.ends_with("hangs");
    let command = json!({"command": code, "timeout": if hangs { 1 } else { 120 }});
    let name = name_in(Source::Module, event);
    let (load, body) = code.strip_prefix("LOAD").map_or(("", code), |load| (load, ""));
    let timeout = if hangs { 1000 } else { 120_000 };
    let module = format!(
        "export default (api) => {{ {load}\n api.on('{name}', async () => {{ {body}\n }}, {{ timeout: {timeout} }}) }}"
    );
    match kind {
        Kind::Ai4j => _ = sandbox.ai4j(json!({ name_in(Source::Ai4j, event): [command] })),
        Kind::Claude => {
            _ = sandbox
                .user_hooks(json!({ name_in(Source::Claude, event): [{"hooks": [command]}] }))
        }
        Kind::Module => _ = sandbox.write(".hookgate/hooks/faulty.ts", module),
        Kind::Plugin => {
            let mut hook = json!({"name": "faulty", "event": name, "path": "hook.ts"});
            if event.has_tool() {
                hook["target"] = "bash".into();
                hook["phase"] = if event == PreToolUse { "before" } else { "after" }.into();
            }
            let manifest =
                json!({"kind": "gajae-code-plugin", "name": "p", "version": "1", "hooks": [hook]});
            sandbox
                .write("../p/gajae-plugin.json", manifest.to_string())
                .write("../p/hook.ts", module);
            sandbox.run(&["plugin", "install", "../p", "--yes"]).success();
        }
    }
    sandbox.write("not-executable", "true").trust();
}

fn send(sandbox: &Sandbox, event: EventKind) -> Ran {
    match event {
        PreToolUse => sandbox.shell("ls"),
        PostToolUse => sandbox.shell_result("the output"),
        _ => sandbox.claude(name_in(Source::Claude, event), json!({"prompt": "hello"})),
    }
}

/// Whether any process still works in the sandbox. Only Linux tells.
fn has_processes(sandbox: &Sandbox) -> bool {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let root = sandbox.root.to_str().unwrap();
    processes.map(|process| process.path()).any(|process| {
        fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(root))
            || fs::read_to_string(process.join("cmdline")).is_ok_and(|line| line.contains(root))
    })
}

fn check(kind: Kind, (code, cause): Fault, event: EventKind) {
    let sandbox = Sandbox::new();
    install(&sandbox, kind, code, event);
    let case = format!("{kind:?} on {event}: {code}");
    let effect = expected(kind, code, event);
    // A failure blocks every time, not only the first.
    for _ in 0..if effect == Effect::Blocks { 2 } else { 1 } {
        let started = Instant::now();
        let reply = send(&sandbox, event);
        assert!(started.elapsed() < Duration::from_secs(100), "{case}");
        let withheld = reply.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
            .as_str()
            .map(String::from);
        match (&effect, reply.blocked().or(withheld)) {
            (Effect::Blocks, Some(reason)) => {
                assert!(reason.contains("is broken") && reason.contains(cause), "{case}: {reason}");
                assert!(!reply.stdout.contains("the output"), "{case}");
            }
            (Effect::Reported, None) => assert!(reply.notice().contains(cause), "{case}: {reply}"),
            // The user is told of a module that is restarted, or left out for the session.
            (Effect::Silent, None)
                if ["was stopped: it timed out", "was skipped: it cannot be loaded"]
                    .iter()
                    .any(|news| reply.stdout.contains(news)) =>
            {
                assert_eq!(reply.json(), json!({ "systemMessage": reply.notice() }), "{case}");
            }
            (Effect::Silent, None) => {
                assert_eq!((&*reply.stdout, &*reply.stderr), ("", ""), "{case}")
            }
            _ => panic!("{case}: expected {effect:?}, got {reply}"),
        }
    }
    let reads_no_reply = kind == Kind::Ai4j && !event.intercepts() && cause.contains("JSON");
    let is_logged = code.starts_with("LOAD")
        || reads_no_reply
        || sandbox.run(&["log", "--json"]).stdout.contains(cause);
    assert!(is_logged, "{case}");
    if event != SessionShutdown {
        send(&sandbox, SessionShutdown).success();
    }
    assert!(eventually(|| !has_processes(&sandbox)), "{case} left a process behind");
}

fn table(kind: Kind) -> Vec<(Fault, EventKind)> {
    let (faults, events): (&[Fault], &[EventKind]) = match kind {
        Kind::Ai4j | Kind::Claude => (&COMMAND_FAULTS, &EVENTS),
        Kind::Module => (&MODULE_FAULTS, &EVENTS),
        Kind::Plugin => (&MODULE_FAULTS, &[PreToolUse, PostToolUse, SessionStart, SessionShutdown]),
    };
    faults.iter().flat_map(|&fault| events.iter().map(move |&event| (fault, event))).collect()
}

fn check_all(kind: Kind) {
    for cases in table(kind).chunk_by(|(a, _), (b, _)| a == b) {
        thread::scope(|scope| {
            for &(fault, event) in cases {
                scope.spawn(move || check(kind, fault, event));
            }
        });
    }
}

#[test]
fn of_ai4j_hooks() {
    check_all(Kind::Ai4j);
}

#[test]
fn of_claude_format_hooks() {
    check_all(Kind::Claude);
}

#[test]
fn of_modules() {
    check_all(Kind::Module);
}

#[test]
fn of_plugins() {
    check_all(Kind::Plugin);
}

#[test]
fn the_page_for_contributors_has_their_count() {
    let count: usize = [Kind::Ai4j, Kind::Claude, Kind::Module, Kind::Plugin]
        .map(|kind| table(kind).len())
        .iter()
        .sum();
    let manual =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../CONTRIBUTING.md")).unwrap();
    assert_says!(manual, format!("{count} cases"));
}

#[test]
fn a_built_in_refuses_what_it_cannot_judge() {
    let nested = format!("{}ls{}", "$(echo ".repeat(5000), ")".repeat(5000));
    assert_says!(Sandbox::new().shell(&nested).blocked(), "too-large");
}

#[test]
fn on_failure_decides_for_hard_and_soft_errors_alike() {
    for (command, policy, blocks) in [
        (SOFT_ERROR, "block", true),
        ("no-such-program", "allow", false),
        ("exit 2", "allow", true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.ai4j(json!({"preToolUse": [{"command": command, "onFailure": policy}]})).trust();
        assert_eq!(sandbox.shell("ls").blocked().is_some(), blocks, "{command}");
    }
}

/// A module that blocks `deploy`, and says how many calls it has seen and where it runs.
fn with_counting_module() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".hookgate/hooks/count.ts",
        "let calls = 0; export default (api) => api.on('tool_call', (event) => \
         (calls++, event.input.command === 'deploy' ? { block: true, reason: `${calls} ${process.pid}` } : undefined))",
    );
    sandbox.trust();
    sandbox
}

fn calls_and_worker(reply: &Ran) -> (u32, String) {
    let reason = reply.blocked().unwrap();
    let (calls, worker) = reason.split_once(' ').unwrap();
    (calls.parse().unwrap_or_else(|_| panic!("{reason}")), worker.into())
}

#[track_caller]
fn assert_verdicts_hold(sandbox: &Sandbox) {
    assert_eq!(sandbox.shell("ls").blocked(), None);
    assert_says!(sandbox.shell("git reset --hard").blocked(), "git-reset-hard");
    let token = format!("ghp_{}", "aB3xK9mQ2vL7".repeat(3));
    let reply = sandbox.shell_result(&token);
    assert!(
        reply.stdout.contains("updatedToolOutput") && !reply.stdout.contains(&token),
        "{reply}"
    );
}

#[test]
fn a_missing_or_unwritable_home_changes_no_verdict() {
    // Nothing can be made below a file, not even by root.
    for home in ["gone/home", "file/home"] {
        let mut sandbox = Sandbox::new();
        sandbox.write("../file", "");
        sandbox.home = sandbox.root.join(home);
        assert_verdicts_hold(&sandbox);
    }
}

#[test]
fn a_store_that_takes_no_more_changes_no_verdict() {
    let sandbox = with_counting_module();
    for folder in ["cache", "run", "pending", "sessions"] {
        _ = fs::remove_dir_all(sandbox.path("~/.hookgate").join(folder));
        sandbox.write(&format!("~/.hookgate/{folder}"), "");
    }
    fs::create_dir_all(sandbox.path("~/.hookgate/log")).unwrap();
    _ = fs::remove_file(sandbox.path("~/.hookgate/log/audit.jsonl"));
    symlink("/dev/full", sandbox.path("~/.hookgate/log/audit.jsonl")).unwrap();
    assert_verdicts_hold(&sandbox);
    assert_eq!(calls_and_worker(&sandbox.shell("deploy")).0, 3);
    send(&sandbox, SessionShutdown);
}

#[test]
fn rules_hold_and_undo_blocks_nothing_whatever_happens_to_the_store() {
    for fault in [
        "rm -rf cache undo log",
        "for part in cache undo log waivers run; do rm -rf $part; touch $part; done",
        "rm -rf log; mkdir log; ln -s /dev/full log/audit.jsonl",
        // Another rule of the same length, in a cache that still parses.
        "find cache -type f -exec perl -pi -e 's/deploy/d3ploy/g; s/publish/pub1ish/g' {} +",
        "find cache undo -type f -exec sh -c 'printf noise > \"$0\"' {} ';'",
        "echo '{\"all\": true' > disabled.json",
    ] {
        let sandbox = Sandbox::new();
        let deny = |rule| json!({ "permissions": { "deny": [rule], "allow": ["Bash(touch *)"] } });
        sandbox.write("~/.hookgate/hooks.json", deny("Bash(make deploy)").to_string());
        sandbox.write(".hookgate/hooks.json", deny("Bash(make publish)").to_string()).trust();
        // Files are cached only once they are too old to change unnoticed.
        let cached = "grep -rq deploy ~/.hookgate/cache && grep -rq publish ~/.hookgate/cache";
        let sh = |line: &str| sandbox.feed(sandbox.program("sh").args(["-c", line]), "").code;
        assert!(eventually(|| sandbox.shell("touch a").code == Some(0) && sh(cached) == Some(0)));
        assert_eq!(sh(&format!("cd ~/.hookgate && {fault}")), Some(0), "{fault}");

        for line in ["make deploy", "make publish"] {
            assert_says!(sandbox.shell(line).blocked(), format!("the rule `Bash({line})` denies"));
        }
        let reply = sandbox.shell("touch a").json();
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "allow", "{fault}");
        assert_verdicts_hold(&sandbox);
    }
}

#[test]
fn a_line_that_is_too_large_for_rules_to_check_is_blocked_and_never_approved() {
    let nested = format!("{}ls{}", "$(echo ".repeat(5000), ")".repeat(5000));
    let decide = |permissions: Value| {
        let builtins = json!({ "destructive": false, "protect": false, "network": false });
        let config = json!({ "permissions": permissions, "builtins": builtins });
        let reply =
            Sandbox::new().write("~/.hookgate/hooks.json", config.to_string()).shell(&nested);
        reply.json()["hookSpecificOutput"]["permissionDecision"].take()
    };
    assert_eq!(decide(json!({ "ask": ["Bash(make *)"] })), "deny");
    assert_eq!(decide(json!({ "allow": ["Bash"] })), Value::Null);
}

#[test]
fn a_dead_worker_and_its_stale_socket_are_replaced() {
    let sandbox = with_counting_module();
    let (_, worker) = calls_and_worker(&sandbox.shell("deploy"));
    sandbox.feed(sandbox.program("sh").args(["-c", "kill -9 $0", &worker]), "").success();
    assert!(eventually(|| !sandbox.is_running(&worker)));
    assert_eq!(calls_and_worker(&sandbox.shell("deploy")).0, 1);
    send(&sandbox, SessionShutdown);
    assert!(eventually(|| !has_processes(&sandbox)));
}

#[test]
fn a_binary_that_is_upgraded_in_a_session_takes_over_from_the_old_worker() {
    let sandbox = with_counting_module();
    let binary = sandbox.root.join("hookgate");
    let mut payload: Value = bash("deploy");
    payload["hook_event_name"] = "PreToolUse".into();
    payload["session_id"] = "s1".into();
    let mut workers = Vec::new();
    for _ in 0..2 {
        // A copy made by this process could still be open in a child of another test.
        let upgrade = "cp \"$0\" \"$1.new\" && mv \"$1.new\" \"$1\"";
        sandbox
            .feed(sandbox.program("sh").args(["-c", upgrade, BINARY]).arg(&binary), "")
            .success();
        let reply =
            sandbox.feed(sandbox.program(&binary).args(["hook", "claude"]), payload.to_string());
        workers.push(calls_and_worker(&reply).1);
    }
    assert!(workers[0] != workers[1] && eventually(|| !sandbox.is_running(&workers[0])));
    send(&sandbox, SessionShutdown);
    assert!(eventually(|| !has_processes(&sandbox)));
}

#[test]
fn a_damaged_cache_of_compiled_modules_is_made_again() {
    let sandbox = with_counting_module();
    sandbox.shell("ls").success();
    send(&sandbox, SessionShutdown);
    let cached = sandbox.feed(
        sandbox.program("find").arg(sandbox.path("~/.hookgate/cache")).args(["-type", "f"]),
        "",
    );
    for file in cached.stdout.lines() {
        let bytes = fs::read(file).unwrap();
        fs::write(file, String::from_utf8_lossy(&bytes).replace("deploy", "d3ploy")).unwrap();
    }
    assert_eq!(calls_and_worker(&sandbox.shell("deploy")).0, 1);
    send(&sandbox, SessionShutdown);
}

#[test]
fn a_result_of_50_mb_is_fine_within_a_gigabyte_of_address_space() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "aB3xK9mQ2vL7".repeat(3));
    let stdout = "an ordinary line of output, of fifty bytes in all\\n".repeat(1_000_000) + &token;
    let payload = format!(
        r#"{{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {{}}, "tool_response": {{"stdout": "{stdout}"}}}}"#
    );
    let capped =
        ["-c", "ulimit -v 1000000 2>/dev/null; ulimit -t 120; exec \"$0\" hook claude", BINARY];
    let reply = sandbox.feed(sandbox.program("sh").args(capped), payload);
    assert!(
        reply.code == Some(0) && reply.stdout.len() > 50_000_000 && !reply.stdout.contains(&token)
    );
}
