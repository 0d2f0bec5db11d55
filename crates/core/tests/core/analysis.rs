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
fn an_unknown_tool_is_judged_by_its_arguments_unless_its_name_says_that_it_reads() {
    for (name, input, expected) in [
        ("save", json!({ "path": "~/a" }), "Write /home/me/a"),
        ("readFile", json!({ "filePath": "a" }), "Read /p/a"),
        ("find_and_replace", json!({ "files": [{ "relative_path": "a" }] }), "Write /p/a"),
        ("open", json!({ "uri": "file:///a" }), "Write /a"),
        ("run", json!({ "command": "rm a", "cwd": "b" }), "rm a, Delete /p/b/a"),
        ("run", json!({ "cmd": ["rm", "a b"] }), "rm a b, Delete /p/a b"),
        ("run", json!({ "command": "git", "args": ["reset", "--hard"] }), "git reset --hard"),
        ("run", json!({ "commands": ["ls", "pwd"] }), "ls, pwd"),
        ("explain_command", json!({ "command": "rm a" }), ""),
    ] {
        // The server's name says nothing about the tool.
        let call = ToolCall::new(format!("mcp__read-it__{name}"), input);
        let analysis = context().analysis(&call).unwrap();
        let accesses = analysis.accesses.iter().map(|it| format!("{:?} {}", it.kind, it.path));
        let found = analysis.commands.iter().map(ToString::to_string).chain(accesses);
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
