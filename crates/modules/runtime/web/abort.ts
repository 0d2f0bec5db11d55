// `AbortController` and `AbortSignal`.

import { setTimeout } from "../node/timers.ts";

type Listener = (event: { type: "abort"; target: AbortSignal }) => void;

const named = (name: string, message: string): Error => Object.assign(new Error(message), { name });
const trigger = Symbol();

export class AbortSignal {
  aborted = false;
  reason: unknown;
  onabort: Listener | null = null;
  readonly #listeners = new Set<Listener>();

  static abort(reason?: unknown): AbortSignal {
    return new AbortSignal()[trigger](reason);
  }

  static timeout(ms: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(() => signal[trigger](named("TimeoutError", "The operation was aborted due to timeout")), ms);
    return signal;
  }

  static any(signals: AbortSignal[]): AbortSignal {
    const any = new AbortSignal();
    for (const signal of signals) {
      if (signal.aborted) return any[trigger](signal.reason);
      signal.addEventListener("abort", () => any[trigger](signal.reason));
    }
    return any;
  }

  addEventListener(type: string, listener: Listener): void {
    if (type === "abort") this.#listeners.add(listener);
  }

  removeEventListener(_type: string, listener: Listener): void {
    this.#listeners.delete(listener);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  [trigger](reason: unknown = named("AbortError", "This operation was aborted")): this {
    if (this.aborted) return this;
    this.aborted = true;
    this.reason = reason;
    for (const listener of [this.onabort, ...this.#listeners]) listener?.({ type: "abort", target: this });
    return this;
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    this.signal[trigger](reason);
  }
}
