// `node:buffer`.

import { raw } from "../native.ts";

interface Codec {
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array): string;
}

const fromCodes = (codes: Iterable<number>): string =>
  Array.from(codes, (code) => String.fromCharCode(code)).join("");
const toCodes = (text: string): number[] => text.split("").map((unit) => unit.charCodeAt(0));

// Node reads both alphabets and skips what is in neither.
function fromBase64(text: string): Uint8Array {
  const digits = text
    .split("=")[0]
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^\w+/]/g, "");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

const latin1: Codec = { encode: (text) => Uint8Array.from(toCodes(text)), decode: fromCodes };
const utf16le: Codec = {
  encode: (text) => new Uint8Array(Uint16Array.from(toCodes(text)).buffer),
  decode: (bytes) => fromCodes(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};
const CODECS: Record<string, Codec | undefined> = {
  utf8: { encode: (text) => raw("encode", {}, text), decode: (bytes) => raw("decode", {}, bytes) },
  hex: {
    encode: (text) => Uint8Array.fromHex(/^(?:[\da-f]{2})*/i.exec(text)![0]),
    decode: (bytes) => bytes.toHex(),
  },
  base64: { encode: fromBase64, decode: (bytes) => bytes.toBase64() },
  base64url: {
    encode: fromBase64,
    decode: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }),
  },
  ascii: { encode: latin1.encode, decode: (bytes) => fromCodes(bytes.map((byte) => byte & 127)) },
  latin1,
  binary: latin1,
  utf16le,
  ucs2: utf16le,
};

function codec(encoding?: string | null): Codec {
  const found = CODECS[(encoding ?? "utf8").toLowerCase().replace("-", "")];
  if (found) return found;
  throw Object.assign(new TypeError(`Unknown encoding: ${encoding}`), { code: "ERR_UNKNOWN_ENCODING" });
}

// Node's `from` is not that of a typed array, so the static side of the base has to be forgotten.
const Bytes = Uint8Array as new (
  source: number | ArrayLike<number> | ArrayBufferLike,
  offset?: number,
  length?: number,
) => Uint8Array;

export class Buffer extends Bytes {
  static from(
    source: string | ArrayLike<number> | ArrayBuffer | { data: number[] },
    how?: string | number | null,
    length?: number,
  ): Buffer {
    if (typeof source === "string") return new Buffer(codec(how as string).encode(source).buffer);
    if (source instanceof ArrayBuffer) return new Buffer(source, how as number, length);
    if (typeof source !== "object") throw new TypeError("the first argument must be a string or bytes");
    return new Buffer("data" in source ? source.data : source);
  }

  static alloc(size: number, fill: string | number = 0): Buffer {
    const pattern = typeof fill === "string" ? Buffer.from(fill) : [fill];
    const buffer = new Buffer(size);
    return pattern.length === 1
      ? buffer.fill(pattern[0])
      : (buffer.map((_, at) => pattern[at % pattern.length]) as Buffer);
  }

  static allocUnsafe = Buffer.alloc;

  static concat(
    parts: readonly Uint8Array[],
    length = parts.reduce((sum, part) => sum + part.length, 0),
  ): Buffer {
    const whole = new Buffer(length);
    parts.reduce((at, part) => at + Buffer.prototype.copy.call(part, whole, at), 0);
    return whole;
  }

  static isBuffer(value: unknown): value is Buffer {
    return value instanceof Buffer;
  }

  static byteLength(value: string | Uint8Array, encoding?: string): number {
    return typeof value === "string" ? codec(encoding).encode(value).length : value.byteLength;
  }

  static compare(a: Uint8Array, b: Uint8Array): number {
    const at = a.findIndex((byte, at) => byte !== b[at]);
    return Math.sign(at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at]);
  }

  override toString(encoding?: string | null, start?: number, end?: number): string {
    return codec(encoding).decode(this.subarray(start, end));
  }

  override slice(start?: number, end?: number): Uint8Array<ArrayBuffer> {
    return this.subarray(start, end) as Uint8Array<ArrayBuffer>;
  }

  override indexOf(value: number | string | Uint8Array, from = 0): number {
    if (typeof value === "number") return super.indexOf(value, from);
    return this.toString("latin1").indexOf(Buffer.from(value).toString("latin1"), from);
  }

  override includes(value: number | string | Uint8Array, from?: number): boolean {
    return this.indexOf(value, from) >= 0;
  }

  equals(other: Uint8Array): boolean {
    return Buffer.compare(this, other) === 0;
  }

  copy(target: Uint8Array, at = 0, start = 0, end = this.length): number {
    const part = this.subarray(start, Math.min(end, start + target.length - at));
    target.set(part, at);
    return part.length;
  }

  write(text: string, at = 0, encoding?: string): number {
    return Buffer.from(text, encoding).copy(this, at);
  }

  toJSON(): object {
    return { type: "Buffer", data: [...this] };
  }
}

// `readUInt32BE`, `writeInt8` and the rest are a `DataView` under other names.
for (const type of ["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32"] as const) {
  const view = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const order of type.endsWith("8") ? [""] : ["LE", "BE"]) {
    const name = type.replace("Uint", "UInt") + order;
    const read = function (this: Buffer, at = 0): number {
      return view(this)[`get${type}`](at, order === "LE");
    };
    const write = function (this: Buffer, value: number, at = 0): number {
      view(this)[`set${type}`](at, value, order === "LE");
      return at + Number(type.replace(/\D+/, "")) / 8;
    };
    Object.defineProperties(Buffer.prototype, {
      [`read${name}`]: { value: read },
      [`write${name}`]: { value: write },
    });
  }
}

export * as default from "./buffer.ts";
