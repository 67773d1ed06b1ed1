import { isPending, whenKnown } from "./pending";

/** A map written as `{…}`, as opposed to a list, an Output or any other instance. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" &&
    value !== null &&
    [Object.prototype, null].includes(Object.getPrototypeOf(value))
  );
}

/** JSON merge patch (RFC 7386), which leaves Outputs whole: maps merge, `null` removes, anything else replaces. */
export function mergePatch(base: unknown, patch: unknown): unknown {
  if (patch === undefined) return base;
  if (!isPlainObject(patch)) return patch ?? undefined;
  if (isPending(base)) return whenKnown(base, (value) => mergePatch(value, patch));
  const start = isPlainObject(base) ? base : {};
  const patched = Object.entries(patch).map(([key, value]) => [key, mergePatch(start[key], value)]);
  return { ...start, ...Object.fromEntries(patched) };
}

export function valueAt(value: unknown, path: string): unknown {
  return path
    .split(".")
    .reduce((map, key) => (isPlainObject(map) ? map[key] : map === null ? null : undefined), value);
}

/** As `valueAt`, but a path that passes through an Output gives an Output. */
export function lateValueAt(value: unknown, path: string): unknown {
  return path.split(".").reduce((map, key) => whenKnown(map, (known) => valueAt(known, key)), value);
}

export function mapValues<K extends string, V, R>(
  map: Readonly<Partial<Record<K, V>>>,
  change: (value: V, key: K) => R,
): Record<K, R> {
  const present = Object.entries(map).filter(([, value]) => value !== undefined);
  const changed = present.map(([key, value]) => [key, change(value as V, key as K)]);
  return Object.fromEntries(changed);
}

/** Undefined for an empty list or map, so that the field is left out. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.values(value).some((entry) => entry !== undefined) ? value : undefined;
}

/** A copy in which `path` holds `value`. */
export function withValueAt(
  holder: unknown,
  [key, ...below]: readonly PropertyKey[],
  value: unknown,
): unknown {
  if (key === undefined) return value;
  const inner = withValueAt(Reflect.get(holder as object, key), below, value);
  return Array.isArray(holder) ? holder.with(Number(key), inner) : { ...(holder as object), [key]: inner };
}

export function holdsPending(value: unknown): boolean {
  if (isPending(value) || value instanceof Promise) return true;
  return (isPlainObject(value) || Array.isArray(value)) && Object.values(value).some(holdsPending);
}
