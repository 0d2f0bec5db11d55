// The ends of a child's pipes: as much of Node's streams as talking to a program takes.

import { system } from "../native.ts";
import { TextDecoder } from "../web/encoding.ts";
import { Buffer } from "../node/buffer.ts";
import { EventEmitter } from "../node/events.ts";

export class Writable extends EventEmitter {
  readonly #child: number;

  constructor(child: number) {
    super();
    this.#child = child;
  }

  write(data: string | Uint8Array, ...rest: unknown[]): boolean {
    system("feed", { id: this.#child }, data);
    const callback = rest.at(-1);
    if (typeof callback === "function") queueMicrotask(() => callback());
    return true;
  }

  end(data?: string | Uint8Array, ...rest: unknown[]): this {
    if (data) this.write(data, ...rest);
    system("closeInput", { id: this.#child });
    queueMicrotask(() => this.emit("finish"));
    return this;
  }

  destroy(): this {
    return this.end();
  }
}

export class Readable extends EventEmitter {
  /** What came before anybody listened. `undefined` is the end. */
  readonly #waiting: (Uint8Array | undefined)[] = [];
  #decode: ((bytes: Uint8Array | undefined) => string) | undefined;
  #flowing = false;

  setEncoding(encoding: string): this {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    this.#decode = /^utf-?8$/i.test(encoding)
      ? (bytes) => decoder.decode(bytes, { stream: bytes !== undefined })
      : (bytes) => Buffer.from(bytes ?? []).toString(encoding);
    return this;
  }

  resume(): this {
    queueMicrotask(() => {
      this.#flowing = true;
      for (const bytes of this.#waiting.splice(0)) this.push(bytes);
    });
    return this;
  }

  destroy(): this {
    return this.removeAllListeners("data").resume();
  }

  pipe(target: Pick<Writable, "write"> & Partial<Writable>): typeof target {
    this.on("data", (data) => target.write(data)).on("end", () => target.end?.());
    return target;
  }

  push(bytes: Uint8Array | undefined): void {
    if (!this.#flowing) return void this.#waiting.push(bytes);
    const data = this.#decode ? this.#decode(bytes) : bytes && Buffer.from(bytes.buffer as ArrayBuffer);
    if (data) this.emit("data", data);
    if (bytes === undefined) for (const event of ["end", "close"]) this.emit(event);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer | string> {
    const chunks: (Buffer | string)[] = [];
    let [ended, wake] = [false, (): void => {}];
    this.on("data", (chunk) => (chunks.push(chunk), wake())).on("end", () => ((ended = true), wake()));
    while (!ended || chunks.length > 0) {
      if (chunks.length > 0) yield chunks.shift()!;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  protected override listening(event: string | symbol): void {
    if (event === "data") this.resume();
  }
}
