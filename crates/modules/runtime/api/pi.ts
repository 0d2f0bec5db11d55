// What pi's extensions have beyond Gajae-Code's hooks. Nearly all of it does nothing here, but it has
// to exist, or a module that uses it could not be loaded.

import type { HookAPI, Message } from "../hookgate.d.ts";
import { engine } from "./engine.ts";
import type { Module } from "./module.ts";

/** For each function, what it gives. */
const results = (names: string, others: Record<string, unknown> = {}): Map<string, unknown> =>
  new Map([...names.split(/\s+/).map((name) => [name, undefined] as const), ...Object.entries(others)]);

const INERT = {
  api: results(
    `registerTool registerShortcut registerProvider unregisterProvider setSessionName getSessionName
    setLabel setActiveTools setModel getThinkingLevel setThinkingLevel`,
    { getActiveTools: [], getAllTools: [], getCommands: [] },
  ),
  ctx: results("shutdown compact getContextUsage", { hasPendingMessages: false, getSystemPrompt: "" }),
  "ctx.ui": results(
    `setWorkingMessage setWorkingVisible setWorkingIndicator setHiddenThinkingLabel setWidget setFooter
    setHeader setTitle pasteToEditor addAutocompleteProvider setEditorComponent getEditorComponent getTheme
    setToolsExpanded`,
    { onTerminalInput: () => {}, getAllThemes: [], setTheme: { success: false }, getToolsExpanded: false },
  ),
};

/** pi's function of this name on `holder`, if it has one. */
export function inertMember(module: Module, holder: keyof typeof INERT, name: string): unknown {
  const known = INERT[holder];
  return known.has(name) ? () => module.inert(`${holder}.${name}`, known.get(name)) : undefined;
}

/** No flag can be passed, so each has its default. */
const flags = new Map<string, unknown>();
let bus: NodeJS.EventEmitter | undefined;

export function apiMember(module: Module, api: HookAPI, name: string): unknown {
  switch (name) {
    case "registerFlag":
      return (flag: string, options?: { default?: unknown }) => void flags.set(flag, options?.default);
    case "getFlag":
      return (flag: string) => flags.get(flag);
    case "sendUserMessage":
      return (content: Message["content"]) => api.sendMessage({ content });
    case "events": {
      const { EventEmitter } = engine.require("node:events") as typeof import("node:events");
      const events = (bus ??= new EventEmitter());
      return {
        emit: (channel: string, data: unknown) => void events.emit(channel, data),
        on: (channel: string, listener: (data: unknown) => void) => (
          events.on(channel, listener),
          () => void events.off(channel, listener)
        ),
      };
    }
    default:
      return inertMember(module, "api", name);
  }
}
