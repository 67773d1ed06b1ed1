import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { type Config, configOf } from "../support/sandbox";

export const ROOT = resolve(__dirname, "../..");

/** A folder with these files, and this project's packages, for the length of one test. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  const dir = mkdtempSync(join(tmpdir(), "hypershift-azure-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

export interface Ended {
  code: number;
  stdout: string;
  stderr: string;
}

export function runCommand(command: string, args: string[], cwd = ROOT, env = process.env): Promise<Ended> {
  return new Promise((done) =>
    execFile(command, args, { cwd, env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      done({ code: Number(error?.code ?? 0), stdout, stderr }),
    ),
  );
}

/** Runs the command as a user would. */
export const cli = (args: string[], cwd = ROOT) =>
  runCommand(
    process.execPath,
    ["-r", "@pulumi/pulumi", "-r", "tsx/cjs", join(ROOT, "cli/main.ts"), ...args],
    cwd,
  );

async function planHere(args: string[]) {
  const command = new Command().exitOverride();
  (await import("../../cli/plan")).define(command);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    await command.parseAsync(args, { from: "user" });
    return { code: Number(process.exitCode), stdout: write.mock.calls.map(([text]) => text).join("") };
  } finally {
    write.mockRestore();
    process.exitCode = undefined;
  }
}

let lastPlan: Promise<unknown> = Promise.resolve();

/** `plan` of this project, in this process, which is ten times quicker than `cli`. Calls take turns. */
export function planInProcess(args: string[]) {
  const plan = lastPlan.then(() => planHere(args));
  lastPlan = plan.catch(() => undefined);
  return plan;
}

/** Given a folder, the command runs there, in a process of its own. */
export async function planJson(args: string[], cwd?: string) {
  const flags = ["--json", ...args];
  const { code, stdout } = await (cwd ? cli(["plan", ...flags], cwd) : planInProcess(flags));
  return { code, ...JSON.parse(stdout) };
}

/** The path of a copy of the development stack's file, after `edit` has worked on its config. */
export function editedStack(edit: (config: Config) => unknown): string {
  const config = configOf();
  edit(config);
  return join(folderWith({ "stack.yaml": stringify({ config }) }), "stack.yaml");
}
