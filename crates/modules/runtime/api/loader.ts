// `import()`, `require` and `import.meta`, which the compiler turns into members of `__hookgate(unit)`.
// They know only the units that were found before anything ran, so nothing unpinned can be loaded.

import { engine, setup } from "./engine.ts";

type Namespace = Record<string, unknown>;

interface Scope {
  import(specifier: unknown): Promise<Namespace>;
  require(specifier: string): unknown;
  readonly meta: object;
  readonly __filename: string;
  readonly __dirname: string;
}

const scopes = new Map<string, Scope>();
const commonjs = new Map<string, { exports: unknown }>();

export function installLoader(): void {
  const scope = (name: string): Scope => scopes.get(name) ?? scopes.set(name, scopeOf(name)).get(name)!;
  const host = (name: string): object => (require("./host.ts") as typeof import("./host.ts")).packageOf(name);
  Object.defineProperty(globalThis, "__hookgate", { value: Object.assign(scope, { importCommonJs, host }) });
}

export async function importUnit(name: string): Promise<Namespace> {
  return setup.units[name]?.commonjs ? importCommonJs(name) : engine.import(name);
}

/** Evaluates a unit once more, under a new `version`. What it imports stays as it is. */
export async function importAgain(name: string, version: number): Promise<Namespace> {
  commonjs.delete(name);
  return setup.units[name].commonjs ? importCommonJs(name) : engine.import(`${name}?${version}`);
}

function importCommonJs(name: string): Namespace {
  const exports = requireUnit(name) as Namespace | undefined;
  return Object.create(Object(exports), {
    ...Object.getOwnPropertyDescriptors(Array.isArray(exports) ? {} : { ...exports }),
    default: {
      value: exports?.__esModule && "default" in exports ? exports.default : exports,
      enumerable: true,
    },
  });
}

function requireUnit(name: string): unknown {
  if (!setup.units[name]?.commonjs) return engine.require(name);
  let module = commonjs.get(name);
  if (!module) {
    commonjs.set(name, (module = { exports: {} }));
    try {
      engine.wrapper(name).call(module.exports, module.exports, module);
    } catch (error) {
      commonjs.delete(name);
      throw error;
    }
  }
  return module.exports;
}

function scopeOf(name: string): Scope {
  const { path, links } = setup.units[name];
  const located = (): typeof import("./located.ts") => require("./located.ts");
  const link = (specifier: string): string =>
    Object.hasOwn(links, specifier) ? links[specifier] : located().find(path, specifier);
  const resolve = (specifier: string): string => setup.units[link(specifier)]?.path ?? specifier;
  let meta: object | undefined;
  return {
    import: async (specifier) => importUnit(link(String(specifier))),
    require: Object.assign((specifier: string) => requireUnit(link(specifier)), { resolve }),
    get meta() {
      return (meta ??= located().meta(path, resolve, this.require));
    },
    __filename: path,
    __dirname: path.replace(/[\\/][^\\/]*$/, ""),
  };
}

/** A `require` for the file at `path`, which has to be a unit. */
export function requireFrom(path: string): (specifier: string) => unknown {
  const name = Object.keys(setup.units).find((name) => setup.units[name].path === path);
  if (name) return scopeOf(name).require;
  return (specifier) =>
    requireUnit((require("./located.ts") as typeof import("./located.ts")).find(path, specifier));
}
