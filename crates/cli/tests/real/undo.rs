//! Undo under each agent, with default settings.

use serde_json::json;

use crate::rig::{PROMPT, Trial};
use crate::support::eventually;
use crate::tree::tree;

const PROJECT: &str = "git init -q; mkdir src empty; echo 1 > src/kept; echo 2 > src/gone
printf '.env\\n*.db\\n' > .gitignore; git add -A
echo mine > notes.md; printf 'one\\r\\n' > draft.txt; echo A=1 > .env; printf '\\0\\1' > app.db
echo : > run; chmod 750 run; ln -s src/kept link";

/// It works only on relative paths, in the sandbox's project.
const SCRIPT: &str = "rm src/gone notes.md .env link; rmdir empty; chmod 644 run
for file in src/kept draft.txt app.db; do echo overwritten > $file; done
mkdir -p out/deep; echo new > out/deep/file";

fn a_script_s_damage_is_taken_back(agent: &str) {
    let trial = Trial::new(agent);
    trial.write("tidy.sh", SCRIPT).feed(trial.program("sh").args(["-ec", PROJECT]), "").success();
    let before = tree(&trial.project);
    let written = format!("{}=text", trial.path("src/by-tool.txt").display());
    #[rustfmt::skip]
    trial.run_agent(PROMPT, &[
        "--shell", "sh tidy.sh",
        "--shell", "ls",
        "--write", &written,
        "--shell", "rm run; exit 3",
    ]);
    assert!(!trial.exists("notes.md") && !trial.exists("run") && trial.exists("src/by-tool.txt"));

    let list = trial.hookgate(&["undo", "--list"]).stdout;
    let is_of_agent = |line: &str| line.contains(&format!("  {agent}  "));
    assert!(list.lines().count() == 3 && list.lines().all(is_of_agent), "{list}");
    for _ in 0..3 {
        trial.hookgate(&["undo", "--yes"]).success();
    }
    assert_eq!(tree(&trial.project), before);

    let home = trial.home.to_str().unwrap();
    let processes =
        || trial.feed(trial.program("ps").args(["-ww", "-A", "-o", "args="]), "").stdout;
    let is_watcher = |line: &str| line.contains("--hookgate-undo") && line.contains(home);
    assert!(eventually(|| !processes().lines().any(is_watcher)), "the watcher outlived the agent");
}

crate::under_each_agent!(a_script_s_damage_is_taken_back);

/// This rests on Claude Code's transcript and on `duration_ms`, which a new version may change.
#[test]
#[ignore = "needs the real agents"]
fn claude_code_tells_a_call_from_the_user_s_edit_and_from_its_own_formatter() {
    let trial = Trial::new("claude");
    let allow = json!({ "hookSpecificOutput": {
        "hookEventName": "PermissionRequest", "decision": { "behavior": "allow" },
    } });
    let user = format!("echo mine > a; sleep 5; echo '{allow}'");
    let hook = |line: &str| json!([{ "hooks": [{ "type": "command", "command": line }] }]);
    let hooks = json!({ "hooks": {
        "PermissionRequest": hook(&user), "PostToolUse": hook("sleep 1; echo formatted >> a"),
    } });
    trial.write(".claude/settings.json", hooks.to_string());
    trial.write("a", "first\n").write("tidy.sh", "echo call > a");
    trial.run_agent(PROMPT, &["--permissions", "default", "--shell", "sh tidy.sh"]);
    assert_eq!(trial.read("a"), "call\nformatted\n");

    trial.hookgate(&["undo", "--yes"]).success();
    assert_eq!(trial.read("a"), "mine\n");
}
