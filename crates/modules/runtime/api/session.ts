// `ctx.sessionManager` and `api.appendEntry`. Entries go to a file, one a line, so that they outlast
// the worker and are there again when the session is resumed.

import type { Entry, SessionManager } from "../hookgate.d.ts";
import type { Call } from "./call.ts";
import { engine, setup } from "./engine.ts";

const VERSION = 1;
const unsaved: string[] = [];

const fs = (): typeof import("node:fs") => engine.require("node:fs") as typeof import("node:fs");
const dirname = (path: string): string => path.replace(/[\\/][^\\/]*$/, "");

export function append(customType: string, data: unknown): void {
  const id = Math.random().toString(16).slice(2, 14);
  const line = JSON.stringify({ version: VERSION, id, timestamp: new Date(), customType, data });
  try {
    if (!setup.journal) return void unsaved.push(line);
    fs().mkdirSync(dirname(setup.journal), { recursive: true, mode: 0o700 });
    // The line feed comes first, so that a torn line spoils only itself.
    fs().appendFileSync(setup.journal, `\n${line}`, { mode: 0o600 });
  } catch {
    // A home folder that cannot be written must not turn a guard into a block.
    unsaved.push(line);
  }
}

function entries(): Entry[] {
  const saved =
    setup.journal && fs().existsSync(setup.journal) ? fs().readFileSync(setup.journal, "utf8") : "";
  const all: Entry[] = [];
  for (const line of [...saved.split("\n"), ...unsaved]) {
    try {
      const { version, ...entry } = JSON.parse(line);
      if (version === VERSION) all.push({ type: "custom", parentId: all.at(-1)?.id ?? null, ...entry });
    } catch {
      continue;
    }
  }
  return all;
}

export function sessionOf({ module, payload: { cwd, transcript } }: Call): SessionManager {
  const unknown =
    <T = undefined>(member: string, value?: T) =>
    (): T =>
      module.inert(`ctx.sessionManager.${member}`, value);
  return {
    getCwd: () => cwd,
    getSessionId: () => setup.session,
    getSessionFile: () => transcript,
    getSessionDir: () => transcript && dirname(transcript),
    getHeader: () => ({ type: "session", id: setup.session, cwd: setup.project }),
    getEntries: entries,
    getBranch: entries,
    getEntry: (id) => entries().find((entry) => entry.id === id),
    getLeafEntry: () => entries().at(-1),
    getLeafId: () => entries().at(-1)?.id ?? null,
    getSessionName: unknown("getSessionName"),
    getArtifactsDir: unknown("getArtifactsDir", null),
    getArtifactPath: unknown("getArtifactPath", Promise.resolve(null)),
    getLabel: unknown("getLabel"),
    getTree: unknown("getTree", []),
    getUsageStatistics: unknown("getUsageStatistics", {
      input: 0,
      output: 0,
      cacheRead: 0,
      cacheWrite: 0,
      cost: 0,
    }),
  };
}
