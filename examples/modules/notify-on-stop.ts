// Shows a desktop notification when the agent stops, with how much it did since the last prompt.

import { basename } from "node:path";
import type { HookAPI } from "hookgate";

/** The text goes in as arguments, so that none of it is read as AppleScript or as an option. */
function notifier(title: string, body: string): [string, string[]] {
  const script = [
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
  ];
  return process.platform === "darwin"
    ? ["osascript", [...script.flatMap((line) => ["-e", line]), "--", title, body]]
    : ["notify-send", ["--", title, body]];
}

export default (api: HookAPI): void => {
  let calls = 0;
  api.on("before_agent_start", () => void (calls = 0));
  api.on("tool_result", () => void calls++);
  api.on("agent_end", async (_event, ctx) => {
    await api.exec(...notifier(`${basename(ctx.cwd)}: the agent is done`, `Tool calls: ${calls}`), {
      timeout: 5000,
    });
  });
};
