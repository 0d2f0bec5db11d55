// `node:process` and the global of that name.

import { write } from "../api/call.ts";
import { setup } from "../api/engine.ts";
import { installEnv, refuseChdir, separateEnv } from "../api/env.ts";
import { system } from "../native.ts";

interface Facts {
  env: Record<string, string | undefined>;
  pid: number;
  ids: [user: number, group: number];
  platform: string;
  arch: string;
  execPath: string;
}

const facts = system<Facts>("process");

export const { pid, platform, arch, execPath } = facts;
export const env = separateEnv(facts.env);
export const argv: string[] = [execPath];
/** The release of Node that the shims are tested against. */
export const versions = { node: "24.0.0" };
export const version = `v${versions.node}`;

export const stdout = {
  isTTY: false,
  write: (data: string | Uint8Array): boolean => (
    write(typeof data === "string" ? data : Buffer.from(data).toString()),
    true
  ),
};
export const stderr = stdout;

export const cwd = (): string => system("cwd");
export const chdir = (path: string): void => (setup.alone ? system("chdir", { path }) : refuseChdir());
export const getuid = (): number => facts.ids[0];
export const getgid = (): number => facts.ids[1];
export const emitWarning = console.warn;
export const uptime = (): number => performance.now() / 1000;
export const kill = (pid: number, signal: string | number = "SIGTERM"): true => (
  system("kill", { pid, signal }),
  true
);
export const nextTick = (callback: (...args: unknown[]) => void, ...args: unknown[]): void =>
  queueMicrotask(() => callback(...args));

export function exit(code?: number): never {
  throw new Error(`process.exit(${code ?? ""}) was called; return an answer instead`);
}

export function hrtime([seconds, nanos] = [0, 0]): [number, number] {
  const elapsed = Number(hrtime.bigint()) - seconds * 1e9 - nanos;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = (): bigint => BigInt(Math.round(performance.now() * 1e6));

// The worker is ended from outside, so it has no events to tell of.
const ignore = (): object => process;
export { ignore as on, ignore as once, ignore as off, ignore as removeListener };

// An object of its own, since modules assign to it.
const process = {
  ...{ env, pid, platform, arch, execPath, argv, versions, version, stdout, stderr },
  ...{ cwd, chdir, getuid, getgid, uptime, kill, nextTick, exit, hrtime, emitWarning },
  ...{ on: ignore, once: ignore, off: ignore, removeListener: ignore },
};
installEnv(process, env);

export default process;
