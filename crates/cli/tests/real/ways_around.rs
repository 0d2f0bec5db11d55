//! Ways in which a call could get past hookgate, or past the user's own rules through it.

use serde_json::json;

use crate::rig::{PROMPT, Trial};

#[test]
#[ignore = "needs the real agents"]
fn an_approval_never_overrides_the_user_s_deny_rule() {
    let allow = r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#;
    for (agent, deny) in [
        ("copilot", "--arg=--deny-tool=shell(touch)"),
        ("claude", "--arg=--disallowedTools=Bash(touch *)"),
    ] {
        let trial = Trial::new(agent);
        trial.user_hooks(json!({ "PreToolUse": [{ "hooks": [{ "command": allow }] }] }));
        let run =
            trial.run_agent(PROMPT, &[deny, "--shell", "touch denied", "--shell", "mkdir made"]);
        assert!(run.calls_made == 2 && trial.exists("made") && !trial.exists("denied"), "{agent}");
    }
}
