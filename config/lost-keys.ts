/** Finds what a stack's maps hold that would be lost, or could not be processed, before their schema sees them. */
import { z } from "zod";
import { isPlainObject } from "../model/schema/objects";
import { asWarnings, type Problem, when } from "../model/schema/problem";
import { settingsIn, unwrapSchema } from "../model/schema/walk";

/** The deepest field of a HostedCluster is at level 12 of the config. */
const MAX_DEPTH = 32;
/** JavaScript drops the first from a map, and Pulumi's SDK crashes on a map that has the second. */
const UNUSABLE_KEYS = ["__proto__", "toString"];

export function keyProblems(value: unknown, path: readonly string[] = []): Problem[] {
  if (typeof value !== "object" || value === null) return [];
  if (path.length > MAX_DEPTH) {
    const message = `is nested more than ${MAX_DEPTH} levels deep, which no setting is; check its indentation and brackets`;
    return [{ path: path.slice(0, 4).join("."), message }];
  }
  return Object.entries(value).flatMap(([key, child]) => [
    ...when(
      UNUSABLE_KEYS.includes(key),
      [...path, key].join("."),
      "is a name that Pulumi's Node.js SDK cannot pass on; choose another",
    ),
    ...keyProblems(child, [...path, key]),
  ]);
}

export function lostValueWarnings(schema: z.ZodType, maps: unknown): Problem[] {
  return asWarnings(
    settingsIn(schema, maps).flatMap(({ path, schema: own, value }) => [
      ...when(
        value === null && isSwitch(own),
        path.join("."),
        "has no value, so it counts as omitted; write {} to turn it on with its defaults, or remove it",
      ),
      ...mergedKeys(value).map((key) => ({
        path: path.join("."),
        message: `has "${key}" twice, once with spaces around it, so one of the two is lost; keep one`,
      })),
    ]),
  );
}

/** Whether the setting is a map whose mere presence turns something on. */
function isSwitch(schema: z.ZodType): boolean {
  const omitted = schema.safeParse(undefined);
  const isMap = unwrapSchema(schema).some((form) => form instanceof z.ZodObject);
  return isMap && omitted.success && omitted.data === undefined && schema.safeParse({}).success;
}

function mergedKeys(value: unknown): string[] {
  if (!isPlainObject(value)) return [];
  return Object.keys(value).flatMap((key) =>
    key !== key.trim() && Object.hasOwn(value, key.trim()) ? key.trim() : [],
  );
}

const PATCH = /^\w+\.[^.]+(\.nodePools\.[^.]+)?\.overrides$/;

/** Drops the nulls that YAML makes of empty keys. `overrides` stay as they are, since null means something there. */
export function withoutNulls(value: unknown, path = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, `${path}.item`) ?? item);
  if (!isPlainObject(value) || PATCH.test(path)) return value ?? undefined;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, withoutNulls(child, path ? `${path}.${key}` : key)]),
  );
}
