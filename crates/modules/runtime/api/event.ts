// The event that a handler gets, and what the handler changed in it. Each gets a copy of its own, so
// that a change counts only as that handler's answer, which the chain then puts to the other guards.
//
// This runs for every module on every event, and iterators are slow on QuickJS: hence the plain loops.

import type { Command, Commands, Paths, Unclear } from "../hookgate.d.ts";
import { engine, setup, type Payload } from "./engine.ts";

export type Fields = Record<string, unknown>;

/** What a handler may return. */
const RESULTS = ["content", "details", "isError", "prompt", "systemPrompt"];
/** What it may change in place. */
const MUTABLE: Record<string, string[] | undefined> = {
  pre_tool_use: ["toolName", "input"],
  post_tool_use: ["content", "details", "isError"],
  user_prompt_submit: ["systemPrompt"],
};

/** What `src/analysis.rs` makes of a call. */
interface Analysis {
  commands: Command[];
  unclear: Unclear[];
  paths: Paths;
  error?: string;
}

class ToolEvent {
  declare toolName: string;
  declare input: Fields;
  readonly #payload: Payload;
  /** On Bun and Node, each new analysis is a process. */
  #last?: { asked: string; answer: string };

  constructor(payload: Payload) {
    this.#payload = payload;
  }

  get commands(): Commands {
    const { commands, unclear } = this.#analysis();
    return Object.assign(commands, { unclear });
  }

  get paths(): Paths {
    return this.#analysis().paths;
  }

  #analysis(): Analysis {
    const { analysis, event } = this.#payload;
    const isUnchanged = this.toolName === event.toolName && same(this.input, event.input);
    const parsed: Analysis = JSON.parse(analysis && isUnchanged ? analysis : this.#analyzeAnew());
    if (parsed.error) throw new Error(parsed.error);
    return parsed;
  }

  #analyzeAnew(): string {
    const { toolName, input } = this;
    const asked = JSON.stringify({ toolName, input, cwd: this.#payload.cwd, home: setup.home });
    if (this.#last?.asked !== asked) this.#last = { asked, answer: engine.analyze(asked) };
    return this.#last.answer;
  }
}

const compaction = {
  get signal() {
    return new AbortController().signal;
  },
};

export function eventFor(type: string, payload: Payload): Fields {
  const { kind, event } = payload;
  const made =
    "toolName" in event ? new ToolEvent(payload) : kind === "pre_compact" ? Object.create(compaction) : {};
  // A plugin's `after` hook registers `tool_call`, and gets results.
  made.type = kind === "post_tool_use" && type === "tool_call" ? "tool_result" : type;
  return Object.assign(made, copy(event));
}

/** The handler's answer, if it has one: what it returned, over what it changed in place. */
export function changes(
  event: Fields,
  result: unknown,
  { kind, event: original }: Payload,
): Fields | undefined {
  let changed: Fields | undefined;
  const mutable = MUTABLE[kind] ?? [];
  for (let at = 0; at < mutable.length; at++) {
    const key = mutable[at];
    if (original[key] !== event[key] && !same(original[key], event[key]))
      (changed ??= {})[key] = event[key] ?? null;
  }
  if (typeof result !== "object" || result === null) return changed;

  const [returned, reply] = [result as Fields, changed ?? {}];
  for (const key of RESULTS) if (returned[key] !== undefined) reply[key] = returned[key];
  for (const key of ["block", "ask", "cancel"]) if (returned[key]) reply[key] = true;
  if (typeof reply.systemPrompt === "string") reply.systemPrompt = [reply.systemPrompt];
  if (returned.reason && (returned.block || returned.ask)) reply.reason = String(returned.reason);
  return reply;
}

/** A deep copy of JSON data that shares its strings, which may be huge. */
function copy(value: object): Fields {
  const fields = (Array.isArray(value) ? value.slice() : { ...value }) as Fields;
  for (const key in fields) {
    const field = fields[key];
    if (typeof field === "object" && field !== null) fields[key] = copy(field);
  }
  return fields;
}

function same(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const keys = Object.keys(a);
  if (keys.length !== Object.keys(b).length) return false;
  for (let at = 0; at < keys.length; at++) {
    if (!same((a as Fields)[keys[at]], (b as Fields)[keys[at]])) return false;
  }
  return true;
}
