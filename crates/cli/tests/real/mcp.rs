//! The tools of an MCP server, which `tests/rig/mcp_server.py` plays.

use hookgate_agents::Ability;
use serde_json::{Value, json};

use crate::output::long_text;
use crate::rig::{PROMPT, Run, Trial};
use crate::scenarios::TOKEN;

/// It holds each character that an agent joins names with.
const SERVER: &str = "my-team_db";

const AGENTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "qwen", "opencode"];

fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

/// Has the model call the server once for each query, which gives the result beside it.
fn query(trial: &Trial, queries: &[(&str, Value)]) -> Run {
    let mut args = Vec::new();
    for (name, result) in queries {
        trial.write(&format!("{name}.json"), result.to_string());
        args.push(format!("--mcp={SERVER}={name}"));
    }
    if trial.agent.name == "claude" {
        args.push(format!("--arg=--allowedTools=mcp__{SERVER}"));
    }
    trial.run_agent(PROMPT, &args.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
#[ignore = "needs the real agents"]
fn claude_code_s_name_for_a_tool_matches_under_every_agent() {
    let name = format!("mcp__{SERVER}__run-query");
    let guard = |query: &str| {
        let command = format!("grep '{name}.*{query}' || exit 0; echo no-{query} >&2; exit 2");
        json!([{ "command": command }])
    };
    let module = r#"export default (api) => api.on("tool_call", ({ input }) =>
        input.query === "module" ? { block: true, reason: "no-module" } : undefined)"#;
    for agent in AGENTS {
        let trial = Trial::new(agent);
        let hooks = json!({ "PreToolUse": [
            { "matcher": name, "hooks": guard("exact") },
            { "matcher": format!("mcp__{SERVER}__run-.*"), "hooks": guard("regex") },
            { "matcher": "mcp__my__.*|mcp__my-team__.*", "hooks": [{ "command": "exit 2" }] },
        ] });
        let deny = json!([{ "rule": format!("{name}(query:rule)"), "reason": "no-rule" }]);
        let config = json!({ "hooks": hooks, "permissions": { "deny": deny } });
        trial.write("~/.hookgate/hooks.json", config.to_string());
        trial.write(&format!("~/.hookgate/hooks/pre/{name}.ts"), module);
        let queries = ["free", "exact", "regex", "module", "rule"];
        let run = query(&trial, &queries.map(|it| (it, text("rows"))));
        for query in &queries[1..] {
            assert!(!trial.exists(&format!("{query}.ran")), "{agent}: {query}");
            assert!(run.sent(&format!("no-{query}")), "{agent}: {query}");
        }
        assert!(trial.exists("free.ran"), "{agent}");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn redaction_takes_the_secret_out_of_a_result_and_changes_nothing_else() {
    let rich = json!({
        "content": [
            { "type": "text", "text": format!("a {TOKEN} b") },
            { "type": "resource", "resource": { "uri": "file:///r", "text": format!("in-resource {TOKEN}") } },
        ],
        "structuredContent": { "note": format!("in-structure {TOKEN}") },
    });
    for agent in AGENTS {
        let trial = Trial::new(agent);
        let run = query(&trial, &[("rich", rich.clone()), ("long", text(&long_text(3800)))]);
        assert!(!run.sent(TOKEN) && run.sent("in-resource [REDACTED"), "{agent}");
        // These two never send structured content.
        assert!(
            run.sent("in-structure [RED") || ["gemini", "opencode"].contains(&agent),
            "{agent}"
        );
        let [.., before, after] = &run.requests[..] else { panic!("{agent}") };
        let growth = after.to_string().len().saturating_sub(before.to_string().len());
        assert!(growth < 60_000, "{agent} sent {growth} bytes of a result that it would have cut");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn a_failing_tool_s_secret_is_stopped_wherever_the_table_says_so() {
    // Copilot CLI masks well-known tokens by itself.
    let secret = "x7Kq2mVt9ZpL4wRb8NcY";
    let message = format!("postgres://app:{secret}@db.example.com/app refused");
    let failed = json!({ "content": [{ "type": "text", "text": message }], "isError": true });
    let broke = json!({ "error": { "code": -32000, "message": message } });
    for agent in AGENTS {
        let trial = Trial::new(agent);
        let run = query(&trial, &[("failed", failed.clone()), ("broke", broke.clone())]);
        let is_replaced = trial.agent.can(Ability::ReplaceMcpFailure);
        assert_eq!(run.sent("app:[REDACTED"), is_replaced, "{agent}");
        assert!(!run.sent(secret) || ["codex", "copilot"].contains(&agent), "{agent}");
        if agent == "opencode" {
            let resumed = trial.run_agent("Go on", &["--arg=--continue"]);
            assert!(resumed.sent("app:[REDACTED") && !resumed.sent(secret));
        }
    }
}

/// The run has no network, and the hook blocks the call before it is tried.
#[test]
#[ignore = "needs the real agents"]
fn a_web_fetch_hook_gets_each_url_of_gemini_s_prompt() {
    let trial = Trial::new("gemini");
    let command = r#"grep '"url":"http://second.invalid/b"' || exit 0; echo no-fetch >&2; exit 2"#;
    let group = json!({ "matcher": "WebFetch", "hooks": [{ "command": command }] });
    trial.user_hooks(json!({ "PreToolUse": [group] }));
    let call = r#"web_fetch={"prompt": "Compare http://first.invalid/a http://second.invalid/b"}"#;
    assert!(trial.run_agent(PROMPT, &["--call", call]).sent("no-fetch"));
}
