// `node:os`.

import { system } from "../native.ts";
import process from "./process.ts";

const isWindows = process.platform === "win32";

export const EOL: string = isWindows ? "\r\n" : "\n";
export const constants: { signals: Record<string, number> } = { signals: system("signals") };

export const platform = (): string => process.platform;
export const arch = (): string => process.arch;
export const type = (): string =>
  ({ linux: "Linux", darwin: "Darwin", win32: "Windows_NT" })[process.platform] ?? process.platform;
export const hostname = (): string => system("hostname");
export const homedir = (): string => process.env[isWindows ? "USERPROFILE" : "HOME"] || system("home");
export const tmpdir = (): string =>
  (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(?<=.)[\\/]$/, "");

export function userInfo(): object {
  const { USER, LOGNAME, USERNAME, SHELL = null } = process.env;
  const username = USER ?? LOGNAME ?? USERNAME ?? homedir().split(/[\\/]/).at(-1);
  return { uid: process.getuid(), gid: process.getgid(), username, homedir: homedir(), shell: SHELL };
}

export * as default from "./os.ts";
