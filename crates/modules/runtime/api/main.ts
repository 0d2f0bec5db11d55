// The API's entry: loads modules and runs their handlers. What an answer means is decided in Rust.

import type { HookFactory, PromptChange } from "../hookgate.d.ts";
import { Call, describe, log, send } from "./call.ts";
import { Context } from "./context.ts";
import { allLocals, connect, engine, locals, setup } from "./engine.ts";
import type { Engine, Load, Payload, Receive, Setup } from "./engine.ts";
import { changes, eventFor, type Fields } from "./event.ts";
import { importAgain, importUnit, installLoader } from "./loader.ts";
import { Module } from "./module.ts";

const modules: Module[] = [];
let payload: Payload;

export function serve(host: Engine, given: Setup): Receive {
  connect(host, given);
  installLoader();
  for (const level of ["log", "info", "warn", "error", "debug", "trace", "dir", "table", "group"] as const) {
    console[level] = log;
  }
  for (const layout of ["groupEnd", "time", "timeLog", "timeEnd", "count", "clear"] as const)
    console[layout] = () => {};
  console.assert = (holds: unknown, ...values: unknown[]) =>
    void (holds || log("Assertion failed", ...values));
  return (kind, id, module, handler, body) => {
    engine.within(module, () => {
      if (kind === "answer") return Call.running.get(id)?.answered(JSON.parse(body));
      if (kind === "load") return void load(id, module, JSON.parse(body));
      if (body) payload = JSON.parse(body);
      run(new Call(id, modules[module], payload), handler);
    });
  };
}

/** Logs an exception that no handler is waiting for. The other modules go on. */
export function uncaught(error: unknown): void {
  log(`uncaught ${describe(error)}`);
}

async function load(id: number, index: number, { unit, envFrom }: Load): Promise<void> {
  const isReload = index in modules;
  const module = (modules[index] = new Module(index));
  const inherited = envFrom === null ? undefined : allLocals[envFrom]?.importedEnv;
  allLocals[index] = { isLoaded: false, log: "", env: inherited && { ...inherited } };
  // Gajae-Code's code for a plugin's failure at each step.
  let code = "invalid_hook";
  try {
    const factory = (await (isReload ? importAgain(unit, id) : importUnit(unit))).default;
    const own = locals(index);
    own.importedEnv = own.env && { ...own.env };
    if (typeof factory !== "function") throw new TypeError("its default export is not a function");
    code = "security_policy";
    await module.start(factory as HookFactory);
    engine.post("reply", id, "{}");
  } catch (error) {
    engine.post("reply", id, JSON.stringify({ error: (setup.plugin ? `${code}: ` : "") + describe(error) }));
  }
}

// This runs for every module on every event, so it makes no promise where the handler made none.
function run(call: Call, index: number): void {
  try {
    const { event: type, handler } = call.module.registrations[index];
    const event = eventFor(type, call.payload);
    const result = handler(event, new Context(call)) as Partial<PromiseLike<unknown>> | null | undefined;
    if (typeof result?.then !== "function") return conclude(call, event, result);
    Promise.resolve(result).then(
      (value) => conclude(call, event, value),
      (error) => fail(call, error),
    );
  } catch (error) {
    fail(call, error);
  }
}

function conclude(call: Call, event: Fields, result: unknown): void {
  try {
    const message = (result as PromptChange | null | undefined)?.message;
    if (message && call.payload.kind === "user_prompt_submit") send(call.module, call, message);
    call.finish(changes(event, result, call.payload));
  } catch (error) {
    fail(call, error);
  }
}

function fail(call: Call, error: unknown): void {
  const cause = describe(error);
  // The heap may still be full, and would fail every later event. With no room even for an error,
  // QuickJS throws null.
  if (cause.startsWith("InternalError: out of memory") || (error === null && setup.plugin))
    engine.post("exhausted", call.id, "");
  else call.finish({ error: cause });
}
