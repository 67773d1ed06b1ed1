import type { z } from "zod";
import { locate, readText } from "../model/schema/files";
import { isPlainObject, withValueAt } from "../model/schema/objects";
import type { Problem } from "../model/schema/problem";
import { settingsIn } from "../model/schema/walk";

/** A render of the operator with every CRD has about 10 MiB. */
export const MAX_FILE_MIB = 32;
/** Drops the nulls that YAML makes of empty keys. `overrides` stay as they are, since null means something there. */
export function withoutNulls(value: unknown): unknown {
  if (!isPlainObject(value)) return value ?? undefined;
  const entries = Object.entries(value).map(([key, child]) => [
    key,
    key === "overrides" && isPlainObject(child) ? child : withoutNulls(child),
  ]);
  return Object.fromEntries(entries);
}

/** Puts each file's text where `{file: PATH}` stands for a setting that takes a file. */
export function withFiles(
  schema: z.ZodType,
  settings: unknown,
  baseDir: string,
  problems: Problem[],
): unknown {
  return settingsIn(schema, settings).reduce((all, { acceptsFile, path, value }) => {
    if (
      !acceptsFile ||
      !isPlainObject(value) ||
      typeof value.file !== "string" ||
      Object.keys(value).length > 1
    )
      return all;
    const read = readText(locate(value.file, baseDir), MAX_FILE_MIB);
    if ("error" in read)
      problems.push({ path: `${path.join(".")}.file`, message: `"${value.file}" ${read.error}` });
    return withValueAt(all, path, "text" in read ? read.text : undefined);
  }, settings);
}
