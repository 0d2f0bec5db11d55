// What `Response` and the files and streams of `Bun` share. It serves on QuickJS and on Node.

/** Whatever has bytes can be read in these ways. */
export abstract class Readable {
  abstract bytes(): Promise<Uint8Array>;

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
