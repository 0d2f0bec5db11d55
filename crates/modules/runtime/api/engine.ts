// What the API needs from the JavaScript engine under it, and what it is told by the worker.
// `embedded.ts` provides this on QuickJS, and `outside.ts` on Bun and Node.

export interface Engine {
  /** Sends JSON to the worker: about a call, or for `listing` and `mail` about a module. */
  post(kind: "reply" | "question" | "listing" | "mail" | "exhausted", id: number, json: string): void;
  /** Runs code for the module with this number, which then also owns all that the code sets off. */
  within(module: number, run: () => void): void;
  /** The number of the module whose code is running. */
  current(): number;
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

/** The body of a `load`. */
export interface Load {
  unit: string;
  /** The module whose environment this one starts with, as it was once that module was imported. */
  envFrom: number | null;
}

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
  /** Whether the worker has only one module, which may then change what it likes in the process. */
  alone: boolean;
  units: Record<string, Unit>;
}

/** An event, as the client sent it. */
export interface Payload {
  kind: string;
  event: Record<string, unknown>;
  /** The analysis of a tool call in JSON, if a module is known to read it. */
  analysis?: string;
  cwd: string;
  transcript?: string;
  model?: string;
  /** Whether the agent can show a dialog. */
  hasUI: boolean;
  /** Whether it cannot, but can ask the user to confirm this call. */
  canAsk: boolean;
  /** Whether a notice given now reaches the user. */
  heard: boolean;
  /** Whether text for the model can go with this event. */
  intercepted: boolean;
}

export let engine: Engine;
export let setup: Setup;

/** What each module has for itself, although it reaches it through globals that all share. */
export interface Locals {
  isLoaded: boolean;
  /** What it has logged since its last reply. */
  log: string;
  /** Its `process.env`, once it has used that. */
  env?: NodeJS.ProcessEnv;
  /** The same as it was before its default export ran. */
  importedEnv?: NodeJS.ProcessEnv;
}

export const allLocals: (Locals | undefined)[] = [];

export const locals = (module: number = engine.current()): Locals =>
  (allLocals[module] ??= { isLoaded: false, log: "" });

export function connect(newEngine: Engine, newSetup: Setup): void {
  engine = newEngine;
  setup = newSetup;
}
