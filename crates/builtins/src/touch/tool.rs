//! What file tools, searches and patches touch.

use hookgate_core::vocabulary::Field;
use hookgate_core::{Context, Tool, ToolCall};
use hookgate_shell::{AccessKind, Target};

use super::{Content, Disk, Reader, Touch, globs_read};

/// What a file tool or a search touches. A patch does so through its `parts`.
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
            None | Some(Tool::Read | Tool::Grep) => (AccessKind::Read, Content::Unknown),
            Some(_) => continue,
        };
        let globs = globs_read(call);
        let is_search = call.tool() == Some(Tool::Grep) || globs.is_some();
        let mut paths = call.paths();
        paths.extend((is_search && paths.is_empty()).then_some("."));
        paths.extend(globs.into_iter().flatten());
        // Some agents take `@path` for `path`.
        for path in
            paths.into_iter().flat_map(|path| path.strip_prefix('@').into_iter().chain([path]))
        {
            let touch = Touch {
                recursive: is_search || kind == AccessKind::Delete,
                content: content.clone(),
                reader: is_search.then_some(Reader::Tool(call)),
                ..Touch::new(kind, Target::of(&cx.resolve(path)))
            };
            touches.extend(touch.in_both_readings(&cx.cwd, path, disk));
        }
    }
    touches
}
