// The `ctx` of a handler. Its larger members are made, and their code read, only when they are used.

import type { HookContext, SessionManager, UI } from "../hookgate.d.ts";
import type { Call } from "./call.ts";
import { pi, withFallback } from "./module.ts";

export class Context implements HookContext {
  readonly cwd: string;
  readonly hasUI: boolean;
  readonly #call: Call;

  static {
    withFallback(this.prototype, (name, ctx) => pi().inertMember(ctx.#call.module, "ctx", name));
  }

  constructor(call: Call) {
    this.cwd = call.payload.cwd;
    this.hasUI = call.payload.hasUI || call.payload.canAsk;
    this.#call = call;
  }

  get ui(): UI {
    return (require("./ui.ts") as typeof import("./ui.ts")).uiOf(this.#call);
  }

  get sessionManager(): SessionManager {
    return (require("./session.ts") as typeof import("./session.ts")).sessionOf(this.#call);
  }

  get model(): { id: string } | undefined {
    const id = this.#call.payload.model;
    return id ? { id } : undefined;
  }

  get modelRegistry(): unknown {
    return this.#call.module.hollow("ctx.modelRegistry");
  }

  get isIdle(): () => boolean {
    return () => ["stop", "session_start", "session_shutdown"].includes(this.#call.payload.kind);
  }

  get hasQueuedMessages(): () => boolean {
    return () => this.#call.module.inert("ctx.hasQueuedMessages", false);
  }

  get abort(): () => void {
    const call = this.#call;
    return () =>
      void (call.payload.intercepted ? ((call.effects ??= {}).abort = true) : call.module.inert("ctx.abort"));
  }
}
