//! The question on entering a workspace.

use serde_json::json;

use crate::assert_says;
use crate::sandbox::Sandbox;
use crate::server::say;

fn workspace() -> Sandbox {
    let sandbox = Sandbox::new([say("One."), say("Two.")]);
    let hooks = json!({ "hooks": { "sessionStart": [{ "command": "echo ran >> log" }] } });
    sandbox.write(".ai4j/workspace.json", hooks.to_string());
    sandbox
}

#[test]
fn a_yes_runs_the_hooks_and_is_remembered() {
    let sandbox = workspace();
    let mut user = sandbox.at_terminal(&["-p", "Go."]);
    user.sees("echo ran >> log").sees("[y/N]");
    assert!(!sandbox.exists("log"));
    assert_eq!(user.types("y\n").finish().stdout, "One.\n");
    assert_eq!(sandbox.at_terminal(&["-p", "Go."]).finish().stderr, "");
    assert_eq!(sandbox.read("log"), "ran\nran\n");
}

#[test]
fn after_a_no_or_the_end_of_input_the_agent_works_without_them() {
    for keys in ["n\n", "\n", "\u{4}"] {
        let sandbox = workspace();
        let mut user = sandbox.at_terminal(&[]);
        let ran =
            user.sees("[y/N]").types(keys).answers("> ", "Go.").answers("> ", "/exit").finish();
        assert_eq!((ran.code, &*ran.stdout), (Some(0), "One.\n"));
        assert!(!sandbox.exists("log"));
    }
}

#[test]
fn what_is_typed_ahead_of_the_answer_is_not_lost() {
    let sandbox = workspace();
    let ran = sandbox.at_terminal(&[]).sees("[y/N]").types("n\nGo.\n/exit\n").finish();
    assert_eq!((&*ran.stdout, &*sandbox.model.last().said), ("One.\n", "Go.\n"));
}

#[test]
fn neither_a_pipe_nor_the_yes_flag_approves() {
    let sandbox = workspace();
    let ran = sandbox.run(&["--yes"], "y\n");
    assert_says!(ran.stderr, "echo ran >> log", "hookgate trust");
    assert_eq!((&*ran.stdout, &*sandbox.model.last().said), ("One.\n", "y\n"));
    assert!(!sandbox.exists("log"));
}
