// `node:util`. `inspect` is for logs: it is close to Node's, and always one line.

type Callback = (error: unknown, value: unknown) => void;

export function promisify(original: (...args: unknown[]) => void): (...args: unknown[]) => Promise<unknown> {
  return (
    Reflect.get(original, promisify.custom) ??
    function (this: unknown, ...args: unknown[]): Promise<unknown> {
      return new Promise((resolve, reject) => {
        original.call(this, ...args, ((error, value) =>
          error ? reject(error) : resolve(value)) as Callback);
      });
    }
  );
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

export function inspect(value: unknown, options?: { depth?: number | null }): string {
  return show(value, options?.depth === null ? Infinity : (options?.depth ?? 2), []);
}

function show(value: unknown, depth: number, parents: unknown[]): string {
  if (typeof value === "string") return `'${JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"')}'`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
  if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
  if (value instanceof Error) return `${value}\n${value.stack}`.trimEnd();
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (parents.includes(value)) return "[Circular]";
  if (depth < 0) return Array.isArray(value) ? "[Array]" : "[Object]";

  const inner = (item: unknown): string => show(item, depth - 1, [...parents, value]);
  const list = (open: string, items: string[], close: string): string =>
    open + (items.length ? ` ${items.join(", ")} ` : "") + close;
  if (Array.isArray(value)) return list("[", value.map(inner), "]");
  if (value instanceof Set) return list(`Set(${value.size}) {`, [...value].map(inner), "}");
  if (value instanceof Map)
    return list(
      `Map(${value.size}) {`,
      [...value].map((pair) => pair.map(inner).join(" => ")),
      "}",
    );
  const field = ([key, item]: [string, unknown]): string =>
    `${/^[a-z_$][\w$]*$/i.test(key) ? key : inner(key)}: ${inner(item)}`;
  return list("{", Object.entries(value).map(field), "}");
}

const plain = (value: unknown): string => (typeof value === "string" ? value : inspect(value));

const CONVERSIONS: Record<string, (value: unknown) => unknown> = {
  s: plain,
  d: Number,
  i: (value) => parseInt(String(value)),
  f: (value) => parseFloat(String(value)),
  j: JSON.stringify,
  o: inspect,
  O: inspect,
  c: () => "",
};

export function format(...values: unknown[]): string {
  if (typeof values[0] !== "string" || values.length === 1) return values.map(plain).join(" ");
  const text = (values.shift() as string).replace(/%([sdifjoOc%])/g, (whole, letter: string) => {
    return letter === "%" ? "%" : values.length > 0 ? String(CONVERSIONS[letter](values.shift())) : whole;
  });
  return [text, ...values.map(plain)].join(" ");
}

export { TextDecoder, TextEncoder } from "../web/encoding.ts";
export * as default from "./util.ts";
