/** @typedef {import("@mariozechner/pi-coding-agent").ExtensionContext} Context */

/** @param {import("@mariozechner/pi-coding-agent").ExtensionAPI} pi */
export default function hookgate(pi) {
  /** Text for the model that goes with the prompt on its way. @type {string[]} */
  const waiting = [];
  /** Whether a hook kept the agent going at its last stop. */
  let continued = false;
  /** The last event that pi does not wait for. Later ones do, so hooks see them in order. @type {Promise<unknown>} */
  let unawaited = Promise.resolve();

  /** @type {(ctx: Context, message: string) => void} */
  const show = (ctx, message) => (ctx.hasUI ? ctx.ui.notify(message, "warning") : console.error(message));

  /** @type {(content: string) => {customType: string, content: string, display: boolean}} */
  const note = (content) => ({ customType: "hookgate", content, display: false });

  /** @type {<Event extends {type: string}>(event: Event, ctx: Context) => Promise<Reply>} */
  const tell = async (event, ctx) => {
    const session = ctx.sessionManager;
    const about = { session_id: session.getSessionId(), transcript_path: session.getSessionFile() };
    const { cwd } = ctx;
    const sent = unawaited.then(() => send(event.type, { ...event, ...about }, cwd));
    if (["turn_start", "turn_end", "agent_end"].includes(event.type)) unawaited = sent;
    const reply = await sent;
    if (reply.message) show(ctx, reply.message);
    if (reply.endTurn && event.type.startsWith("tool_")) {
      show(ctx, reply.endTurn);
      ctx.abort();
    }
    return reply;
  };

  pi.on("tool_call", async (event, ctx) => {
    const { block, ask, input } = await tell(event, ctx);
    if (block) return { block: true, reason: block };
    if (input) overwrite(event.input, input);
    const question = `${ask}\n\n${event.toolName} ${JSON.stringify(event.input)}`;
    if (ask && !(ctx.hasUI && (await ctx.ui.confirm("Allow this call?", question)))) {
      return { block: true, reason: `${ask}\nThe user did not confirm this call.` };
    }
  });

  pi.on("tool_result", async (event, ctx) => {
    const { result, context } = await tell(event, ctx);
    if (!result && !context) return;
    const content = [...asParts(result?.output ?? event.content), ...asParts(context ?? [])];
    return { content, details: result?.details, isError: result?.isError };
  });

  pi.on("input", async (event, ctx) => {
    const reply = await tell({ type: event.type, text: event.text }, ctx);
    if (reply.block) {
      show(ctx, reply.block);
      return { action: "handled" };
    }
    continued = false;
    if (reply.context && ctx.isIdle()) waiting.push(reply.context);
    else if (reply.context) pi.sendMessage(note(reply.context), { deliverAs: "steer" });
    if (reply.prompt !== undefined) return { action: "transform", text: reply.prompt };
  });

  pi.on("before_agent_start", () => {
    const content = waiting.splice(0).join("\n\n");
    if (content) return { message: note(content) };
  });

  pi.on("agent_end", async (event, ctx) => {
    const payload = { type: event.type, messages: event.messages.slice(-1), stop_hook_active: continued };
    const { keepGoing } = await tell(payload, ctx);
    continued = Boolean(keepGoing);
    if (keepGoing) pi.sendMessage({ ...note(keepGoing), display: true }, { triggerTurn: true });
  });

  /** @type {(event: {type: string, reason?: string}, ctx: Context) => Promise<void>} */
  const observe = async ({ type, reason }, ctx) => {
    await tell({ type, reason }, ctx);
  };
  pi.on("session_start", observe);
  pi.on("session_before_compact", observe);
  pi.on("session_compact", async ({ type, compactionEntry }, ctx) => {
    await tell({ type, compact_summary: compactionEntry.summary }, ctx);
  });
  pi.on("session_shutdown", observe);
  // With `-p`, pi exits without the events that are still queued behind a handler, so these return at once.
  pi.on("turn_start", (event, ctx) => void tell(event, ctx).catch(() => {}));
  pi.on("turn_end", (event, ctx) => void tell(event, ctx).catch(() => {}));
}
