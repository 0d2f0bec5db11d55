// `TextEncoder` and `TextDecoder`, for UTF-8.

import { raw } from "../native.ts";

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text: unknown = ""): Uint8Array {
    return raw("encode", {}, String(text));
  }
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  /** The start of a character whose end has not come yet. */
  #pending = new Uint8Array();
  #started = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label)) throw new RangeError(`The "${label}" encoding is not supported`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: ArrayBufferView | ArrayBuffer = new Uint8Array(), { stream = false } = {}): string {
    const fresh = ArrayBuffer.isView(input)
      ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
      : new Uint8Array(input);
    const bytes = new Uint8Array(this.#pending.length + fresh.length);
    bytes.set(this.#pending);
    bytes.set(fresh, this.#pending.length);
    const end = bytes.length - (stream ? unfinished(bytes) : 0);
    this.#pending = bytes.slice(end);

    const text: string = raw("decode", {}, bytes.subarray(0, end));
    if (this.fatal && new TextEncoder().encode(text).toHex() !== bytes.subarray(0, end).toHex()) {
      throw new TypeError("The encoded data was not valid for encoding utf-8");
    }
    const hasMark = !this.#started && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#started = stream && (this.#started || end > 0);
    return hasMark ? text.slice(1) : text;
  }
}

/** How many bytes at the end begin a character and do not finish it. */
function unfinished(bytes: Uint8Array): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const length = Math.clz32(~(bytes[bytes.length - back] << 24));
    if (length !== 1) return length > back ? back : 0;
  }
  return 0;
}
