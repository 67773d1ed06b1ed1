/** Reads text files, whatever their encoding and line endings. */
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";

/** Without a byte order mark, and with Unix line ends. */
export function cleanText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Decodes a file. Windows PowerShell's `>` writes UTF-16, and older editors a one-byte code page. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return decode("utf-16le", bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return decode("utf-16be", bytes);
  try {
    return decode("utf-8", bytes);
  } catch {
    return decode("windows-1252", bytes);
  }
}

function decode(encoding: string, bytes: Uint8Array): string {
  return cleanText(new TextDecoder(encoding, { fatal: encoding === "utf-8" }).decode(bytes));
}

/** Parses JSON text. Any other value is returned as it is, for a schema to report. */
export function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(cleanText(value)) : value;
  } catch {
    return value;
  }
}

const MIB = 2 ** 20;

/** Resolves a path in the settings. A path written on Windows resolves to the same file on Linux. */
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
