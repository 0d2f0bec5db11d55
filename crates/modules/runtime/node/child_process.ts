// `node:child_process`.

import { Buffer } from "./buffer.ts";
import {
  decoded,
  MAX_BUFFER,
  sorted,
  spawn,
  spawnSync,
  type ChildProcess,
  type Finished,
} from "../child/spawn.ts";

type Output = Finished["stdout"];
type Callback = (error: Error | null, stdout: Output, stderr: Output) => void;

export { spawn, spawnSync };

const failed = (command: string, stderr: Output): Error =>
  new Error(`Command failed: ${command}\n${stderr ?? ""}`);

export function execFileSync(file: string, ...rest: unknown[]): Output {
  const [args, options] = sorted(rest);
  const { error, ...finished } = spawnSync(file, args, options);
  if (error || finished.status !== 0)
    throw Object.assign(error ?? failed([file, ...args].join(" "), finished.stderr), finished);
  return finished.stdout;
}

export function execSync(command: string, ...rest: unknown[]): Output {
  const [, options] = sorted(rest);
  return execFileSync(command, { ...options, shell: options.shell || true });
}

export function execFile(file: string, ...rest: unknown[]): ChildProcess {
  const [args, { encoding = "utf8", maxBuffer = MAX_BUFFER, ...options }] = sorted(rest);
  const callback = rest.find((value) => typeof value === "function") as Callback | undefined;
  const child = spawn(file, args, { ...options, stdio: "pipe" });
  let error: Error | undefined;

  const outputs = (["stdout", "stderr"] as const).map((name) => {
    const chunks: Buffer[] = [];
    let size = 0;
    child[name]?.on("data", (chunk: Buffer | string) => {
      if (size < maxBuffer) chunks.push(Buffer.from(chunk));
      if ((size += chunk.length) <= maxBuffer || error) return;
      error = Object.assign(new RangeError(`${name} maxBuffer length exceeded`), {
        code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER",
      });
      child.kill(options.killSignal);
    });
    return (): Output => decoded(Buffer.concat(chunks, Math.min(size, maxBuffer)), encoding);
  });

  let answered = false;
  const answer = (): void => {
    if (answered) return;
    answered = true;
    const [stdout, stderr] = outputs.map((output) => output());
    const { exitCode: code, signalCode: signal, killed } = child;
    const cmd = [file, ...args].join(" ");
    if (code !== 0) error ??= Object.assign(failed(cmd, stderr), { code, signal, killed, cmd });
    callback?.(error ?? null, stdout, stderr);
  };
  // What a killed shell has started may hold its pipes for long.
  child.on("exit", () => child.killed && answer());
  return child.on("close", answer).on("error", (cause) => ((error ??= cause), answer()));
}

export function exec(command: string, ...rest: unknown[]): ChildProcess {
  const [, options] = sorted(rest);
  return execFile(command, { ...options, shell: options.shell || true }, rest.at(-1));
}

for (const run of [exec, execFile]) {
  const promised = (file: string, ...rest: unknown[]): Promise<unknown> => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const settle: Callback = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: run(file, ...rest, settle) });
  };
  Object.assign(run, { [Symbol.for("nodejs.util.promisify.custom")]: promised });
}

export * as default from "./child_process.ts";
