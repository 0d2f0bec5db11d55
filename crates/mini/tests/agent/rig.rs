//! The library's `rig` feature, in one of rig's own agents. It is tested here, where the model
//! library and a scripted model already are.

use std::sync::{Arc, Mutex};

use hookgate::rig::Hooks;
use hookgate::{Answer, Builder, Prompt, Session, ToolCall};
use rig_agent::AgentBuilder;
use rig_core::message::ToolName;
use rig_core::providers::openai::OpenAIConfig;
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use rig_reqwest::ReqwestClient;
use serde_json::json;

use crate::assert_says;
use crate::sandbox::{Sandbox, echo};
use crate::server::{bash, say};

fn session(sandbox: &Sandbox) -> Builder<'static> {
    Session::builder(sandbox.path("")).home(sandbox.path("~/"))
}

/// Runs one prompt in an agent whose `bash` runs nothing and only repeats its command.
#[tokio::main(flavor = "current_thread")]
async fn prompt(sandbox: &Sandbox, hooks: Hooks) -> Result<String, String> {
    #[allow(deprecated, reason = "it is the provider that the agent is built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let config = OpenAIConfig::new("key").with_base_url(&sandbox.model.url);
    let name = ToolName::new("bash").unwrap();
    let tool = DynamicTool::new(name, "", json!({ "type": "object" }), |input| {
        let output = ToolOutput::text(format!("ran {}", input["command"]));
        Box::pin(std::future::ready(match input["command"].as_str() {
            Some("fail") => Err(ToolExecutionError::other("failed").with_model_output(output)),
            _ => Ok(output),
        }))
    });
    let model = config.connect(ReqwestClient::from(http)).chat("test");
    let agent = AgentBuilder::new(model).dynamic_tool(tool).add_hook(hooks).build();
    let response = agent.prompt("Go.").max_turns(10).await;
    response.map(|response| response.output()).map_err(|error| error.to_string())
}

fn results(sandbox: &Sandbox) -> Vec<String> {
    sandbox.model.last().results.into_iter().map(|(text, _)| text).collect()
}

#[test]
fn calls_are_blocked_changed_and_asked_about() {
    let lines = ["block", "change", "rename", "ask yes", "ask no", "pass"];
    let sandbox = Sandbox::new([&lines.map(bash)[..], &[say("Done.")]].concat());
    let guard = |call: &ToolCall| match call.command().unwrap() {
        "block" => Answer::block("No."),
        "change" => Answer::modify(ToolCall::shell("changed")),
        "rename" => Answer::modify(ToolCall::read("a")),
        "pass" => Answer::pass(),
        _ => Answer::ask("Sure?"),
    };
    let told = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&told);
    let hooks = Hooks::new(session(&sandbox).tool_interceptor("guard", guard).build().unwrap())
        .confirm(|_, call| call.and_then(ToolCall::command) == Some("ask yes"))
        .notify(move |text| log.lock().unwrap().push(text.to_owned()));
    assert_eq!(prompt(&sandbox, hooks).unwrap(), "Done.");

    let renamed = r#"A hook wants this call instead: read {"path":"a"}"#;
    let declined = "A hook asked the user, who did not confirm: Sure?";
    assert_eq!(
        results(&sandbox),
        ["No.", r#"ran "changed""#, renamed, r#"ran "ask yes""#, declined, r#"ran "pass""#]
    );
    assert_eq!(*told.lock().unwrap(), ["No.", renamed, declined]);
}

#[test]
fn results_are_rewritten_or_withheld() {
    let sandbox = Sandbox::new([bash("one"), bash("private"), bash("fail"), say("Done.")]);
    let reply = json!({ "updatedToolOutput": "rewritten", "additionalContext": "context" });
    let hook =
        format!("grep -q private && kill -9 $$; {}", echo(json!({ "hookSpecificOutput": reply })));
    sandbox.hooks(&[("PostToolUse", &hook), ("PostToolUseFailure", "kill -9 $$")]);
    prompt(&sandbox, Hooks::new(session(&sandbox).build().unwrap())).unwrap();
    let results = results(&sandbox);
    assert_says!(results[0], "rewritten", "context");
    assert_says!(results[1], "signal 9");
    assert_says!(results[2], "signal 9");
    assert!(!results.concat().contains("ran \""));
}

#[test]
fn a_prompt_is_replaced_or_blocked() {
    let sandbox = Sandbox::new([say("Done.")]);
    let with = |answer: Answer<Prompt>| {
        let session = session(&sandbox).prompt_interceptor("p", move |_: &Prompt| answer.clone());
        prompt(&sandbox, Hooks::new(session.build().unwrap()))
    };
    assert_says!(with(Answer::block("Hush.")).unwrap_err(), "Hush.");
    assert_says!(with(Answer::ask("Sure?")).unwrap_err(), "Sure?");
    with(Answer::modify(Prompt { text: "Better.".into(), system: vec!["Be brief.".into()] }))
        .unwrap();
    assert_eq!(sandbox.model.last().said, "Better.\nBe brief.\n");
}

#[test]
fn the_session_and_each_loop_are_announced_and_a_stop_hook_keeps_it_going() {
    let stop = r#"echo stop >> log; grep -q 'active":true' || { echo Test it. >&2; exit 2; }"#;
    let hooks = [
        ("SessionStart", "echo start >> log; echo Briefing."),
        ("PreToolUse", "echo pre >> log"),
        ("PostToolUse", "echo post >> log"),
        ("Stop", stop),
        ("SessionEnd", "echo end >> log"),
    ];
    let sandbox = Sandbox::new([bash("one"), say("Done?"), say("Done.")]);
    let answer = prompt(&sandbox, Hooks::new(session(sandbox.hooks(&hooks)).build().unwrap()));
    assert_eq!(answer.unwrap(), "Done.");
    assert_eq!(sandbox.read("log"), "start\npre\npost\nstop\nstop\nend\n");
    assert_says!(sandbox.model.last().said, "Briefing.", "Test it.");

    let sandbox = Sandbox::new([]);
    prompt(&sandbox, Hooks::new(session(sandbox.hooks(&hooks)).build().unwrap())).unwrap_err();
    assert_eq!(sandbox.read("log"), "start\nstop\nend\n");
}
