// What Rust gives to the embedded engine. In a plugin's sandbox, `system` refuses all that is not
// pure computation.

export interface Native {
  post(kind: string, id: number, json: string): void;
  /** Evaluates an ES unit or a built-in module now, and gives its namespace. */
  load(name: string): Record<string, unknown>;
  /** Evaluates a CommonJS unit's wrapper. */
  script(name: string): (...scope: unknown[]) => void;
  /** Does what a request in JSON says. The answer is text, which may be JSON, or bytes. */
  system(request: string, data: string, isBase64: boolean): string | Uint8Array;
}

/** How Rust speaks of timers and children. */
export type Signal = "timer" | "stdout" | "stderr" | "exit";

export let native: Native;

/** Who waits for each timer and child. */
export const listeners = new Map<number, (signal: Signal, data: Uint8Array | string | undefined) => void>();

let lastId = 0;

/** The engine's own `import()`. The compiler rewrites every other. */
declare global {
  function __nativeImport(name: string): Promise<Record<string, unknown>>;
}

export function bind(given: Native): void {
  native = given;
}

export function newId(): number {
  return ++lastId;
}

/** The raw answer to a request. Bytes cross as base64, as Rust has no safe view of the engine's. */
export function raw<T extends string | Uint8Array>(
  op: string,
  fields: object,
  data: string | Uint8Array = "",
): T {
  const isText = typeof data === "string";
  return native.system(
    JSON.stringify({ op, ...fields }),
    isText ? data.toWellFormed() : data.toBase64(),
    !isText,
  ) as T;
}

export function system<T = void>(op: string, fields: object = {}, data?: string | Uint8Array): T {
  return JSON.parse(raw<string>(op, fields, data));
}
