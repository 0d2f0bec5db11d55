// `URL` and `URLSearchParams`. The parsing is done by Rust's `url` crate.

import { system } from "../native.ts";

const PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;

type Parts = Record<(typeof PARTS)[number], string>;
type Pair = [name: string, value: string];

export const ask = <T>(request: object): T => system("url", { request });

const parse = (input: unknown, base?: unknown, set?: Pair): Parts | null =>
  ask({ parse: { input: String(input), base: base === undefined ? null : String(base), set } });

/** Where a `URLSearchParams` keeps its text: in itself, or in a URL. */
const holder = Symbol();

export interface URL extends Parts {}

export class URL {
  #parts: Parts;
  #params: URLSearchParams | undefined;

  static {
    for (const part of PARTS) {
      Object.defineProperty(URL.prototype, part, {
        get(this: URL): string {
          return this.#parts[part];
        },
        set(this: URL, value: unknown): void {
          this.#parts = parse(this.href, undefined, [part, String(value)]) ?? this.#parts;
        },
      });
    }
  }

  constructor(input: unknown, base?: unknown) {
    const parts = parse(input, base);
    if (!parts) throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input });
    this.#parts = parts;
  }

  static canParse(input: unknown, base?: unknown): boolean {
    return parse(input, base) !== null;
  }

  static parse(input: unknown, base?: unknown): URL | null {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  get searchParams(): URLSearchParams {
    return (this.#params ??= Object.assign(new URLSearchParams(), { [holder]: this }));
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}

export class URLSearchParams {
  [holder] = { search: "" };

  constructor(init: string | Iterable<Pair> | Record<string, string> = "") {
    if (typeof init === "string") this[holder].search = init;
    else this.#pairs = Symbol.iterator in init ? [...(init as Iterable<Pair>)] : Object.entries(init);
  }

  get #pairs(): Pair[] {
    return ask({ parseQuery: this[holder].search.replace(/^\?/, "") });
  }

  set #pairs(pairs: Pair[]) {
    this[holder].search = ask({ formatQuery: pairs.map((pair) => pair.map(String)) });
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: string): string[] {
    return this.#pairs.flatMap(([key, value]) => (key === name ? [value] : []));
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  append(name: string, value: string): void {
    this.#pairs = [...this.#pairs, [name, value]];
  }

  set(name: string, value: string): void {
    const first = this.#pairs.findIndex(([key]) => key === name);
    this.#pairs = this.#pairs
      .filter(([key]) => key !== name)
      .toSpliced(first < 0 ? Infinity : first, 0, [name, value]);
  }

  delete(name: string): void {
    this.#pairs = this.#pairs.filter(([key]) => key !== name);
  }

  sort(): void {
    this.#pairs = this.#pairs.sort(([a], [b]) => Number(a > b) - Number(a < b));
  }

  forEach(visit: (value: string, name: string) => void): void {
    for (const [name, value] of this) visit(value, name);
  }

  entries(): IteratorObject<Pair> {
    return this.#pairs.values();
  }

  keys(): IteratorObject<string> {
    return this.entries().map(([name]) => name);
  }

  values(): IteratorObject<string> {
    return this.entries().map(([, value]) => value);
  }

  [Symbol.iterator](): IteratorObject<Pair> {
    return this.entries();
  }

  toString(): string {
    return ask({ formatQuery: this.#pairs });
  }
}
