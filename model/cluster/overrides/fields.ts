/** Compares a patch of a `spec` with the facts of one branch's CRD. */
import { createRequire } from "node:module";
import { closest, distance } from "fastest-levenshtein";
import type { RE2JS } from "re2js";
import { show } from "../../schema/messages";
import { holdsPending, isPlainObject } from "../../schema/objects";
import { isPending } from "../../schema/pending";
import type { FieldFacts } from "../../upstream/spec-facts";

export interface Finding {
  readonly path: string;
  /** A newer CRD may take what is `unknown` to this one. Only the API server can judge what is `undecided`. */
  readonly verdict: "invalid" | "unknown" | "undecided";
  readonly message: string;
}

const MAX_PATTERN_SHOWN = 120;
const MAX_FIELDS_SHOWN = 12;

const isText = (value: unknown): value is string => typeof value === "string";
const TYPES: Record<NonNullable<FieldFacts["type"]>, [is: (value: unknown) => boolean, error: string]> = {
  string: [isText, "is not text; write it in quotes"],
  integer: [Number.isInteger, "is not a whole number; write digits alone, with no quotes"],
  number: [Number.isFinite, "is not a number; write it with no quotes"],
  intOrString: [
    (value) => isText(value) || Number.isInteger(value),
    "is not a whole number or text; give one",
  ],
  boolean: [(value) => typeof value === "boolean", "is not true or false; write one, with no quotes"],
  array: [Array.isArray, "is not a list; write it as [A, B], or with a dash before each item"],
  object: [isPlainObject, "is not a map; write it as KEY: VALUE lines"],
};

/** `isWhole` says that `value` replaces what the library writes, as all in a list does, and is not merged with it. */
export function findingsIn(value: unknown, facts: FieldFacts, path: string, isWhole = false): Finding[] {
  if (value === undefined || isPending(value) || value instanceof Promise) return [];
  const found = (verdict: Finding["verdict"], message = ""): Finding[] => [{ path, verdict, message }];
  const undecided = facts.hasRule ? found("undecided") : [];
  if (value === null)
    return facts.required
      ? found("invalid", "is required, so null cannot remove it; give a value")
      : undecided;
  if (!facts.type) return undecided;
  const [isOfType, typeError] = TYPES[facts.type];
  if (!isOfType(value)) return found("invalid", `${show(value)} ${typeError}`);
  if (facts.values && !facts.values.includes(value as string)) {
    const meant = facts.values.find((each) => String(each).toLowerCase() === String(value).toLowerCase());
    const allowed = facts.values.filter((each) => each !== "").join(", ");
    return found(meant ? "invalid" : "unknown", `${show(value)} is not allowed; use ${meant ?? allowed}`);
  }
  const error = boundsError(value, facts, isWhole) ?? patternError(value, facts) ?? repeatError(value, facts);
  if (error) return found("invalid", error);
  if (Array.isArray(value))
    return [
      ...undecided,
      ...value.flatMap((item, at) => findingsIn(item, facts.each ?? {}, `${path}.${at}`, true)),
    ];
  return isPlainObject(value) ? [...undecided, ...mapFindings(value, facts, path, isWhole)] : undecided;
}

function mapFindings(
  map: Readonly<Record<string, unknown>>,
  { fields, each = {} }: FieldFacts,
  path: string,
  isWhole: boolean,
): Finding[] {
  const given = Object.entries(map).flatMap(([key, value]): Finding[] => {
    const facts = fields ? Object.hasOwn(fields, key) && fields[key] : each;
    if (facts) return findingsIn(value, facts, `${path}.${key}`, isWhole);
    if (value === undefined) return [];
    return [{ path: `${path}.${key}`, verdict: "unknown", message: unknownFieldError(key, fields ?? {}) }];
  });
  const missing = Object.entries(fields ?? {})
    .filter(([key, { required }]) => isWhole && required && map[key] === undefined)
    .map(([key]): Finding => ({ path: `${path}.${key}`, verdict: "invalid", message: "is missing; add it" }));
  return [...given, ...missing];
}

function unknownFieldError(key: string, fields: Readonly<Record<string, FieldFacts>>): string {
  const names = Object.keys(fields);
  const lower = names.map((name) => name.toLowerCase());
  const nearest = closest(key.toLowerCase(), lower) ?? "";
  if (distance(key.toLowerCase(), nearest) <= Math.max(1, key.length / 4))
    return `is not a field; did you mean ${names[lower.indexOf(nearest)]}?`;
  if (key === "spec") return "is not a field, as overrides are already inside the spec; remove this level";
  if (key.includes(".")) return "is not a field; write a path as nested maps";
  const homes = names.filter((name) => Object.hasOwn(fields[name]?.fields ?? {}, key));
  if (homes.length > 0) return `is not a field here; move it under ${homes.join(" or ")}`;
  const choice = names.length > MAX_FIELDS_SHOWN ? "that `kubectl explain` lists" : `of ${names.join(", ")}`;
  return `is not a field; remove it, or use one ${choice}`;
}

function boundsError(value: unknown, facts: FieldFacts, isWhole: boolean): string | undefined {
  if (typeof value === "boolean") return undefined;
  const { min = -Infinity, max = Infinity } = facts;
  const isMap = isPlainObject(value);
  const entries = isMap ? Object.values(value).filter((entry) => (entry ?? undefined) !== undefined) : value;
  const size = typeof entries === "number" ? entries : Array.from(entries as Iterable<unknown>).length;
  // A map may get more entries from the library.
  const isSmall = size < min && (isWhole || !isMap);
  if (!isSmall && size <= max) return undefined;
  const bound = isSmall ? `at least ${min}` : `at most ${max}`;
  if (typeof value === "number") return `must be ${bound}, but is ${value}`;
  return `must have ${bound} ${isText(value) ? "characters" : "entries"}, but has ${size}`;
}

const compiled = new Map<string, RE2JS>();

/** The API server's engine takes linear time. JavaScript's takes hours on some of these patterns. */
function matches(pattern: string, text: string): boolean {
  const { RE2JS: engine } = createRequire(__filename)("re2js") as typeof import("re2js");
  const expression = compiled.get(pattern) ?? engine.compile(pattern);
  compiled.set(pattern, expression);
  return expression.matcher(text).find();
}

function patternError(value: unknown, { patterns = [] }: FieldFacts): string | undefined {
  const broken = isText(value) && patterns.find((pattern) => !matches(pattern, value));
  if (!broken) return undefined;
  const form =
    broken.length > MAX_PATTERN_SHOWN ? "the form that `kubectl explain` describes" : `the form ${broken}`;
  return `${show(value)} is malformed; write it in ${form}`;
}

function repeatError(value: unknown, { uniqueBy }: FieldFacts): string | undefined {
  if (!uniqueBy || !Array.isArray(value) || holdsPending(value)) return undefined;
  const keys = value.map((item) =>
    JSON.stringify(uniqueBy.length > 0 ? uniqueBy.map((key) => item?.[key]) : item),
  );
  if (new Set(keys).size === keys.length) return undefined;
  return `has two entries ${uniqueBy.length > 0 ? `with the same ${uniqueBy.join(" and ")}` : "that are the same"}; keep one`;
}
