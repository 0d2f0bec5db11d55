//! A search and its result in a project of 300,000 files, some of them private.

use serde_json::json;

use crate::cases::shell;
use crate::inputs::before;
use crate::measure::Case;

const SEARCH: &str = "grep -rn TODO .";

/// The event before the search.
pub fn search() -> Case {
    let case = shell();
    let paths = [".env*", "!.env.example", "secrets/**", "*.pem"];
    let config = json!({ "builtins": { "protect": { "paths": paths } } });
    case.sandbox.write("~/.hookgate/hooks.json", config.to_string());
    case.sandbox.write(".env", "TODO_SERVICE=https://todo.example.com\n");
    for nth in 0..300_000 {
        case.sandbox.write(&format!("src/{}/{}/{nth}.rs", nth / 10_000, nth / 100), "");
    }
    let inputs = vec![before(&case.sandbox.project, SEARCH).to_string()];
    Case { inputs, goal: Some(3.0), ..case }
}

/// The event after it, with a private line among the matches.
pub fn result() -> Case {
    result_of(SEARCH)
}

/// The same for a search whose lines are cut, so that a value may have lost its name.
pub fn cut_result() -> Case {
    Case { goal: None, ..result_of(&format!("{SEARCH} | cut -c1-200")) }
}

fn result_of(line: &str) -> Case {
    let case = search();
    let matches = (0..20).map(|nth| format!("./src/0/0/{nth}.rs:1:// TODO\n"));
    let stdout = matches.collect::<String>() + "./.env:1:TODO_SERVICE=https://todo.example.com\n";
    let mut payload = before(&case.sandbox.project, line);
    payload["hook_event_name"] = "PostToolUse".into();
    payload["tool_response"] = json!({ "stdout": stdout, "stderr": "" });
    Case { inputs: vec![payload.to_string()], expected: Some("private-file"), ..case }
}

/// The event after a program that may have read any file, so that each folder has to be checked for
/// a new private one.
pub fn result_of_script() -> Case {
    let case = search();
    let mut payload = before(&case.sandbox.project, "make test");
    payload["hook_event_name"] = "PostToolUse".into();
    payload["tool_response"] = json!({ "stdout": "All 12 tests passed.\n", "stderr": "" });
    Case { inputs: vec![payload.to_string()], goal: None, ..case }
}
