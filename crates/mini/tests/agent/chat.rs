//! Prompts, streaming, Ctrl-C and compaction.

use std::process::Command;

use serde_json::json;

use crate::assert_says;
use crate::sandbox::{Sandbox, eventually};
use crate::server::{Reply, WIRES, Wire, bash, calls, say};

#[test]
fn one_prompt_gets_one_answer_with_the_providers_key() {
    let expected = [
        ["post /v1/chat/completions ", "authorization: bearer openai-key"],
        ["post /v1/messages ", "x-api-key: anthropic-key"],
    ];
    for (wire, [path, key]) in WIRES.into_iter().zip(expected) {
        let sandbox = Sandbox::speaking(wire, [say("Hello to you.")]);
        let ran = sandbox.run(&["-p", "Hello."], "");
        assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(0), "Hello to you.\n", ""));

        let request = sandbox.model.last();
        assert_says!(request.head, path, key);
        assert_eq!(request.head.matches("-key\r\n").count(), 1);
        assert_eq!(request.said, "Hello.\n");
        assert_says!(request.body["tools"], r#""bash""#, r#""read""#, r#""write""#, r#""edit""#);
    }
}

#[test]
fn a_local_model_needs_no_key_and_may_speak_either_format() {
    for (wire, provider) in WIRES.into_iter().zip(["openai", "anthropic"]) {
        let sandbox = Sandbox::speaking(wire, [say("Hi.")]);
        let mut command = sandbox.command(&["--provider", provider, "-p", "Hi."]);
        command.env_remove("OPENAI_API_KEY").env_remove("ANTHROPIC_API_KEY");
        assert_eq!(sandbox.feed(&mut command, "").stdout, "Hi.\n");
        assert!(!sandbox.model.last().head.contains("authorization"));
    }
}

#[test]
fn a_chat_takes_a_prompt_a_line_and_remembers() {
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [say("One."), say("Two.")]);
        let ran = sandbox.run(&[], "first\r\n\n/nonsense\n/etc/hosts is what?\n/exit\nunread\n");
        assert_eq!((ran.code, &*ran.stdout), (Some(0), "One.\nTwo.\n"));
        assert_says!(ran.stderr, "/compact summarises");
        assert_eq!(sandbox.model.last().said, "first\nOne.\n/etc/hosts is what?\n");
    }
}

#[test]
fn nobodys_text_reaches_the_terminal_as_an_escape() {
    let line = "printf '\\033[2Jout'; : '\u{1b}[1A\r\u{202e}'";
    let sandbox = Sandbox::new([bash(line), say("a\u{1b}]52;c;x\u{7}b")]);
    let ran = sandbox.run(&["--yes", "-p", "Go."], "");
    assert_eq!(ran.stdout, "a\\u{1b}]52;c;x\\u{7}b\n");
    assert_says!(ran.stderr, r"\u{1b}[1A\r\u{202e}", r"\u{1b}[2Jout");
    assert_eq!(sandbox.model.last().results[0].0, "\u{1b}[2Jout");
}

#[test]
fn an_answer_shows_as_it_comes_and_ctrl_c_cancels_it() {
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [Reply::Stall("So far "), say("Here.")]);
        let mut user = sandbox.at_terminal(&[]);
        user.answers("> ", "first").interrupts_at("../stdout", "So far ").sees("cancelled");
        let ran = user.answers("> ", "second").sees("> ").types("\u{4}").finish();
        assert_eq!((ran.code, &*ran.stdout), (Some(0), "So far \nHere.\n"));
        assert_eq!(sandbox.model.last().said, "first\nThe user cancelled the turn.\nsecond\n");
    }
}

#[test]
fn ctrl_c_ends_a_commands_whole_group_and_every_call_has_a_result() {
    let slow = json!({ "command": "trap '' INT TERM; sleep 300 & echo $! > pid; wait" });
    let script =
        [calls(&[("bash", slow), ("bash", json!({ "command": "touch late" }))]), say("OK.")];
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, script.clone());
        let mut user = sandbox.at_terminal(&["--yes"]);
        user.answers("> ", "first").interrupts_at("pid", "\n").sees("cancelled");
        assert!(has_ended(&sandbox.read("pid")));
        assert_eq!(user.answers("> ", "second").answers("> ", "/exit").finish().stdout, "OK.\n");

        let unfinished = ("The turn ended before this call was done.".to_owned(), true);
        assert_eq!(sandbox.model.last().results, [unfinished.clone(), unfinished]);
        assert!(!sandbox.exists("late"));
    }
}

#[test]
fn ctrl_c_ends_a_hook_and_the_closing_events_still_fire() {
    let sandbox = Sandbox::new([bash("touch ran")]);
    sandbox.hooks(&[
        ("PreToolUse", "echo $$ > pid; sleep 300"),
        ("Stop", "sleep 0.1; echo stop >> log"),
        ("SessionEnd", "sleep 0.1; echo end >> log"),
    ]);
    let ran = sandbox.at_terminal(&["--yes", "-p", "Go."]).interrupts_at("pid", "\n").finish();
    assert_eq!((ran.code, &*sandbox.read("log")), (Some(130), "stop\nend\n"));
    assert!(has_ended(&sandbox.read("pid")) && !sandbox.exists("ran"));
}

#[test]
fn ctrl_c_at_a_question_or_at_the_prompt_keeps_the_session() {
    let sandbox = Sandbox::new([bash("touch ran"), say("Still here.")]);
    let mut user = sandbox.at_terminal(&[]);
    user.answers("> ", "first").interrupts_at("../stderr", "[y/N]").sees("cancelled");
    user.sees("> ").interrupts_at("../stderr", "").sees("Ctrl-D ends");
    assert_eq!(user.answers("> ", "y").answers("> ", "/exit").finish().stdout, "Still here.\n");
    assert!(!sandbox.exists("ran"));
}

/// Whether a process is gone, or only waits to be reaped.
fn has_ended(pid: &str) -> bool {
    eventually(|| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
        matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
    })
}

const LOG_TRIGGER: (&str, &str) = ("PreCompact", r#"grep -o '"trigger":"[a-z]*"' >> log"#);

#[test]
fn compact_puts_a_summary_in_the_place_of_the_conversation() {
    for wire in WIRES {
        let script = [bash("echo old-output"), say("Done."), say("THE GIST"), say("Next.")];
        let sandbox = Sandbox::speaking(wire, script);
        let ran = sandbox.hooks(&[LOG_TRIGGER]).run(&["-y"], "/compact\nfirst\n/compact\nsecond\n");
        assert_eq!(ran.stdout, "Done.\nNext.\n");
        assert_says!(ran.stderr, "nothing to compact", "has been compacted");
        assert_eq!(sandbox.read("log"), "\"trigger\":\"manual\"\n");

        let requests = sandbox.model.requests();
        assert_says!(requests[2].said, "User: first", "Result: old-output", "Summarise");
        assert_eq!(requests[3].said, "A summary of the conversation so far:\n\nTHE GIST\nsecond\n");
    }
}

#[test]
fn a_full_context_is_compacted_in_the_middle_of_a_turn() {
    let full = Reply::Answer(String::new(), vec![("read".into(), r#"{"path":"a"}"#.into())], 1900);
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [full.clone(), say("THE GIST"), say("Done.")]);
        let ran = sandbox.hooks(&[LOG_TRIGGER]).run(&["--context", "2000", "-p", "My task."], "");
        assert_eq!((ran.code, &*ran.stdout), (Some(0), "Done.\n"));
        assert_eq!(sandbox.read("log"), "\"trigger\":\"auto\"\n");
        assert_says!(sandbox.model.last().said, "THE GIST", "My task.");
        assert_eq!(sandbox.model.last().results, []);
    }
}

#[test]
fn a_request_that_the_server_finds_too_long_is_compacted_until_it_fits() {
    for wire in WIRES {
        let too_long = Reply::Refuse(
            400,
            match wire {
                Wire::OpenAi => "This model's maximum context length is 4096 tokens.",
                Wire::Anthropic => "prompt is too long: 5000 tokens > 4096 maximum",
            },
        );
        let script = [bash("seq 3000"), too_long.clone(), too_long, say("THE GIST"), say("Done.")];
        let sandbox = Sandbox::speaking(wire, script);
        assert_eq!(sandbox.hooks(&[LOG_TRIGGER]).run(&["-y", "-p", "Go."], "").stdout, "Done.\n");
        assert_eq!(sandbox.read("log").lines().count(), 1);
        let requests = sandbox.model.requests();
        assert!(requests[3].said.len() < requests[2].said.len() * 2 / 3);
    }
}

#[test]
fn undo_takes_back_a_call_and_tells_the_model() {
    let sandbox = Sandbox::new([bash("sh tidy.sh"), say("Done."), say("I see.")]);
    sandbox.write("notes.md", "mine").write("tidy.sh", "rm notes.md; touch made");
    let ran = sandbox.run(&["--yes"], "Tidy up.\n/undo\n/undo\nLook again.\n");

    assert!(sandbox.read("notes.md") == "mine" && !sandbox.exists("made"));
    assert_says!(ran.stderr, "Undone: bash sh tidy.sh.", "nothing to undo");
    assert_says!(sandbox.model.last().said, "I have undone");
}
