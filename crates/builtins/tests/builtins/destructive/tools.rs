//! What is not in the line itself: files of SQL on disk, and the tools of MCP servers.

use std::fs;

use hookgate_core::ToolCall;
use serde_json::json;

use super::{context, ruling_on, usual_context};

#[test]
fn a_file_that_a_client_would_run_is_read() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("app");
    fs::create_dir(&project).unwrap();
    fs::write(project.join("wipe.sql"), "\u{feff}-- Start over.\r\nTRUNCATE users;\r\n").unwrap();
    fs::write(project.join("one.sql"), "DELETE FROM users WHERE id = 1;").unwrap();
    for (line, expected) in [
        ("psql -f wipe.sql", "database-empty"),
        ("psql --file=wipe.sql", "database-empty"),
        ("cat wipe.sql | docker exec -i db psql", "database-empty"),
        ("mysql -e \"$(cat wipe.sql)\"", "database-empty"),
        ("sqlite3 app.db '.read wipe.sql'", "database-empty"),
        ("psql -f one.sql -o wipe.sql", "pass"),
        ("echo 'SELECT 1' > wipe.sql; psql -f wipe.sql", "pass"),
        ("cat wipe.sql", "pass"),
    ] {
        assert_eq!(
            ruling_on(&ToolCall::shell(line), &context(&home, &project)),
            expected,
            "{line}"
        );
    }
}

#[test]
fn a_server_s_tool_is_judged_like_a_client() {
    for (tool, input, expected) in [
        ("mcp__supabase__execute_sql", json!({ "query": "drop table users" }), "database-drop"),
        ("mcp__store__query", json!({ "sql": "DELETE FROM users" }), "database-empty"),
        ("mcp__mongodb__drop-collection", json!({ "collection": "users" }), "database-drop"),
        ("mcp__neon__delete_project", json!({ "id": "p" }), "cloud-delete"),
        ("mcp__github__delete_repository", json!({ "repo": "a" }), "repo-delete"),
        ("mcp__supabase__execute_sql", json!({ "query": "select 'drop table a'" }), "pass"),
        ("mcp__supabase__search_docs", json!({ "query": "drop table" }), "pass"),
        ("mcp__web__ask", json!({ "query": "drop table in postgres" }), "pass"),
        ("mcp__github__delete_project_item", json!({ "id": 1 }), "pass"),
    ] {
        assert_eq!(ruling_on(&ToolCall::new(tool, input), &usual_context()), expected, "{tool}");
    }
}
