// Keeps the agent from editing a lock file by hand. It only computes, so it runs in the sandbox.

import { basename } from "node:path";
import type { PluginAPI } from "hookgate";

const MAKERS = new Map([
  ["Cargo.lock", "cargo"],
  ["package-lock.json", "npm"],
  ["uv.lock", "uv"],
]);

export default (api: PluginAPI): void => {
  api.on("tool_call", ({ input }) => {
    const name = basename(input.path ?? "");
    const maker = MAKERS.get(name);
    if (maker) return { block: true, reason: `${name} is generated. Have \`${maker}\` change it.` };
  });
};
