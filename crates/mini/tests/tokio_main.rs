//! An embedder that calls `serve_modules_if_asked` inside `#[tokio::main]`. Its module worker has
//! opened descriptors by then, and they have to stay its own.

use std::io::Write;
use std::time::Duration;
use std::{env, fs};

use hookgate::{Session, ToolCall};

/// It runs in the worker, where it wakes the task that `main` has left waiting.
const MODULE: &str = r#"
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

export default (api) => api.on("tool_call", async () => {
  writeFileSync("go", "");
  while (!readFileSync("early", "utf8")) await setTimeout(5);
  return { block: true, reason: readFileSync("early", "utf8") };
});
"#;

#[tokio::main]
async fn main() {
    if env::args().any(|arg| arg == "--hookgate-worker") {
        let mut early = fs::File::create("early").unwrap();
        tokio::spawn(async move {
            while !fs::exists("go").unwrap() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            early.write_all(b"still open").unwrap();
        });
    }
    hookgate::serve_modules_if_asked();

    let (project, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let hooks = home.path().join(".hookgate/hooks/pre");
    fs::create_dir_all(&hooks).unwrap();
    fs::write(hooks.join("bash.ts"), MODULE).unwrap();
    env::set_current_dir(&project).unwrap();

    let session = Session::builder(&project).home(&home).build().unwrap();
    let verdict = tokio::task::spawn_blocking(move || session.pre_tool_use(&ToolCall::shell("ls")));
    assert_eq!(verdict.await.unwrap().ruling.reason(), Some("still open"));
}
