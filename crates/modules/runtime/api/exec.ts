// `api.exec`.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import type { ExecOptions, ExecResult } from "../hookgate.d.ts";

/** How long a terminated program has until it is killed. */
const GRACE_MS = 1000;
/** How long to wait for the rest of the output after the exit. A background child may never end it. */
const DRAIN_MS = 250;

export function exec(
  command: string,
  args: readonly string[],
  { cwd, timeout, signal }: ExecOptions,
): Promise<ExecResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
    const result: ExecResult = { stdout: "", stderr: "", code: 0, killed: false };
    const timers: NodeJS.Timeout[] = [];

    const terminate = (): void => {
      result.killed = child.kill("SIGTERM");
      timers.push(setTimeout(() => child.kill("SIGKILL"), GRACE_MS));
    };
    const settle = (error?: Error): void => {
      timers.forEach(clearTimeout);
      signal?.removeEventListener("abort", terminate);
      if (error) reject(error);
      else resolve({ ...result });
    };

    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => (result[stream] += text));
    }
    child.on("error", settle).on("close", () => settle());
    child.on("exit", (code, ended) => {
      result.code = code ?? 128 + (constants.signals[ended ?? "SIGKILL"] ?? 0);
      timers.push(setTimeout(settle, DRAIN_MS));
    });
    if (timeout) timers.push(setTimeout(terminate, timeout));
    if (signal?.aborted) terminate();
    else signal?.addEventListener("abort", terminate);
  });
}
