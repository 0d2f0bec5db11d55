// `node:url`.

import { ask, URL } from "../web/url.ts";
import { resolve, sep } from "./path.ts";

export { URL, URLSearchParams } from "../web/url.ts";

export function fileURLToPath(url: string | URL): string {
  const path = ask<string | null>({ toPath: String(url) });
  if (path === null)
    throw Object.assign(new TypeError("The URL must be of scheme file"), { code: "ERR_INVALID_URL_SCHEME" });
  return path;
}

export function pathToFileURL(path: string): URL {
  return new URL(ask({ fromPath: resolve(path) + (path.endsWith(sep) ? sep : "") }));
}

export * as default from "./url.ts";
