import { execFileSync } from "node:child_process";

/** `opencode run` has no screen, and ends at the first stop. */
const HEADLESS = process.argv.includes("run");

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Hookgate = async ({ client, directory }) => {
  /** The parent of each subagent's session. @type {Map<string, string>} */
  const parents = new Map();
  /** The start of each session of the user's. @type {Map<string, Promise<Reply>>} */
  const starts = new Map();
  /** The sessions in a loop, and whether a hook began it. @type {Map<string, boolean>} */
  const loops = new Map();
  /** The sessions whose next prompt is a hook's. @type {Set<string>} */
  const nudged = new Set();
  /** The model's last text in each session. @type {Map<string, string>} */
  const lastTexts = new Map();
  /** The calls that are on their way, by id. @type {Map<string, {input: object, mcp_servers?: string[]}>} */
  const calls = new Map();
  /** What hooks made of each failed call's error, by the id of its part. @type {Map<string, Promise<string>>} */
  const errors = new Map();
  /** The calls that hooks have blocked. @type {Set<string>} */
  const blocked = new Set();
  /** The type of each subagent that has not stopped yet. @type {Map<string, string>} */
  const subagents = new Map();
  /** OpenCode does not wait for the handlers of its bus. @type {Set<Promise<void>>} */
  const unfinished = new Set();

  /** @type {(id: string) => string} */
  const root = (id) => (parents.has(id) ? root(String(parents.get(id))) : id);

  /** @param {string} message */
  const toast = (message) =>
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});

  /** For a message that cannot go through the model. @param {string} message */
  const show = (message) => (HEADLESS ? console.error(message) : toast(message));

  /** @type {(event: string, id: string, payload: object) => Promise<Reply>} */
  const tell = async (event, id, payload) => {
    const subagent = parents.has(id) ? { agent_id: id } : {};
    const reply = await send(event, { ...payload, ...subagent, rootSessionID: root(id) }, directory);
    if (reply.message) toast(reply.message);
    return reply;
  };

  /** @param {string} id */
  const stop = async (id) => {
    const continued = loops.get(id);
    if (!loops.delete(id)) return;
    const payload = { stop_hook_active: continued, last_assistant_message: lastTexts.get(id) };
    const { keepGoing } = await tell("session.idle", id, payload);
    if (!keepGoing) return;
    if (HEADLESS) return show(`A hook objects to this stop: ${keepGoing}`);
    nudged.add(id);
    /** @type {{type: "text", text: string}[]} */
    const parts = [{ type: "text", text: keepGoing }];
    await client.session.promptAsync({ path: { id }, body: { parts } }).catch(() => {});
  };

  /** `opencode run` refuses a request as soon as it gets its turn, so it must not get one. @type {(payload: object) => Reply} */
  const askAtOnce = (payload) => {
    const options = { cwd: directory, input: JSON.stringify(payload) };
    return JSON.parse(execFileSync(BINARY, ["hook", AGENT, "permission.asked"], options).toString() || "{}");
  };

  /** @param {Record<string, any>} request */
  const permit = async ({ id, sessionID, permission, tool }) => {
    const call = calls.get(tool?.callID);
    if (!call) return;
    // These two ask about more than the call: to leave the project, and to go on in a loop.
    const may_leave_sandbox = ["external_directory", "doom_loop"].includes(permission);
    const payload = { ...call, may_leave_sandbox, rootSessionID: root(sessionID) };
    const { allow, block } = HEADLESS ? askAtOnce(payload) : await tell("permission.asked", sessionID, payload);
    if (!allow && (!block || block === BROKEN)) return;
    if (block) show(block);
    const path = { id: sessionID, permissionID: id };
    await client.postSessionIdPermissionsPermissionId({ path, body: { response: allow ? "once" : "reject" } });
  };

  /** Passes on an event of the bus that hooks have. @param {string} type @param {Record<string, any>} properties */
  const observe = async (type, properties) => {
    const { info, sessionID: id, error } = properties;
    if (type === "session.created" && info?.parentID) {
      subagents.set(info.id, info.agent ?? "general");
      await tell("subagent.created", info.id, { agent_type: subagents.get(info.id) });
    } else if (type === "session.idle" && subagents.has(id)) {
      const payload = { agent_type: subagents.get(id), last_assistant_message: lastTexts.get(id) };
      subagents.delete(id);
      const { keepGoing } = await tell("subagent.idle", id, payload);
      if (keepGoing) await show(`A hook objects to a subagent's stop: ${keepGoing}`);
    } else if (type === "session.idle") {
      await stop(id);
    } else if (type === "session.error" && loops.has(id) && error?.name === "APIError") {
      await tell(type, id, { error_details: error.data?.message });
    } else if (type === "session.compacted") {
      await tell(type, id, {});
    } else if (type === "permission.asked") {
      await permit(properties);
    }
  };

  /** An MCP tool is called `server_tool`, which only the servers' names tell from any other. @param {string} tool */
  const serversFor = async (tool) => (tool.includes("_") ? Object.keys((await client.mcp.status()).data ?? {}) : undefined);

  /** @type {(part: {tool: string, callID: string, sessionID: string}, args: unknown, error: string) => Promise<string>} */
  const judgeError = async ({ tool, callID, sessionID }, args, error) => {
    calls.delete(callID);
    const payload = { input: { tool, callID, args }, error, mcp_servers: await serversFor(tool) };
    const { result, context } = await tell("tool.execute.after", sessionID, payload);
    return [result?.output ?? error, context].filter(Boolean).join("\n\n");
  };

  return {
    "tool.execute.before": async (input, output) => {
      const mcp_servers = await serversFor(input.tool);
      const reply = await tell("tool.execute.before", input.sessionID, { input, output, mcp_servers });
      if (reply.block) {
        blocked.add(input.callID);
        throw new Error(reply.block);
      }
      if (reply.input) overwrite(output.args, reply.input);
      calls.set(input.callID, { input: { ...input, args: output.args }, mcp_servers });
    },

    "tool.execute.after": async (input, output) => {
      const call = calls.get(input.callID);
      calls.delete(input.callID);
      if (!output) return;
      const { result, context } = await tell("tool.execute.after", input.sessionID, { ...call, input, output });
      // The result of an MCP server's tool is a list of parts.
      if ("content" in output && Array.isArray(output.content)) {
        if (result) overwrite(output, { content: asParts(result.output) });
        if (context) output.content.push(...asParts(context));
        return;
      }
      if (result) Object.assign(output, { output: result.output, attachments: undefined });
      if (context) output.output += `\n\n${context}`;
    },

    // A tool that fails has no event, so its error is caught on the way to the model. OpenCode keeps
    // the original, and reads it anew for each request.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        if (part.type !== "tool" || part.state.status !== "error" || blocked.has(part.callID)) continue;
        const error = errors.get(part.id) ?? judgeError(part, part.state.input, part.state.error);
        errors.set(part.id, error);
        part.state = { ...part.state, error: await error };
      }
    },

    "chat.message": async (input, output) => {
      const id = input.sessionID;
      if (parents.has(id)) return;
      // A resumed session has no `session.created`, so a session starts with its first prompt.
      if (!starts.has(id)) starts.set(id, tell("session.created", id, {}));
      await starts.get(id);
      const reply = await tell("chat.message", id, { input, output });
      if (reply.block) {
        // OpenCode shows the error itself only as "Unexpected server error".
        await show(reply.block);
        throw new Error(reply.block);
      }
      loops.set(id, nudged.delete(id));
      if (reply.prompt !== undefined) {
        const [first, ...rest] = output.parts.filter((it) => it.type === "text").filter((it) => !it.synthetic);
        if (first) first.text = reply.prompt;
        for (const part of rest) output.parts.splice(output.parts.indexOf(part), 1);
      }
      if (reply.context) {
        const last = output.parts.at(-1)?.id ?? `prt_${output.message.id}`;
        const place = { id: `${last}h`, messageID: output.message.id, sessionID: id };
        output.parts.push({ ...place, type: "text", text: reply.context, synthetic: true });
      }
    },

    "experimental.text.complete": async (input, output) => {
      lastTexts.set(input.sessionID, output.text);
    },

    "experimental.session.compacting": async (input) => {
      await tell("experimental.session.compacting", input.sessionID, {});
    },

    event: async ({ event }) => {
      const properties = /** @type {Record<string, any>} */ (event.properties ?? {});
      const { info } = properties;
      if (event.type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      const handled = observe(event.type, properties).catch(() => {});
      unfinished.add(handled);
      handled.then(() => unfinished.delete(handled));
    },

    dispose: async () => {
      await Promise.all(unfinished);
      const ids = [...starts.keys()];
      starts.clear();
      await Promise.all(ids.map((id) => tell("dispose", id, {})));
    },
  };
};
