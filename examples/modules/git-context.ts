// Tells the model, with each prompt, which branch it is on and what is uncommitted.

import type { HookAPI } from "hookgate";

const MAX_LINES = 40;

export default (api: HookAPI): void => {
  api.on("before_agent_start", async () => {
    const { code, stdout } = await api.exec("git", ["status", "--short", "--branch"], { timeout: 5000 });
    if (code !== 0) return;
    const status = stdout.trimEnd().split("\n").slice(0, MAX_LINES).join("\n");
    return { message: { customType: "git-status", content: `git status:\n${status}` } };
  });
};
