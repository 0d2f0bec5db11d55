//! hookgate inside the real agents, which run offline against a scripted model.
//!
//! ```sh
//! python3 -m tests.rig install /tmp/agents
//! HOOKGATE_AGENT_TOOLS=/tmp/agents cargo test -p hookgate-cli --test real -- --ignored
//! ```
//!
//! An agent takes seconds to start, so one run holds many scenarios.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;
#[path = "../support/tree.rs"]
mod tree;

mod imported;
mod mcp;
mod modules;
mod more_events;
mod organisation;
mod output;
mod particulars;
mod registration;
mod rig;
mod rules;
mod scenarios;
mod table;
mod undo;
mod ways_around;

/// Makes a test for each agent of a function that takes the agent's name.
#[macro_export]
macro_rules! under_each_agent {
    ($test:ident) => {
        $crate::under_each_agent!($test claude codex gemini copilot qwen opencode pi);
    };
    ($test:ident $($agent:ident)+) => {$(
        #[test]
        #[ignore = "needs the real agents"]
        fn $agent() {
            $test(stringify!($agent));
        }
    )+};
}

/// Makes a test of each function in `scenarios` for each agent, such as `codex::fails_closed`.
macro_rules! for_every_agent {
    (@tests $agent:ident [$($scenario:ident),+ $(,)?]) => {$(
        #[test]
        #[ignore = "needs the real agents"]
        fn $scenario() {
            crate::scenarios::$scenario(crate::rig::Trial::new(stringify!($agent)));
        }
    )+};
    ($scenarios:tt) => {
        for_every_agent!($scenarios claude codex gemini copilot qwen opencode pi);
    };
    ($scenarios:tt $($agent:ident)+) => {
        $(mod $agent { for_every_agent!(@tests $agent $scenarios); })+
    };
}

for_every_agent!([
    the_table_with_an_ai4j_hook,
    the_table_with_a_claude_format_hook,
    a_blocked_prompt_is_never_sent,
    an_untrusted_workspace_runs_nothing_and_the_built_ins_do,
    the_agent_s_own_permission_check_stays,
    a_killed_or_missing_hookgate_blocks,
    a_stop_hook_keeps_the_agent_going_and_a_slow_shutdown_hook_finishes,
    a_prompt_is_rewritten_and_a_turn_is_ended_as_far_as_the_agent_can,
    compaction_is_seen,
]);
