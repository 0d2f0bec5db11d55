//! The adapters, on payloads that the real agents sent.

mod decode;
mod docs;
mod held;
mod permission;
mod reply;

use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use hookgate_agents::{Agent, Environment, Request, Response, find};
use hookgate_core::{Event, Verdict};
use serde_json::Value;
use tempfile::TempDir;

const PROJECT: &str = "/home/user/project";

fn payloads() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads")
}

/// A captured payload, by a name such as `claude/PreToolUse-Bash`.
struct Sample {
    agent: &'static Agent,
    event: String,
    bytes: Vec<u8>,
}

fn sample(name: &str) -> Sample {
    let first_word = |text: &str| text.split('-').next().unwrap().to_owned();
    let (folder, file) = name.split_once('/').unwrap();
    let bytes = std::fs::read(payloads().join(format!("{name}.json"))).unwrap();
    Sample { agent: find(&first_word(folder)).unwrap(), event: first_word(file), bytes }
}

/// A throwaway home folder, and no variables.
struct Machine {
    env: Environment,
    _home: TempDir,
}

impl Machine {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let env = Environment { home: home.path().into(), cwd: PROJECT.into(), variable: |_| None };
        Self { env, _home: home }
    }

    fn request(&self, name: &str) -> Request {
        let Sample { agent, event, bytes } = sample(name);
        agent.decode(Some(&event), &bytes, &self.env).unwrap().unwrap()
    }

    /// The reply to a payload, if hooks come to what `decide` gives. Null if there is none.
    fn reply(&self, name: &str, decide: impl FnOnce(&Event) -> Verdict) -> Value {
        let request = self.request(name);
        let pending = request.pending(&self.env);
        parsed(match request.admit(&pending) {
            Continue(event) => request.encode(request.fit(decide(event), &pending), &pending),
            Break(response) => response,
        })
    }

    /// The response to a payload that cannot be read.
    fn refusal(&self, agent: &'static Agent, event: Option<&str>, payload: &[u8]) -> Response {
        let unreadable = agent.decode(event, payload, &self.env).unwrap_err();
        agent.fail(&unreadable.to_string(), event, payload, &self.env)
    }
}

fn parsed(response: Response) -> Value {
    assert_eq!((response.code, response.stderr.as_str()), (0, ""));
    match response.reply_text().as_str() {
        "" => Value::Null,
        reply => serde_json::from_str(reply).unwrap(),
    }
}
