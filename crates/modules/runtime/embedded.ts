// The entry on QuickJS: the globals that it lacks, and the API on top. A global's code is read
// when the global is, as the first event of a session waits for all that runs here.

import type { Engine, Receive, Setup } from "./api/engine.ts";
import { serve, uncaught } from "./api/main.ts";
import { bind, listeners, raw, system, type Native, type Signal } from "./native.ts";

type Exports = Record<string, unknown>;

const PURE: [names: string[], load: () => Exports][] = [
  [
    ["setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate"],
    () => require("./node/timers.ts"),
  ],
  [["Buffer"], () => require("./node/buffer.ts")],
  [["TextEncoder", "TextDecoder"], () => require("./web/encoding.ts")],
  [["URL", "URLSearchParams"], () => require("./web/url.ts")],
  [["AbortController", "AbortSignal"], () => require("./web/abort.ts")],
  [["Response"], () => require("./web/response.ts")],
  [["structuredClone"], () => require("./web/clone.ts")],
];

const IMPURE: typeof PURE = [
  [["process"], () => ({ process: require("./node/process.ts").default })],
  [["Bun"], () => ({ Bun: require("./bun.ts") })],
];

function defineLazily(name: string, load: () => Exports): void {
  const set = <T>(value: T): T => (Object.defineProperty(globalThis, name, { value, writable: true }), value);
  Object.defineProperty(globalThis, name, { configurable: true, set, get: () => set(load()[name]) });
}

export interface Entries {
  receive: Receive;
  signal(module: number, signal: Signal, id: number, data?: Uint8Array | string): void;
  uncaught(error: unknown): void;
}

export function boot(native: Native, setup: Setup, sandboxed: boolean): Entries {
  bind(native);
  Object.assign(globalThis, { global: globalThis, console: {} });
  for (const [names, load] of sandboxed ? PURE : [...PURE, ...IMPURE]) {
    for (const name of names) defineLazily(name, load);
  }
  // Each `load` leaves a module behind in the engine.
  const loaded: Record<string, Exports> = {};
  const load = (name: string): Exports => (loaded[name] ??= native.load(name));
  // Nothing else runs until a call, a timer or a child's report has been dealt with, promises and all.
  let current = 0;
  const host: Engine = {
    post: native.post,
    within: (module, run) => ((current = module), run()),
    current: () => current,
    import: (name) => __nativeImport(name),
    require: (name) => (name.startsWith("node:") ? load(name).default : load(name)),
    isBuiltin: (name) => system("isBuiltin", { name }),
    wrapper: native.script,
    analyze: (call) => raw("analyze", {}, call),
  };
  return {
    receive: serve(host, setup),
    signal: (module, signal, id, data) => host.within(module, () => listeners.get(id)?.(signal, data)),
    uncaught,
  };
}
