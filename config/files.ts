import type { Problem } from "../model/schema/problem";
import { locate, readText } from "../model/schema/files";
import { isPlainObject } from "../model/schema/objects";

/** A render of the operator with every CRD has about 10 MiB. */
export const MAX_FILE_MIB = 32;
/** The settings that take `{file: PATH}`, and the maps whose entries do. */
const TAKES_FILE = /(^|\.)(sshKey|trustBundle|workloadIdentities|manifests|(machine|tuning)Configs\.[^.]+)$/;

/**
 * Puts each file's text where `{file: PATH}` stands, and drops the nulls that YAML makes of empty keys.
 * `overrides` stay as they are, since null means something there.
 */
export function withFiles(value: unknown, path: string, baseDir: string, problems: Problem[]): unknown {
  if (!isPlainObject(value)) return value ?? undefined;
  if (path.endsWith(".overrides")) return value;
  if (TAKES_FILE.test(path) && typeof value.file === "string" && Object.keys(value).length === 1) {
    const read = readText(locate(value.file, baseDir), MAX_FILE_MIB);
    if ("fault" in read) problems.push({ path: `${path}.file`, message: `"${value.file}" ${read.fault}` });
    return "text" in read ? read.text : undefined;
  }
  const entries = Object.entries(value).map(([key, child]) => [
    key,
    withFiles(child, path ? `${path}.${key}` : key, baseDir, problems),
  ]);
  return Object.fromEntries(entries);
}
