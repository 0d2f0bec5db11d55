//! Rules in the real agents, and their syntax against Claude Code's own reading of it.

use serde_json::{Value, json};

use crate::more_events::make_codex_ask;
use crate::rig::{PROMPT, Trial};

/// A rule, and calls on both sides of its edge. No such program exists, and no argument is one of
/// the files that the `Read` rules make private. A path is read.
#[rustfmt::skip]
const CASES: &[(&str, &[&str])] = &[
    ("Bash(zza x *)", &["zza x", "zza  'x'  y", "zza xy", "true && zza x | cat"]),
    ("Bash(zzb x:*)", &["zzb x", "zzb x y", "zzb xy", "zzb x:y"]),
    ("Bash(zzc x*)", &["zzc xy", "zzc y"]),
    ("Bash(zzd x)", &["zzd x 2>&1", "zzd x y", "A=1 zzd x"]),
    ("Bash(zze * z)", &["zze p q z", "zze z"]),
    ("Bash(zzf * | zzg)", &["zzf p | zzg", "zzf p"]),
    ("Bash(A=1 zzh *)", &["A=1 zzh p", "zzh p"]),
    ("Bash(zzi a?)", &["zzi ab"]),
    ("Bash(zzj \"\\(a\\)\")", &["zzj \"(a)\""]),
    ("Read(a)", &["a", "s/A", "t/a/x", "~/a"]),
    ("Read(./b)", &["b", "s/b"]),
    ("Read(/c)", &["c", "s/c"]),
    ("Read(d/**)", &["d/x", "s/d/x"]),
    ("Read(e/*)", &["e/x/y", "s/e/x"]),
    ("Read(**/f)", &["s/f", "~/f"]),
    ("Read(~/g)", &["~/g", "~/s/g"]),
    ("Read(h/)", &["s/h/x", "h"]),
    ("Read(*.i)", &["x.i", ".i", "kept.i"]),
    ("Read(!kept.i)", &[]),
];

#[test]
#[ignore = "needs the real agents"]
fn claude_code_denies_the_same_calls_for_the_same_rules() {
    let trial = Trial::new("claude");
    trial.hookgate(&["setup", "--remove", "claude"]).success();
    let rules = json!({ "permissions": { "deny": Value::from_iter(CASES.iter().map(|it| it.0)) } });
    trial.write(".claude/settings.json", rules.to_string());
    trial.write(".hookgate/hooks.json", rules.to_string()).trust();

    let mut calls = Vec::new();
    for &(rule, texts) in CASES {
        calls.extend(texts.iter().map(|&text| match rule.starts_with("Bash") {
            true => ("--shell", text.to_owned()),
            false => ("--read", trial.write(text, "x").path(text).display().to_string()),
        }));
    }
    let args: Vec<_> = calls.iter().flat_map(|(kind, text)| [kind, text.as_str()]).collect();
    let run = trial.run_agent(PROMPT, &args);
    let messages = run.requests.last().unwrap()["messages"].as_array().unwrap();
    let blocks = messages.iter().filter_map(|it| it["content"].as_array()).flatten();
    let results: Vec<_> = blocks.filter(|it| it["type"] == "tool_result").collect();
    assert_eq!(results.len(), calls.len());

    for ((kind, text), result) in calls.iter().zip(results) {
        let args = ["try", "--json", if *kind == "--read" { kind } else { "--" }, text];
        let is_blocked = trial.hookgate(&args).json()["verdict"] == "block";
        assert_eq!(
            is_blocked,
            result["content"].to_string().contains("denied"),
            "{text}: {result}"
        );
    }
}

#[test]
#[ignore = "needs the real agents"]
fn claude_code_runs_what_is_allowed_without_asking_and_its_own_deny_still_wins() {
    let trial = Trial::new("claude");
    let rules = json!({ "permissions": { "allow": ["Bash(touch *)"] } });
    trial.write("~/.hookgate/hooks.json", rules.to_string());
    trial.write(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(touch c)"]}}"#);
    let calls = ["--shell", "touch a", "--shell", "touch b && mkdir b2", "--shell", "touch c"];
    trial.run_agent(PROMPT, &[&["--permissions", "default"][..], &calls].concat());
    assert_eq!(["a", "b", "c"].map(|file| trial.exists(file)), [true, false, false]);
}

#[test]
#[ignore = "needs the real agents"]
fn a_denied_call_runs_once_when_the_user_allows_it() {
    for agent in ["claude", "codex", "gemini", "copilot", "qwen", "opencode", "pi"] {
        deny_and_allow(&Trial::new(agent));
    }
}

fn deny_and_allow(trial: &Trial) {
    let rule = json!({ "rule": "Edit(count.txt)", "reason": "reason-for-the-rule" });
    trial.write("~/.hookgate/hooks.json", json!({ "permissions": { "deny": [rule] } }).to_string());
    let call = ["--shell", "echo x >> count.txt"];
    let run = trial.run_agent(PROMPT, &call);
    assert!(
        !trial.exists("count.txt")
            && run.sent("reason-for-the-rule")
            && run.sent("hookgate allow ")
    );

    trial.hookgate(&["allow"]).success();
    trial.run_agent(PROMPT, &[call, call].concat());
    assert_eq!(trial.read("count.txt"), "x\n", "{}", trial.agent.name);
}

#[test]
#[ignore = "needs the real agents"]
fn an_allow_rule_answers_a_permission_request_but_none_to_leave_the_sandbox() {
    for agent in ["codex", "opencode"] {
        let trial = Trial::new(agent);
        make_codex_ask(&trial);
        let rules =
            json!({ "permissions": { "allow": ["Bash(touch allowed*)", "Bash(printf *)"] } });
        trial.write("~/.hookgate/hooks.json", rules.to_string());
        let line = |case: &str| format!("touch {case}; printf 42-%s {case}");
        let escalated = json!({
            "cmd": line("allowed-outside"),
            "sandbox_permissions": "require_escalated",
            "justification": "It has to write.",
        });
        let mut refused = vec![("other", "--shell", line("other"))];
        if agent == "codex" {
            refused.push(("allowed-outside", "--call", format!("exec_command={escalated}")));
        }
        // A refusal ends OpenCode's turn, and Codex's reviewer would take the next call.
        for (case, kind, call) in refused {
            let args = ["--permissions", "default", "--shell", &line("allowed"), kind, &call];
            let run = trial.run_agent(PROMPT, &args);
            assert!(run.calls_made == 2 && run.sent("42-allowed"), "{agent}");
            assert!(!run.sent(&format!("42-{case}")), "{agent}: {case}");
            let log = trial.hookgate(&["log", "--json"]).stdout;
            let records = log.lines().rev().map(|line| line.parse::<Value>().unwrap());
            let requests = records.filter(|record| record["event"] == "permission_request");
            let granted: Vec<_> = requests.take(2).map(|it| it["approved"] == true).collect();
            assert_eq!(granted, [false, true], "{agent}: {log}");
        }
    }
}
