import type { HookAPI } from "../hookgate";

const PACKAGE_MANAGERS: string[] = ["npm", "pnpm", "yarn", "cargo", "uv"];

export default (api: HookAPI): void => {
  api.on("tool_call", (event) => {
    // `commands` is what a shell line would run, also behind `&&`, `sudo` or `sh -c`.
    for (const { program, args } of event.commands) {
      if (PACKAGE_MANAGERS.includes(program) && args.includes("publish")) {
        return { block: true, reason: "Releases are published by a person. Ask the user." };
      }
    }
  });
};
