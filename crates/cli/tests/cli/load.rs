//! Many events at once, and commands that are killed halfway.
//!
//! `HOOKGATE_TEST_EVENTS` raises the number of events; CI sends 20,000.

use std::process::Stdio;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;

use crate::support::{Sandbox, bash};
use crate::trust::guarded;

const SESSIONS: usize = 8;
const AT_ONCE: usize = 64;

#[test]
fn every_verdict_is_right_and_logged_while_trust_comes_and_goes() {
    let events: usize = std::env::var("HOOKGATE_TEST_EVENTS").map_or(640, |n| n.parse().unwrap());
    let sandbox = Sandbox::new();
    for session in 0..SESSIONS {
        let hooks = json!({"hooks": {"preToolUse": [{"command": "sh .ai4j/guard.sh"}]}});
        sandbox.write(&format!("w{session}/.ai4j/workspace.json"), hooks.to_string());
        let guard =
            format!("read -r call; case $call in *deploy*) echo w{session} >&2; exit 2; esac");
        sandbox.write(&format!("w{session}/.ai4j/guard.sh"), guard);
        let rule = json!({ "rule": "Bash(make release)", "name": format!("w{session}") });
        let rules = json!({ "permissions": { "deny": [rule] } });
        sandbox.write(&format!("w{session}/.hookgate/hooks.json"), rules.to_string());
    }
    sandbox.write("~/.hookgate/hooks.json", r#"{"permissions": {"deny": ["Bash(make clean)"]}}"#);
    // Each workspace goes round: untrusted, being approved, trusted, being revoked.
    let phases = [const { AtomicUsize::new(0) }; SESSIONS];
    let (next, done) = (AtomicUsize::new(0), AtomicBool::new(false));

    let send = |nth: usize| {
        let session = nth % SESSIONS;
        let line =
            ["make deploy", "make release", "make clean", "git reset --hard", "make test"][nth % 5];
        let mut fields = bash(&format!("{line} # {nth}"));
        fields["session_id"] = format!("s{session}").into();
        let before = phases[session].load(SeqCst);
        let blocked = sandbox
            .claude_in(&sandbox.path(&format!("w{session}")), "PreToolUse", fields)
            .blocked();
        let steady = (before == phases[session].load(SeqCst)).then_some(before % 4);
        let says = |text: &str| blocked.as_ref().is_some_and(|reason| reason.contains(text));
        let by_workspace = match line {
            "make deploy" => blocked == Some(format!("w{session}")),
            _ => says(&format!("the rule `w{session}` denies")),
        };
        let is_right = match (line, steady) {
            ("make test", _) | ("make deploy" | "make release", Some(0)) => blocked.is_none(),
            ("make deploy" | "make release", Some(2)) => by_workspace,
            ("make deploy" | "make release", _) => blocked.is_none() || by_workspace,
            ("make clean", _) => says("the rule `Bash(make clean)`"),
            _ => says("git stash"),
        };
        assert!(is_right, "{line} in phase {steady:?}: {blocked:?}");
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            for turn in (0..).take_while(|_| !done.load(SeqCst)) {
                let session = turn % SESSIONS;
                let flag = if phases[session].fetch_add(1, SeqCst) % 4 == 0 {
                    "--dir"
                } else {
                    "--revoke"
                };
                sandbox.run(&["trust", flag, &format!("w{session}")]).success();
                phases[session].fetch_add(1, SeqCst);
            }
        });
        let work = || {
            std::iter::repeat_with(|| next.fetch_add(1, SeqCst))
                .take_while(|&nth| nth < events)
                .for_each(send)
        };
        let senders: Vec<_> = (0..AT_ONCE).map(|_| scope.spawn(work)).collect();
        let failed = senders.into_iter().filter_map(|sender| sender.join().err()).count();
        done.store(true, SeqCst);
        assert_eq!(failed, 0);
    });

    let log = sandbox.run(&["log", "--json"]);
    let number = |record: &str| {
        record.split_once(" # ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    let mut logged: Vec<usize> = log.success().stdout.lines().filter_map(number).collect();
    logged.sort_unstable();
    assert!(logged.iter().copied().eq(0..events), "{} of {events} records", logged.len());
}

#[test]
fn undo_takes_back_all_that_many_sessions_did_at_once() {
    const CALLS: usize = 4 * AT_ONCE;
    let sandbox = Sandbox::new();
    (0..CALLS).step_by(2).for_each(|nth| _ = sandbox.write(&format!("{nth}.txt"), "old"));
    let call = |nth: usize| {
        let mut fields = bash(&format!("make # {nth}"));
        fields["session_id"] = format!("s{}", nth % SESSIONS).into();
        fields["tool_use_id"] = format!("call_{nth}").into();
        assert_eq!(sandbox.claude("PreToolUse", fields.clone()).blocked(), None);
        sandbox.write(&format!("{nth}.txt"), "new");
        fields["tool_response"] = json!({ "stdout": "", "stderr": "" });
        sandbox.claude("PostToolUse", fields).success();
    };
    thread::scope(|scope| {
        for first in 0..AT_ONCE {
            scope.spawn(move || (first..CALLS).step_by(AT_ONCE).for_each(call));
        }
    });

    sandbox.run(&["undo", "--yes", "--since", "1h"]).success();
    for nth in 0..CALLS {
        let content = fs::read_to_string(sandbox.path(&format!("{nth}.txt"))).ok();
        assert_eq!(content.as_deref(), (nth % 2 == 0).then_some("old"), "{nth}.txt");
    }
}

/// Kills `args` at random points of its run, each time in a new sandbox, and has that checked.
fn killed_anywhere(prepare: impl Fn() -> Sandbox, args: &[&str], check: impl Fn(&Sandbox)) {
    let sandbox = prepare();
    let started = Instant::now();
    sandbox.run(args).success();
    let whole = started.elapsed().min(Duration::from_millis(300));
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..25 {
        let sandbox = prepare();
        let mut child = sandbox
            .command(args)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(whole.mul_f64(rng.f64()));
        child.kill().and_then(|()| child.wait()).unwrap();
        check(&sandbox);
    }
}

#[test]
fn a_killed_approval_leaves_the_old_version_or_the_new() {
    let changed = || {
        let sandbox = guarded();
        sandbox.trust().write(".ai4j/guard.sh", "echo v2 >&2; exit 2");
        sandbox
    };
    let runs_one_of = |expected: [Option<&'static str>; 2]| {
        move |sandbox: &Sandbox| {
            let blocked = sandbox.shell("ls").blocked();
            assert!(expected.contains(&blocked.as_deref()), "{blocked:?}");
            sandbox.trust();
        }
    };
    killed_anywhere(guarded, &["trust", "--dir", "."], runs_one_of([None, Some("v1")]));
    killed_anywhere(changed, &["trust", "--dir", "."], runs_one_of([Some("v1"), Some("v2")]));
    killed_anywhere(changed, &["trust", "--revoke", "."], runs_one_of([Some("v1"), None]));
}

#[test]
fn a_killed_setup_or_import_leaves_whole_settings_and_loses_no_hook() {
    let settings = json!({"model": "mine", "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "my-own-guard"}]}]}});
    let prepare = || {
        let sandbox = Sandbox::new();
        sandbox.write("~/.claude/settings.json", format!("{settings:#}"));
        sandbox
    };
    let check = |sandbox: &Sandbox| {
        let text = sandbox.read("~/.claude/settings.json");
        assert_eq!(text.parse::<serde_json::Value>().unwrap()["model"], "mine");
        let imported =
            fs::read_to_string(sandbox.path("~/.hookgate/hooks.json")).unwrap_or_default();
        assert!(
            text.contains("my-own-guard")
                || (imported.contains("my-own-guard") && text.contains("hook claude"))
        );
    };
    killed_anywhere(prepare, &["setup", "claude"], check);
    killed_anywhere(prepare, &["import", "claude", "--yes"], check);
}

#[test]
fn a_killed_install_leaves_the_whole_plugin_or_none() {
    let prepare = || {
        let hook = json!({"name": "no", "event": "tool_call", "target": "bash", "phase": "before", "path": "no.ts"});
        let manifest =
            json!({"kind": "gajae-code-plugin", "name": "p", "version": "1", "hooks": [hook]});
        let sandbox = Sandbox::new();
        sandbox.write("../p/gajae-plugin.json", manifest.to_string());
        sandbox.write(
            "../p/no.ts",
            "export default (api) => api.on('tool_call', () => ({ block: true, reason: 'no' }))",
        );
        sandbox
    };
    killed_anywhere(prepare, &["plugin", "install", "../p", "--yes"], |sandbox| {
        let reason = sandbox.run(&["try", "--json", "ls"]).json()["reason"].clone();
        assert!(reason.is_null() || reason == "no", "{reason}");
    });
}
