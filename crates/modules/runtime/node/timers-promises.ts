// `node:timers/promises`.

import * as timers from "./timers.ts";

export function setTimeout<T>(
  ms?: number,
  value?: T,
  { signal }: { signal?: AbortSignal } = {},
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      timers.clearTimeout(timer);
      reject(
        Object.assign(new Error("The operation was aborted"), { name: "AbortError", code: "ABORT_ERR" }),
      );
    };
    const timer = timers.setTimeout(() => (signal?.removeEventListener("abort", abort), resolve(value)), ms);
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort);
  });
}

export const setImmediate = <T>(value?: T): Promise<T | undefined> => setTimeout(0, value);
export * as default from "./timers-promises.ts";
