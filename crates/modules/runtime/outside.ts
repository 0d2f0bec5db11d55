// The entry on Bun and Node. The worker has written all units beside this one, and speaks to it in
// lines, on two descriptors that the modules' own input and output never touch.

import { execFileSync } from "node:child_process";
import { createReadStream, readFileSync, writeSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { runInThisContext } from "node:vm";
import { write } from "./api/call.ts";
import type { Engine, Receive, Setup } from "./api/engine.ts";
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

const engine: Engine = {
  post(kind, id, json) {
    // The worker knows the units in a stack trace by their bare names.
    const line = Buffer.from(
      `\n${kind} ${id} ${json.replaceAll(`${pathToFileURL(folder)}/`, "").replaceAll(`${folder}/`, "")}\n`,
    );
    for (let sent = 0; sent < line.length;) sent += writeSync(channel[1], line, sent);
  },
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
process.on("uncaughtException", uncaught).on("unhandledRejection", uncaught);
process.exit = (code) => {
  throw new Error(`process.exit(${code ?? ""}) was called; return an answer instead`);
};
process.stdout.write = process.stderr.write = (data) => (write(Buffer.from(data).toString()), true);
if (!("Bun" in globalThis)) Object.assign(globalThis, { Bun: bun });

// The worker takes silence for an endless loop.
const pulse = (): number => writeSync(channel[1], "\n");
setInterval(pulse, 1000);

createInterface({ input: createReadStream("", { fd: channel[0] }) })
  .on("line", (line) => (pulse(), receive(...(JSON.parse(line) as Parameters<Receive>))))
  .on("close", () => exit(0));
