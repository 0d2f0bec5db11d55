// The event that a handler gets, and what the handler changed in it. Each gets a copy of its own, so
// that a change counts only as that handler's answer, which the chain then puts to the other guards.

import type { Command, Paths } from "../hookgate.d.ts";
import { engine, setup, type Payload } from "./engine.ts";

type Fields = Record<string, unknown>;

/** What a handler may return. */
const RESULTS = ["content", "details", "isError", "prompt", "systemPrompt"];
/** What it may change in place. */
const MUTABLE: Record<string, string[] | undefined> = {
  pre_tool_use: ["toolName", "input"],
  post_tool_use: ["content", "details", "isError"],
  user_prompt_submit: ["systemPrompt"],
};

class ToolEvent {
  declare toolName: string;
  declare input: Fields;
  readonly #cwd: string;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  get commands(): Command[] {
    return this.#analysis().commands;
  }

  get paths(): Paths {
    return this.#analysis().paths;
  }

  #analysis(): { commands: Command[]; paths: Paths } {
    const { toolName, input } = this;
    const analysis = JSON.parse(engine.analyze(JSON.stringify({ toolName, input, cwd: this.#cwd, home: setup.home })));
    if (analysis.error) throw new Error(analysis.error);
    return analysis;
  }
}

const compaction = { get signal() { return new AbortController().signal; } };

export function eventFor(type: string, { kind, event, cwd }: Payload): Fields {
  const made = "toolName" in event ? new ToolEvent(cwd) : kind === "pre_compact" ? Object.create(compaction) : {};
  // A plugin's `after` hook registers `tool_call`, and gets results.
  made.type = kind === "post_tool_use" && type === "tool_call" ? "tool_result" : type;
  for (const key in event) made[key] = copy(event[key]);
  return made;
}

/** The handler's answer: what it returned, over what it changed in place. */
export function changes(event: Fields, result: unknown, { kind, event: original }: Payload): Fields {
  const reply: Fields = {};
  for (const key of MUTABLE[kind] ?? []) {
    if (!same(original[key], event[key])) reply[key] = event[key] ?? null;
  }
  if (typeof result !== "object" || result === null) return reply;
  const returned = result as Fields;
  for (const key of RESULTS) if (returned[key] !== undefined) reply[key] = returned[key];
  if (typeof reply.systemPrompt === "string") reply.systemPrompt = [reply.systemPrompt];
  for (const key of ["block", "ask", "cancel"]) if (returned[key]) reply[key] = true;
  if (returned.reason) reply.reason = String(returned.reason);
  return reply;
}

/** A deep copy of JSON data that shares its strings, which may be huge. */
function copy(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copy);
  const fields: Fields = { ...value };
  for (const key in fields) if (typeof fields[key] === "object") fields[key] = copy(fields[key]);
  return fields;
}

function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  const keys = Object.keys(a);
  if (keys.length !== Object.keys(b).length) return false;
  for (const key of keys) if (!same((a as Fields)[key], (b as Fields)[key])) return false;
  return true;
}
