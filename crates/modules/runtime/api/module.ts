// One loaded module, and the `api` that its default export is given.

import type { HandlerOptions, HookAPI, HookContext, HookFactory } from "../hookgate.d.ts";
import { Call, log, send } from "./call.ts";
import { engine, locals, setup } from "./engine.ts";

interface Registration extends HandlerOptions {
  event: string;
  handler: (event: object, ctx: HookContext) => unknown;
}

const logger = { debug: log, info: log, warn: log, error: log };
const DENIED_TO_PLUGINS = [
  "exec",
  "sendMessage",
  "appendEntry",
  "registerCommand",
  "registerMessageRenderer",
  "registerFunctionHook",
];

export const pi = (): typeof import("./pi.ts") => require("./pi.ts");

/** `object`, with `find` for the members that it lacks. */
export function withFallback<T extends object>(object: T, find: (name: string, self: T) => unknown): T {
  const get = (plain: object, key: string | symbol, self: T): unknown =>
    typeof key === "symbol" || key in plain ? Reflect.get(plain, key, self) : find(key, self);
  return Object.setPrototypeOf(object, new Proxy({}, { get }));
}

export class Module {
  readonly index: number;
  readonly registrations: Registration[] = [];
  /** The members that it used and that do nothing here. */
  readonly #inert: string[] = [];

  constructor(index: number) {
    this.index = index;
  }

  async start(factory: HookFactory): Promise<void> {
    await factory(this.#api());
    locals(this.index).isLoaded = true;
    this.#publish();
  }

  /** Notes the use of a member that has no meaning under hookgate, and gives `value` for it. */
  inert<T = undefined>(member: string, value?: T): T {
    if (!this.#inert.includes(member)) {
      this.#inert.push(member);
      log(`unsupported_surface: ${member} does nothing under hookgate`);
      this.#publish();
    }
    return value as T;
  }

  /** An inert member whose own members can all be read and called. */
  hollow(member: string): unknown {
    return this.inert(member, (require("./host.ts") as typeof import("./host.ts")).standIn());
  }

  #publish(): void {
    if (!locals(this.index).isLoaded) return;
    engine.post(
      "listing",
      this.index,
      JSON.stringify({ registrations: this.registrations, inert: this.#inert }),
    );
  }

  #on(event: string, handler: unknown, { timeout, onFailure }: HandlerOptions = {}): void {
    if (typeof handler !== "function") throw new TypeError(`the handler of ${event} is not a function`);
    if (timeout !== undefined && !(Number.isFinite(timeout) && timeout > 0)) {
      throw new TypeError("timeout must be a number above 0");
    }
    if (![undefined, "block", "allow"].includes(onFailure))
      throw new TypeError('onFailure must be "block" or "allow"');
    this.registrations.push({
      event: String(event),
      handler: handler as Registration["handler"],
      timeout,
      onFailure,
    });
    this.#publish();
  }

  #requireLoaded(member: string): void {
    if (!locals(this.index).isLoaded)
      throw new Error(`api.${member} cannot be used while the module loads; call it from a handler`);
  }

  #api(): HookAPI {
    const module = this;
    const api: HookAPI = {
      logger,
      on: (event, handler, options) => this.#on(event, handler, options ?? undefined),
      exec: (command, args = [], options) => {
        const { exec } = require("./exec.ts") as typeof import("./exec.ts");
        return exec(command, args, { ...options, cwd: options?.cwd ?? Call.cwd ?? setup.project });
      },
      sendMessage: (message) => {
        this.#requireLoaded("sendMessage");
        send(
          this,
          [...Call.running.values()].findLast((call) => call.module === this),
          message,
        );
      },
      appendEntry: (customType, data) => {
        this.#requireLoaded("appendEntry");
        (require("./session.ts") as typeof import("./session.ts")).append(customType, data);
      },
      registerCommand: () => this.inert("api.registerCommand"),
      registerMessageRenderer: () => this.inert("api.registerMessageRenderer"),
      registerFunctionHook: () => this.inert("api.registerFunctionHook"),
      get typebox() {
        return module.hollow("api.typebox");
      },
      get zod() {
        return module.hollow("api.zod");
      },
      get pi() {
        return module.hollow("api.pi");
      },
    };
    for (const member of setup.plugin ? DENIED_TO_PLUGINS : []) {
      const deny = (): never => {
        throw Object.assign(new Error(`security_policy: a plugin may not call api.${member}`), {
          code: "security_policy",
        });
      };
      Object.assign(api, { [member]: deny });
    }
    return withFallback(api, (name) => pi().apiMember(this, api, name));
  }
}
