//! A runner that answers from a script and keeps what it was sent.

use std::sync::{Arc, Mutex};

use hookgate_core::command::{CommandHook, Exit, Runner};
use hookgate_core::format::Format;
use hookgate_core::*;
use serde_json::Value;

struct Fake(Exit, Arc<Mutex<String>>);

impl Runner for Fake {
    fn run(&self, stdin: &[u8], _: &Run<'_>) -> Result<Exit, Failure> {
        *self.1.lock().unwrap() = String::from_utf8(stdin.to_vec()).unwrap();
        Ok(self.0.clone())
    }
}

pub fn context() -> Context {
    Context { session: "s1".into(), project: "/p".into(), cwd: "/p".into(), ..Context::default() }
}

pub fn through(hooks: &[Hook], event: &Event) -> Verdict {
    Chain::new(&hooks.iter().collect::<Vec<_>>(), &context()).dispatch(event)
}

/// The verdict of one command hook that exits so, and the payload that it read.
pub fn answered(
    format: &'static dyn Format,
    event: &Event,
    (code, stdout, stderr): (i32, &str, &str),
) -> (Verdict, String) {
    let sent = Arc::default();
    let exit = Exit { code, stdout: stdout.into(), stderr: stderr.into(), ..Exit::default() };
    let hook = CommandHook { format, runner: Fake(exit, Arc::clone(&sent)), may_allow: true };
    let verdict =
        through(&[Hook::new("guard", Source::Ai4j, Handler::on(event.kind(), hook))], event);
    let payload = sent.lock().unwrap().clone();
    (verdict, payload)
}

pub fn shell(line: &str) -> Event {
    Event::PreToolUse(ToolCall::shell(line).with_id("c1"))
}

pub fn new_call(verdict: &Verdict) -> (&str, Value) {
    let Some(Change::Call(call)) = &verdict.replacement else { panic!("{verdict:?}") };
    (&call.name, call.input.clone().into())
}

pub fn new_output(verdict: &Verdict) -> &Value {
    let Some(Change::Result(result)) = &verdict.replacement else { panic!("{verdict:?}") };
    &result.output
}
