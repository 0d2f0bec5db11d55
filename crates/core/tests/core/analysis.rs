//! The one analysis of a call, whatever its tool.

use std::sync::Arc;

use hookgate_core::{Context, ToolCall};
use serde_json::json;

fn context() -> Context {
    Context { cwd: "/p".into(), home: "/home/me".into(), ..Context::default() }
}

#[test]
fn every_kind_of_call_has_its_paths() {
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** Update File: c\n\
        *** Move to: d\n*** End Patch";
    for (call, expected) in [
        (ToolCall::shell("cat a > ~/b"), "Write /home/me/b, Read /p/a"),
        (ToolCall::read("../a"), "Read /a"),
        (ToolCall::write("a", ""), "Write /p/a"),
        (ToolCall::new("mcp__fs__write_file", json!({ "path": "a" })), "Write /p/a"),
        (
            ToolCall::new("apply_patch", json!({ "input": patch })),
            "Write /p/a, Delete /p/b, Move /p/c, Write /p/d",
        ),
        (
            ToolCall::shell(&format!("cd /q && apply_patch <<'EOF'\n{patch}\nEOF")),
            "Write /q/a, Delete /q/b, Move /q/c, Write /q/d",
        ),
    ] {
        let analysis = context().analysis(&call).unwrap();
        let found = analysis.accesses.iter().map(|it| format!("{:?} {}", it.kind, it.path));
        assert_eq!(found.collect::<Vec<_>>().join(", "), expected);
    }
}

#[test]
fn a_line_is_analysed_once_until_it_or_its_folder_changes() {
    let (cx, call) = (context(), ToolCall::shell("ls"));
    let first = cx.analysis(&call).unwrap();
    assert!(Arc::ptr_eq(&first, &cx.clone().analysis(&call).unwrap()));
    let moved = Context { cwd: "/q".into(), ..cx.clone() };
    assert_eq!(moved.analysis(&call).unwrap().commands[0].cwd.to_string(), "/q");
    assert_eq!(moved.analysis(&ToolCall::shell("pwd")).unwrap().commands[0].program, "pwd");
}
