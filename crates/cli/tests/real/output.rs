//! Output that an agent does not simply let a hook replace.

use serde_json::{Value, json};

use crate::assert_says;
use crate::rig::{PROMPT, Trial};
use crate::scenarios::TOKEN;

const FAILS: [&str; 2] = ["--shell", "cat token.txt; exit 3"];

/// Lines of 50 bytes, of which the first is a secret.
pub fn long_text(lines: usize) -> String {
    let line = |nth| format!("\nline {nth:04} of a text that goes on for quite a while");
    TOKEN.to_owned() + &(1..lines).map(line).collect::<String>()
}

#[test]
#[ignore = "needs the real agents"]
fn a_conversation_with_a_secret_is_blocked_until_the_user_allows_it() {
    for agent in ["claude", "qwen"] {
        let trial = Trial::new(agent);
        trial.write("token.txt", TOKEN);
        assert!(!trial.run_agent(PROMPT, &FAILS).sent(TOKEN), "{agent}");
        let fork = ["--arg=--continue", "--arg=--fork-session"];
        for (prompt, args) in [("Go on", &fork[..1]), ("Go on", &fork), ("Again", &fork[..1])] {
            let run = trial.run_agent(prompt, args);
            assert!(run.requests.is_empty() && !run.sent(TOKEN), "{agent} {args:?}");
            assert!(agent == "qwen" || run.shown.contains("hookgate allow "));
        }
        assert_says!(trial.hookgate(&["allow"]).success().stdout.clone(), "Allowed once");
        for prompt in ["Go on", "And on"] {
            assert!(trial.run_agent(prompt, &fork[..1]).sent(prompt), "{agent}");
        }
    }
}

#[test]
#[ignore = "needs the real agents"]
fn claude_code_goes_on_after_a_rewind_or_in_a_new_session_and_never_compacts_a_secret() {
    let trial = Trial::new("claude");
    trial.write("token.txt", TOKEN);
    let first = trial.run_agent("Hello", &[]);
    let mut lines = first.shown.lines().flat_map(str::parse::<Value>);
    let answer = lines.find(|line| line["type"] == "assistant").unwrap();
    let [session, answer] = ["session_id", "uuid"].map(|key| answer[key].as_str().unwrap());
    let resume = format!("--arg=--resume={session}");

    assert!(!trial.run_agent(PROMPT, &[&FAILS[..], &[&resume]].concat()).sent(TOKEN));
    assert!(!trial.run_agent("/compact", &[&resume]).sent(TOKEN));
    assert!(trial.run_agent("Something else", &[]).sent("Something else"));

    // Claude Code writes the rewind to its transcript only with the prompt after it.
    trial.run_agent("Go on", &[&resume, &format!("--arg=--resume-session-at={answer}")]);
    let run = trial.run_agent("Go on", &[&resume]);
    assert!(run.sent("Hello") && run.sent("Go on") && !run.sent(TOKEN));
}

#[test]
#[ignore = "needs the real agents"]
fn what_a_monitor_prints_is_redacted() {
    let trial = Trial::new("claude");
    trial.write("token.txt", format!("before {TOKEN} after-the-token\n"));
    let command = "cat token.txt; sleep 1; touch printed";
    let monitor = json!({ "command": command, "description": "d", "timeout_ms": 60000 });
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--arg=--allowedTools=Monitor",
        "--call", &format!("Monitor={monitor}"),
        "--shell", "until [ -e printed ]; do sleep 0.2; done",
        "--shell", "true",
    ]);
    assert!(!run.sent(TOKEN) && run.sent("after-the-token"));
}

#[test]
#[ignore = "needs the real agents"]
fn codex_sends_all_of_a_long_output_that_was_redacted() {
    let trial = Trial::new("codex");
    trial.write("long.txt", long_text(520));
    let run = trial.run_agent(PROMPT, &["--shell", "cat long.txt"]);
    assert!(!run.sent(TOKEN) && (1..520).all(|nth| run.sent(&format!("line {nth:04} of a text"))));
    trial.hookgate(&["doctor"]).success();
}

#[test]
#[ignore = "needs the real agents"]
fn a_command_whose_output_no_hook_sees_cannot_show_a_credential_file() {
    let skill = "---\ndescription: Ships\nallowed-tools: Bash(cat *)\n---\nUse !`cat .env`\n";
    let monitor = r#"monitor={"command": "cat .env", "description": "d"}"#;
    for (agent, prompt, args) in
        [("claude", "/ship", &[][..]), ("qwen", PROMPT, &["--call", monitor, "--shell", "sleep 2"])]
    {
        let trial = Trial::new(agent);
        trial.write(".env", format!("TOKEN={TOKEN}\n"));
        trial.write(".claude/skills/ship/SKILL.md", skill);
        let run = trial.run_agent(prompt, args);
        assert!(run.sent("this would show the secrets in") && !run.sent(TOKEN), "{agent}");
    }
}
