// As much of `Response` as reading a child's output takes.

import { Buffer } from "../node/buffer.ts";
import { Readable } from "./readable.ts";

type Body =
  string | Uint8Array | ArrayBuffer | AsyncIterable<Uint8Array> | { bytes(): Promise<Uint8Array> } | null;

export class Response extends Readable {
  readonly body: Body;

  constructor(body: Body = null) {
    super();
    this.body = body;
  }

  async bytes(): Promise<Uint8Array> {
    const body = this.body ?? "";
    if (typeof body === "object" && "bytes" in body) return body.bytes();
    const isStream = typeof body === "object" && Symbol.asyncIterator in body;
    return new Uint8Array(isStream ? Buffer.concat(await Array.fromAsync(body)) : Buffer.from(body));
  }
}
