//! A TypeScript module inside each agent.

use hookgate_platform::daemon::Process;

use crate::rig::{PROMPT, Trial};
use crate::support::eventually;

const MODULE: &str = r#"
import { appendFileSync, writeFileSync } from "node:fs";
import type { HookAPI } from "hookgate";

let count: number = 0;

export default (api: HookAPI): void => {
  writeFileSync("worker", `${process.pid}`, { flag: "wx" });
  for (const name of ["agent_start", "turn_start", "turn_end", "agent_end"] as const) {
    api.on(name, (event) => appendFileSync("events", `${name}${event.turnIndex ?? ""} `));
  }
  api.on("tool_call", ({ input }) => {
    count++;
    if (input.command?.includes("case-block")) return { block: true, reason: `refused-as-call-${count}` };
    if (input.command?.includes("case-original")) input.command = `touch case-rewritten-${count}`;
  });
};
"#;

fn blocks_rewrites_and_counts(agent: &str) {
    let trial = Trial::new(agent);
    trial.write(".gjc/hooks/pre/bash.ts", MODULE).trust();
    #[rustfmt::skip]
    let run = trial.run_agent(PROMPT, &[
        "--shell", "touch case-harmless",
        "--shell", "touch case-block",
        "--shell", "touch case-original",
        "--shell", "touch case-block",
    ]);

    assert!(run.sent("refused-as-call-2") && run.sent("refused-as-call-4"));
    let made = ["case-harmless", "case-block", "case-original"].map(|file| trial.exists(file));
    assert_eq!(made, [true, false, false]);
    // An agent that cannot take a rewrite is told to make it.
    assert!(trial.exists("case-rewritten-3") || (agent == "qwen" && run.sent("case-rewritten-3")));
    let turns = (0..5).filter(|_| agent == "pi").map(|n| format!("turn_start{n} turn_end{n} "));
    assert_eq!(
        trial.read("events"),
        format!("agent_start {}agent_end ", turns.collect::<String>())
    );
    let worker = trial.read("worker").parse().unwrap();
    assert!(eventually(|| Process::find(worker).is_none()), "the worker outlived the agent");
}

crate::under_each_agent!(blocks_rewrites_and_counts);
