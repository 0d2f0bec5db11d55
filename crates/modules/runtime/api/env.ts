// Keeping one module's changes to the process from its neighbours in the same worker.

import { locals, setup } from "./engine.ts";

/** A `process.env` that is a separate copy of `initial` for each module. */
export function separateEnv(initial: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (setup.alone) return initial;
  const original = { ...initial };
  const own = (): NodeJS.ProcessEnv => (locals().env ??= { ...original });
  const traps: ProxyHandler<NodeJS.ProcessEnv> = {
    get: (_, name) => Reflect.get(own(), name),
    set: (_, name, value) => Reflect.set(own(), name, String(value)),
    has: (_, name) => name in own(),
    deleteProperty: (_, name) => Reflect.deleteProperty(own(), name),
    ownKeys: () => Reflect.ownKeys(own()),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(own(), name),
    defineProperty: (_, name, descriptor) => Reflect.defineProperty(own(), name, descriptor),
  };
  return new Proxy({}, traps);
}

/** Makes `env` the environment of `process`, so that assigning another replaces only one module's. */
export function installEnv(process: object, env: NodeJS.ProcessEnv): void {
  if (setup.alone) return;
  const set = (replacement: NodeJS.ProcessEnv): void => void (locals().env = { ...replacement });
  Object.defineProperty(process, "env", { get: () => env, set, enumerable: true, configurable: true });
}

/** A module whose source names `process.chdir` gets a worker of its own, so this is seldom met. */
export function refuseChdir(): never {
  throw new Error("process.chdir would move other modules too; call it by its plain name");
}
