/** Resource properties as plain JSON, and how secrets and unknowns travel in them. */
import { isDeepStrictEqual } from "node:util";

export { UNKNOWN } from "../model/upstream/pulumi";
export const SIGNATURE = "4dabf18193072939515e22adb298388d";
export const SECRET = "1b47061264138c4ac30d75fd1eb44270";

export type Properties = Record<string, unknown>;
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is Properties {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, ...path: Path): unknown {
  return path.reduce((inner, key) => (inner as Properties | undefined)?.[key], value);
}

/** A copy in which `path` holds `value`, or holds nothing when that is undefined. */
export function withValueAt(holder: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder))
    return holder.map((item, i) => (i === key ? withValueAt(item, rest, value) : item));
  if (!isObject(holder)) return holder;
  const { [key]: old, ...others } = holder;
  const inner = withValueAt(old, rest, value);
  return inner === undefined ? others : { ...holder, [key]: inner };
}

/** The top-level names whose values differ. */
export function changedKeys(before: Properties, after: Properties): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}

/** Takes the engine's wrappers off secrets, and says where they were. */
export function unwrapSecrets(wire: Properties): { values: Properties; secrets: Path[] } {
  const secrets: Path[] = [];
  const unwrap = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => unwrap(item, [...path, index]));
    if (!isObject(value)) return value;
    if (value[SIGNATURE] === SECRET) {
      secrets.push(path);
      return unwrap(value.value, path);
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, unwrap(item, [...path, key])]),
    );
  };
  return { values: unwrap(wire, []) as Properties, secrets };
}

export function wrapSecrets(values: Properties, secrets: readonly Path[]): Properties {
  return mapAt(values, secrets, (value) => ({ [SIGNATURE]: SECRET, value }));
}

/** A copy that is safe to print: each secret reads "[secret]". */
export function masked(values: Properties, secrets: readonly Path[]): Properties {
  return mapAt(values, secrets, () => "[secret]");
}

function mapAt(values: Properties, paths: readonly Path[], map: (value: unknown) => unknown): Properties {
  const innerFirst = [...paths].sort((a, b) => b.length - a.length);
  return innerFirst.reduce((result: Properties, path) => {
    const value = valueAt(result, ...path);
    return value === undefined ? result : (withValueAt(result, path, map(value)) as Properties);
  }, values);
}
