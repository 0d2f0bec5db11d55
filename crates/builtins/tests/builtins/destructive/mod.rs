//! `destructive`, through the chain. Commands here are only ever text.

mod corpus;
mod limits;
mod places;
mod properties;
mod repositories;
mod settings;
mod tools;

use std::path::Path;
use std::sync::Arc;

use hookgate_builtins::{Setup, hooks};
use hookgate_core::{Answer, Context, Handler, Run, ToolCall};
use serde_json::{Value, json};

/// An agent at work in a project that need not exist.
fn context(home: impl AsRef<Path>, project: impl AsRef<Path>) -> Context {
    let (home, project) = (home.as_ref().to_owned(), project.as_ref().to_owned());
    Context { home, cwd: project.clone(), project, ..Context::default() }
}

fn usual_context() -> Context {
    context("/home/dev", "/home/dev/app")
}

/// The answer to `call` under these user settings, and the id of the rule that decided.
fn answer(settings: Value, call: &ToolCall, cx: &Context) -> (Answer<ToolCall>, Option<String>) {
    let user = serde_json::from_value(settings).unwrap();
    let (workspaces, store) = (Vec::new(), cx.home.join(".hookgate"));
    let setup = Setup {
        user,
        workspaces,
        store,
        guarded: Arc::new(Default::default),
        agents: Vec::new(),
        policies: [].into(),
    };
    let hook = hooks(setup).0.into_iter().find(|hook| hook.name == "destructive");
    let Some(Handler::Before(guard)) = hook.map(|hook| hook.handler) else {
        return (Answer::pass(), None);
    };
    let mut run = Run::new(cx, std::time::Duration::from_secs(600));
    (guard.before(call, &mut run).unwrap(), run.rule)
}

/// The id of the rule that stops `call` by default, or `pass`.
fn ruling_on(call: &ToolCall, cx: &Context) -> String {
    let (answer, rule) = answer(json!({}), call, cx);
    assert_eq!(answer.ruling.reason().is_some(), rule.is_some());
    rule.unwrap_or_else(|| "pass".into())
}

fn ruling(line: &str) -> String {
    ruling_on(&ToolCall::shell(line), &usual_context())
}
