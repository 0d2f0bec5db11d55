//! What file tools, searches and patches touch.

use hookgate_core::vocabulary::Field;
use hookgate_core::{Context, Tool, ToolCall};
use hookgate_shell::{AccessKind, Target};
use serde_json::Value;

use super::{Content, Disk, Reader, Touch};
use crate::protect::search;

/// The arguments in which tools that we do not know, such as an MCP server's, name files.
const PATH_KEYS: &str = "path paths file files file_path filePath filename source destination";
/// Such a tool changes them if its name has one of these words.
const CHANGING_VERBS: &str = "write edit create delete remove move rename append replace patch";

/// What a tool other than the shell touches. A patch does so through its `parts`.
pub fn of_tool<'a>(
    call: &'a ToolCall,
    parts: &'a [ToolCall],
    cx: &Context,
    disk: &Disk,
) -> Vec<Touch<'a>> {
    let calls = if parts.is_empty() { std::slice::from_ref(call) } else { parts };
    let patch_lines = || call.text(Field::Patch).unwrap_or_default().lines();
    let moved_to: Vec<_> = patch_lines()
        .filter_map(|line| line.trim().strip_prefix("*** Move to:"))
        .map(str::trim)
        .collect();
    let mut touches = Vec::new();
    for call in calls {
        let (kind, content) = match call.tool() {
            // A part shows only the changed lines of a file that the patch renames.
            Some(_) if call.path().is_some_and(|path| moved_to.contains(&path)) => {
                (AccessKind::Write, Content::Unknown)
            }
            Some(Tool::Write) => match call.text(Field::Content) {
                Some(text) => (AccessKind::Write, Content::Text(text)),
                None => (AccessKind::Delete, Content::Gone),
            },
            Some(Tool::Edit) => (AccessKind::Write, Content::Edited(call.edits())),
            None if is_changing(&call.name) => (AccessKind::Write, Content::Unknown),
            None | Some(Tool::Read | Tool::Grep) => (AccessKind::Read, Content::Unknown),
            Some(_) => continue,
        };
        let globs = search::globs_read(call).filter(|_| kind == AccessKind::Read);
        let is_search = call.tool() == Some(Tool::Grep) || globs.is_some();
        let mut paths = paths(call);
        paths.extend((is_search && paths.is_empty()).then_some("."));
        paths.extend(globs.into_iter().flatten());
        // pi takes `@path` for `path`.
        for path in
            paths.into_iter().flat_map(|path| path.strip_prefix('@').into_iter().chain([path]))
        {
            let touch = Touch {
                recursive: is_search || kind == AccessKind::Delete,
                content: content.clone(),
                reader: is_search.then_some(Reader::Tool(call)),
                ..Touch::new(kind, Target::of(&cx.resolve(path)))
            };
            touches.extend(touch.and_climbed(&cx.cwd, path, disk));
        }
    }
    touches
}

fn is_changing(tool: &str) -> bool {
    let tool = tool.to_ascii_lowercase();
    CHANGING_VERBS.split(' ').any(|verb| tool.contains(verb))
}

fn paths(call: &ToolCall) -> Vec<&str> {
    let values: Vec<_> = match call.tool() {
        Some(_) => call.get(Field::Path).into_iter().collect(),
        None => PATH_KEYS.split(' ').filter_map(|key| call.input.get(key)).collect(),
    };
    let items = values
        .into_iter()
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(Value::as_str).collect()
}
