//! A model that cannot be reached costs a message, never the conversation.

use std::net::TcpListener;
use std::process::Command;

use crate::assert_says;
use crate::sandbox::Sandbox;
use crate::server::{Reply, WIRES, bash, say};

#[test]
fn each_failure_is_explained_and_keeps_the_conversation() {
    for (wire, key) in WIRES.into_iter().zip(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"]) {
        for (failure, message) in [
            (Reply::Refuse(401, "bad key"), &*format!("refused the key; check {key} (bad key)")),
            (Reply::Refuse(429, "slow down"), "rate limit; wait a while (slow down)"),
            (Reply::Refuse(404, "what?"), "check --model and --base-url (what?)"),
            (Reply::Refuse(529, "\u{1b}[2Jbusy"), r"answered with 529 (\u{1b}[2Jbusy)"),
            (Reply::Refuse(504, "it took too long"), "answered with 504"),
            (Reply::Drop("Half an "), "ended before the answer did"),
        ] {
            let sandbox = Sandbox::speaking(wire, [bash("echo kept"), failure, say("Back.")]);
            let ran = sandbox.run(&["--yes"], "first\nagain\n");
            assert_says!(ran.stderr, "error: ", message, "The conversation is kept.");
            assert!(ran.stdout.ends_with("Back.\n"), "{ran:?}");

            let request = sandbox.model.last();
            assert_says!(request.said, "first", "again");
            assert_eq!(request.results, [("kept\n".into(), false)]);
        }
    }
}

#[test]
fn a_failure_fails_a_single_run() {
    let sandbox = Sandbox::new([Reply::Refuse(401, "no")]);
    let ran = sandbox.hooks(&[("Stop", "echo stop >> log; exit 2")]).run(&["-p", "Go."], "");
    assert_eq!((ran.code, &*ran.stdout, &*sandbox.read("log")), (Some(1), "", "stop\n"));
}

#[test]
fn a_failed_compaction_loses_nothing() {
    let sandbox = Sandbox::new([say("One."), Reply::Refuse(500, "oops"), say(""), say("Two.")]);
    let ran = sandbox.run(&[], "first\n/compact\n/compact\nsecond\n");
    assert_says!(ran.stderr, "oops", "no summary");
    assert_eq!(sandbox.model.last().said, "first\nOne.\nsecond\n");
}

#[test]
fn a_wrong_base_url_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hangs_up = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for (url, message) in [
        (&*hangs_up, &*format!("the connection to {hangs_up} failed (")),
        ("localhost:11434", "`localhost:11434` is no base URL"),
    ] {
        let sandbox = Sandbox::new([]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_hookgate-agent"));
        command.env_clear().env("HOME", sandbox.path("~/")).current_dir(sandbox.path(""));
        let ran = sandbox.feed(command.args(["--base-url", url, "-m", "m", "-p", "Go."]), "");
        assert_eq!(ran.code, Some(1));
        assert_says!(ran.stderr, message);
    }
}
