// As much of `Response` as reading a child's output takes.

import { Buffer } from "../node/buffer.ts";
import { TextDecoder } from "./encoding.ts";

type Body =
  string | Uint8Array | ArrayBuffer | AsyncIterable<Uint8Array> | { bytes(): Promise<Uint8Array> } | null;

export class Response {
  readonly body: Body;

  constructor(body: Body = null) {
    this.body = body;
  }

  async bytes(): Promise<Uint8Array> {
    const body = this.body ?? "";
    if (typeof body === "object" && "bytes" in body) return body.bytes();
    const isStream = typeof body === "object" && Symbol.asyncIterator in body;
    return new Uint8Array(isStream ? Buffer.concat(await Array.fromAsync(body)) : Buffer.from(body));
  }

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}
