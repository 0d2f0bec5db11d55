// The everyday part of `Bun`. It is written on Node's modules, so it serves on QuickJS and on Node.

import * as childProcess from "node:child_process";
import { accessSync, constants, mkdirSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { constants as os } from "node:os";
import { delimiter, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { Readable } from "./web/readable.ts";

type Data = string | Uint8Array | ArrayBuffer;

interface SpawnOptions {
  cmd?: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  stdin?: "pipe" | "ignore" | "inherit" | Uint8Array | { arrayBuffer(): Promise<ArrayBufferLike> } | null;
  stdout?: "pipe" | "ignore" | "inherit" | null;
  stderr?: "pipe" | "ignore" | "inherit" | null;
  timeout?: number;
  killSignal?: NodeJS.Signals | number;
  signal?: AbortSignal;
  onExit?: (child: object, code: number | null, signal: string | null) => void;
}

export const env = process.env;

/** A child's output. It is taken as it comes, so it can still be read after the exit. */
class Output extends Readable {
  readonly #chunks: Uint8Array[] = [];
  #ended = false;
  #wake = (): void => {};

  constructor(stream: NodeJS.ReadableStream) {
    super();
    stream
      .on("data", (chunk) => (this.#chunks.push(chunk), this.#wake()))
      .on("end", () => ((this.#ended = true), this.#wake()));
  }

  async bytes(): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of this) chunks.push(chunk);
    return new Uint8Array(Buffer.concat(chunks));
  }

  getReader(): object {
    const chunks = this[Symbol.asyncIterator]();
    return { read: () => chunks.next(), cancel: async () => {}, releaseLock() {} };
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    while (!this.#ended || this.#chunks.length > 0) {
      if (this.#chunks.length > 0) yield this.#chunks.shift()!;
      else await new Promise<void>((wake) => (this.#wake = wake));
    }
  }
}

class BunFile extends Readable {
  readonly name: string;

  constructor(path: string | URL) {
    super();
    this.name = typeof path === "string" ? path : fileURLToPath(path);
  }

  get size(): number {
    return statSync(this.name, { throwIfNoEntry: false })?.size ?? 0;
  }

  get lastModified(): number {
    return Math.floor(statSync(this.name, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }

  async exists(): Promise<boolean> {
    return statSync(this.name, { throwIfNoEntry: false })?.isDirectory() === false;
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(readFileSync(this.name));
  }

  write(data: Data): Promise<number> {
    return write(this, data);
  }

  async delete(): Promise<void> {
    unlinkSync(this.name);
  }
}

export const file = (path: string | URL): BunFile => new BunFile(path);
export const sleep = (until: number | Date): Promise<void> =>
  new Promise((wake) => setTimeout(wake, until instanceof Date ? +until - Date.now() : until));
export const readableStreamToText = (stream: Readable): Promise<string> => stream.text();

export async function write(
  target: string | URL | BunFile,
  data: Data | { arrayBuffer(): Promise<ArrayBufferLike> },
): Promise<number> {
  const { name } = target instanceof BunFile ? target : file(target);
  const bytes = Buffer.from(
    (typeof data === "object" && "arrayBuffer" in data ? await data.arrayBuffer() : data) as string,
  );
  mkdirSync(dirname(name), { recursive: true });
  writeFileSync(name, bytes);
  return bytes.length;
}

export function which(program: string, { PATH = env.PATH ?? "", cwd = "." } = {}): string | null {
  const runs = (path: string): boolean => {
    try {
      return (accessSync(path, constants.X_OK), statSync(path).isFile());
    } catch {
      return false;
    }
  };
  const suffixes = process.platform === "win32" ? ["", ".exe"] : [""];
  const folders = /[\\/]/.test(program) ? [cwd] : PATH.split(delimiter);
  return (
    folders.flatMap((folder) => suffixes.map((suffix) => resolve(folder, program + suffix))).find(runs) ??
    null
  );
}

/** Both forms of Bun's arguments, as Node's. Bun throws at once if there is no such program. */
function translated(first: string[] | SpawnOptions, second: SpawnOptions, errors: "pipe" | "inherit") {
  const options: SpawnOptions = Array.isArray(first) ? { ...second, cmd: first } : first;
  const {
    cmd: [name, ...args] = [],
    cwd,
    env,
    timeout,
    killSignal,
    stdin,
    stdout = "pipe",
    stderr = errors,
  } = options;
  const program = which(name, { PATH: env?.PATH, cwd });
  if (!program)
    throw Object.assign(new Error(`Executable not found in $PATH: "${name}"`), { code: "ENOENT" });
  const stdio: childProcess.StdioOptions = [
    typeof stdin === "string" ? stdin : stdin ? "pipe" : "ignore",
    stdout ?? "ignore",
    stderr ?? "ignore",
  ];
  return { options, program, args, common: { cwd, env, timeout, killSignal, stdio } };
}

export function spawn(first: string[] | SpawnOptions, second: SpawnOptions = {}): object {
  const { options, program, args, common } = translated(first, second, "inherit");
  const child = childProcess.spawn(program, args, common);
  const { stdin: input, signal } = options;
  const kill = (how = options.killSignal): void => void child.kill(how);

  // A program need not read its input.
  const stdin = child.stdin?.on("error", () => {});
  if (input instanceof Uint8Array) stdin?.end(input);
  else if (input && typeof input === "object")
    void input.arrayBuffer().then((bytes) => stdin?.end(new Uint8Array(bytes)));
  if (signal?.aborted) kill();
  else signal?.addEventListener("abort", () => kill());

  const subprocess = {
    pid: child.pid,
    stdin:
      input === "pipe"
        ? {
            write: (data: string) => (stdin?.write(data), Buffer.byteLength(data)),
            flush() {},
            end: () => void stdin?.end(),
          }
        : undefined,
    stdout: child.stdout ? new Output(child.stdout) : undefined,
    stderr: child.stderr ? new Output(child.stderr) : undefined,
    exited: new Promise<number>((exited, failed) => {
      child.on("error", failed).on("exit", (code, ended) => exited(code ?? 128 + os.signals[ended!]));
    }),
    get exitCode() {
      return child.exitCode;
    },
    get signalCode() {
      return child.signalCode;
    },
    get killed() {
      return child.exitCode !== null || child.signalCode !== null;
    },
    kill,
    ref() {},
    unref: () => child.unref(),
  };
  child.on("exit", (code, ended) => options.onExit?.(subprocess, code, ended));
  return subprocess;
}

export function spawnSync(first: string[] | SpawnOptions, second: SpawnOptions = {}): object {
  const { options, program, args, common } = translated(first, second, "pipe");
  const input = options.stdin instanceof Uint8Array ? options.stdin : undefined;
  const { pid, status, signal, stdout, stderr, error } = childProcess.spawnSync(program, args, {
    ...common,
    input,
    maxBuffer: Infinity,
  });
  const exitedDueToTimeout = (error as NodeJS.ErrnoException | undefined)?.code === "ETIMEDOUT";
  if (error && !pid) throw error;
  return {
    ...{
      pid,
      exitCode: status,
      success: status === 0,
      stdout: stdout ?? undefined,
      stderr: stderr ?? undefined,
    },
    ...(signal && { signalCode: signal }),
    ...(options.timeout && { exitedDueToTimeout }),
  };
}

export * as default from "./bun.ts";
