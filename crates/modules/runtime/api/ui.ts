// `ctx.ui`: the embedding agent's UI if there is one, and else a headless one that can only notify.

import type { UI } from "../hookgate.d.ts";
import { deliver, type Call } from "./call.ts";

export function uiOf(call: Call): UI {
  const { module } = call;
  return {
    notify(message, level) {
      const text = String(message);
      if (call.payload.hasUI && call.isRunning) void call.ask({ notify: [text, String(level ?? "info")] });
      else deliver(module, call, "notices", text);
    },
    confirm: async (title, message) =>
      (await call.ask({ confirm: [String(title), String(message ?? "")] })) === true,
    select: (title, options) => call.ask({ select: [String(title), options.map(String)] }),
    input: (title, placeholder) => call.ask({ input: [String(title), String(placeholder ?? "")] }),
    editor: async () => module.inert("ctx.ui.editor"),
    custom: async () => module.inert("ctx.ui.custom"),
    getEditorText: () => module.inert("ctx.ui.getEditorText", ""),
    setEditorText: () => module.inert("ctx.ui.setEditorText"),
    setStatus: () => module.inert("ctx.ui.setStatus"),
    get theme() {
      // Every style takes its text last, and gives it back as it is.
      return module.inert(
        "ctx.ui.theme",
        new Proxy(
          {},
          {
            get:
              () =>
              (...args: string[]) =>
                args.at(-1),
          },
        ),
      );
    },
  };
}
