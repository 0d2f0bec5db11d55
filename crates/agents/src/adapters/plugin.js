import { spawn } from "node:child_process";

// The user's copy of this plugin leaves all events to a managed one in the same process.
const MANAGED = Symbol.for("hookgate.managed");
const isManaged = FLAGS.includes("--managed");
if (isManaged) Reflect.set(globalThis, MANAGED, true);

/**
 * What hookgate wants done.
 * @typedef {object} Reply
 * @property {string} [block] Why the call or the prompt must not go ahead.
 * @property {boolean} [allow] That a permission is granted.
 * @property {string} [ask] Why the user has to confirm the call.
 * @property {Record<string, unknown>} [input] The arguments to run the tool with instead.
 * @property {{output: any, isError: boolean, details?: any}} [result] The result to show instead.
 * @property {string} [prompt] The prompt to send instead.
 * @property {string} [context] Text for the model.
 * @property {string} [message] Text for the user.
 * @property {string} [keepGoing] What the model has to do before it stops.
 * @property {string} [endTurn] Why the turn ends.
 */

/**
 * Sends an event to hookgate. If that gives no answer, the reply blocks, which the handlers of
 * observed events and of permission requests ignore.
 * @param {string} event
 * @param {object} payload
 * @param {string} cwd The project folder.
 * @returns {Promise<Reply>}
 */
async function send(event, payload, cwd) {
  if (!isManaged && MANAGED in globalThis) return {};
  try {
    return await new Promise((resolve, reject) => {
      const input = JSON.stringify(payload);
      const child = spawn(BINARY, ["hook", AGENT, event, ...FLAGS], { cwd, stdio: ["pipe", "pipe", "ignore"] });
      /** @type {Buffer[]} */
      const chunks = [];
      child.on("error", reject);
      child.stdin.on("error", reject);
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      child.on("close", (code) => (code === 0 ? resolve(Buffer.concat(chunks).toString()) : reject()));
      child.stdin.end(input);
    }).then((text) => JSON.parse(text || "{}"));
  } catch {
    return { block: BROKEN, result: { output: BROKEN, isError: true } };
  }
}

/**
 * The agent holds on to its own object, so a new one would change nothing.
 * @param {Record<string, unknown>} target
 * @param {Record<string, unknown>} source
 */
function overwrite(target, source) {
  for (const key of Object.keys(target)) delete target[key];
  Object.assign(target, source);
}

/**
 * @template Part
 * @param {string | Part[]} output
 * @returns {(Part | {type: "text", text: string})[]}
 */
function asParts(output) {
  return Array.isArray(output) ? output : [{ type: "text", text: output }];
}
