//! Matches a call by its tool's name and by its arguments.

use hookgate_core::format::claude;
use hookgate_core::vocabulary::Field;
use hookgate_core::{Tool, ToolCall};
use serde_json::Value;

use crate::wildcard;

/// The arguments that say which subagent, skill, command or search a call is for.
const MAIN_ARGUMENTS: [&str; 6] =
    ["subagent_type", "agent_type", "skill", "command", "query", "name"];

/// Whether `call` is of the tool that Claude Code calls `name`, or of the MCP server of that name.
pub fn is_named(name: &str, call: &ToolCall) -> bool {
    match name {
        "Bash" => call.tool() == Some(Tool::Shell),
        "PowerShell" => call.name.eq_ignore_ascii_case(name),
        "Agent" | "Task" => call.tool() == Some(Tool::Task),
        "Write" if call.tool() == Some(Tool::Patch) => {
            call.parts().iter().any(|part| part.tool() == Some(Tool::Write))
        }
        _ => {
            let own = call.name_in(&claude::VOCABULARY);
            let mut names = call.aliases.iter().map(String::as_str).chain([own]);
            name == call.name || names.any(|it| covers(name, it))
        }
    }
}

/// Whether `pattern` takes the tool called `name`, by that name or by its MCP server's.
pub fn covers(pattern: &str, name: &str) -> bool {
    match pattern.strip_prefix("mcp__").is_some_and(|it| !it.contains("__") && !it.contains('*')) {
        true => name.strip_prefix(pattern).is_some_and(|tool| tool.starts_with("__")),
        false => wildcard::matches(pattern, name),
    }
}

/// Whether the argument called `name` has a value like `pattern`.
pub fn has_argument(name: &str, pattern: &str, call: &ToolCall) -> bool {
    match call.translated(&claude::VOCABULARY).input.get(name) {
        Some(Value::String(text)) => wildcard::matches(pattern, text),
        Some(value @ (Value::Bool(_) | Value::Number(_))) => {
            wildcard::matches(pattern, &value.to_string())
        }
        _ => false,
    }
}

/// Whether the call's main argument is like `pattern`, alone or with a skill's arguments after it.
pub fn has_main_argument(pattern: &str, call: &ToolCall) -> bool {
    let text = |key: &str| call.input.get(key)?.as_str();
    let Some(main) = MAIN_ARGUMENTS.into_iter().find_map(text) else { return false };
    let (pattern, main) = (pattern.trim_start_matches('/'), main.trim_start_matches('/'));
    wildcard::matches_words(pattern, main)
        || text("args")
            .is_some_and(|args| wildcard::matches_words(pattern, &format!("{main} {args}")))
}

/// The hosts that `call` fetches from.
pub fn hosts(call: &ToolCall) -> Vec<String> {
    let parts = call.parts();
    let urls = parts.iter().chain([call]).filter_map(|call| call.text(Field::Url));
    urls.map(|url| host_of(url).to_lowercase()).collect()
}

/// Whether `host` is like `pattern`. A star stands for one label, except that a leading `*.` takes
/// subdomains of any depth.
pub fn is_host(pattern: &str, host: &str) -> bool {
    let pattern = pattern.trim_end_matches('.').to_lowercase();
    let (mut labels, takes_more) = (host.rsplit('.'), pattern == "*" || pattern.starts_with("*."));
    pattern.rsplit('.').all(|wanted| labels.next().is_some_and(|it| wildcard::matches(wanted, it)))
        && (takes_more || labels.next().is_none())
}

/// The host that a browser would connect to. A backslash ends it, as a slash does.
fn host_of(url: &str) -> &str {
    let url = url.trim();
    let is_scheme = |name: &str| ["http", "https"].iter().any(|it| name.eq_ignore_ascii_case(it));
    let rest = url.split_once(':').filter(|(name, _)| is_scheme(name)).map_or(url, |it| it.1);
    let authority = rest.trim_start_matches(['/', '\\']).split(['/', '\\', '?', '#']).next();
    let host_and_port = authority.and_then(|it| it.rsplit('@').next()).unwrap_or_default();
    let has_port = |(_, port): &(&str, &str)| !port.ends_with(']');
    let host = host_and_port.rsplit_once(':').filter(has_port).map_or(host_and_port, |it| it.0);
    host.trim_end_matches('.')
}
