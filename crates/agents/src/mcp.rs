//! The names of MCP tools.
//!
//! Each agent joins a server's name and a tool's in its own way. Hooks and rules get Claude Code's,
//! `mcp__server__tool`, so that one guard holds under all of them.

use std::cmp::Reverse;
use std::path::PathBuf;

use hookgate_core::ToolCall;

use crate::setup::read_settings;

/// Claude Code's name for `tool` of `server`.
pub(crate) fn name(server: &str, tool: &str) -> String {
    plain(&format!("mcp__{server}__{tool}"))
}

/// `name` with `_` for each character that model providers refuse in a tool's name.
pub(crate) fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// The names of the servers that `files` list under `key`.
pub(crate) fn servers_in(files: &[PathBuf], key: &str) -> Vec<String> {
    let listed = |file: &PathBuf| read_settings(file)?.get(key)?.as_object().cloned();
    files.iter().filter_map(listed).flatten().map(|(name, _)| name).collect()
}

/// The Claude Code names that `joined` can stand for, read as a server from `servers`, then
/// `separator`, then a tool. If several servers match, the one with the longest name comes first.
pub(crate) fn readings<'a>(
    joined: &str,
    separator: char,
    servers: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    let mut servers: Vec<_> = servers.into_iter().map(plain).collect();
    servers.sort_by_key(|server| Reverse(server.len()));
    let reading = |server: &String| {
        Some(name(server, joined.strip_prefix(server.as_str())?.strip_prefix(separator)?))
    };
    servers.iter().filter_map(reading).collect()
}

/// Gives `call` the first of `names`. The others, and the agent's own, stay as aliases.
pub(crate) fn rename(call: &mut ToolCall, names: impl IntoIterator<Item = String>) {
    let mut names = names.into_iter();
    let Some(first) = names.next() else { return };
    let own = std::mem::replace(&mut call.name, first);
    for alias in names.chain([own]) {
        if alias != call.name && !call.aliases.contains(&alias) {
            call.aliases.push(alias);
        }
    }
}
