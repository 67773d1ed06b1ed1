/** Pulumi starts a program with the whole config in one environment variable, whose size Linux limits. */
import type { Problem } from "../../model/schema/problem";

/** MAX_ARG_STRLEN, with pages of 4 KiB. It counts the variable's name and the final zero. */
export const MAX_VARIABLE_BYTES = 128 * 1024;
/** The secrets' sizes are estimates. */
const NEARLY = 0.9;

/** Go's JSON writes these five characters as \uXXXX. */
const asGoWrites = (json: string): string => json.replace(/[<>&\u2028\u2029]/g, "\\u0000");

/** Source: constructConfig in pulumi/pulumi, sdk/nodejs/cmd/pulumi-language-nodejs/main.go. */
export function variableBytes(
  config: Readonly<Record<string, string>>,
  structured: readonly string[],
): number {
  const entries = Object.entries(config).map(([key, text]) => [
    key.replace(":", ":config:"),
    structured.includes(key) ? asGoWrites(text) : text,
  ]);
  return Buffer.byteLength(`PULUMI_CONFIG=${asGoWrites(JSON.stringify(Object.fromEntries(entries)))}\0`);
}

/** Other systems take more, so a stack may run on a laptop and not in its pipeline. */
export function sizeProblems(bytes: number, system: string = process.platform): Problem[] {
  if (bytes <= NEARLY * MAX_VARIABLE_BYTES) return [];
  const isOver = bytes > MAX_VARIABLE_BYTES;
  const message =
    `the config comes to about ${Math.ceil(bytes / 1024)} KiB as Pulumi passes it to the program, ${isOver ? "over" : "close to"} ` +
    `Linux's limit of ${MAX_VARIABLE_BYTES / 1024} KiB, beyond which Pulumi fails with "argument list too long"; ` +
    "give long texts as {file: PATH}, or give each cluster a stack of its own (docs/fleets.md)";
  return [{ path: "config", message, ...(!(isOver && system === "linux") && { isWarning: true }) }];
}
