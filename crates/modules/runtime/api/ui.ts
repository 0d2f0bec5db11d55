// `ctx.ui`: the embedding agent's UI if there is one. Without one, every dialog is answered with no.

import type { UI } from "../hookgate.d.ts";
import { deliver, type Call } from "./call.ts";
import { pi, withFallback } from "./module.ts";

/** An option that refuses this once. One such as "No, and never ask again" is the user's to choose. */
const REFUSAL =
  /^\W*(no|not now|don.t|do not|cancel|deny|block|abort|reject|decline|refuse|skip|stop|keep)\b(?!.*\b(always|never|again|session|remember|all|going|ask)\b)/i;

export function uiOf(call: Call): UI {
  const { module } = call;
  const ui: UI = {
    notify(message, level) {
      const text = String(message);
      if (call.payload.hasUI && call.isRunning) void call.ask({ notify: [text, String(level ?? "info")] });
      else deliver(module, call, "notices", text);
    },
    async confirm(title, message) {
      const texts = [String(title), String(message ?? "")];
      call.decline(texts.join("\n").trim());
      return (await call.ask({ confirm: texts })) === true;
    },
    async select(title, options) {
      call.decline(String(title));
      if (!call.payload.canAsk) return call.ask({ select: [String(title), options.map(String)] });
      return options.find((option) => REFUSAL.test(option));
    },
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
  return withFallback(ui, (name) => pi().inertMember(module, "ctx.ui", name));
}
