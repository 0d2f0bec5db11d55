// Tries the everyday parts of Node and Bun, and writes down what they gave.

import { exec, execFile, execFileSync, execSync, spawn, spawnSync } from "child_process";
import { EventEmitter, once } from "events";
import fs from "node:fs";
import * as files from "node:fs/promises";
import os from "os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "url";
import { format, promisify } from "node:util";

const PATHS = [
  "",
  ".",
  "..",
  "/",
  "a",
  "a/",
  "/a",
  "/a/b/",
  "a//b/../c.tar.gz",
  "/../a",
  "../../a",
  "./.env",
  "a/b.",
  "/a/./b/..",
];

const thrown = async (work: () => unknown, ...keys: string[]): Promise<unknown[]> => {
  try {
    return ["nothing", await work()];
  } catch (error: any) {
    return keys.map((key) => error[key]);
  }
};

const cases: Record<string, () => unknown> = {
  "path.normalize": () => PATHS.map((it) => path.normalize(it)),
  "path.dirname": () => PATHS.map((it) => path.dirname(it)),
  "path.basename": () => [...PATHS.map((it) => path.basename(it)), path.basename("a/b.ts", ".ts")],
  "path.extname": () => PATHS.map((it) => path.extname(it)),
  "path.join": () => PATHS.map((it) => path.join("x", it, "")),
  "path.resolve": () => [
    ...PATHS.map((it) => path.resolve("/x/y", it)),
    path.resolve("a") === `${process.cwd()}/a`,
  ],
  "path.relative": () => PATHS.map((it) => path.relative("/a/c", path.resolve("/a", it))),
  "path.parse": () => [
    path.parse("/a/b.c.d"),
    path.parse("a"),
    path.format({ dir: "/a", name: "b", ext: "c" }),
    path.isAbsolute("a"),
    path.posix.sep,
  ],
  "path errors": () => thrown(() => path.join("a", undefined as never), "code"),

  "fs text and bytes": () => {
    fs.mkdirSync("d/e", { recursive: true });
    fs.writeFileSync("d/a", "é");
    fs.appendFileSync("d/a", Uint8Array.of(255));
    fs.writeFileSync("d/e/b", "6869", { encoding: "hex", mode: 0o600 });
    return [
      fs.readFileSync("d/a", "utf8"),
      [...fs.readFileSync("d/a")],
      fs.readFileSync(pathToFileURL("d/e/b"), { encoding: "base64" }),
    ];
  },
  "fs.stat": () => {
    fs.symlinkSync("e/b", "d/link");
    const [file, link] = [fs.statSync("d/link"), fs.lstatSync("d/link")];
    const isRecent = Math.abs(file.mtime.getTime() - Date.now()) < 600_000;
    return [
      file.size,
      file.mode & 0o777,
      file.isFile(),
      link.isSymbolicLink(),
      isRecent,
      fs.statSync("no", { throwIfNoEntry: false }),
    ];
  },
  "fs folders": () => [
    fs.readdirSync("d", { recursive: true }).sort(),
    fs
      .readdirSync("d", { withFileTypes: true })
      .map((it) => `${it.name} ${it.isDirectory()}`)
      .sort(),
    [
      fs.readlinkSync("d/link"),
      path.relative(".", fs.realpathSync("d/link")),
      fs.existsSync("d/a/b"),
      fs.mkdtempSync("t-").length,
    ],
  ],
  "fs errors": () =>
    Promise.all([
      thrown(() => fs.readFileSync("no"), "code", "message", "syscall", "path"),
      thrown(() => fs.readFileSync("d"), "code"),
      thrown(() => fs.mkdirSync("d"), "code"),
      thrown(() => fs.writeFileSync("d/a", "", { flag: "wx" }), "code"),
      thrown(() => fs.accessSync("d/a", fs.constants.X_OK), "code"),
      thrown(() => fs.rmdirSync("d"), "code"),
      thrown(() => files.stat("no"), "code"),
    ]),
  "fs/promises": async () => {
    await files.copyFile("d/e/b", "d/c");
    await files.rename("d/c", "moved");
    await files.rm("d", { recursive: true });
    await files.rm("d", { force: true });
    return [
      await files.readFile("moved", "utf8"),
      await promisify(fs.readFile)("moved", "utf8"),
      fs.existsSync("d"),
    ];
  },

  os: () => [
    os.homedir() === process.env.HOME,
    os.tmpdir(),
    os.EOL,
    os.platform() === process.platform,
    os.hostname() === execSync("uname -n").toString().trim(),
  ],
  url: () => [
    pathToFileURL("/a b/é#?%").href,
    fileURLToPath("file:///a%20b/c"),
    fileURLToPath(new URL("../x", "file:///a/b/c")),
  ],
  URL: async () => {
    const url = new URL("../b c?x=1&y=a+b#h", "HTTPS://user@Bücher.example:443/a/d/e");
    const before = [
      url.href,
      url.origin,
      url.host,
      url.port,
      url.searchParams.get("y"),
      [...url.searchParams.keys()],
    ];
    url.searchParams.set("x", "&");
    url.port = "8";
    return [
      before,
      `${url}`,
      URL.canParse("a"),
      await thrown(() => new URL("a"), "name"),
      `${new URLSearchParams({ a: "é ~" })}`,
    ];
  },
  Buffer: () => [
    (["utf8", "hex", "base64", "base64url", "latin1", "utf16le"] as const).map((as) =>
      Buffer.from("é?>😀").toString(as),
    ),
    [
      Buffer.from("w6k_Pg", "base64").toString(),
      Buffer.from("4 8z", "hex").length,
      Buffer.byteLength("é"),
      Buffer.isBuffer(Uint8Array.of()),
    ],
    [
      Buffer.concat([Buffer.from("ab"), Buffer.alloc(3, "xy")])
        .subarray(1)
        .toString(),
      Buffer.from("abc").indexOf("bc"),
      Buffer.from([1, 2]).readUInt16BE(),
    ],
    [
      Buffer.from("a").equals(Buffer.from("a")),
      Buffer.compare(Buffer.from("a"), Buffer.from("ab")),
      Buffer.from("a"),
    ],
  ],
  "text codecs": async () => {
    const [bytes, decoder] = [new TextEncoder().encode("\ufeffa😀\ud800"), new TextDecoder()];
    const pieces = [...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
    return [
      [...bytes],
      pieces.join(""),
      await thrown(() => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255)), "name"),
      atob(btoa("a")),
    ];
  },
  AbortController: async () => {
    const [controller, seen] = [new AbortController(), [] as unknown[]];
    controller.signal.addEventListener("abort", () => seen.push(controller.signal.reason.name));
    controller.abort();
    controller.abort();
    return [seen, await thrown(() => sleep(60_000, 0, { signal: AbortSignal.timeout(1) }), "name")];
  },
  timers: async () => {
    const seen: unknown[] = [];
    clearTimeout(setTimeout(() => seen.push("cleared")));
    await new Promise((done) => {
      const interval = setInterval(
        (word) => seen.push(word) === 3 && done(clearInterval(interval)),
        1,
        "tick",
      ).unref();
      queueMicrotask(() => seen.push("microtask"));
    });
    return [seen, await sleep(1, "value")];
  },
  "events and util": async () => {
    const [emitter, seen] = [new EventEmitter(), [] as unknown[]];
    emitter.once("a", (value) => seen.push(value)).emit("a", 1);
    setImmediate(() => emitter.emit("a", 2));
    const clone = structuredClone({ map: new Map([[1, [2]]]) });
    return [
      await once(emitter, "a"),
      seen,
      format("%s=%d %j", "a", "1", [2], { b: ["c", null] }),
      [...clone.map],
    ];
  },

  execSync: async () => [
    execSync("cat; echo $WORD", { input: "in ", env: { ...process.env, WORD: "env" }, encoding: "utf8" }),
    execFileSync("pwd", { cwd: "/" }).toString(),
    await thrown(
      () => execSync("echo out; echo err >&2; exit 3", { encoding: "utf8", stdio: "pipe" }),
      "status",
      "stdout",
      "stderr",
    ),
    await thrown(() => execFileSync("sleep", ["600"], { timeout: 20 }), "code", "signal"),
    await thrown(() => execFileSync("yes", { maxBuffer: 1000 }), "code"),
  ],
  spawnSync: () => {
    process.env.SET_LATER = "later";
    const { status, signal, stdout } = spawnSync("sh", ["-c", "printf $SET_LATER; kill $$"], {
      encoding: "utf8",
      env: process.env,
    });
    return [status, signal, stdout, (spawnSync("no-such-program").error as any).code];
  },
  spawn: async () => {
    const [child, seen] = [spawn("cat"), [] as unknown[]];
    child.stdout.on("data", (chunk) => seen.push(`${chunk}`));
    child.stdin.end("é");
    const closed = await once(child, "close");
    const sleeper = spawn("sleep", ["600"], { stdio: "ignore" });
    sleeper.kill("SIGKILL");
    return [
      seen,
      closed,
      await once(sleeper, "exit"),
      await thrown(() => once(spawn("no-such-program"), "close"), "code"),
    ];
  },
  exec: async () => [
    await promisify(execFile)("printf", ["%s", "a b"]),
    await thrown(() => promisify(exec)("echo err >&2; exit 2"), "code", "stderr", "killed"),
    await thrown(() => promisify(execFile)("sleep", ["600"], { timeout: 20 }), "signal", "killed"),
    await new Promise((done) => exec("seq 50000", (error, stdout) => done([error, stdout.length]))),
  ],

  "Bun.spawn": async () => {
    const child = Bun.spawn(["sh", "-c", "cat; echo err >&2; exit 4"], { stdin: "pipe", stderr: "pipe" });
    child.stdin.write("é");
    child.stdin.end();
    const ended = [
      await child.exited,
      child.exitCode,
      await new Response(child.stdout).text(),
      await child.stderr.text(),
    ];
    const sleeper = Bun.spawn({ cmd: ["sleep", "600"] });
    sleeper.kill();
    return [
      ended,
      await sleeper.exited,
      sleeper.exitCode,
      sleeper.signalCode,
      sleeper.killed,
      await thrown(() => Bun.spawn(["no-such-program"]), "code"),
    ];
  },
  "Bun.spawnSync": () => {
    const { exitCode, success, stdout } = Bun.spawnSync(["cat"], { stdin: Buffer.from("in") });
    return [exitCode, success, stdout.toString(), Bun.spawnSync(["false"]).success];
  },
  "Bun.file": async () => {
    const before = await Bun.file("new/a.json").exists();
    const written = await Bun.write("new/a.json", '{"é": 1}');
    await Bun.write("new/b.json", Bun.file("new/a.json"));
    await Bun.sleep(1);
    const file = Bun.file("new/b.json");
    return [
      before,
      written,
      file.size,
      await file.json(),
      await thrown(() => Bun.file("no").text(), "code"),
      Bun.which("no-such-program"),
    ];
  },
};

export default (api: any): void =>
  api.on("tool_call", async () => {
    const results: Record<string, unknown> = {};
    for (const [name, run] of Object.entries(cases)) results[name] = await run();
    fs.writeFileSync("results.json", JSON.stringify(results));
  });
