// `structuredClone`.

export function structuredClone<T>(value: T): T {
  return clone(value, new Map()) as T;
}

function clone(value: unknown, seen: Map<unknown, unknown>): unknown {
  if (typeof value === "function" || typeof value === "symbol") {
    throw Object.assign(new Error(`${String(value)} could not be cloned.`), { name: "DataCloneError" });
  }
  if (typeof value !== "object" || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof ArrayBuffer) return value.slice();
  if (value instanceof Uint8Array) return new Uint8Array(value);
  if (value instanceof Error)
    return Object.assign(new Error(value.message), { name: value.name, stack: value.stack });

  const copy =
    value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? [] : {};
  seen.set(value, copy);
  if (copy instanceof Map)
    for (const [key, item] of value as typeof copy) copy.set(clone(key, seen), clone(item, seen));
  else if (copy instanceof Set) for (const item of value as typeof copy) copy.add(clone(item, seen));
  else for (const [key, item] of Object.entries(value)) Object.assign(copy, { [key]: clone(item, seen) });
  return copy;
}
