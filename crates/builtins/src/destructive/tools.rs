//! Judges the calls of an MCP server's tools, which reach the same databases and providers as the
//! programs that a shell line starts.

use hookgate_core::ToolCall;
use hookgate_shell::is_listed;

use super::database::judge_sql;
use super::rules::Rule;
use super::tokens::Syntax;

/// The words in a tool's name that tell that its `query` is SQL, and those that tell that nothing
/// is run.
const DATABASES: &str = "sql postgres postgresql pg mysql mariadb sqlite mssql database db d1 \
    supabase neon snowflake bigquery clickhouse duckdb";
const ONLY_LOOKS: &str = "search docs documentation explain validate lint format list get";

/// The rules that a call of a tool which no agent's vocabulary has breaks.
pub fn broken_rules(call: &ToolCall) -> Vec<Rule> {
    let name = call.name.to_ascii_lowercase();
    let words: Vec<_> = name.split(['_', '-', '.', '/', ':']).filter(|it| !it.is_empty()).collect();
    let has = |list| words.iter().any(|word| is_listed(list, word));
    if has(ONLY_LOOKS) {
        return Vec::new();
    }
    let keys = if has(DATABASES) { "sql query statement" } else { "sql" };
    let texts = keys.split(' ').filter_map(|key| call.input.get(key)?.as_str());
    let mut broken = judge_sql(Syntax::Sql, texts);
    broken.extend(match words[..] {
        [.., "delete" | "drop" | "destroy", what] | [.., what, "delete" | "drop" | "destroy"] => {
            match what {
                "database" => Some(Rule::DatabaseDrop),
                "table" | "collection" if has(DATABASES) || has("mongo mongodb") => {
                    Some(Rule::DatabaseDrop)
                }
                "repository" | "repo" => Some(Rule::RepoDelete),
                "project" | "bucket" | "volume" | "cluster" | "instance" | "stack" => {
                    Some(Rule::CloudDelete)
                }
                _ => None,
            }
        }
        _ => None,
    });
    broken
}
