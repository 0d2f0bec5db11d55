// `node:events`.

// Each listener knows the arguments of its own event.
type Listener = (...args: any[]) => void;

export class EventEmitter {
  static EventEmitter = EventEmitter;
  static once = once;
  readonly #listeners = new Map<string | symbol, { listener: Listener; once: boolean }[]>();

  on(event: string | symbol, listener: Listener): this {
    return this.#add(event, listener, false);
  }

  once(event: string | symbol, listener: Listener): this {
    return this.#add(event, listener, true);
  }

  off(event: string | symbol, listener: Listener): this {
    const all = this.#listeners.get(event) ?? [];
    const at = all.findLastIndex((entry) => entry.listener === listener);
    if (at >= 0) this.#listeners.set(event, all.toSpliced(at, 1));
    return this;
  }

  addListener(event: string | symbol, listener: Listener): this {
    return this.on(event, listener);
  }

  removeListener(event: string | symbol, listener: Listener): this {
    return this.off(event, listener);
  }

  removeAllListeners(event?: string | symbol): this {
    if (event === undefined) this.#listeners.clear();
    else this.#listeners.delete(event);
    return this;
  }

  listenerCount(event: string | symbol): number {
    return this.#listeners.get(event)?.length ?? 0;
  }

  setMaxListeners(): this {
    return this;
  }

  emit(event: string | symbol, ...args: unknown[]): boolean {
    const all = this.#listeners.get(event) ?? [];
    if (event === "error" && all.length === 0) throw args[0];
    for (const { listener, once } of all) {
      if (once) this.off(event, listener);
      listener.apply(this, args);
    }
    return all.length > 0;
  }

  /** For a subclass to learn that somebody listens. */
  protected listening(_event: string | symbol): void {}

  #add(event: string | symbol, listener: Listener, once: boolean): this {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), { listener, once }]);
    this.listening(event);
    return this;
  }
}

export function once(emitter: EventEmitter, event: string): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    emitter.once(event, (...args) => (emitter.off("error", reject), resolve(args)));
    if (event !== "error") emitter.once("error", reject);
  });
}

export default EventEmitter;
