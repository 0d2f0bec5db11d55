//! Rules about other tools than the shell and the file tools.

use serde_json::json;

use crate::Machine;

#[test]
fn an_mcp_rule_names_a_tool_or_a_server() {
    let machine = Machine::new();
    let [merge, list, other] = ["@mcp__gh__merge {}", "@mcp__gh__list {}", "@mcp__ghe__merge {}"];
    machine.denies("mcp__gh__merge", &[merge], &[list, other]);
    machine.denies("mcp__*__merge", &[merge, other], &[list]);
    machine.denies("*", &[merge, "ls"], &[]);
    for server in ["mcp__gh", "mcp__gh__*"] {
        machine.denies(server, &[merge, list], &[other]);
        machine.allows(server, &[merge, list], &[other]);
    }
    machine.allows(json!(["*", "mcp__*", "mcp__gh*", "mcp__gh__merge(a:*)"]), &[], &[merge, "ls"]);
}

#[test]
fn a_domain_is_the_host_that_would_be_reached() {
    let machine = Machine::new();
    let same = ["@WebFetch https://example.com", "@WebFetch HTTP://u:p@Example.COM.:80/a?b"];
    let others = [
        "@WebFetch https://example.com.test/",
        "@WebFetch https://example.com@other.test/",
        "@WebFetch https://other.test/example.com",
        "@WebFetch https://other.test\\@example.com",
        "@WebFetch https://other.test#@example.com",
        "@WebFetch https://www.example.com",
    ];
    machine.denies("WebFetch(domain:example.com)", &same, &others);
    machine.allows("WebFetch(domain:example.com)", &same, &others);
    machine.denies("WebFetch(domain:*.example.com)", &["@WebFetch https://a.b.example.com"], &same);
    machine.allows("WebFetch(domain:example.*)", &same, &others);
    machine.denies("WebFetch(domain:*)", &others, &["ls"]);
}

#[test]
fn other_tools_are_matched_by_an_argument() {
    let machine = Machine::new();
    let explore = r#"@Agent {"subagent_type": "Explore", "model": "opus"}"#;
    let plugin = r#"@Task {"subagent_type": "tools:review"}"#;
    for rule in ["Agent(Explore)", "Task(Explore)", "Agent(model:opus)"] {
        machine.denies(rule, &[explore], &[plugin]);
    }
    machine.denies("Agent(tools:review)", &[plugin], &[explore]);
    let skill = r#"@Skill {"skill": "deploy", "args": "prod"}"#;
    for rule in ["Skill(deploy)", "Skill(deploy *)", "Skill(deploy prod)", "Skill"] {
        machine.denies(rule, &[skill], &[explore]);
    }
    let background = r#"@Bash {"command": "ls", "run_in_background": true, "timeout": 5}"#;
    machine.denies("Bash(run_in_background:true)", &[background], &["ls"]);
    machine.denies("Bash(timeout:*)", &["timeout 5 ls"], &[background]);
    machine.denies("WebSearch", &["@WebSearch {}"], &["@WebFetch https://example.com"]);
    machine.denies(
        "PowerShell(git push *)",
        &[r#"@PowerShell {"command": "git push"}"#],
        &["git push"],
    );
}
