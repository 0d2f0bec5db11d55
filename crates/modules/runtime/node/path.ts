// `node:path`, for this system. On Windows a path may begin with a drive or a share.

import { system } from "../native.ts";

export const sep: string = system("separator");
export const delimiter: string = sep === "/" ? ":" : ";";

const SEPARATOR = sep === "/" ? /\// : /[\\/]/;
const ROOT = sep === "/" ? /^\/?/ : /^(?:[\\/]{2}[^\\/]+[\\/][^\\/]+|[a-z]:)?[\\/]?/i;

interface Parsed {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

function rootOf(path: string): string {
  if (typeof path === "string") return ROOT.exec(path)![0];
  throw Object.assign(new TypeError(`The "path" argument must be of type string. Received ${path}`), {
    code: "ERR_INVALID_ARG_TYPE",
  });
}

/** The names after the root, with `.` and `..` folded away. */
function namesOf(path: string): string[] {
  const names: string[] = [];
  for (const name of path.slice(rootOf(path).length).split(SEPARATOR)) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name === ".." ? !isAbsolute(path) : name !== "" && name !== ".") names.push(name);
  }
  return names;
}

const endsInSeparator = (path: string): boolean => SEPARATOR.test(path.slice(-1));
const folded = (path: string): string => rootOf(path).replaceAll("/", sep) + namesOf(path).join(sep) || ".";

export const isAbsolute = (path: string): boolean => endsInSeparator(rootOf(path));

export function normalize(path: string): string {
  const result = folded(path);
  return endsInSeparator(path) && !endsInSeparator(result) ? result + sep : result;
}

export function join(...paths: string[]): string {
  paths.forEach(rootOf);
  return normalize(paths.filter(Boolean).join(sep));
}

export function resolve(...paths: string[]): string {
  const start = paths.findLastIndex(isAbsolute);
  return folded(join(...(start < 0 ? [system<string>("cwd"), ...paths] : paths.slice(start))));
}

export function relative(from: string, to: string): string {
  const [source, target] = [resolve(from), resolve(to)];
  if (rootOf(source) !== rootOf(target)) return target;
  const [up, down] = [namesOf(source), namesOf(target)];
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  return [...up.slice(shared).fill(".."), ...down.slice(shared)].join(sep);
}

export function parse(path: string): Parsed {
  const root = rootOf(path);
  let rest = path.slice(root.length);
  while (endsInSeparator(rest)) rest = rest.slice(0, -1);
  const base = rest.split(SEPARATOR).at(-1)!;
  const dot = base === ".." ? -1 : base.lastIndexOf(".");
  const ext = dot > 0 ? base.slice(dot) : "";
  return {
    root,
    dir: root + rest.slice(0, -base.length - 1),
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

export function format({ root = "", dir = root, name = "", ext = "", base }: Partial<Parsed>): string {
  const file = base || name + ext.replace(/^(?=[^.])/, ".");
  return dir === root || dir === "" ? root + file : dir + sep + file;
}

export const dirname = (path: string): string => parse(path).dir || ".";
export const extname = (path: string): string => parse(path).ext;

export function basename(path: string, suffix = ""): string {
  const { base } = parse(path);
  return suffix && base.endsWith(suffix) && (base !== suffix || path === suffix)
    ? base.slice(0, -suffix.length)
    : base;
}

// Right for this system, and on Windows the nearest that there is.
export * as posix from "./path.ts";
export * as default from "./path.ts";
