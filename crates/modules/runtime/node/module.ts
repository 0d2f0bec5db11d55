// `node:module`, on every engine: the real `createRequire` would load what is not pinned.

import { fileURLToPath } from "node:url";
import { requireFrom } from "../api/loader.ts";

export function createRequire(file: string | URL): (specifier: string) => unknown {
  return requireFrom(String(file).startsWith("file:") ? fileURLToPath(String(file)) : String(file));
}

export * as default from "./module.ts";
