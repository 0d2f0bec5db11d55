// `node:timers` and the timer globals. The worker keeps the clock.

import { listeners, newId, system } from "../native.ts";

type Callback = (...args: unknown[]) => void;

/** The longest delay, as in Node. */
const MAX_MS = 2 ** 31 - 1;

class Timeout {
  readonly #id = newId();
  readonly #ms: number;
  readonly #fire: () => void;

  constructor(callback: Callback, ms: number, args: unknown[], repeats: boolean) {
    if (typeof callback !== "function") throw new TypeError("the callback must be a function");
    this.#ms = ms;
    this.#fire = () => {
      if (repeats) this.refresh();
      else listeners.delete(this.#id);
      callback(...args);
    };
    this.refresh();
  }

  refresh(): this {
    listeners.set(this.#id, this.#fire);
    system("setTimer", { id: this.#id, ms: this.#ms });
    return this;
  }

  // No timer keeps the worker alive: the session does.
  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  [Symbol.toPrimitive](): number {
    return this.#id;
  }
}

const delay = (ms: unknown): number => (Number(ms) >= 1 && Number(ms) <= MAX_MS ? Math.trunc(Number(ms)) : 1);

export const setTimeout = (callback: Callback, ms?: number, ...args: unknown[]): Timeout =>
  new Timeout(callback, delay(ms), args, false);
export const setInterval = (callback: Callback, ms?: number, ...args: unknown[]): Timeout =>
  new Timeout(callback, delay(ms), args, true);
export const setImmediate = (callback: Callback, ...args: unknown[]): Timeout =>
  new Timeout(callback, 0, args, false);

export function clearTimeout(timer?: Timeout | number): void {
  if (listeners.delete(Number(timer))) system("clearTimer", { id: Number(timer) });
}

export { clearTimeout as clearInterval, clearTimeout as clearImmediate };
export * as default from "./timers.ts";
