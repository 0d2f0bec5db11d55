// What the API needs from the JavaScript engine under it, and what it is told by the worker.
// `embedded.ts` provides this on QuickJS, and `outside.ts` on Bun and Node.

export interface Engine {
  /** Sends JSON to the worker: about a call, or for `listing` and `mail` about a module. */
  post(kind: "reply" | "question" | "listing" | "mail" | "exhausted", id: number, json: string): void;
  /** The namespace of an ES unit or of a built-in module. */
  import(name: string): Promise<Record<string, unknown>>;
  /** The same at once, as `require` gives it. */
  require(name: string): unknown;
  /** Whether this engine has the built-in module `node:…`. */
  isBuiltin(name: string): boolean;
  /** The function that wraps a CommonJS unit. */
  wrapper(name: string): (...scope: unknown[]) => void;
  /** The commands and paths of a tool call, from JSON to JSON. */
  analyze(call: string): string;
}

/** How the worker speaks to the API. `body` is empty if it is that of the last call. */
export type Receive = (
  kind: "load" | "call" | "answer",
  id: number,
  module: number,
  handler: number,
  body: string,
) => void;

/** One compiled file. */
export interface Unit {
  /** Where its source really is. */
  path: string;
  commonjs: boolean;
  /** The unit or the built-in module that each of its specifiers means. */
  links: Record<string, string>;
}

export interface Setup {
  session: string;
  project: string;
  home: string;
  /** Where `appendEntry` keeps its entries. Without one they stay in memory. */
  journal: string | null;
  /** Whether the modules are a plugin's, and get only `on` and `logger`. */
  plugin: boolean;
  units: Record<string, Unit>;
}

/** An event, as the client sent it. */
export interface Payload {
  kind: string;
  event: Record<string, unknown>;
  cwd: string;
  transcript?: string;
  model?: string;
  hasUI: boolean;
  /** Whether a notice given now reaches the user. */
  heard: boolean;
  /** Whether text for the model can go with this event. */
  intercepted: boolean;
}

export let engine: Engine;
export let setup: Setup;

export function connect(newEngine: Engine, newSetup: Setup): void {
  engine = newEngine;
  setup = newSetup;
}
