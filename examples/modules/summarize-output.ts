// Shortens long output of a shell line to its start, its end, and the lines between that look like trouble.

import type { HookAPI } from "hookgate";

const MAX_LINES = 200;
const EDGE = 30;
const TROUBLE = /\b(error|fail(ed|ure)?|panic(ked)?|warning)\b/i;

function summary(text: string): string {
  const lines = text.split("\n");
  if (lines.length <= MAX_LINES) return text;
  const middle = lines.slice(EDGE, -EDGE);
  const trouble = middle.filter((line) => TROUBLE.test(line)).slice(0, EDGE);
  const note = `[${middle.length - trouble.length} lines left out; ${trouble.length} that look like trouble follow]`;
  return [...lines.slice(0, EDGE), note, ...trouble, "[the last lines]", ...lines.slice(-EDGE)].join("\n");
}

export default (api: HookAPI): void => {
  api.on("tool_result", ({ toolName, content }) => {
    if (toolName !== "bash") return;
    return {
      content: content.map((part) => (part.type === "text" ? { ...part, text: summary(part.text) } : part)),
    };
  });
};
