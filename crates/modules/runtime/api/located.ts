// The parts of the loader that need paths, which few modules do.

import { basename, dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { engine, setup } from "./engine.ts";

const SUFFIXES = ["", ".ts", ".js", ".json", "/index.ts", "/index.js"];

/** What a specifier means that was computed at run time, in the file at `from`. */
export function find(from: string, specifier: string): string {
  const path = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier;
  if (path.startsWith(".") || isAbsolute(path)) {
    const candidates = SUFFIXES.map((suffix) => resolve(dirname(from), path + suffix));
    const name = Object.keys(setup.units).find((name) => candidates.includes(setup.units[name].path));
    if (name) return name;
  } else if (engine.isBuiltin(path.replace(/^(node:)?/, "node:"))) {
    return path.replace(/^(node:)?/, "node:");
  }
  const message = `cannot load '${specifier}': it is missing, or not pinned. Only what a module names in a literal import or require is`;
  throw Object.assign(new Error(message), { code: "MODULE_NOT_FOUND" });
}

/** `import.meta`, with the names of both Node and Bun. */
export function meta(path: string, locate: (specifier: string) => string, require: unknown): object {
  const dir = dirname(path);
  const url = (file: string): string => (isAbsolute(file) ? pathToFileURL(file).href : file);
  return {
    url: url(path),
    filename: path,
    dirname: dir,
    path,
    dir,
    file: basename(path),
    main: false,
    require,
    get env() {
      return globalThis.process?.env;
    },
    resolve: (specifier: string) =>
      url(specifier.startsWith(".") ? resolve(dir, specifier) : locate(specifier)),
  };
}
