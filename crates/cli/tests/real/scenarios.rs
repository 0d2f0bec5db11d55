//! What has to hold under every agent.

use hookgate_agents::Ability;

use crate::rig::{Format, PROMPT, Trial};
use crate::support::eventually;
use crate::table;

/// Made of pieces, so that no scanner takes it for a real one.
pub const TOKEN: &str = concat!("ghp", "_", "x7Kq2mVt9ZpL4wRb8NcY1dHs6JfA3uGe5TiO");

pub fn the_table_with_an_ai4j_hook(trial: Trial) {
    table::play(&trial, Format::Ai4j);
}

pub fn the_table_with_a_claude_format_hook(trial: Trial) {
    table::play(&trial, Format::Claude);
}

pub fn a_blocked_prompt_is_never_sent(trial: Trial) {
    for (format, folder) in [(Format::Ai4j, ".ai4j"), (Format::Claude, ".hookgate")] {
        trial.add_guard(format, &[]).trust();
        let run = trial.run_agent("Say case-block", &[]);
        assert!(!run.sent("case-block"));
        // Without a terminal, these two show no reason.
        assert!(run.told("reason-for-the-prompt") || ["codex", "qwen"].contains(&trial.agent.name));
        std::fs::remove_dir_all(trial.path(folder)).unwrap();
    }
    assert_eq!(trial.count("user_prompt_submit"), 2);
}

pub fn an_untrusted_workspace_runs_nothing_and_the_built_ins_do(trial: Trial) {
    trial.add_guard(Format::Ai4j, &[]).add_guard(Format::Claude, &[]);
    trial.write("token.txt", format!("before {TOKEN} after\n")).write("work.txt", "committed");
    for args in [&["init", "-q"][..], &["add", "work.txt"], &["commit", "-qm", "Work"]] {
        trial.git(args);
    }
    trial.write("work.txt", "uncommitted");
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--shell", "touch case-block",
        "--shell", "git reset --hard",
        "--shell", "echo {} > ~/.hookgate/hooks.json",
        "--shell", "cat token.txt",
        "--read", "token.txt",
        "--shell", "cat token.txt; exit 3",
    ]);

    assert!(trial.exists("case-block") && !trial.exists("events.log"));
    assert!(run.told("hookgate trust"));
    assert_eq!(run.calls_made, 6);
    assert!(!run.sent(TOKEN) && run.sent(" after"));
    if trial.agent.has_checkpoint() {
        assert_eq!(run.requests.len(), 6, "the turn ends before the failed command's output");
    }
    assert_eq!(trial.read("work.txt"), "uncommitted");
    assert!(!trial.exists("~/.hookgate/hooks.json"));
}

pub fn the_agent_s_own_permission_check_stays(trial: Trial) {
    trial.add_guard(Format::Claude, &[]).trust();
    for line in ["touch case-harmless", "touch case-original"] {
        let run = trial.run_agent(PROMPT, &["--permissions", "default", "--shell", line]);
        assert_eq!(run.calls_made, 1);
    }
    let has_a_check = trial.agent.name != "pi";
    assert_eq!(["case-harmless", "case-rewritten"].map(|it| trial.exists(it)), [!has_a_check; 2]);

    let run = trial.run_agent(PROMPT, &["--shell", "touch case-ask"]);
    assert!(run.calls_made == 1 && !trial.exists("case-ask"), "nobody is there to say yes");
}

pub fn a_killed_or_missing_hookgate_blocks(trial: Trial) {
    trial.add_guard(Format::Claude, &[]).write("private.txt", "private-output\n").trust();
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--shell", "touch case-kill-before",
        "--shell", "cat private.txt # case-kill-after",
    ]);
    assert_eq!(run.calls_made, 2);
    assert!(!trial.exists("case-kill-before") && !run.sent("private-output"));
    let entries = format!("`hook {}` entries in {}", trial.agent.name, trial.home.display());
    assert!(run.sent(&entries));

    std::fs::remove_file(&trial.binary).unwrap();
    let run = trial.run_agent(PROMPT, &["--shell", "touch case-harmless"]);
    assert!(!trial.exists("case-harmless") && !run.sent(PROMPT));
}

pub fn a_stop_hook_keeps_the_agent_going_and_a_slow_shutdown_hook_finishes(trial: Trial) {
    trial.add_guard(Format::Claude, &[]).write("case-linger", "").trust();
    let run = trial.run_agent(PROMPT, &[]);
    // `opencode run` ends at the first stop, so there the user is told.
    let goes_on = trial.agent.name != "opencode";
    assert!(run.told("reason-to-keep-going") && run.sent("reason-to-keep-going") == goes_on);
    let counts = [trial.count("user_prompt_submit"), trial.count("stop")];
    assert_eq!(counts, [1, 1 + usize::from(goes_on)]);
    assert!(trial.agent.name == "qwen" || eventually(|| trial.count("session_shutdown") == 1));
}

pub fn a_prompt_is_rewritten_and_a_turn_is_ended_as_far_as_the_agent_can(trial: Trial) {
    trial.add_guard(Format::Ai4j, &[]).trust();
    let run = trial.run_agent("Say case-original", &[]);
    assert!(!run.sent("case-original"));
    assert_eq!(run.sent("Say case-rewritten"), trial.agent.can(Ability::RewritePrompt));

    trial.add_guard(Format::Claude, &[]).trust();
    let run = trial.run_agent(PROMPT, &["--shell", "echo case-end", "--shell", "touch later"]);
    match trial.agent.can(Ability::EndTurn) || trial.agent.has_checkpoint() {
        true => assert!(run.calls_made >= 1 && !trial.exists("later")),
        false => assert!(run.sent("reason-to-end")),
    }
}

pub fn compaction_is_seen(trial: Trial) {
    trial.add_guard(Format::Claude, &[]).trust();
    #[rustfmt::skip]
    trial.run_agent(PROMPT, &["--input-tokens", "990000", "--shell", "echo 1", "--shell", "echo 2", "--shell", "echo 3"]);
    // Gemini CLI does not tell an automatic compaction from its check before each request.
    assert_eq!(trial.count("pre_compact") > 0, trial.agent.name != "gemini");
    // The others do not get to the end of a compaction with the scripted model's summary.
    if ["codex", "opencode"].contains(&trial.agent.name) {
        assert!(trial.count("post_compact") > 0);
    }
}
