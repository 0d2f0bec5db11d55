//! Permission requests, subagents and the other events that not every agent has.

use serde_json::{Value, json};

use crate::particulars::subagent_calls;
use crate::rig::{PROMPT, Trial};

/// A group of one hook that adds its payload to `EVENT.jsonl`, and then runs `then`.
fn recording(event: &str, then: &str) -> Value {
    let command = format!("payload=$(cat); printf '%s\\n' \"$payload\" >> {event}.jsonl; {then}");
    json!([{ "hooks": [{ "command": command }] }])
}

fn recorded(trial: &Trial, event: &str) -> Vec<Value> {
    let lines = std::fs::read_to_string(trial.path(&format!("{event}.jsonl"))).unwrap_or_default();
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

fn reply(specific: Value) -> String {
    format!("echo '{}'", json!({ "hookSpecificOutput": specific }))
}

/// Has Codex ask about `touch`, and put its requests to the hooks although there is no terminal.
pub fn make_codex_ask(trial: &Trial) {
    let config = "approval_policy = 'on-request'\napprovals_reviewer = 'auto_review'\n";
    trial.write("~/.codex/config.toml", config);
    trial.write("~/.codex/rules/ask.rules", "prefix_rule(pattern=['touch'], decision='prompt')");
}

#[test]
#[ignore = "needs the real agents"]
fn a_hook_grants_a_permission_and_a_failure_never_does() {
    let grant = reply(json!({ "decision": { "behavior": "allow" } }));
    let deny = reply(json!({ "decision": { "behavior": "deny", "message": "reason-to-deny" } }));
    let decide = format!(
        "case $payload in *case-grant*) {grant};; *case-deny*) {deny};; *) {grant}; exit 1;; esac"
    );
    for agent in ["claude", "codex", "opencode"] {
        let trial = Trial::new(agent);
        make_codex_ask(&trial);
        trial.user_hooks(json!({ "PermissionRequest": recording("asked", &decide) }));
        // OpenCode ends the turn at a refusal, so each has a run of its own.
        for refused in ["case-deny", "case-error"] {
            let [first, second] =
                ["case-grant", refused].map(|it| format!("touch {it}; printf 42-%s {it}"));
            let args = ["--permissions", "default", "--shell", &first, "--shell", &second];
            let run = trial.run_agent(PROMPT, &args);
            assert!(run.sent("42-case-grant"), "{agent}");
            assert!(!run.sent(&format!("42-{refused}")), "{agent}: {refused}");
        }
        let asked = recorded(&trial, "asked");
        assert_eq!(asked.len(), 4, "{agent}");
        assert_eq!(asked[0]["tool_name"], "Bash", "{agent}");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn hooks_see_a_subagent_start_and_stop() {
    let briefing = reply(json!({ "additionalContext": "context-of-the-subagent" }));
    for (agent, call) in subagent_calls().into_iter().filter(|(agent, _)| *agent != "gemini") {
        let trial = Trial::new(agent);
        trial.user_hooks(json!({
            "SubagentStart": recording("started", &briefing),
            "SubagentStop": recording("stopped", ""),
        }));
        let run = trial.run_agent(PROMPT, &["--call", &call, "--shell", "true"]);
        assert!(run.sent("context-of-the-subagent"), "{agent}");
        for event in ["started", "stopped"] {
            let [payload] = &recorded(&trial, event)[..] else { panic!("{agent}: {event}") };
            assert!(payload["agent_type"].as_str().unwrap().starts_with("general"), "{payload}");
        }
    }
}
