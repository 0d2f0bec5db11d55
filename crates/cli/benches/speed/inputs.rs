//! What the cases are fed. Long text is other people's code, which nothing here was tuned to.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

pub const SESSION: &str = "4e5d8f75-2b08-455a-a945-65e6066522aa";

/// Everyday lines of an agent, which no built-in objects to.
pub const LINES: [&str; 8] = [
    "git status --short",
    "cargo test -p engine --lib 2>&1 | tail -40",
    "cd web && npm run build && rm -rf dist/cache",
    "grep -rn \"fn main\" --include='*.rs' src | head -20",
    "for f in tests/*.py; do python3 -m pytest -q \"$f\" || exit 1; done",
    "git add -A && git commit -m \"Don't rm -rf the cache on every start\"",
    "sed -i 's/old_name/new_name/g' src/lib.rs && cargo fmt",
    "mkdir -p out && find . -name '*.log' -newer Cargo.toml -exec cp {} out/ \\;",
];

/// `bytes` of Rust from the crates that Cargo has downloaded.
pub fn source_text(bytes: usize) -> String {
    let home = || env::home_dir().unwrap().join(".cargo");
    let mut pending =
        vec![env::var_os("CARGO_HOME").map_or_else(home, PathBuf::from).join("registry/src")];
    let (mut text, mut rng) = (String::new(), fastrand::Rng::with_seed(1));
    while text.len() < bytes {
        let path = pending.swap_remove(rng.usize(..pending.len()));
        if let Ok(entries) = fs::read_dir(&path) {
            let mut entries: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
            entries.sort();
            pending.extend(entries);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            text.extend(fs::read_to_string(path).ok().filter(|file| file.len() < 100_000));
        }
    }
    text.truncate(text.floor_char_boundary(bytes));
    text
}

/// Claude Code's payload before a shell line.
pub fn before(project: &Path, line: &str) -> Value {
    json!({
        "session_id": SESSION,
        "transcript_path": format!("/home/user/.claude/projects/-home-user-project/{SESSION}.jsonl"),
        "cwd": project,
        "prompt_id": "8f800b22-0ecf-4dd1-b9bc-532e2a3df5e8",
        "permission_mode": "default",
        "effort": {"level": "high"},
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": line, "description": "Run a command"},
        "tool_use_id": "call_0001",
    })
}

/// Its payload after one.
pub fn after(project: &Path, stdout: &str) -> String {
    let mut payload = before(project, "cat src/*.rs");
    payload["hook_event_name"] = "PostToolUse".into();
    payload["tool_response"] =
        json!({"stdout": stdout, "stderr": "", "interrupted": false, "isImage": false});
    payload.to_string()
}

pub fn shell_events(project: &Path) -> Vec<String> {
    LINES.map(|line| before(project, line).to_string()).into()
}

/// The shell events of another agent, made from a payload that it really sent.
pub fn shell_events_of(project: &Path, payload: &str) -> Vec<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../agents/tests/payloads").join(payload);
    let payload =
        fs::read_to_string(path).unwrap().replace("/home/user/project", project.to_str().unwrap());
    LINES.map(|line| payload.replace("\"echo hello\"", &json!(line).to_string())).into()
}
