// Runs the project's check before `gh pr create`, and hands the model its output if it fails.

import type { Command, HookAPI } from "hookgate";

const CHECK = ["make", "check"];
const TIMEOUT_MS = 5 * 60_000;

function opensPullRequest({ program, args }: Command): boolean {
  const at = args.indexOf("pr");
  return (
    program === "gh" && at >= 0 && args.slice(at + 1).some((word) => word === "create" || word === "new")
  );
}

export default (api: HookAPI): void => {
  api.on("tool_call", async (event) => {
    // `commands` sees through `cd x && env A=1 gh …`, and is not fooled by `echo "gh pr create"`.
    const command = event.commands.find(opensPullRequest);
    if (!command) return;

    const { code, killed, stdout, stderr } = await api.exec(CHECK[0], CHECK.slice(1), {
      cwd: command.cwd,
      timeout: TIMEOUT_MS,
    });
    if (code === 0 && !killed) return;
    const outcome = killed ? "did not finish in time" : "failed";
    return {
      block: true,
      reason: `\`${CHECK.join(" ")}\` ${outcome}. Fix that first.\n${(stdout + stderr).slice(-2000)}`,
    };
  });
};
