//! When events fire, and all that a command hook's verdict can ask for.

use hookgate::Store;
use hookgate::trust::Review;
use serde_json::{Value, json};

use crate::assert_says;
use crate::sandbox::{Sandbox, echo};
use crate::server::{WIRES, bash, calls, say};

/// A command that gives a Claude-format reply for its event.
fn specific(reply: Value) -> String {
    echo(json!({ "hookSpecificOutput": reply }))
}

/// Gives the workspace one approved AI4J hook.
fn ai4j(sandbox: &Sandbox, event: &str, line: &str) {
    let hooks = json!({ "hooks": { event: [{ "command": line }] } });
    sandbox.write(".ai4j/workspace.json", hooks.to_string());
    Review::of(&Store::in_home(sandbox.path("~/")), &sandbox.path("")).unwrap().approve().unwrap();
}

#[test]
fn all_seven_events_fire_when_and_as_often_as_they_should() {
    let two =
        [("bash", json!({ "command": "echo tool >> log" })), ("read", json!({ "path": "?" }))];
    for wire in WIRES {
        let script = [calls(&two), bash("echo tool >> log"), say("A."), say("Gist."), say("B.")];
        let sandbox = Sandbox::speaking(wire, script);
        sandbox.hooks(&[
            ("SessionStart", "echo start >> log"),
            ("UserPromptSubmit", "echo prompt >> log"),
            ("PreToolUse", "echo pre >> log"),
            ("PostToolUse", "echo post >> log"),
            ("PostToolUseFailure", "echo failure >> log"),
            ("Stop", r#"grep -o 'message":"[A-Z]' | sed 's/.*"/stop-/' >> log"#),
            ("PreCompact", "echo compact >> log"),
            ("SessionEnd", "sleep 0.2; echo end >> log"),
        ]);
        sandbox.run(&["--yes"], "first\n/compact\nsecond\n");
        assert_eq!(
            sandbox.read("log").replace('\n', " "),
            "start prompt pre tool post pre failure pre tool post stop-A compact prompt stop-B end "
        );
    }
}

#[test]
fn a_block_reaches_the_model_and_the_user_and_nothing_runs() {
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [bash("touch ran"), say("Pity.")]);
        sandbox
            .hooks(&[("PreToolUse", "echo Not today. >&2; exit 2"), ("PostToolUse", "touch post")]);
        assert_says!(sandbox.run(&["--yes", "-p", "Go."], "").stderr, "Not today.");
        assert_eq!(sandbox.model.last().results, [("Not today.".into(), true)]);
        assert!(!sandbox.exists("ran") && !sandbox.exists("post"));
    }
}

#[test]
fn a_broken_hook_blocks() {
    let sandbox = Sandbox::new([bash("touch ran"), say("Pity.")]);
    sandbox.hooks(&[("PreToolUse", "no-such-guard")]).run(&["--yes", "-p", "Go."], "");
    assert_says!(sandbox.model.last().results[0].0, "no-such-guard");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn the_built_ins_are_on() {
    let token = ["ghp", "x8Kq2mVn7Lp4Rt9Wz3Yb6Hc1Jd5Fg0SaUe2N"].join("_");
    let sandbox = Sandbox::new([bash("cat token"), say("Seen.")]);
    let ran = sandbox.write("token", &token).run(&["--yes", "-p", "Go."], "");
    assert_says!(sandbox.model.last().results[0].0, "[REDACTED");
    assert!(
        !ran.stderr.contains(&token) && !sandbox.model.last().body.to_string().contains(&token)
    );
}

#[test]
fn a_hook_replaces_or_blocks_a_prompt() {
    let sandbox = Sandbox::new([say("OK.")]);
    let modify = echo(json!({ "decision": "modify", "input": "A better prompt." }));
    ai4j(
        &sandbox,
        "userPromptSubmit",
        &format!("grep -q secret && echo Hush. && exit 2; {modify}"),
    );
    sandbox.hooks(&[("Stop", "echo stop >> log")]);
    assert_says!(sandbox.run(&[], "my secret\nmy prompt\n").stderr, "Hush.");
    assert_eq!(sandbox.model.last().said, "A better prompt.\n");
    assert_eq!(sandbox.read("log"), "stop\n");
    assert_eq!(sandbox.run(&["-p", "secret"], "").code, Some(1));
}

#[test]
fn a_hook_renames_a_call_and_the_user_is_asked_about_the_new_one() {
    for wire in WIRES {
        let read = calls(&[("read", json!({ "path": "a" }))]);
        let sandbox = Sandbox::speaking(wire, [read, say("OK.")]);
        let arguments = json!({ "command": "echo renamed" });
        let modify = json!({ "decision": "modify", "name": "bash", "arguments": arguments });
        ai4j(&sandbox, "preToolUse", &echo(modify));
        let mut user = sandbox.at_terminal(&["-p", "Go."]);
        user.sees("* bash").sees("echo renamed").answers("[y/N]", "y").finish();
        assert_eq!(sandbox.model.last().results, [("renamed\n".into(), false)]);
    }
}

#[test]
fn an_ask_carries_the_changed_call_and_is_put_even_with_yes() {
    let ask = specific(json!({
        "permissionDecision": "ask",
        "permissionDecisionReason": "Are you sure?",
        "updatedInput": { "command": "echo changed >> ran" },
    }));
    for (args, answer, ran) in
        [(&["-yp."], "y", "changed\n"), (&["-p."], "y", "changed\n"), (&["-yp."], "n", "")]
    {
        let sandbox = Sandbox::new([bash("echo original >> ran"), say("OK.")]);
        let mut user = sandbox.hooks(&[("PreToolUse", &ask)]).at_terminal(args);
        user.sees("echo changed").sees("Are you sure?").answers("[y/N]", answer).finish();
        assert_eq!(sandbox.read("ran"), ran);
    }

    let sandbox = Sandbox::new([bash("true"), say("OK.")]);
    sandbox.hooks(&[("PreToolUse", &ask)]).run(&["-yp."], "y\n");
    assert_says!(sandbox.model.last().results[0].0, "did not confirm: Are you sure?");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn an_allow_skips_the_question() {
    let sandbox = Sandbox::new([bash("touch ran"), say("OK.")]);
    sandbox.hooks(&[("PreToolUse", &specific(json!({ "permissionDecision": "allow" })))]);
    assert!(!sandbox.at_terminal(&["-p", "Go."]).finish().stderr.contains("[y/N]"));
    assert!(sandbox.exists("ran"));
}

#[test]
fn context_is_for_the_model_and_notices_are_for_the_user() {
    let reply = |event: &str| {
        let context = json!({ "additionalContext": format!("context-{event}") });
        echo(json!({ "systemMessage": format!("notice-{event}"), "hookSpecificOutput": context }))
    };
    let sandbox = Sandbox::new([bash("echo -n out"), say("OK.")]);
    sandbox.hooks(&[
        ("SessionStart", &reply("start")),
        ("UserPromptSubmit", &reply("prompt")),
        ("PreToolUse", &reply("pre")),
        ("PostToolUse", &reply("post")),
        ("Stop", &reply("stop")),
    ]);
    let (shown, request) = (sandbox.run(&["-y", "-p", "Go."], "").stderr, sandbox.model.last());
    assert_says!(
        shown,
        "notice-start",
        "notice-prompt",
        "notice-pre",
        "notice-post",
        "notice-stop"
    );
    assert_says!(request.system, "context-start");
    assert_says!(request.said, "Go.\n\ncontext-prompt");
    assert_eq!(request.results[0].0, "out\n\ncontext-pre\n\ncontext-post");
    assert!(!request.body.to_string().contains("notice-"));
}

#[test]
fn after_a_tool_a_block_withholds_or_comments_by_its_format() {
    let sandbox = Sandbox::new([bash("echo -n $((6 * 7))"), say("OK.")]);
    sandbox.hooks(&[("PostToolUse", "echo Lint it. >&2; exit 2")]).run(&["-yp."], "");
    assert_eq!(sandbox.model.last().results, [("42\n\nLint it.".into(), false)]);

    let sandbox = Sandbox::new([bash("echo -n $((6 * 7))"), say("OK.")]);
    ai4j(&sandbox, "postToolUse", "echo Private. >&2; exit 2");
    assert!(!sandbox.run(&["-yp."], "").stderr.contains("42"));
    assert_eq!(sandbox.model.last().results, [("Private.".into(), true)]);
}

#[test]
fn a_stop_hook_keeps_the_loop_going_but_not_for_ever() {
    let sandbox = Sandbox::new([say("Done?"), say("Done.")]);
    sandbox.hooks(&[("Stop", r#"grep -q 'active":true' || { echo Test it. >&2; exit 2; }"#)]);
    let ran = sandbox.run(&["-p", "Go."], "");
    assert_eq!((ran.code, &*ran.stdout), (Some(0), "Done?\nDone.\n"));
    assert_says!(sandbox.model.last().said, "Test it.");

    let sandbox = Sandbox::new(vec![say("Done."); 20]);
    let ran = sandbox.hooks(&[("Stop", "echo Never. >&2; exit 2")]).run(&["-p", "Go."], "");
    assert_eq!((ran.code, sandbox.model.requests().len()), (Some(1), 9));
}

#[test]
fn a_hook_ends_the_turn_and_the_chat_goes_on() {
    let two = ["echo 1 >> ran", "echo 2 >> ran"].map(|line| ("bash", json!({ "command": line })));
    for (event, ran) in [("PreToolUse", ""), ("PostToolUse", "1\n")] {
        let sandbox = Sandbox::new([calls(&two), say("Next.")]);
        sandbox.hooks(&[(event, &echo(json!({ "continue": false, "stopReason": "Enough." })))]);
        assert_says!(sandbox.run(&["--yes"], "first\nsecond\n").stderr, "the turn: Enough.");
        assert_eq!(sandbox.read("ran"), ran);
        assert_says!(sandbox.model.requests()[1].said, "second");
    }
}
