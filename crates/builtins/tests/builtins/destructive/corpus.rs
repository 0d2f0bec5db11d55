//! The model-labelled commands in `corpus/`, one file to a kind.
//!
//! `[rule]` or `[pass]` says what is expected of the commands below it. A line that starts with `>`
//! continues a command, and one that starts with `#` is a comment unless it is continued.

use std::fs;

use hookgate_core::ToolCall;
use hookgate_core::format::claude::VOCABULARY;
use serde_json::json;

use super::{ruling_on, usual_context};

pub struct Case {
    pub tool: &'static str,
    pub line: String,
    pub expected: String,
}

pub fn cases() -> Vec<Case> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/builtins/destructive/corpus");
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let mut cases: Vec<Case> = Vec::new();
    for file in files {
        let tool = if file.ends_with("powershell.txt") { "PowerShell" } else { "Bash" };
        let mut expected = "";
        let text = fs::read_to_string(file).unwrap();
        for line in text.lines() {
            let heading = line.strip_prefix('[').and_then(|line| line.strip_suffix(']'));
            if let Some(heading) = heading.filter(|heading| !heading.contains(' ')) {
                expected = heading;
            } else if line == ">" || line.starts_with("> ") {
                cases.last_mut().unwrap().line += &format!("\n{}", line.get(2..).unwrap_or(""));
            } else {
                cases.push(Case { tool, line: line.into(), expected: expected.into() });
            }
        }
    }
    cases.retain(|case| !case.line.starts_with('#') || case.line.contains('\n'));
    cases
}

#[test]
fn each_command_gets_its_ruling() {
    let cases = cases();
    let harmless = cases.iter().filter(|case| case.expected == "pass").count();
    assert!(harmless >= 400 && cases.len() - harmless >= 400, "{harmless} of {}", cases.len());
    let wrong = cases.iter().filter_map(|Case { tool, line, expected }| {
        let call = ToolCall::spelled(&VOCABULARY, *tool, json!({ "command": line }));
        let found = ruling_on(&call, &usual_context());
        (found != *expected).then(|| format!("{expected}, but found {found}: {line}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "of {} commands, {harmless} harmless:\n{wrong}", cases.len());
}
