// Leaves every call to an outside program, and blocks on any doubt.
//
// The program gets the call as JSON on its input. Only exit code 0 with `{"decision": "allow"}` lets
// the call through. One that takes too long is terminated and, after a grace period, killed.

import type { HookAPI, ToolCallEvent, ToolCallResult } from "hookgate";

const PROGRAM = process.env.POLICY_PROGRAM ?? "agent-policy";
const TIMEOUT_MS = Number(process.env.POLICY_TIMEOUT_MS ?? 10_000);
const GRACE_MS = 1000;

/** What `work` gives, or undefined if that takes longer than `ms`. */
function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function consult({ toolName, input }: ToolCallEvent, cwd: string): Promise<ToolCallResult> {
  const stdin = new TextEncoder().encode(JSON.stringify({ tool: toolName, input, cwd }));
  const child = Bun.spawn([PROGRAM], { stdin, stdout: "pipe", stderr: "ignore" });

  const answer = await within(TIMEOUT_MS, Promise.all([child.exited, new Response(child.stdout).text()]));
  if (!answer) {
    child.kill("SIGTERM");
    if ((await within(GRACE_MS, child.exited)) === undefined) child.kill("SIGKILL");
    await within(GRACE_MS, child.exited);
    throw new Error("it did not answer in time");
  }
  const [code, output] = answer;
  if (code !== 0) throw new Error(`it exited with ${code}`);
  const { decision, reason } = JSON.parse(output) as { decision?: unknown; reason?: unknown };
  if (decision === "allow") return {};
  return { block: true, reason: `The policy does not allow this: ${reason ?? "it gave no reason"}` };
}

export default (api: HookAPI): void => {
  api.on("tool_call", (event, ctx) =>
    consult(event, ctx.cwd).catch((error: Error) => ({
      block: true,
      reason: `The policy could not be consulted, so the call is blocked: ${error.message}`,
    })),
  );
};
