// `node:fs`: whole files and folders. Streams, descriptors and watchers need Bun or Node.

import { raw, system } from "../native.ts";

type Path = string | URL;
type Kind = "file" | "directory" | "symlink" | "other";
type Encoding = string | { encoding?: string | null } | null | undefined;
type WriteOptions = string | { encoding?: string | null; flag?: string; mode?: number } | null;

export const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 };

function pathOf(path: Path): string {
  if (typeof path === "string") return path;
  if (path instanceof URL) return (require("./url.ts") as typeof import("./url.ts")).fileURLToPath(path.href);
  throw Object.assign(new TypeError(`The "path" argument must be a string or a URL. Received ${path}`), {
    code: "ERR_INVALID_ARG_TYPE",
  });
}

const encodingOf = (options: Encoding): string | null | undefined =>
  typeof options === "string" ? options : options?.encoding;
const isUtf8 = (encoding: unknown): boolean => /^utf-?8$/i.test(String(encoding));
const codeOf = (error: unknown): unknown => (error as { code?: string }).code;

class Typed {
  readonly #kind: Kind;

  constructor(kind: Kind) {
    this.#kind = kind;
  }

  isFile(): boolean {
    return this.#kind === "file";
  }

  isDirectory(): boolean {
    return this.#kind === "directory";
  }

  isSymbolicLink(): boolean {
    return this.#kind === "symlink";
  }
}

type Stats = Typed & Record<"size" | "mode" | "mtimeMs" | "atimeMs" | "ctimeMs" | "birthtimeMs", number>;
type Dirent = Typed & { name: string; parentPath: string };

function statOf(path: Path, follow: boolean, throwIfNoEntry = true): Stats | undefined {
  try {
    const { kind, ...stats } = system<Stats & { kind: Kind }>("stat", { path: pathOf(path), follow });
    const dates = (["mtime", "atime", "ctime", "birthtime"] as const).map((time) => [
      time,
      new Date(stats[`${time}Ms`]),
    ]);
    return Object.assign(new Typed(kind), stats, Object.fromEntries(dates));
  } catch (error) {
    if (throwIfNoEntry || !["ENOENT", "ENOTDIR"].includes(codeOf(error) as string)) throw error;
    return undefined;
  }
}

export const statSync = (path: Path, options?: { throwIfNoEntry?: boolean }): Stats | undefined =>
  statOf(path, true, options?.throwIfNoEntry);
export const lstatSync = (path: Path, options?: { throwIfNoEntry?: boolean }): Stats | undefined =>
  statOf(path, false, options?.throwIfNoEntry);
export const accessSync = (path: Path, mode = constants.F_OK): void =>
  void system("access", { path: pathOf(path), mode });

export function existsSync(path: Path): boolean {
  try {
    return (accessSync(path), true);
  } catch {
    return false;
  }
}

export function readFileSync(path: Path, options?: Encoding): string | Buffer {
  const encoding = encodingOf(options);
  const content = raw("open", { path: pathOf(path), text: isUtf8(encoding) });
  if (typeof content === "string") return content;
  return encoding
    ? Buffer.from(content.buffer).toString(encoding as BufferEncoding)
    : Buffer.from(content.buffer);
}

function write(
  path: Path,
  data: string | Uint8Array,
  options: WriteOptions | undefined,
  usual: string,
): void {
  if (typeof data !== "string" && !(data instanceof Uint8Array)) {
    throw Object.assign(new TypeError('The "data" argument must be a string or bytes'), {
      code: "ERR_INVALID_ARG_TYPE",
    });
  }
  const { flag = usual, mode = 0o666 } = (typeof options === "object" && options) || {};
  const encoding = encodingOf(options) ?? "utf8";
  const content =
    typeof data === "string" && !isUtf8(encoding) ? Buffer.from(data, encoding as BufferEncoding) : data;
  system(
    "write",
    { path: pathOf(path), append: flag.includes("a"), exclusive: flag.includes("x"), mode },
    content,
  );
}

export const writeFileSync = (path: Path, data: string | Uint8Array, options?: WriteOptions): void =>
  write(path, data, options, "w");
export const appendFileSync = (path: Path, data: string | Uint8Array, options?: WriteOptions): void =>
  write(path, data, options, "a");

export function readdirSync(
  path: Path,
  options?: { withFileTypes?: boolean; recursive?: boolean },
): (string | Dirent)[] {
  const { join } = require("./path.ts") as typeof import("./path.ts");
  const found: (string | Dirent)[] = [];
  const folders = [""];
  for (const folder of folders) {
    const parentPath = folder ? join(pathOf(path), folder) : pathOf(path);
    for (const [name, kind] of system<[string, Kind][]>("scandir", { path: parentPath })) {
      found.push(
        options?.withFileTypes ? Object.assign(new Typed(kind), { name, parentPath }) : join(folder, name),
      );
      if (options?.recursive && kind === "directory") folders.push(join(folder, name));
    }
  }
  return found;
}

export function mkdirSync(path: Path, options?: { recursive?: boolean; mode?: number }): void {
  system("mkdir", {
    path: pathOf(path),
    recursive: Boolean(options?.recursive),
    mode: options?.mode ?? 0o777,
  });
}

export function mkdtempSync(prefix: string): string {
  const path = prefix + Math.random().toString(36).slice(2, 8).padEnd(6, "0");
  mkdirSync(path, { mode: 0o700 });
  return path;
}

export function rmSync(path: Path, { recursive = false, force = false } = {}): void {
  const stats = lstatSync(path, { throwIfNoEntry: !force });
  if (stats?.isDirectory() && !recursive) {
    throw Object.assign(new Error(`Path is a directory: ${pathOf(path)}`), { code: "ERR_FS_EISDIR" });
  }
  if (stats?.isDirectory()) system("rmdir", { path: pathOf(path), recursive });
  else if (stats) unlinkSync(path);
}

export function copyFileSync(from: Path, to: Path, mode = 0): void {
  if (mode & constants.COPYFILE_EXCL) writeFileSync(to, "", { flag: "wx" });
  system("copyfile", { path: pathOf(from), to: pathOf(to) });
}

export const rmdirSync = (path: Path): void => void system("rmdir", { path: pathOf(path), recursive: false });
export const unlinkSync = (path: Path): void => void system("unlink", { path: pathOf(path) });
export const renameSync = (from: Path, to: Path): void =>
  void system("rename", { path: pathOf(from), to: pathOf(to) });
export const symlinkSync = (target: Path, path: Path): void =>
  void system("symlink", { path: pathOf(target), to: pathOf(path) });
export const chmodSync = (path: Path, mode: number): void =>
  void system("chmod", { path: pathOf(path), mode });
export const readlinkSync = (path: Path): string => system("readlink", { path: pathOf(path) });
export const realpathSync = (path: Path): string => system("realpath", { path: pathOf(path) });
realpathSync.native = realpathSync;

// Files are local and small, so the forms that wait do their work at once and only answer later.
const promised =
  <A extends unknown[], R>(work: (...args: A) => R) =>
  async (...args: A): Promise<R> =>
    work(...args);

export const promises = {
  constants,
  access: promised(accessSync),
  appendFile: promised(appendFileSync),
  chmod: promised(chmodSync),
  copyFile: promised(copyFileSync),
  lstat: promised(lstatSync),
  mkdir: promised(mkdirSync),
  mkdtemp: promised(mkdtempSync),
  readFile: promised(readFileSync),
  readdir: promised(readdirSync),
  readlink: promised(readlinkSync),
  realpath: promised(realpathSync),
  rename: promised(renameSync),
  rm: promised(rmSync),
  rmdir: promised(rmdirSync),
  stat: promised(statSync),
  symlink: promised(symlinkSync),
  unlink: promised(unlinkSync),
  writeFile: promised(writeFileSync),
};

function calling(work: (...args: never[]) => Promise<unknown>): (...args: unknown[]) => void {
  return (...args) => {
    const callback = args.pop() as (error: unknown, value?: unknown) => void;
    work(...(args as never[])).then((value) => callback(null, value), callback);
  };
}

export const [access, appendFile, mkdir, readFile, readdir, rename, rm, stat, unlink, writeFile] = (
  [
    "access",
    "appendFile",
    "mkdir",
    "readFile",
    "readdir",
    "rename",
    "rm",
    "stat",
    "unlink",
    "writeFile",
  ] as const
).map((name) => calling(promises[name]));

export * as default from "./fs.ts";
