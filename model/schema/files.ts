import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { decodeText } from "./text";

const MIB = 2 ** 20;

/** Where a path in the settings leads. One written on Windows leads to the same file in a pipeline on Linux. */
export function locate(path: string, baseDir: string): string {
  return resolve(baseDir, path.replaceAll("\\", "/").replace(/^~(?=\/)/, homedir()));
}

export function readText(
  file: string,
  maxMib: number,
): { readonly text: string } | { readonly error: string } {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { error: "is not a file; name one" };
    if (stats.size > maxMib * MIB)
      return { error: `is larger than ${maxMib} MiB; check that it is the right file` };
    return { text: decodeText(readFileSync(file)) };
  } catch (error) {
    return { error: unreadable(error) };
  }
}

export function unreadable(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "EACCES") return "cannot be read, for lack of permission; let this user read it";
  return `cannot be read${code === "ENOENT" ? ", as it does not exist" : ` (${code})`}; give a path from the project's folder`;
}
