// The entry on Bun and Node. The worker has written all units beside this one, and speaks to it in
// lines, on two descriptors that the modules' own input and output never touch.

import { AsyncLocalStorage } from "node:async_hooks";
import { ChildProcess, execFileSync } from "node:child_process";
import { createReadStream, readFileSync, writeSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { runInThisContext } from "node:vm";
import { write } from "./api/call.ts";
import type { Engine, Receive, Setup } from "./api/engine.ts";
import { installEnv, refuseChdir, separateEnv } from "./api/env.ts";
import { serve, uncaught } from "./api/main.ts";
import * as bun from "./bun.ts";

interface Launch {
  setup: Setup;
  /** The descriptors to read and to write. */
  channel: [number, number];
  /** The program and the arguments that analyze a tool call. */
  analyzer: string[];
}

const folder = process.cwd();
const { setup, channel, analyzer }: Launch = JSON.parse(readFileSync("launch.json", "utf8"));
const nativeRequire = createRequire(`${folder}/launch.json`);
const exit = process.exit;
const specifier = (name: string): string => (name.includes(":") ? name : `./${name}`);

// Older releases of Node cannot `require` an ES module, so the parts that the API loads late come now.
const late = new Map<string, unknown>();
for (const { path, links } of Object.values(setup.units)) {
  for (const name of path.startsWith("api/") ? Object.values(links) : [])
    late.set(name, await __nativeImport(specifier(name)));
}

function tell(kind: string, id: number, text: string): void {
  const line = Buffer.from(`\n${kind} ${id} ${text}\n`);
  for (let sent = 0; sent < line.length;) sent += writeSync(channel[1], line, sent);
}

const owner = new AsyncLocalStorage<number>();

const engine: Engine = {
  // The worker knows the units in a stack trace by their bare names.
  post: (kind, id, json) =>
    tell(kind, id, json.replaceAll(`${pathToFileURL(folder)}/`, "").replaceAll(`${folder}/`, "")),
  within: (module, run) => owner.run(module, run),
  current: () => owner.getStore() ?? 0,
  import: (name) => __nativeImport(specifier(name)),
  require: (name) => late.get(name) ?? nativeRequire(specifier(name)),
  isBuiltin,
  wrapper: (name) => runInThisContext(readFileSync(`${folder}/${name}.cjs`, "utf8"), { filename: name }),
  analyze: (input) =>
    execFileSync(analyzer[0], analyzer.slice(1), { input, encoding: "utf8", maxBuffer: Infinity }),
};

const receive: Receive = serve(engine, setup);

// The runtime started in a folder of ours, so that it read no settings of the workspace's.
process.chdir(setup.project);
if (!setup.alone) process.chdir = refuseChdir;
installEnv(process, separateEnv(process.env));
process.on("uncaughtException", uncaught).on("unhandledRejection", uncaught);
process.exit = (code) => {
  throw new Error(`process.exit(${code ?? ""}) was called; return an answer instead`);
};
process.stdout.write = process.stderr.write = (data) => (write(Buffer.from(data).toString()), true);

/** Has `unref` on this kind of child also tell the worker to let the child outlive the session. */
function reportUnref(child: { pid?: number; unref(): void }): void {
  const { unref } = child;
  child.unref = function () {
    if (this.pid !== undefined) tell("unref", this.pid, "");
    unref.call(this);
  };
}

reportUnref(ChildProcess.prototype);
const globals = globalThis as { Bun?: { spawn(...args: never[]): object } };
if (globals.Bun) {
  const { spawn } = globals.Bun;
  globals.Bun.spawn = (...args) => {
    const child = spawn(...args) as ChildProcess;
    return (reportUnref(child), child);
  };
} else {
  globals.Bun = bun;
}

// The worker takes silence for a module that is busy.
const pulse = (): number => writeSync(channel[1], "\n");
setInterval(pulse, 250);

createInterface({ input: createReadStream("", { fd: channel[0] }) })
  .on("line", (line) => {
    const message: Parameters<Receive> = JSON.parse(line);
    tell("begin", message[1], String(message[2]));
    receive(...message);
    pulse();
  })
  .on("close", () => exit(0));
