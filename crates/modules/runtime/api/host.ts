// Stand-ins for what only Gajae-Code and pi can give a module: their own packages, and parts of their API.

import { locals, setup } from "./engine.ts";

/** A value that can be called, constructed and read from without end. Each use is told to `onUse`. */
export function standIn(onUse: () => void = () => {}): unknown {
  const use = <T>(result: T): T => (onUse(), result);
  const value: object = new Proxy(function () {}, {
    get: (_, key) => (key === "then" ? undefined : use(key === Symbol.toPrimitive ? () => "" : value)),
    apply: () => use(value),
    construct: () => use(value),
  });
  return value;
}

type ToolEvent = { toolName: string };

/** The exports that guards use, and that need nothing of the host. */
function helper(specifier: string, name: string): unknown {
  const tool = /^is(\w+)ToolResult$/.exec(name)?.[1].toLowerCase();
  if (tool) return (event: ToolEvent) => event.toolName === (tool === "grep" ? "search" : tool);
  if (name === "isToolCallEventType") return (tool: string, event: ToolEvent) => event.toolName === tool;
  const folder = specifier.startsWith("@gajae-code/")
    ? ".gjc"
    : specifier.startsWith("@oh-my-pi/")
      ? ".omp"
      : ".pi";
  return name === "getAgentDir" ? () => `${setup.home}/${folder}/agent` : undefined;
}

/**
 * A package of the host's. While a module loads, any export can be used to describe tools, commands
 * and widgets, which never run here. In a handler the result would matter, so a use throws.
 */
export function packageOf(specifier: string): object {
  const exported = (name: string): unknown =>
    helper(specifier, name) ??
    standIn(() => {
      if (locals().isLoaded) throw new Error(`\`${name}\` of ${specifier} exists only inside that agent`);
    });
  const get = (_: object, key: string | symbol): unknown =>
    typeof key === "symbol" || key === "then" || key === "__esModule" ? undefined : exported(key);
  return new Proxy({}, { get });
}
