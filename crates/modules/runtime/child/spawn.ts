// `spawn` and `spawnSync`, on which the rest of `node:child_process` is built.

import { write } from "../api/call.ts";
import { listeners, newId, system, type Signal } from "../native.ts";
import { Buffer } from "../node/buffer.ts";
import { EventEmitter } from "../node/events.ts";
import { Readable, Writable } from "./pipes.ts";
import process from "../node/process.ts";
import { clearTimeout, setTimeout } from "../node/timers.ts";

export interface Options {
  cwd?: string;
  env?: Record<string, unknown>;
  shell?: boolean | string;
  stdio?: string | (string | number | null | undefined)[];
  detached?: boolean;
  timeout?: number;
  killSignal?: string | number;
  signal?: AbortSignal;
  input?: string | Uint8Array;
  encoding?: string | null;
  maxBuffer?: number;
}

interface Exit {
  status: number | null;
  signal: string | null;
}

export interface Finished extends Exit {
  pid: number;
  stdout: Buffer | string | null;
  stderr: Buffer | string | null;
  error?: Error;
}

export const MAX_BUFFER = 1024 * 1024;

/** The arguments and the options, either of which a caller may leave out. */
export function sorted(rest: unknown[]): [args: string[], options: Options] {
  const options = rest.find((value) => typeof value === "object" && value !== null && !Array.isArray(value));
  return [Array.isArray(rest[0]) ? rest[0].map(String) : [], options ?? {}];
}

/** What each of the three streams is: `pipe`, `ignore`, or `inherit`, which is the hook's log. */
function streamsOf({ stdio }: Options): string[] {
  return [0, 1, 2]
    .map((fd) => (typeof stdio === "string" ? stdio : (stdio?.[fd] ?? "pipe")))
    .map((how) => (typeof how === "string" ? how : "inherit"));
}

function request(file: string, args: string[], options: Options): object {
  const [program, ...rest] = options.shell ? [[file, ...args].join(" ")] : [file, ...args];
  const [input, ...outputs] = streamsOf(options);
  const env = Object.entries(options.env ?? process.env).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return {
    ...(typeof options.shell === "string"
      ? { program: options.shell, args: ["-c", program] }
      : { program, args: rest }),
    shell: options.shell === true,
    cwd: options.cwd,
    env,
    piped: [input === "pipe" || options.input !== undefined, ...outputs.map((how) => how !== "ignore")],
    detached: Boolean(options.detached),
  };
}

function failure(syscall: string, file: string, code: unknown): Error {
  return Object.assign(new Error(`${syscall} ${file} ${code}`), {
    code,
    path: file,
    syscall: `${syscall} ${file}`,
  });
}

export class ChildProcess extends EventEmitter {
  readonly pid: number | undefined;
  readonly stdin: Writable | null;
  readonly stdout: Readable | null;
  readonly stderr: Readable | null;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  readonly #id = newId();
  /** What has yet to end. */
  readonly #open: Set<Signal>;

  constructor(file: string, args: string[], options: Options) {
    super();
    const [input, output, errors] = streamsOf(options);
    this.stdin = input === "pipe" ? new Writable(this.#id) : null;
    [this.stdout, this.stderr] = [output, errors].map((how) => (how === "pipe" ? new Readable() : null));
    this.#open = new Set([
      "exit",
      ...(output === "ignore" ? [] : ["stdout"]),
      ...(errors === "ignore" ? [] : ["stderr"]),
    ] as Signal[]);
    try {
      this.pid = system("spawn", { id: this.#id, spawn: request(file, args, options) });
    } catch (error) {
      setTimeout(() => this.#fail(failure("spawn", file, (error as { code?: string }).code)));
      return;
    }
    listeners.set(this.#id, (signal, data) => this.#receive(signal, data));
    queueMicrotask(() => this.emit("spawn"));
    this.#limit(options);
  }

  kill(signal: string | number = "SIGTERM"): boolean {
    if (this.pid === undefined || !this.#open.has("exit")) return false;
    try {
      return (this.killed = process.kill(this.pid, signal));
    } catch (error) {
      // It has just exited.
      if ((error as { code?: string }).code === "ESRCH") return false;
      throw error;
    }
  }

  ref(): void {}

  /** Lets it outlive the session. */
  unref(): void {
    if (this.pid !== undefined) system("unref", { pid: this.pid });
  }

  #limit({ timeout, killSignal, signal }: Options): void {
    const timer = timeout ? setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const abort = (): void => {
      if (this.kill(killSignal))
        this.emit(
          "error",
          Object.assign(new Error("The operation was aborted"), { name: "AbortError", code: "ABORT_ERR" }),
        );
    };
    if (signal?.aborted) queueMicrotask(abort);
    else signal?.addEventListener("abort", abort);
    this.once("exit", () => (clearTimeout(timer), signal?.removeEventListener("abort", abort)));
  }

  #fail(error: Error): void {
    this.exitCode = -2;
    this.emit("error", error);
    for (const stream of [this.stdout, this.stderr]) stream?.resume().push(undefined);
    queueMicrotask(() => this.emit("close", this.exitCode, null));
  }

  #receive(signal: Signal, data: Uint8Array | string | undefined): void {
    if (typeof data !== "object") this.#open.delete(signal);
    if (this.#open.size === 0) {
      listeners.delete(this.#id);
      for (const stream of [this.stdout, this.stderr]) stream?.resume();
      queueMicrotask(() => this.emit("close", this.exitCode, this.signalCode));
    }
    if (typeof data === "string") {
      ({ status: this.exitCode, signal: this.signalCode } = JSON.parse(data) as Exit);
      this.emit("exit", this.exitCode, this.signalCode);
    } else {
      const stream = signal === "stdout" ? this.stdout : this.stderr;
      if (stream) stream.push(data);
      else if (data) write(Buffer.from(data).toString());
    }
  }
}

export function spawn(file: string, ...rest: unknown[]): ChildProcess {
  return new ChildProcess(file, ...sorted(rest));
}

export function decoded(bytes: Buffer, encoding: string | null | undefined): Buffer | string {
  return encoding && encoding !== "buffer" ? bytes.toString(encoding) : bytes;
}

export function spawnSync(file: string, ...rest: unknown[]): Finished {
  const [args, options] = sorted(rest);
  const { timeout, killSignal = "SIGTERM", maxBuffer = MAX_BUFFER, input, encoding } = options;
  const limits = {
    timeout: Math.ceil(timeout ?? 0) || null,
    killSignal,
    maxBuffer: Math.min(maxBuffer, 2 ** 28),
  };
  try {
    type Ran = Exit & { pid: number; outputs: string[]; stopped: string | null };
    const { outputs, stopped, ...exit } = system<Ran>(
      "run",
      { spawn: request(file, args, options), limits },
      input,
    );
    const [stdout, stderr] = streamsOf(options)
      .slice(1)
      .map((how, at) => {
        const bytes = Buffer.from(Uint8Array.fromBase64(outputs[at]).buffer);
        if (how === "inherit") write(bytes.toString());
        return how === "pipe" ? decoded(bytes, encoding) : null;
      });
    return {
      ...exit,
      stdout,
      stderr,
      ...(stopped !== null && { error: failure("spawnSync", file, stopped) }),
    };
  } catch (error) {
    const { code } = error as { code?: string };
    if (!code) throw error;
    return {
      pid: 0,
      status: null,
      signal: null,
      stdout: null,
      stderr: null,
      error: failure("spawnSync", file, code),
    };
  }
}
